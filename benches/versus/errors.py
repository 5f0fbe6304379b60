"""How far a run is from the known answer. Each measure sees only positions, so it is the same for every engine."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial import KDTree

from .common import Trace, columns, figure, length
from .in_mujoco import compile_scene, position_order
from .mechanism import Scene
from .translation import Source


@dataclass
class Evidence:
    source: Source
    scene: Scene
    trace: Trace
    meshes: Path
    # How many flat sides the engine's dishes had, or 0 if they were round.
    facets: int = 0


@dataclass
class Error:
    """`value` is what a target bounds."""

    value: float
    text: str


Measure = Callable[[Evidence], Error]


def reach(run: Evidence) -> Error:
    hinges = [joint for joint in run.scene.mechanisms[0].joints() if not joint.slides]
    miss = max(abs(run.trace[f"{joint.name}.q"][-1] - joint.target) for joint in hinges)
    return Error(miss, f"ends {figure(miss * 1e6)} µrad from its target")


def slip(run: Evidence) -> Error:
    """Of a cube that should stay where it is."""
    path = columns(run.trace, "cube", "xyz")
    moved = float(np.linalg.norm(path - path[0], axis=1).max())
    return Error(moved, f"moves {length(moved)}")


def slide(run: Evidence) -> Error:
    """From Coulomb's constant acceleration, integrated in whole steps, in equal substeps or exactly.

    An engine with substeps would otherwise be blamed for being nearer to the continuous answer.
    """
    scene, path = run.scene, columns(run.trace, "cube", "xyz")
    path = path - path[0]
    acceleration = scene.gravity[0] + scene.mechanisms[0].friction * scene.gravity[2]
    times = np.arange(len(path)) * scene.step
    substeps = [0.0, *(scene.step / count for count in range(1, 65))]
    along = min(np.abs(path[:, 0] - acceleration * times * (times + substep) / 2).max() for substep in substeps)
    lift, sink = path[:, 2].max(), -path[:, 2].min()
    return Error(max(along, lift, sink), f"{length(along)} off; lifts {length(lift)}, sinks {length(sink)}")


def sink(run: Evidence) -> Error:
    """Of the top body, at the end."""
    heights = run.trace[f"{run.scene.mechanisms[-1].name}.z"]
    last, most = abs(heights[0] - heights[-1]), np.abs(heights[0] - heights).max()
    return Error(last, f"sinks {length(last)}" + (f" ({length(most)} at worst)" if most > 1.5 * last + 1e-8 else ""))


def overlaps(scene: Scene, trace: Trace) -> list[float]:
    """The deepest at each step, as MuJoCo's collision detection finds it at the bodies' poses and the joints' angles."""
    model, depths = compile_scene(scene), []
    data, order = mujoco.MjData(model), position_order(model)
    for positions in np.column_stack([trace[name] for name in scene.position_names()]):
        data.qpos[order] = positions
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        depths.append(-float(data.contact.dist.min(initial=0.0)))
    return depths


def robot_overlap(run: Evidence) -> Error:
    deepest = max(overlaps(run.scene, run.trace))
    return Error(deepest, f"{length(deepest)} deep")


def sphere_overlap(run: Evidence) -> Error:
    """The deepest at any step, with each other, the floor or a wall, as a share of the diameter."""
    box, *balls = run.scene.mechanisms
    (radius,), wall = balls[0].links[0].shapes[0].half_sizes, box.links[0].shapes[0]
    centers = np.stack([columns(run.trace, ball.name, "xyz") for ball in balls], axis=1)
    inside = wall.pose[0] - wall.half_sizes[0]
    deepest = radius + max(np.abs(centers[..., :2]).max() - inside, -centers[..., 2].min())
    for frame in centers:
        deepest = max(deepest, 2 * radius - KDTree(frame).query(frame, k=2)[0][:, 1].min())
    speed = np.linalg.norm(np.diff(centers, axis=0), axis=2).mean() / run.scene.step
    share = deepest / (2 * radius)
    return Error(share, f"{figure(share * 100)}% of the diameter deep; mean speed {length(speed)}/s")
