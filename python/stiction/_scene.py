"""A scenario that is built in code."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _toml
from ._errors import InvalidValue
from ._model import Model, read
from ._types import FilePath


class Scene:
    """A scenario file without the file. Each method adds a table, and takes the format's own keys.

    >>> scene = Scene(step=0.001).ground(friction=0.5)
    >>> model = scene.body("ball", shape={"type": "sphere", "radius": 0.1}, mass=1, position=[0, 0, 1]).build()

    The constructor takes the keys at the top of a file, such as `step`, `accuracy`, `gravity` and `solver`. Paths are
    relative to the working folder. Keys and values are checked by `build`.
    """

    def __init__(self, name: str = "scene", *, duration: float = 1.0, **keys: object) -> None:
        self._name = name
        self._keys: dict[str, object] = {"duration": duration, **keys}
        self._tables: list[str] = []
        self._meshes: dict[str, bytes] = {}

    def ground(self, **keys: object) -> Self:
        """Adds the plane z = 0."""
        self._keys["ground"] = keys
        return self

    def body(self, name: str, **keys: object) -> Self:
        """Adds a `[[body]]`."""
        return self.add("body", name=name, **keys)

    def flexible(self, name: str, **keys: object) -> Self:
        """Adds a `[[flexible]]` body."""
        return self.add("flexible", name=name, **keys)

    def robot(self, name: str, urdf: FilePath, **keys: object) -> Self:
        """Adds a `[[robot]]`. Its `controller` is a dict, and its `waypoint` a list of dicts."""
        return self.add("robot", name=name, urdf=urdf, **keys)

    def mjcf(self, name: str, file: FilePath, **keys: object) -> Self:
        """Adds a `[[robot]]` that is an MJCF file, with all that it holds."""
        return self.add("robot", name=name, mjcf=file, **keys)

    def sensor(self, name: str, **keys: object) -> Self:
        """Adds a `[[sensor]]`."""
        return self.add("sensor", name=name, **keys)

    def check(self, name: str, **keys: object) -> Self:
        """Adds a `[[check]]`. Write `from_` for `from`."""
        return self.add("check", name=name, **keys)

    def add(self, table: str, /, **keys: object) -> Self:
        """Adds any repeated table, such as a `closure`, a `spring` or a `pair`. A key may end in an extra `_`."""
        lines = _toml.assignments({key.removesuffix("_"): value for key, value in keys.items()})
        self._tables.append("\n".join([f"[[{_toml.value(table)}]]", *lines]))
        return self

    def mesh(self, vertices: ArrayLike, triangles: ArrayLike, **keys: object) -> dict[str, object]:
        """A `shape` for this scene's bodies, from `(n, 3)` points and `(m, 3)` indices, anticlockwise from outside."""
        points, corners = np.asarray(vertices, dtype=float), np.asarray(triangles)
        for name, array in ("vertices", points), ("triangles", corners):
            if array.shape[1:] != (3,) or not len(array):
                raise InvalidValue(f"`{name}` must have the shape (n, 3), not {array.shape}")
        if not np.isfinite(points).all():
            raise InvalidValue("`vertices` must be finite")
        if corners.dtype.kind not in "iu" or corners.min() < 0 or corners.max() >= len(points):
            raise InvalidValue(f"`triangles` must be integers from 0 to {len(points) - 1}")
        lines = [f"v {x!r} {y!r} {z!r}\n" for x, y, z in points.tolist()]
        lines += [f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in corners.tolist()]
        file = f"{self._name}-mesh{len(self._meshes)}.obj"
        self._meshes[file] = "".join(lines).encode()
        return {"type": "mesh", "file": file, **keys}

    def heightfield(self, heights: ArrayLike, size: ArrayLike, **keys: object) -> dict[str, object]:
        """A `shape` for a fixed body of this scene: terrain that spans `size` along x and y, centred and solid below.

        `heights` is `(rows, columns)`, in metres. A row runs along x, and rows go up y.
        """
        grid, extents = np.asarray(heights, dtype="<f8"), np.asarray(size, dtype=float)
        if grid.ndim != 2 or min(grid.shape) < 2:
            raise InvalidValue(f"`heights` must have at least 2 rows of 2 values, not the shape {grid.shape}")
        if not np.isfinite(grid).all():
            raise InvalidValue("`heights` must be finite")
        if extents.shape != (2,):
            raise InvalidValue(f"`size` must have the shape (2,), not {extents.shape}")
        file = f"{self._name}-heights{len(self._meshes)}"
        self._meshes[file] = b"stiction heights 1\n" + grid.shape[1].to_bytes(8, "little") + grid.tobytes()
        return {"type": "heightfield", "size": extents.tolist(), "file": file, **keys}

    def toml(self) -> str:
        """The scenario's text."""
        return "\n\n".join(["\n".join(_toml.assignments(self._keys)), *self._tables]) + "\n"

    def build(self, overrides: Mapping[str, object] | None = None, *, package_paths: Sequence[FilePath] = ()) -> Model:
        """Checks the scene and makes its model. The arguments are as in `load`."""
        return read(f"{self._name}.toml", self.toml(), overrides, package_paths, files=self._meshes)
