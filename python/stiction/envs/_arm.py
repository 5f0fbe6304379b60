"""Commands for a Panda under Cartesian impedance, whose tool points down."""

import numpy as np
from numpy.typing import ArrayLike

from .._members import Members
from .._types import Array

# The corners of the box that the target stays in, in metres.
LOWEST, HIGHEST = np.array([0.3, -0.3, 0.0]), np.array([0.7, 0.3, 0.4])


def pointing_down(position: Array, yaw: ArrayLike = 0.0) -> Array:
    """The pose after half a turn about x, and `yaw` about the vertical."""
    pose, half = np.zeros((*position.shape[:-1], 7)), np.asarray(yaw) / 2
    pose[..., :3], pose[..., 3], pose[..., 4] = position, np.cos(half), np.sin(half)
    return pose


def start_at(member: Members, position: Array, link: str, offset: ArrayLike = 0.0) -> None:
    """Puts the tool at rest on its target."""
    pose, joints = pointing_down(position), member.model.joints_to(link)
    member.set_joint(joints, member.inverse_kinematics(link, pose, joints, offset=offset))
    member.set_cartesian_target("arm", pose)


def between(action: Array, low: float, high: float) -> Array:
    """From −1…1 to `low`…`high`."""
    return low + (action + 1) / 2 * (high - low)
