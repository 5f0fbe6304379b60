"""Many states of one model, stepped on threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._derivatives import Gradient, pose_gradient
from ._errors import Diverged, InvalidValue
from ._members import Members
from ._model import Model
from ._names import Names, Selection
from ._results import Contacts
from ._side_by_side import RecordedBatch
from ._simulation import checked, contacts_of
from ._types import Array


@dataclass(frozen=True, eq=False)
class Kept:
    """What a rollout's gradient needs: its states, and the shapes and names of what it was given."""

    history: _native.History
    places: NDArray[np.intp]
    axis: tuple[int, ...] | None
    hands: Selection
    targets: Array
    keys: tuple[str, ...]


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
    _kept: Kept | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, object]:
        """A copy or a pickle has the arrays alone."""
        return {name: value for name, value in vars(self).items() if name != "_kept"}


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
        differentiable: bool = False,
    ) -> Trajectories:
        """Goes on from the present states. Each tick gives `joints` their commands, and takes `steps_per_tick` steps.

        `commands` is `(members, ticks, joints)`, or `(ticks, joints)` for all alike. The poses of `bodies` are kept.
        So is the mean contact force on each body in `forces`: all of it, or what the bodies in `against` exert.

        With `mode="control"`, each tick has a number for each actuator, and `joints` only chooses those whose positions
        and velocities are returned; `None` chooses all.

        With `mode="cartesian"`, `joints` names Cartesian controllers, and each command is a pose. To command both
        kinds, give `cartesian` each controller's poses by its name. With `differentiable`, the result keeps the state before each step, for `gradient`.

        After Ctrl-C the members may be at different times.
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
        positions, velocities, poses, readings, means, unconverged, unresolved, substeps, history = (
            self._worlds.rollout(
                (driven.indices, axis, None if is_cartesian else commands, "target" if is_cartesian else mode),
                (hands.indices, hands.shape, targets),
                steps_per_tick,
                (watched.indices, loaded.indices, others),
                differentiable,
            )
        )
        self._follow()
        places = self._model._places[driven._places]
        ends = np.cumsum([len(channels) for _, channels in self._model._native.sensors], dtype=int)
        aims = np.array(() if targets is None or history is None else targets, dtype=float)
        kept = history and Kept(history, places, None if is_cartesian else axis, hands, aims, tuple(cartesian or ()))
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
            _kept=kept,
        )

    def gradient(
        self,
        trajectories: Trajectories,
        *,
        positions: ArrayLike = 0.0,
        velocities: ArrayLike = 0.0,
        joint_position: ArrayLike = 0.0,
        joint_velocity: ArrayLike = 0.0,
        poses: ArrayLike = 0.0,
        smoothing: float = 0.0,
        literal: bool = False,
    ) -> Gradient:
        """The derivatives of a number in all that a `differentiable` rollout of this batch started from.

        Give those in the arrays of `trajectories`, by their names and in their shapes. No member moves, and ticks
        that a member did not complete count for nothing. `smoothing` and `literal` are as in `linearize`.
        """
        if (kept := trajectories._kept) is None:
            raise InvalidValue("the trajectories must come from `rollout` with `differentiable=True`")

        def filled(name: str, given: ArrayLike) -> Array:
            shape = getattr(trajectories, name).shape
            try:
                return np.array(np.broadcast_to(given, shape), dtype=float)
            except ValueError as cause:
                raise InvalidValue(f"`{name}` must be numbers of the shape {shape}: {cause}") from None

        cotangents = [filled("positions", positions), filled("velocities", velocities), filled("poses", poses)]
        for kind, (name, given) in enumerate([("joint_position", joint_position), ("joint_velocity", joint_velocity)]):
            if np.any(given):
                own = np.moveaxis(filled(name, given), (0, 1), (-2, -1))
                np.add.at(np.moveaxis(cotangents[kind], -1, 0), kept.places[..., kind], own)
        start, rates, commands, targets, mass, friction, stiffness, damping, *cartesian, flags = _native.gradient(
            self._worlds, kept.history, cotangents, (smoothing, literal)
        )

        aims = targets.reshape(*flags.shape, *kept.hands.shape, 6)
        if len(kept.hands):
            aims = pose_gradient(np.broadcast_to(kept.targets, (*aims.shape[:-1], 7)), aims)
        return Gradient(
            positions=start,
            velocities=rates,
            commands=aims if kept.axis is None else commands.reshape(*flags.shape, *kept.axis),
            cartesian={key: aims[:, :, place] for place, key in enumerate(kept.keys)},
            mass=mass,
            friction=friction,
            stiffness=stiffness,
            damping=damping,
            cartesian_stiffness=cartesian[0].reshape(len(self), cartesian[0].shape[1] // 6, 6),
            cartesian_damping=cartesian[1].reshape(len(self), cartesian[1].shape[1] // 6, 6),
            flags=flags.astype(np.uint8),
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
