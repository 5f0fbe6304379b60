"""Poses from positions and angles."""

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InvalidValue
from ._types import Array


def pose(position: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Array:
    """`x y z qx qy qz qw` from a position and URDF's fixed-axis roll, pitch and yaw. Leading axes broadcast."""
    place, angles = np.asarray(position, dtype=float), np.asarray(rpy, dtype=float)
    for name, array in ("position", place), ("rpy", angles):
        if array.shape[-1:] != (3,):
            raise InvalidValue(f"`{name}` must have the shape (..., 3), not {array.shape}")
    place, angles = np.broadcast_arrays(place, angles)
    (cx, cy, cz), (sx, sy, sz) = np.moveaxis(np.cos(angles / 2), -1, 0), np.moveaxis(np.sin(angles / 2), -1, 0)
    turn = [
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    ]
    return np.concatenate([place, np.stack(turn, axis=-1)], axis=-1)
