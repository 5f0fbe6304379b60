"""What can be asked of the present pose, with no step."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InvalidValue
from ._names import Names
from ._types import Array
from ._view import View


class Queries(View):
    """Distances, rays, collisions and inverse kinematics. Here a robot's name stands for all its links."""

    def _separation(self, a: Names, b: Names) -> Array:
        first, second = map(self._model._wholes.select, (a, b))
        for side in first, second:
            if not any(self._model._has_shapes[index] for index in side.indices):
                raise InvalidValue(f"there is no shape to measure from on {', '.join(side.names) or 'no body'}")
        return _native.separation(self._worlds, self._chosen, first.indices, second.indices)

    def distance(self, a: Names, b: Names) -> Array:
        """The signed distance between two bodies, links or robots: negative in overlap, and `inf` if one is disabled."""
        return self._separation(a, b).T[0].copy()  # type: ignore[no-any-return]

    def nearest_points(self, a: Names, b: Names) -> Array:
        """`(2, 3)`: where that is measured on each one's surface, in the world."""
        points = self._separation(a, b)[..., 1:]
        return points.reshape(*points.shape[:-1], 2, 3)

    def raycast(self, origins: ArrayLike, directions: ArrayLike, *, exclude: Names = ()) -> Array:
        """The distance to the first shape along each ray, or `inf`. Rays pass through the bodies in `exclude`.

        Both arrays are `(n, 3)` in the world, or `(members, n, 3)`. One origin or one direction serves all rays.
        """
        excluded = self._model._wholes.select(exclude).indices
        return _native.raycast(self._worlds, self._chosen, (origins, directions), excluded, False)

    def raycast_bodies(self, origins: ArrayLike, directions: ArrayLike, *, exclude: Names = ()) -> NDArray[np.int64]:
        """What those rays meet, as places in `Model.body_names`, or −1."""
        excluded = self._model._wholes.select(exclude).indices
        return _native.raycast(self._worlds, self._chosen, (origins, directions), excluded, True).astype(np.int64)

    def collisions(self, joints: Names = (), positions: ArrayLike | None = None, *, margin: float = 0.0) -> list[Any]:
        """The pairs of names that would be nearer than `margin` if `joints` had these positions; a list for each member.

        They are those that collide in a step, and that these joints move against each other, with what is attached.
        With no joints, they are all pairs. Without `positions`, they are those of the present pose.
        """
        own, names = self._model._joints.at(self._joints(joints).indices), self._model.body_names
        given = self._read("joint_position", own) if positions is None else positions
        found = _native.collisions(self._worlds, self._chosen, own.indices, given, margin)
        pairs = [[(names[first], names[second]) for first, second in member] for member in found]
        return pairs[0] if isinstance(self._chosen, int) else pairs

    def collides(self, joints: Names, positions: ArrayLike, *, margin: float = 0.0) -> NDArray[np.bool_]:
        """Whether there is any such pair. `positions` may have an axis of many tries before that of the joints."""
        return _native.collides(self._worlds, self._chosen, self._joints(joints).indices, positions, margin) > 0

    def inverse_kinematics(
        self,
        link: str,
        goal: ArrayLike,
        joints: Names | None = None,
        *,
        offset: ArrayLike = 0.0,
        tolerance: ArrayLike = (1e-4, 1e-3),
        restarts: int = 200,
        seed: int = 0,
        clearance: float | None = None,
        unreachable: Literal["raise", "nan"] = "raise",
    ) -> Array:
        """The positions of `joints` that put the point at `offset` in a link's frame at `goal`.

        `goal` is a pose, or a position alone, which leaves the rotation free. `joints` are `Model.joints_to(link)` by
        default. The search starts from the present state, which it does not change, and if need be from `restarts`
        random ones. `tolerance` is in m and in rad. With a `clearance`, no answer `collides` at that margin.

        If the goal is out of reach, `InvalidValue` says by how much; or with `unreachable="nan"`, that member gets NaN.
        """
        if unreachable not in ("raise", "nan"):
            raise InvalidValue(f'`unreachable` must be "raise" or "nan", not {unreachable!r}')
        free = self._model.joints_to(link) if joints is None else self._joints(joints)
        aim, search = (self._model._bodies.index(link), offset, goal), (tolerance, restarts, seed, clearance)
        return _native.inverse_kinematics(self._worlds, self._chosen, aim, free.indices, search, unreachable == "nan")
