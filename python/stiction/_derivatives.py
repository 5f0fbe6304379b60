"""Derivatives of a step and of a rollout."""

import enum
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._names import Names
from ._types import Array
from ._view import View


class DerivativeFlag(enum.IntFlag):
    """Why a step's derivative is not to be trusted. The numbers are still the best that there are."""

    UNCONVERGED = 1
    """The step missed its solver's tolerance, or was not resolved."""
    MODE_CHANGE = 2
    """A contact, a limit or a drive is just where its law changes, so the derivative is that of one side."""
    NOT_UNIQUE = 4
    """The rigid law leaves the motion undetermined, as under a face that slides and spins."""
    NOT_COVERED = 8
    """The step did something whose derivative is left out, such as a bounce or a flexible body's motion."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Linearization:
    """The derivatives of the next step's positions and velocities, for `n` of the latter.

    Each has `2n` rows: a position for each of `state_velocities()`, and then those. A turn is a small rotation vector,
    in world axes for a body or a base, and in its own axes for a ball joint. A batch has a first axis of members.
    """

    state: Array
    """`(2n, 2n)`: in the present positions and velocities, which are ordered likewise."""
    target: Array
    """`(2n, joints)`: in the joints' targets."""
    torque: Array
    """`(2n, joints)`: in their feed-forward torques."""
    control: Array
    """`(2n, actuators)`: in each actuator's control."""
    cartesian_target: Array
    """`(2n, 6 × controllers)`: in the shift and the turn of each Cartesian controller's target."""
    flags: DerivativeFlag | NDArray[np.uint8]
    """Zero if it is to be trusted. A batch has an array of these."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Gradient:
    """The derivatives of a number in all that a rollout started from. Each has a first axis of members."""

    positions: Array
    """In the `state_positions()` at the start."""
    velocities: Array
    """In the `state_velocities()` at the start."""
    commands: Array
    """`(members, ticks, ...)`: in the commands. If all members shared them, sum over the first axis."""
    cartesian: dict[str, Array]
    """`(members, ticks, 7)` for each controller that was given in `cartesian`."""
    mass: Array
    """`(members, bodies)`, in the order of `Model.body_names`."""
    friction: Array
    """`(members, bodies)`: in each body's own coefficient."""
    stiffness: Array
    """`(members, joints)`, in the order of `Model.joint_names`."""
    damping: Array
    """`(members, joints)`."""
    cartesian_stiffness: Array
    """`(members, controllers, 6)`."""
    cartesian_damping: Array
    """`(members, controllers, 6)`."""
    flags: NDArray[np.uint8]
    """`(members, ticks)`: the `DerivativeFlag`s that the gradient met in each tick; zero where it is to be trusted."""


def pose_gradient(poses: Array, changes: Array) -> Array:
    """The gradient in the seven numbers of poses, from that in their shifts and their small turns."""
    turn, axis, scalar = 2 * changes[..., 3:], poses[..., 3:6], poses[..., 6:]
    parts = np.concatenate([scalar * turn + np.cross(turn, axis), -np.sum(turn * axis, -1, keepdims=True)], -1)
    return np.concatenate([changes[..., :3], parts / np.sum(poses[..., 3:] ** 2, -1, keepdims=True)], -1)


class Derivatives(View):
    def linearize(self, joints: Names | None = None, *, smoothing: float = 0.0, literal: bool = False) -> Linearization:
        """Differentiates the next step without taking it, in the state and in the commands of `joints`.

        With a `smoothing` length in metres, shapes that are apart act on each other in the derivative alone. A step
        counts a gap within 0.1 µm as none; the derivative looks past that band, unless it is `literal`.
        """
        driven = self._joints(joints)
        columns, flags = _native.linearize(self._worlds, self._chosen, driven.indices, (smoothing, literal))
        whole, joint_count = columns.swapaxes(-1, -2), len(driven.indices)
        target = columns.shape[-1]
        torque, control = target + joint_count, target + 2 * joint_count
        cartesian = columns.shape[-2] - 6 * len(self._model._cartesians.known)
        return Linearization(
            state=whole[..., :target],
            target=whole[..., target:torque] if driven.shape else whole[..., target],
            torque=whole[..., torque:control] if driven.shape else whole[..., torque],
            control=whole[..., control:cartesian],
            cartesian_target=whole[..., cartesian:],
            flags=flags.astype(np.uint8) if flags.ndim else DerivativeFlag(int(flags)),
        )

    def displace(self, change: ArrayLike) -> None:
        """Moves the state by `2n` numbers in the coordinates of a `Linearization`.

        Unlike `set_state`, it keeps what the last step handed on, as that derivative does.
        """
        _native.displace(self._worlds, self._chosen, change)

    def displacement_from(self, state: _native.State) -> Array:
        """The change that `displace` would need to get from a snapshot to the present positions and velocities."""
        return _native.displacement(self._worlds, self._chosen, state)
