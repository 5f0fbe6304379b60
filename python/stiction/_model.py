"""The constant part of a simulation, and how to load one."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from . import _native, _toml
from ._geometry import Geometry, described
from ._names import Directory, Names, Selection
from ._types import Array, FilePath


class Model:
    """Bodies, robots, settings and checks, from `load`, `loads` or `Scene.build`.

    It never changes, so any number of simulations and threads can share it. Its pickle carries every file that it was
    read from.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        roots: dict[str, int] = {}
        driven, links, hands = defaultdict(list), defaultdict(list), defaultdict(list)
        for index, (name, owner) in enumerate(native.bodies):
            roots.setdefault(owner, index)
            if owner != name:
                links[owner].append(index)
        for index, (_, owner, _) in enumerate(native.cartesians):
            hands[owner].append(index)
        for index, (_, owner, follows) in enumerate(native.joints):
            if not follows:
                driven[owner].append(index)
        bodies = [name for name, _ in native.bodies]
        aliases = {owner: index for owner, index in roots.items() if owner != bodies[index]}
        self._bodies = Directory("body", bodies, aliases, {})
        self._wholes, self._links, self._has_shapes = (
            Directory("body", bodies, {}, links),
            dict(links),
            native.has_shapes,
        )
        followers = {index for index, (_, _, follows) in enumerate(native.joints) if follows}
        self._joints = Directory("joint", [name for name, _, _ in native.joints], {}, driven, followers)
        self._joint_roots = [native.root_of(roots[owner]) for _, owner, _ in native.joints]
        self._sensors = Directory("sensor", [name for name, _ in native.sensors], {}, {})
        self._lenses = _native.cameras(native)
        self._cameras = Directory("camera", [name for name, _, _ in self._lenses], {}, {})
        self._keyframes = Directory("keyframe", native.keyframes, {}, {})
        self._connections = Directory("closure or spring", native.connections, {}, {})
        self._cartesians = Directory(
            "robot under Cartesian impedance",
            [name for name, _, _ in native.cartesians],
            {link: index for index, (name, _, link) in enumerate(native.cartesians) if link != name},
            {owner: own for owner, own in hands.items() if len(own) > 1},
        )
        self._limits = np.array([[*bounds, effort] for bounds, effort in native.limits]).reshape(-1, 3)
        self._places = np.array(native.joint_places, dtype=int).reshape(-1, 2)

    def _roots(self, joints: Sequence[int]) -> set[int]:
        """The floating bases that carry these joints."""
        return set(filter(self._native.is_floating, {self._joint_roots[joint] for joint in joints}))

    def __reduce__(self) -> tuple[type[Self], tuple[_native.Model]]:
        return type(self), (self._native,)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<stiction.Model {self.name!r}: {len(self.body_names)} bodies, {len(self.joint_names)} joints>"

    @property
    def name(self) -> str:
        """The built-in name, or the file's without its extension."""
        return self._native.name

    @property
    def step(self) -> float:
        """The length of a step, in seconds."""
        return self._native.step

    @property
    def steps(self) -> int:
        """The scenario's duration, in steps. Only `Simulation.run` stops there."""
        return self._native.steps

    @property
    def accuracy(self) -> float | None:
        """The bound on a sub-step's estimated error, in rad or m, if one was set."""
        return self._native.accuracy

    @property
    def gravity(self) -> Array:
        """In m/s²."""
        return np.array(self._native.gravity)

    @property
    def dofs(self) -> int:
        """The number of degrees of freedom."""
        return self._native.dofs

    @property
    def initial_state(self) -> _native.State:
        """The state at time zero."""
        return self._native.initial_state

    @property
    def warnings(self) -> list[str]:
        """What was ignored, approximated or repaired while loading."""
        return self._native.warnings

    @property
    def body_names(self) -> tuple[str, ...]:
        """The ground, the bodies, all links as `ROBOT.LINK`, and the sites."""
        return self._bodies.known

    @property
    def joint_names(self) -> tuple[str, ...]:
        """All moving joints, as `ROBOT.JOINT`."""
        return self._joints.known

    @property
    def actuator_names(self) -> tuple[str, ...]:
        """All actuators, in the order of the control."""
        return tuple(self._native.actuators)

    @property
    def control_range(self) -> Array:
        """Each actuator's least and greatest control, `(actuators, 2)`; infinite where there is no limit."""
        return np.array(self._native.control_ranges).reshape(-1, 2)

    @property
    def site_names(self) -> tuple[str, ...]:
        """Those of `body_names` that are sites."""
        return tuple(self._native.sites)

    @property
    def keyframe_names(self) -> tuple[str, ...]:
        """All keyframes."""
        return self._keyframes.known

    @property
    def connection_names(self) -> tuple[str, ...]:
        """All closures and springs."""
        return self._connections.known

    @property
    def tendon_names(self) -> tuple[str, ...]:
        """All tendons."""
        return tuple(self._native.tendons)

    @property
    def sensor_names(self) -> tuple[str, ...]:
        """All sensors that have a `reading`."""
        return self._sensors.known

    @property
    def camera_names(self) -> tuple[str, ...]:
        """All cameras."""
        return self._cameras.known

    @property
    def viewpoint(self) -> Array:
        """`(2, 3)`: the eye and the target of the scenario's `[camera]`, or of a view of all bodies."""
        return np.array(_native.viewpoint(self._native))

    def resolution(self, camera: str) -> tuple[int, int]:
        """A camera's width and height."""
        width, height = self._lenses[self._cameras.index(camera)][1]
        return width, height

    def intrinsics(self, camera: str, resolution: tuple[int, int] | None = None) -> Array:
        """`(3, 3)`: takes a point of its frame to (column, row, 1) times its depth. Pixels' centres are whole numbers."""
        _, own, focal = self._lenses[self._cameras.index(camera)]
        width, height = own if resolution is None else resolution
        focal *= height / own[1]
        return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])

    def visual_geometry(self) -> list[Geometry]:
        """All that is drawn, apart from the ground."""
        return [described(fields) for fields in _native.geometry(self._native, True)]

    def collision_geometry(self) -> list[Geometry]:
        """All that collides. A dish, a thread, a hull or a height field comes as a mesh."""
        return [described(fields) for fields in _native.geometry(self._native, False)]

    def bodies(self, names: Names | None = None) -> Selection:
        """Looks bodies up; by default all. A robot's name stands for its root link, and `"ROBOT.*"` for all."""
        return self._bodies.select(names)

    def joints(self, names: Names | None = None) -> Selection:
        """Looks joints up; by default all. A robot's name stands for those of its joints that mimic no other."""
        return self._joints.select(names)

    def joints_to(self, link: str) -> Selection:
        """The joints that move a link, from the root down. A mimic joint's leader stands for it."""
        return self._joints.at(self._native.joints_to(self._bodies.index(link)))

    def joint_range(self, joints: Names | None = None) -> Array:
        """The lowest and the highest position, `(joints, 2)`; infinite where there is no limit."""
        return self._limits[self.joints(joints)._places, :2]

    def effort_limit(self, joints: Names | None = None) -> Array:
        """The most force or torque that each motor has; infinite where there is no limit."""
        limits: Array = self._limits[self.joints(joints)._places, 2]
        return limits

    def shape_name(self, body: str, shape: int) -> str | None:
        """The name of a body's shape, by its place among them as in `Contacts.shapes`, if it has one."""
        return self._native.shape_name(self._bodies.index(body), shape)

    def channels(self, sensor: str) -> tuple[str, ...]:
        """The names of the numbers in a sensor's reading."""
        return tuple(self._native.sensors[self._sensors.index(sensor)][1])


def load(
    source: FilePath,
    overrides: Mapping[str, object] | None = None,
    *,
    floating: bool = False,
    package_paths: Sequence[FilePath] = (),
    arguments: Mapping[str, object] | None = None,
    keyframe: str | None = None,
    as_drawn: bool = False,
    drop_unsupported: bool = False,
) -> Model:
    """Loads a built-in scenario, a `.toml` file, an MJCF file, or a robot: a built-in one, URDF or xacro.

    `overrides` change any scenario value, as in `{"body.cube.friction": 0.1, "step": 0.001}`. A robot is stood on the
    ground and holds its pose with joint impedance; `floating` frees its base, and `arguments` are a xacro file's.
    `package_paths` are searched for `package://` addresses.

    An MJCF file starts from `keyframe`. With `as_drawn` its meshes collide as they are drawn, and not as their hulls.
    With `drop_unsupported`, what cannot be simulated is left out with a warning.
    """
    chosen = {"keyframe": keyframe, "convex": False if as_drawn else None, "drop_unsupported": drop_unsupported or None}
    if isinstance(overrides, Mapping | None):
        overrides = {f"robot.0.{key}": value for key, value in chosen.items() if value is not None} | {
            **(overrides or {})
        }
    return read(source, None, overrides, package_paths, floating=floating, arguments=arguments)


def loads(
    text: str,
    overrides: Mapping[str, object] | None = None,
    *,
    path: FilePath = "scenario.toml",
    package_paths: Sequence[FilePath] = (),
) -> Model:
    """Reads a scenario's TOML as if it were the file at `path`, which need not exist. The rest is as in `load`."""
    return read(path, text, overrides, package_paths)


def read(
    path: FilePath,
    text: str | None,
    overrides: Mapping[str, object] | None,
    package_paths: Sequence[FilePath],
    *,
    floating: bool = False,
    arguments: Mapping[str, object] | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Model:
    if isinstance(package_paths, str | os.PathLike):
        raise TypeError(f"`package_paths` must be a list of folders, not {package_paths!r}")
    if not isinstance(overrides, Mapping | None):
        raise TypeError(f"`overrides` must be a dict from paths to values, not {overrides!r}")
    request = {
        "path": os.fspath(path),
        "text": text,
        "overrides": [f"{key}={_toml.value(value)}" for key, value in (overrides or {}).items()],
        "floating": bool(floating),
        "package_paths": [os.fspath(folder) for folder in package_paths],
        "arguments": [(name, _argument(value)) for name, value in (arguments or {}).items()],
    }
    return Model(_native.load(request, dict(files or {})))


def _argument(value: object) -> str:
    return os.fspath(value) if isinstance(value, str | os.PathLike) else _toml.value(value)
