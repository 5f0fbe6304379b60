"""A model's shapes, for a renderer or a planner of your own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Geometry:
    """One shape of a body."""

    body: int
    """A place in `Model.body_names`."""
    kind: str
    """`"sphere"`, `"box"`, `"ellipsoid"`, `"capsule"`, `"cylinder"`, `"plane"`, `"mesh"`, or a flexible body's `"skin"`."""
    pose: Array
    """In the body's frame. Primitives are centred, and round ones lie along z. A skin is in the world's frame."""
    size: Array
    """`(3,)`: its full extents."""
    vertices: Array
    """`(n, 3)`: of its surface, for any kind but a plane. A skin's are its body's `nodes` at the start."""
    triangles: NDArray[np.int64]
    """`(m, 3)`: anticlockwise from outside."""
    color: Array | None
    """A visual's red, green, blue and opacity."""
    coordinates: Array | None
    """`(m, 3, 2)`: each corner's place in the texture, from 0 to 1 to the right and downwards."""
    texture: NDArray[np.uint8] | None
    """`(h, w, 3)`: a picture that repeats, and multiplies the colour."""


def described(fields: dict[str, Any]) -> Geometry:
    fields["triangles"] = fields["triangles"].astype(np.int64)
    if fields["color"] is not None:
        fields["color"] = np.array(fields["color"])
    if fields["texture"] is not None:
        (width, height), pixels = fields["texture"]
        fields["texture"] = np.frombuffer(pixels, np.uint8).reshape(height, width, 3)
    return Geometry(**fields)
