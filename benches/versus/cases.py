"""The scenes, and what Stiction aims for in each."""

from dataclasses import dataclass

from . import concave_errors, errors
from .translation import Source


@dataclass(frozen=True)
class Case:
    source: Source
    measure: errors.Measure
    # The targets: how many times faster than MuJoCo, and the largest error.
    speed_up: float
    error: float | None
    # Whether Stiction gets the concave parts as mesh files. The peers do, unless they get convex wedges.
    as_meshes: bool = False
    wedges: int = 0


def scene(name: str, lead_in: float = 0.0, **changes: float) -> Source:
    return Source(f"benches/scenes/{name}.toml", dict(changes), lead_in)


def laikagos(robots: int, standing: bool = False) -> Source:
    gains = {"robot.dog.controller.stiffness": 100, "robot.dog.controller.damping": 2}
    friction = {"robot.dog.friction": 0.8, "ground.friction": 0.8}
    return Source("scenarios/laikago-drop.toml", {"robots": robots, **({**gains, **friction} if standing else {})})


NUT, DISHES = Source("scenarios/nut-spin.toml"), Source("scenarios/dish-stack.toml")

CASES = {
    "panda": Case(scene("panda"), errors.reach, 1, None),
    "slope-20": Case(scene("slope", degrees=20), errors.slip, 1.5, 1e-6),
    "slope-35": Case(scene("slope", degrees=35), errors.slide, 1.5, 1e-6),
    "stack": Case(scene("stack"), errors.sink, 1, 4e-6),
    "grasp": Case(scene("grasp"), errors.slip, 1, 1e-6),
    "column": Case(scene("column"), errors.sink, 1.5, 48e-6),
    "laikago-8-limp": Case(laikagos(8), errors.robot_overlap, 1.5, 1e-3),
    "laikago-8-standing": Case(laikagos(8, standing=True), errors.robot_overlap, 1.5, 1e-3),
    "laikago-27-limp": Case(laikagos(27), errors.robot_overlap, 2, 1e-3),
    "laikago-27-standing": Case(laikagos(27, standing=True), errors.robot_overlap, 2, 1e-3),
    "spheres": Case(scene("spheres", lead_in=2), errors.sphere_overlap, 4, 0.002),
    "nut-parametric": Case(NUT, concave_errors.thread, 20, 10e-6),
    "nut-meshes": Case(Source(NUT.file, {"duration": 0.5}), concave_errors.thread, 1, 10e-6, as_meshes=True),
    "dishes-parametric": Case(DISHES, concave_errors.dishes, 2, 20e-6, wedges=16),
    "dishes-meshes": Case(DISHES, concave_errors.dishes, 5, 20e-6, as_meshes=True),
}
