"""Many states of one model, stepped on threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import Diverged, InvalidValue
from ._members import Members
from ._model import Model
from ._names import Names
from ._results import Contacts
from ._side_by_side import RecordedBatch
from ._simulation import checked, contacts_of
from ._types import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Trajectories:
    """What `Batch.rollout` saw at the end of each tick. Ticks that a member did not complete hold NaN."""

    positions: Array
    """`(members, ticks, n)`, laid out as `State.positions`."""
    velocities: Array
    """`(members, ticks, n)`, laid out as `State.velocities`."""
    joint_position: Array
    """`(members, ticks, joints)`, of the commanded joints."""
    joint_velocity: Array
    """`(members, ticks, joints)`, of the commanded joints."""
    poses: Array
    """`(members, ticks, bodies, 7)`."""
    readings: dict[str, Array]
    """For each sensor, `(members, ticks, channels)`."""
    forces: Array = field(default_factory=lambda: np.zeros(0))
    """`(members, ticks, bodies, 3)`: the contact forces that were asked for, as means over each tick."""
    unconverged_steps: NDArray[np.int64]
    """`(members,)`: the steps that missed the solver's tolerance."""
    unresolved_steps: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """`(members,)`: the steps that were accepted with an error above their bound."""
    substeps: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """`(members,)`: the most sub-steps of any step."""
    failed: NDArray[np.bool_]
    """`(members,)`: which have diverged."""


def stacked(targets: Mapping[str, ArrayLike]) -> Array:
    """Several controllers' poses, with an axis for those before the last."""
    try:
        return np.stack(np.broadcast_arrays(*(np.asarray(own, dtype=float) for own in targets.values())), axis=-2)
    except ValueError as cause:
        raise InvalidValue(f"`cartesian` must have poses of one shape: {cause}") from None


class Batch(RecordedBatch):
    """`size` simulations of one model, stepped on `threads` threads; by default one for each core.

    Each member gives the same bits as a `Simulation`. One that diverges is left as it was before that step, until it is
    reset or restored, and spoils no other. Index a batch to read or change some members, as in `batch[done].reset()`.
    A copy or a pickle has the members' states, without their failures and reports.

    The first call in which a member's step is not resolved issues an `UnresolvedWarning`. There is no other until the
    whole batch is reset, but `unresolved_steps` goes on counting for each member.
    """

    def __init__(self, model: Model, size: int, *, threads: int | None = None) -> None:
        super().__init__(checked(model), _native.Worlds(model._native, size, threads), None)
        self._indices, self._threads = np.arange(size), threads

    def __getstate__(self) -> tuple[Model, int | None, list[_native.State]]:
        return self._model, self._threads, [self.snapshot(member) for member in range(len(self))]

    def __setstate__(self, saved: tuple[Model, int | None, list[_native.State]]) -> None:
        model, threads, states = saved
        Batch.__init__(self, model, len(states), threads=threads)
        for member, state in enumerate(states):
            self[member].restore(state)

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, members: int | np.integer[Any] | slice | Sequence[int] | NDArray[Any]) -> Members:
        """One member by its index, or several by a slice, indices or a mask. It is a view, not a copy."""
        chosen = self._indices[list(members) if isinstance(members, tuple) else members]
        if chosen.ndim > 1:
            raise IndexError(f"a batch has one axis, but this index has {chosen.ndim}")
        return Members(self._model, self._worlds, chosen.tolist())

    def __repr__(self) -> str:
        return f"<stiction.Batch of {len(self)} × {self._model.name!r}>"

    @property
    def time(self) -> Array:
        """Each member's, in seconds."""
        return self._whole("time")

    @property
    def failures(self) -> dict[int, Diverged]:
        """The members that have diverged, and how."""
        return self._worlds.failures()

    @property
    def failed(self) -> NDArray[np.bool_]:
        """For each member, whether it has diverged."""
        failed = np.zeros(len(self), dtype=bool)
        failed[list(self.failures)] = True
        return failed

    def step(self, steps: int = 1) -> None:
        """Advances every member that has not failed. Other Python threads run meanwhile, and Ctrl-C stops it."""
        self._worlds.step_batch(steps)
        if self._recordings:
            self._follow()

    def rollout(
        self,
        joints: Names | None,
        commands: ArrayLike,
        *,
        mode: Literal["target", "velocity", "torque", "control", "cartesian"] = "target",
        steps_per_tick: int = 1,
        bodies: Names = (),
        cartesian: Mapping[str, ArrayLike] | None = None,
        forces: Names = (),
        against: Names | None = None,
    ) -> Trajectories:
        """Goes on from the present states. Each tick gives `joints` their commands, and takes `steps_per_tick` steps.

        `commands` is `(members, ticks, joints)`, or `(ticks, joints)` for all alike. The poses of `bodies` are kept.
        So is the mean contact force on each body in `forces`: all of it, or what the bodies in `against` exert.

        With `mode="control"`, each tick has a number for each actuator, and `joints` only chooses those whose positions
        and velocities are returned; `None` chooses all.

        With `mode="cartesian"`, `joints` names Cartesian controllers, and each command is a pose. To command both
        kinds, give `cartesian` each controller's poses by its name. After Ctrl-C the members may be at different times.
        """
        select, is_cartesian = self._model._cartesians.select, mode == "cartesian"
        if is_cartesian and cartesian:
            raise InvalidValue('give `mode="cartesian"` or `cartesian`, not both')
        driven, hands = (
            (self._joints(()), select(joints))
            if is_cartesian
            else (self._joints(joints), select(list(cartesian or ())))
        )
        axis = (len(self._model.actuator_names),) if mode == "control" else driven.shape
        targets = commands if is_cartesian else stacked(cartesian) if cartesian else None
        watched, loaded = self._bodies(bodies), self._bodies(forces)
        others = None if against is None else self._model._wholes.select(against).indices
        positions, velocities, poses, readings, means, unconverged, unresolved, substeps = self._worlds.rollout(
            (driven.indices, axis, None if is_cartesian else commands, "target" if is_cartesian else mode),
            (hands.indices, hands.shape, targets),
            steps_per_tick,
            (watched.indices, loaded.indices, others),
        )
        self._follow()
        places = self._model._places[driven._places]
        ends = np.cumsum([len(channels) for _, channels in self._model._native.sensors], dtype=int)
        return Trajectories(
            positions=positions,
            velocities=velocities,
            joint_position=positions[..., places[..., 0]],
            joint_velocity=velocities[..., places[..., 1]],
            poses=poses if watched.shape else poses[:, :, 0],
            readings=dict(zip(self._model.sensor_names, np.split(readings, ends, axis=-1))),
            forces=means if loaded.shape else means[:, :, 0],
            unconverged_steps=np.array(unconverged),
            unresolved_steps=np.array(unresolved),
            substeps=np.array(substeps),
            failed=self.failed,
        )

    def snapshot(self, member: int) -> _native.State:
        """Everything that affects a member's next step, for `restore` here or in a `Simulation`."""
        return self._worlds.snapshot(int(self._indices[member]))

    def report(self, member: int) -> _native.StepReport:
        """The report of a member's last step."""
        return self._worlds.report(int(self._indices[member]))

    def contacts(self, member: int) -> Contacts:
        """The contacts of a member's last step."""
        return contacts_of(self._worlds, int(self._indices[member]))
