"""Scripted solutions. Each maps an observation, or an array of them, to actions, and remembers nothing."""

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InvalidValue
from .._types import Array
from . import _nut, _pick, _walk
from ._task import Flags, Floats, Readings, Task, length

__all__ = ["pick", "screw", "trot"]

_UP = np.array([0.0, 0.0, 1.0])


def pick(observation: ArrayLike) -> Floats:
    """For `PandaPick`: lines the fingers up above the cube, goes down, grasps it, and carries it to the goal."""
    seen = _split(_pick.PandaPick, observation)
    tool, cube, target = seen["tool_position"], seen["cube_position"], seen["target"]
    twist = _twist(seen["tool_heading"], seen["cube_axes"], sides=4)
    lined_up = (length((cube - tool)[..., :2]) < 0.008) & (abs(twist) < 0.1)
    around = length(cube - tool) < 0.01
    held = around & (seen["finger_forces"] > 5).all(axis=-1)
    aim = _choose(held, seen["goal"], _choose(lined_up, cube, cube + 0.07 * _UP))
    move = 0.5 * (aim - target[..., :3]) / _pick.STRIDE[:3]
    return _action(move, 0.3 * twist / _pick.STRIDE[3], np.where(around, -1, 1))


def screw(observation: ArrayLike) -> Floats:
    """For `NutScrew`: grasps two flats, sets the nut on the bolt, turns it while pressing lightly, and lets go."""
    seen = _split(_nut.NutScrew, observation)
    tool, nut, tip, target = seen["tool_position"], seen["nut_position"], seen["bolt_tip"], seen["target"]
    twist = _twist(seen["tool_heading"], seen["nut_axes"], sides=6)
    lined_up = (length((nut - tool)[..., :2]) < 0.003) & (abs(twist) < 0.05)
    # The fingers start to close only when their pads are wholly on the flats.
    opened = seen["finger_position"][..., 0] > 0.0445
    around = length(nut - tool) < np.where(opened, 0.0015, 0.006)
    held = around & (seen["finger_forces"] > 20).all(axis=-1)
    off_axis, above_tip = length((nut - tip)[..., :2]), (nut - tip)[..., 2]
    over_bolt = off_axis < 0.004
    seated = over_bolt & (above_tip < -0.002)
    done = over_bolt & (_nut.engaged_turns(nut, tip) > _nut.GOAL_TURNS + 0.5)

    fetch = _choose(lined_up, nut, nut + 0.06 * _UP)
    # The arm is soft, and the nut hangs below the target by its weight over the stiffness.
    level = _choose((above_tip > 0.01) | over_bolt, tip + tool - nut, tool) * (1, 1, 0)
    # A hard landing would tip the nut in the grasp, and cross the threads.
    lowered = np.maximum(target[..., 2] - 0.002, tool[..., 2])
    carry = level + np.where(over_bolt, lowered, tip[..., 2] + 0.055)[..., None] * _UP
    leave = _choose(opened, tip + 0.05 * _UP, tool)
    aim = _choose(done, leave, _choose(held, carry, fetch))
    # The wrist's axis points down, so a positive speed turns clockwise from above.
    spin = np.where(done, 0, np.where(held, 0.8 * seated, -twist))
    return _action(0.4 * (aim - target) / _nut.STRIDE, spin, np.where(around & ~done, -1, 1))


def trot(observation: ArrayLike) -> Floats:
    """For `LaikagoWalk`: diagonal pairs of legs step in turn to the clock, and steer along x."""
    seen = _split(_walk.LaikagoWalk, observation)
    pair, left = np.array([1, -1, -1, 1]), np.array([-1, 1, -1, 1])
    cosine, sine = pair * seen["clock"][..., :1], pair * seen["clock"][..., 1:]
    # A foot is down for half a cycle, in which it goes back by twice this.
    reach = _walk.GOAL_SPEED / _walk.CLOCK_FREQUENCY / 4 * (1 - left * seen["forward"][..., 1:2])
    # In metres from the hip. Feet that are less far back scuff the ground.
    ahead, below = -reach * cosine - 0.055, 0.38 - 0.09 * np.maximum(sine, 0)
    bend = np.arccos(np.hypot(ahead, below) / 0.5)  # the thigh and the calf are 0.25 m each
    joints = np.stack([np.zeros_like(bend), bend - np.arctan2(ahead, below), -2 * bend], axis=-1)
    action = (joints.reshape(*bend.shape[:-1], 12) - _walk.STANCE) / _walk.SWING
    return np.asarray(action.clip(-1, 1), dtype=np.float32)


def _split(task: type[Task], observation: ArrayLike) -> Readings:
    values, size = np.asarray(observation, dtype=float), sum(field.size for field in task.fields.values())
    if values.shape[-1:] != (size,):
        raise InvalidValue(f"an observation of {task.__name__} has the shape (..., {size}), not {values.shape}")
    return {name: values[..., part] for name, part in task.slices().items()}


def _twist(heading: Array, axes: Array, sides: int) -> Array:
    """The least turn about the vertical that puts the fingers, on the tool's y axis, on flats of a regular prism."""
    angle = np.arctan2(axes[..., 1], axes[..., 0]) - np.arctan2(heading[..., 1], heading[..., 0]) - np.pi / 2
    return np.asarray((angle + np.pi / sides) % (2 * np.pi / sides) - np.pi / sides)


def _choose(condition: Flags, chosen: Array, otherwise: Array) -> Array:
    return np.where(condition[..., None], chosen, otherwise)


def _action(move: Array, turn: Array, grip: Array) -> Floats:
    """A move that is too long keeps its direction."""
    move = move / np.maximum(abs(move).max(axis=-1, keepdims=True), 1)
    return np.concatenate([move, np.stack([turn, grip], axis=-1).clip(-1, 1)], axis=-1, dtype=np.float32)
