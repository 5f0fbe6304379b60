"""A scene in terms that belong to no engine. Both peers are built from it, so they get the same physics."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from .common import POSE, Array


@dataclass
class Shape:
    """A `sphere`, `box`, `capsule` or `cylinder`; a `hull` of points; or a concave `mesh` file."""

    kind: str
    pose: list[float] = field(default_factory=lambda: [0, 0, 0, 0, 0, 0, 1])
    half_sizes: list[float] = field(default_factory=list)
    points: list[list[float]] = field(default_factory=list)
    file: str = ""


@dataclass
class Joint:
    name: str
    parent: int
    origin: list[float]
    slides: bool
    axis: list[float]
    limits: list[float]
    effort: float
    passive_damping: float
    # The joint whose position it copies.
    leader: str | None
    position: float = 0.0
    target: float = 0.0
    stiffness: float = 0.0
    damping: float = 0.0


@dataclass
class Link:
    mass: float
    center: list[float]
    inertia: list[list[float]]
    shapes: list[Shape]
    joint: Joint | None = None


@dataclass
class Mechanism:
    """A body or a robot. Parents precede children, and a robot does not collide with itself."""

    name: str
    links: list[Link]
    floating: bool
    friction: float
    pose: list[float]
    velocity: list[float]
    spin: list[float]
    # Whether its motors carry its weight.
    weightless: bool = False

    def joints(self) -> list[Joint]:
        return [link.joint for link in self.links if link.joint]


@dataclass
class Scene:
    step: float
    steps: int
    # The first steps, which are neither timed nor judged.
    lead_in: int
    gravity: list[float]
    ground_friction: float | None
    mechanisms: list[Mechanism]

    def position_names(self) -> list[str]:
        """The order of every engine's position vector."""
        names = []
        for mechanism in self.mechanisms:
            names += [f"{mechanism.name}.{key}" for key in POSE if mechanism.floating]
            names += [f"{joint.name}.q" for joint in mechanism.joints()]
        return names


def transform(position: list[float], rpy: list[float]) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", rpy).as_matrix(), position
    return matrix


def as_pose(matrix: Array) -> list[float]:
    return [*matrix[:3, 3].tolist(), *Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()]
