"""The concave parts: their mesh files, their masses, and dishes cut into convex pieces."""

from pathlib import Path
from typing import Any

import numpy as np

from .common import Array
from .mechanism import Shape

# The facets of a dish's mesh, as in `src/export.rs`.
MESH_FACETS = 48
# Points around a rounded edge of a convex piece.
ROUNDING = 12


def mesh_file(folder: Path, body: str) -> Path:
    """Where `stiction-benches export` puts a body's shape."""
    return folder / f"{body}.stl"


def triangles(file: Path) -> Array:
    record = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
    return np.fromfile(file, record, offset=84)["corners"].astype(np.float64)


def mesh_properties(file: Path) -> tuple[float, Array, Array]:
    """The volume, the centroid, and the inertia about it of one kilogram."""
    corners = triangles(file)
    volumes, sums = np.linalg.det(corners) / 6, corners.sum(axis=1)
    volume = float(volumes.sum())
    center = volumes @ sums / (4 * volume)
    products = np.einsum("t,tci,tcj->ij", volumes, corners, corners) + np.einsum("t,ti,tj->ij", volumes, sums, sums)
    covariance = products / (20 * volume) - np.outer(center, center)
    return volume, center, np.trace(covariance) * np.eye(3) - covariance


def circle(center: list[float], radius: float, count: int) -> Array:
    angles = np.arange(count) * 2 * np.pi / count
    return np.asarray(center + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def turned(profile: Array, angles: Array) -> Array:
    """Each point (r, z) at each angle about z."""
    radii, heights = profile.T
    x, y = np.outer(np.cos(angles), radii), np.outer(np.sin(angles), radii)
    return np.stack([x, y, np.broadcast_to(heights, x.shape)], axis=-1).reshape(-1, 3)


def wedges(dish: dict[str, Any], count: int) -> list[Shape]:
    """A flat-bottomed dish as one hull for its bottom and `count` for its wall."""
    corner, rim = (circle(dish[key], dish["padding"], ROUNDING) for key in "ab")
    angles = np.arange(count + 1) * 2 * np.pi / count
    pieces = [turned(corner, angles[:-1])]
    pieces += [turned(np.vstack([corner, rim]), angles[index : index + 2]) for index in range(count)]
    return [Shape("hull", points=points.tolist()) for points in pieces]
