"""The terms of the equations of motion."""

from numpy.typing import ArrayLike

from . import _native
from ._errors import InvalidValue
from ._names import Names
from ._types import Array
from ._view import View


class Dynamics(View):
    """M a + c + g = τ in the coordinates of some joints. All other joints, mimic joints too, are as if held.

    So is a floating base, unless `base=True` puts six coordinates before the joints': its `velocity`, that one's rate of
    change, and the force at its origin with a torque. `base` may also name it, or a free body.
    """

    def _term(
        self, term: str, joints: Names | None, base: bool | str, link: str | None = None, values: ArrayLike = 0.0
    ) -> Array:
        own, place = self._joints(joints).indices, None if link is None else self._model._bodies.index(link)
        if isinstance(base, str):
            root = self._model._bodies.index(base)
        elif not base:
            root = None
        else:
            roots = self._model._roots(own) if place is None else {self._model._native.root_of(place)}
            if len(roots) != 1:
                raise InvalidValue(f"the joints have {len(roots)} floating bases, so `base` must name one")
            root = roots.pop()
        return _native.dynamics(self._worlds, self._chosen, term, (root, own), place, values)

    def mass_matrix(self, joints: Names | None = None, *, base: bool | str = False) -> Array:
        """M(q), with armatures."""
        return self._term("mass_matrix", joints, base)

    def bias_forces(self, joints: Names | None = None, *, base: bool | str = False) -> Array:
        """c(q, v) + g(q): the efforts that cancel gravity and the Coriolis and centrifugal forces."""
        return self._term("bias_forces", joints, base)

    def gravity_forces(self, joints: Names | None = None, *, base: bool | str = False) -> Array:
        """g(q): the efforts that cancel gravity."""
        return self._term("gravity_forces", joints, base)

    def inverse_dynamics(
        self, accelerations: ArrayLike, joints: Names | None = None, *, base: bool | str = False
    ) -> Array:
        """M a + c + g, with no contacts, dampers, springs or loads."""
        return self._term("inverse_dynamics", joints, base, values=accelerations)

    def forward_dynamics(self, efforts: ArrayLike, joints: Names | None = None, *, base: bool | str = False) -> Array:
        """M⁻¹ (τ − c − g), likewise."""
        return self._term("forward_dynamics", joints, base, values=efforts)

    def jacobian(
        self, link: str, joints: Names | None = None, *, offset: ArrayLike = 0.0, base: bool | str = False
    ) -> Array:
        """`(6, joints)`: how they move the point at `offset` in a link's frame, then turn the link, in world axes."""
        return self._term("jacobian", joints, base, link, offset)

    def bias_acceleration(self, link: str, *, offset: ArrayLike = 0.0) -> Array:
        """J̇ v: that point's acceleration and the link's angular one, if no joint and no base had any."""
        return self._term("bias_acceleration", (), False, link, offset)

    def center_of_mass(self, robot: Names) -> Array:
        """In the world: of a robot, of a body, or of a link with all that hangs on it."""
        return self._read("center_of_mass", self._bodies(robot))

    def momentum(self, robot: Names) -> Array:
        """Of the same, in world axes: linear, then angular about that centre."""
        return self._read("momentum", self._bodies(robot))

    def center_of_mass_jacobian(self, robot: str, joints: Names | None = None, *, base: bool | str = False) -> Array:
        """`(3, joints)`: how they move that centre."""
        return self._term("center_of_mass_jacobian", joints, base, robot)

    def momentum_matrix(self, robot: str, joints: Names | None = None, *, base: bool | str = False) -> Array:
        """`(6, joints)`: how they make that momentum."""
        return self._term("momentum_matrix", joints, base, robot)
