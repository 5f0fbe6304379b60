"""The overlap of threads and of dishes: points of one part's surface, held against the other part's profile."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from . import parts
from .common import POSE, Array, columns, length
from .errors import Error, Evidence

# A part that has moved less than this, in metres or in a quaternion's terms, is not measured again.
STILL = 1e-7
# The last stretch of a run, in seconds, over which a pile should be at rest.
SETTLED = 0.25
ANGLES = 96


def frames(poses: Array) -> Iterator[Array]:
    last = np.full_like(poses[0], np.inf)
    for now in poses:
        if np.abs(now - last).max() > STILL:
            last = now
            yield now


def in_world(points: Array, pose: Array) -> Array:
    return np.asarray(points @ Rotation.from_quat(pose[3:]).as_matrix().T + pose[:3])


def thread(run: Evidence) -> Error:
    """The nut's mesh vertices lie on the true thread, and the bolt's give its profile. Facets hide up to 4 µm."""
    pitch, bolt = run.source.document()["parameters"]["pitch"], run.scene.mechanisms[0]

    def unwound(points: Array) -> tuple[Array, Array]:
        """The height within a turn, and the radius."""
        x, y, z = points.T
        return (z - pitch * np.arctan2(y, x) / (2 * np.pi)) % pitch, np.hypot(x, y)

    shank, nut = (
        np.unique(parts.triangles(parts.mesh_file(run.meshes, name)).reshape(-1, 3), axis=0) for name in ("bolt", "nut")
    )
    phases, radii = unwound(shank[np.abs(shank[:, 2] - shank[:, 2].max() / 2) < pitch])
    nut, deepest = nut[unwound(nut)[1] < radii.max() + pitch / 4], 0.0
    for pose in frames(columns(run.trace, "nut", POSE)):
        phase, radius = unwound(in_world(nut, pose) - bolt.pose[:3])
        # A flank's normal is 60° from the radius.
        deepest = max(deepest, 0.5 * (np.interp(phase, phases, radii, period=pitch) - radius).max())
    angle = np.unwrap(2 * np.arctan2(run.trace["nut.qz"], run.trace["nut.qw"]))
    return Error(deepest, f"{length(deepest)} deep; {(angle[0] - angle[-1]) / (2 * np.pi):.2f} turns")


def flattening(angles: Array, facets: int) -> Array:
    """A polygon's radius at those angles, over that of its corners."""
    if not facets:
        return np.ones_like(angles)
    half = np.pi / facets
    return np.asarray(np.cos(half) / np.cos(angles % (2 * half) - half))


def dish_distance(dish: dict[str, Any], points: Array, facets: int) -> Array:
    """Signed, for points in the dish's frame."""
    x, y, z = points.T
    planar = np.column_stack([np.hypot(x, y) / flattening(np.arctan2(y, x), facets), z])
    distances = []
    for start, end in np.array([[[0, 0], dish["a"]], [dish["a"], dish["b"]]]):
        along, offset = end - start, planar - start
        share = np.clip(offset @ along / (along @ along), 0, 1)
        distances.append(np.hypot(*(offset - np.outer(share, along)).T))
    return np.asarray(np.minimum(*distances) - dish["padding"])


def dish_edges(dish: dict[str, Any], facets: int) -> Array:
    """Points on the two rounded edges: where straight profiles meet, one of them is deepest at an end."""
    count = parts.ROUNDING if facets else 4 * parts.ROUNDING
    profile = np.vstack([parts.circle(dish[key], dish["padding"], count) for key in "ab"])
    points = parts.turned(profile, np.arange(ANGLES) * 2 * np.pi / ANGLES)
    points[:, :2] *= flattening(np.arctan2(points[:, 1], points[:, 0]), facets)[:, None]
    return points


def dishes(run: Evidence) -> Error:
    """The deepest at any step, between the shapes that the engine was given."""
    shapes = {body["name"]: body["shape"] for body in run.source.document()["body"]}
    poses = np.stack([columns(run.trace, name, POSE) for name in shapes], axis=1)
    profiles, deepest = list(shapes.values()), 0.0
    edges = [dish_edges(dish, run.facets) for dish in profiles]
    for frame in frames(poses):
        points = [in_world(own, pose) for own, pose in zip(edges, frame, strict=True)]
        deepest = max(deepest, *(-own[:, 2].min() for own in points))
        for first, second in permutations(range(len(profiles)), 2):
            if abs(first - second) == 1:
                local = (points[first] - frame[second, :3]) @ Rotation.from_quat(frame[second, 3:]).as_matrix()
                deepest = max(deepest, -dish_distance(profiles[second], local, run.facets).min())
    motion = np.ptp(poses[-round(SETTLED / run.scene.step) :, :, :3], axis=0).max()
    top = f"the pot ends at {poses[-1, -1, 2] * 1e3:.1f} mm and moves {length(motion)} in the last {SETTLED} s"
    # No point is deeper than the middle of a wall.
    bound = "at least " if deepest > 0.9 * min(dish["padding"] for dish in profiles) else ""
    return Error(deepest, f"{bound}{length(deepest)} deep; {top}")
