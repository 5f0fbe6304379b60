"""Pictures, and what changes them."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InvalidValue
from ._names import Names
from ._types import Array
from ._view import View


class Image(NamedTuple):
    """What a camera saw, in rows from the top. From a batch, each array has a first axis of members."""

    rgb: NDArray[np.uint8]
    """`(h, w, 3)`."""
    depth: NDArray[np.float32]
    """`(h, w)`: metres along the camera's z at each pixel's centre, or `inf` where there is nothing."""
    segmentation: NDArray[np.int32]
    """`(h, w)`: the body there, as a place in `Model.body_names`, or −1."""


def _image(shape: list[int], parts: list[bytearray]) -> Image:
    return Image(
        np.frombuffer(parts[0], np.uint8).reshape(*shape, 3),
        np.frombuffer(parts[1], np.float32).reshape(shape),
        np.frombuffer(parts[2], np.int32).reshape(shape),
    )


def _sides(resolution: tuple[int, int] | None) -> list[int] | None:
    if resolution is None:
        return None
    sides = np.asarray(resolution)
    if sides.shape != (2,) or sides.dtype.kind != "i":
        raise InvalidValue(f"`resolution` must be a width and a height in whole pixels, not {resolution!r}")
    return list(sides.tolist())


class Cameras(View):
    """A camera looks along its z, with x to the right and y down. It renders on demand, on the processor.

    Colours, the light and cameras' mounts are part of the state: `reset` undoes them, unless it keeps the parameters.
    """

    def render(self, camera: str, *, resolution: tuple[int, int] | None = None, antialias: int | None = None) -> Image:
        """What a camera sees now. `resolution` is `(width, height)`; it and `antialias` replace the camera's own."""
        sensor, changes = self._model._cameras.index(camera), (_sides(resolution), None, antialias)
        return _image(*_native.render(self._worlds, self._chosen, sensor, (0.0, 0.0), changes))

    def picture(
        self,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
        *,
        resolution: tuple[int, int] = (640, 480),
        fov: float | None = None,
        antialias: int = 2,
    ) -> Image:
        """The view from `eye` towards `target`, which need no sensor. By default they are the scenario's `[camera]`."""
        own = self._model.viewpoint
        view = (own[0] if eye is None else eye, own[1] if target is None else target)
        return _image(*_native.render(self._worlds, self._chosen, None, view, (_sides(resolution), fov, antialias)))

    def point_cloud(
        self, camera: str, depth: ArrayLike | None = None, *, frame: Literal["world", "camera"] = "world"
    ) -> Array:
        """`(h, w, 3)`: each pixel's point, or NaN where there is nothing. By default the depth is rendered anew."""
        if frame not in ("world", "camera"):
            raise InvalidValue(f'`frame` must be "world" or "camera", not {frame!r}')
        depths = np.asarray(self.render(camera).depth if depth is None else depth, dtype=float)
        pose = self.camera_pose(camera)
        if depths.ndim != pose.ndim + 1 or depths.shape[:-2] != pose.shape[:-1]:
            raise InvalidValue(f"`depth` must be an image for each member, not of shape {depths.shape}")
        height, width = depths.shape[-2:]
        pixels = np.dstack([*np.meshgrid(np.arange(width), np.arange(height)), np.ones((height, width))])
        rays = pixels @ np.linalg.inv(self._model.intrinsics(camera, (width, height))).T
        points: Array = rays * np.where(np.isfinite(depths), depths, np.nan)[..., None]
        if frame == "world":
            position, axis, scalar = np.split(pose[..., None, None, :], [3, 6], axis=-1)
            points = position + points + 2 * np.cross(axis, np.cross(axis, points) + scalar * points)
        return points

    def camera_pose(self, camera: str) -> Array:
        """In the world."""
        return _native.camera_poses(self._worlds, self._chosen, self._model._cameras.index(camera))[..., 0, :]

    def camera_mount(self, camera: str) -> Array:
        """Its pose on its body."""
        return _native.camera_poses(self._worlds, self._chosen, self._model._cameras.index(camera))[..., 1, :]

    def set_camera_mount(self, camera: str, pose: ArrayLike) -> None:
        """Changes that."""
        _native.set_camera_mount(self._worlds, self._chosen, self._model._cameras.index(camera), pose)

    def set_color(self, bodies: Names, color: ArrayLike) -> None:
        """Red, green, blue and perhaps opacity, from 0 to 1. It multiplies a texture. A robot's name takes in its links."""
        chosen = self._bodies(bodies)
        groups = [[index] for index in chosen.indices]
        if isinstance(bodies, str) and bodies in self._model._links:
            groups = [list(self._model._wholes.select(bodies).indices)]
        _native.set_color(self._worlds, self._chosen, groups, chosen.shape, color)

    def set_light(
        self,
        *,
        direction: ArrayLike | None = None,
        color: ArrayLike | None = None,
        ambient: ArrayLike | None = None,
        background: ArrayLike | None = None,
        shadows: bool | None = None,
    ) -> None:
        """Changes what is given: where the lamp shines, its colour, that of the light from all around, and the sky's."""
        _native.set_light(self._worlds, self._chosen, (direction, color, ambient, background), shadows)
