"""The Rust library. Only `State`, `StepReport`, `scenarios` and `robots` are public."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeAlias, final

from numpy.typing import ArrayLike

from ._errors import Diverged
from ._types import Array, FilePath

__all__ = [
    "History",
    "Model",
    "Problem",
    "Recording",
    "State",
    "StepReport",
    "Worlds",
    "__version__",
    "camera_poses",
    "cameras",
    "collides",
    "collisions",
    "command",
    "displace",
    "displacement",
    "dynamics",
    "fitting",
    "geometry",
    "global_problem",
    "gradient",
    "inverse_kinematics",
    "linearize",
    "load",
    "local_problem",
    "raycast",
    "render",
    "replay",
    "robots",
    "scenarios",
    "separation",
    "set_camera_mount",
    "set_color",
    "set_light",
    "unknown",
    "viewpoint",
]
__version__: str

_Chosen: TypeAlias = int | Sequence[int] | None
_Indices: TypeAlias = Sequence[int]
_Entries: TypeAlias = tuple[int, int, list[int], list[int], list[float]]

@final
class State:
    """Everything that affects the next step, with targets, gains, masses and frictions. It never changes."""

    @property
    def steps(self) -> int:
        """The number of steps taken."""
    @property
    def positions(self) -> Array:
        """Bodies, then robots: `x y z qx qy qz qw` of a free centre of mass or a floating root, and joints."""
    @property
    def velocities(self) -> Array:
        """In the same order; `vx vy vz wx wy wz` in world axes for whatever is free."""
    def to_bytes(self) -> bytes:
        """An exact record, with a version and a checksum."""
    @staticmethod
    def from_bytes(data: bytes) -> State:
        """Reads what `to_bytes` wrote."""
    def __eq__(self, other: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]

@final
class StepReport:
    """The quality and the cost of one step."""

    @property
    def converged(self) -> bool:
        """Whether every island met its tolerance."""
    @property
    def outcome(self) -> str:
        """The worst of any island: `converged`, `relaxed`, `out-of-time`, `out-of-iterations` or `stalled`."""
    @property
    def residual(self) -> float:
        """The largest violation of any constraint's law, in m/s."""
    @property
    def tolerance(self) -> float:
        """The loosest tolerance in force for any island."""
    @property
    def iterations(self) -> int:
        """Those of each pass's slowest island, summed."""
    @property
    def islands(self) -> int:
        """Groups of bodies that were solved on their own."""
    @property
    def contacts(self) -> int:
        """Contacts in the solve, open ones included."""
    @property
    def penetration(self) -> float:
        """The deepest overlap of any two shapes after the step, in metres."""
    @property
    def deepest(self) -> tuple[str, str] | None:
        """The names of the two bodies between which that is, or None."""
    @property
    def substeps(self) -> int:
        """The most sub-steps that any island took; 1 if none was divided."""
    @property
    def resolved(self) -> bool:
        """False if the step was accepted with an error above its bound."""
    @property
    def unresolved_bodies(self) -> tuple[str, ...]:
        """The names of the first eight bodies whose motion was not resolved. A robot goes by its root link."""
    @property
    def correction(self) -> float:
        """The most overlap that was undone or excused at any contact, in metres. No force accounts for it."""
    @property
    def times(self) -> dict[str, float]:
        """Seconds of wall time in `dynamics`, `collision`, `solve` and `integrate`."""

def scenarios() -> list[str]:
    """The names of the built-in scenarios."""

def robots() -> list[str]:
    """The names of the built-in robots."""

@final
class Model:
    @property
    def name(self) -> str: ...
    @property
    def step(self) -> float: ...
    @property
    def steps(self) -> int: ...
    @property
    def accuracy(self) -> float | None: ...
    @property
    def gravity(self) -> list[float]: ...
    @property
    def dofs(self) -> int: ...
    @property
    def initial_state(self) -> State: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def bodies(self) -> list[tuple[str, str]]: ...
    @property
    def joints(self) -> list[tuple[str, str, bool]]: ...
    @property
    def actuators(self) -> list[str]: ...
    @property
    def sites(self) -> list[str]: ...
    @property
    def keyframes(self) -> list[str]: ...
    @property
    def connections(self) -> list[str]: ...
    @property
    def control_ranges(self) -> list[list[float]]: ...
    @property
    def mujoco_sizes(self) -> list[int]: ...
    @property
    def tendons(self) -> list[str]: ...
    @property
    def sensors(self) -> list[tuple[str, list[str]]]: ...
    @property
    def cartesians(self) -> list[tuple[str, str, str]]: ...
    @property
    def has_shapes(self) -> list[bool]: ...
    def root_of(self, body: int) -> int: ...
    def is_floating(self, body: int) -> bool: ...
    def shape_name(self, body: int, shape: int) -> str | None: ...
    def joints_to(self, link: int) -> list[int]: ...
    @property
    def limits(self) -> list[tuple[list[float], float]]: ...
    @property
    def joint_places(self) -> list[tuple[int, int]]: ...
    @staticmethod
    def from_recipe(format: int, recipe: object) -> Model: ...

@final
class Recording:
    def __new__(cls, subjects: Sequence[tuple[str, Worlds, int]], request: object) -> Self: ...
    def time(self) -> float: ...
    def log(self, name: str, value: ArrayLike) -> None: ...
    def merge(self, data: bytes) -> None: ...
    def finish(self) -> None: ...

def replay(
    subjects: Sequence[tuple[str, Worlds, int]], request: object, positions: ArrayLike, steps_per_tick: int
) -> None: ...
def render(
    worlds: Worlds,
    chosen: _Chosen,
    sensor: int | None,
    view: Sequence[ArrayLike],
    changes: tuple[Sequence[int] | None, float | None, int | None],
) -> tuple[list[int], list[bytearray]]: ...
def viewpoint(model: Model) -> list[list[float]]: ...
def cameras(model: Model) -> list[tuple[str, list[int], float]]: ...
def camera_poses(worlds: Worlds, chosen: _Chosen, sensor: int) -> Array: ...
def set_camera_mount(worlds: Worlds, chosen: _Chosen, sensor: int, pose: ArrayLike) -> None: ...
def set_color(
    worlds: Worlds, chosen: _Chosen, bodies: Sequence[_Indices], axis: _Indices, color: ArrayLike
) -> None: ...
def set_light(worlds: Worlds, chosen: _Chosen, values: Sequence[ArrayLike | None], shadows: bool | None) -> None: ...
def geometry(model: Model, is_visual: bool) -> list[dict[str, object]]: ...

@final
class Worlds:
    def __new__(cls, model: Model, size: int | None, threads: int | None) -> Self: ...
    def read(self, chosen: _Chosen, quantity: str, items: _Indices, axis: _Indices) -> Array: ...
    def write(
        self, chosen: _Chosen, setting: str, items: _Indices, axis: _Indices, values: Sequence[ArrayLike]
    ) -> None: ...
    def reading(self, chosen: _Chosen, sensor: int) -> Array: ...
    def contact_force(self, chosen: _Chosen, on: _Indices, against: _Indices) -> Array: ...
    def set_state(self, chosen: _Chosen, positions: ArrayLike, velocities: ArrayLike, is_mujoco: bool) -> None: ...
    def reset_to_keyframe(self, chosen: _Chosen, name: str) -> None: ...
    def shape_pairs(self) -> list[list[float]]: ...
    def set_control(self, chosen: _Chosen, values: ArrayLike) -> None: ...
    def reset_keeping_parameters(self, chosen: _Chosen) -> None: ...
    def nodes(self, chosen: _Chosen, body: int) -> Array: ...
    def contacts(self, member: int) -> Array: ...
    def snapshot(self, member: int) -> State: ...
    def restore(self, chosen: _Chosen, state: State | None) -> None: ...
    def unresolved_steps(self, chosen: _Chosen) -> Array: ...
    def step(self, steps: int) -> StepReport: ...
    def start_judging(self) -> None: ...
    def finish_judging(self) -> tuple[list[tuple[str, bool, float]], list[str], dict[str, Any]]: ...
    def start_csv(self, file: FilePath) -> None: ...
    def finish_csv(self) -> None: ...
    def step_batch(self, steps: int) -> None: ...
    def rollout(
        self,
        joints: tuple[_Indices, _Indices, ArrayLike | None, str],
        cartesians: tuple[_Indices, _Indices, ArrayLike | None],
        steps_per_tick: int,
        watched: tuple[_Indices, _Indices, _Indices | None],
        is_differentiable: bool,
    ) -> tuple[Array, Array, Array, Array, Array, list[int], list[int], list[int], History | None]: ...
    def report(self, member: int) -> StepReport: ...
    def failures(self) -> dict[int, Diverged]: ...

@final
class History: ...

@final
class Problem:
    def solve(
        self, solver: str, tolerance: float, max_iterations: int | None, budget_ms: float | None, start: ArrayLike
    ) -> tuple[Array, Array, Array, str, int, float]: ...

def load(request: Mapping[str, object], files: dict[str, bytes]) -> Model: ...
def local_problem(delassus: _Entries, free_gaps: ArrayLike, frictions: ArrayLike) -> Problem: ...
def global_problem(
    mass: _Entries, directions: _Entries, momentum: ArrayLike, biases: ArrayLike, frictions: ArrayLike
) -> Problem: ...
def unknown(kind: str, name: str, known: Sequence[str]) -> str: ...
def command(arguments: Sequence[str]) -> int: ...
def fitting(pattern: str, names: Sequence[str]) -> list[bool]: ...
def dynamics(
    worlds: Worlds,
    chosen: _Chosen,
    term: str,
    coordinates: tuple[int | None, _Indices],
    link: int | None,
    values: ArrayLike,
) -> Array: ...
def separation(worlds: Worlds, chosen: _Chosen, first: _Indices, second: _Indices) -> Array: ...
def raycast(
    worlds: Worlds, chosen: _Chosen, rays: tuple[ArrayLike, ArrayLike], excluded: _Indices, identify: bool
) -> Array: ...
def collides(worlds: Worlds, chosen: _Chosen, joints: _Indices, positions: ArrayLike, margin: float) -> Array: ...
def collisions(
    worlds: Worlds, chosen: _Chosen, joints: _Indices, positions: ArrayLike, margin: float
) -> list[list[list[int]]]: ...
def inverse_kinematics(
    worlds: Worlds,
    chosen: _Chosen,
    aim: tuple[int, ArrayLike, ArrayLike],
    joints: _Indices,
    options: tuple[ArrayLike, int, int, float | None],
    is_lenient: bool,
) -> Array: ...
def linearize(worlds: Worlds, chosen: _Chosen, joints: _Indices, how: tuple[float, bool]) -> tuple[Array, Array]: ...
def displace(worlds: Worlds, chosen: _Chosen, change: ArrayLike) -> None: ...
def displacement(worlds: Worlds, chosen: _Chosen, state: State) -> Array: ...
def gradient(worlds: Worlds, history: History, cotangents: Sequence[Array], how: tuple[float, bool]) -> list[Array]: ...
