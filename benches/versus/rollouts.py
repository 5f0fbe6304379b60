"""The same rollouts in a `stiction.Batch` and in `mujoco.rollout`."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np

import stiction

from .cases import scene
from .common import POSE, Array, Trace
from .in_mujoco import Mujoco, MujocoSettings, position_order
from .mechanism import Scene
from .settings import FEW_LAIKAGOS
from .translation import STEP, Source, translate

MEMBERS, STEPS = 64, 480
TIMES = STEP * np.arange(STEPS)[:, None]


@dataclass(frozen=True)
class Task:
    source: Source
    # From the start's targets to `(members, steps, joints)`.
    targets: Callable[[Array], Array]
    # From `(members, steps, positions)` to whether each member did the task.
    done: Callable[[Array], Array]
    # MuJoCo's fastest settings that were found to do the task: with firm contact, and with its default soft contact.
    firm: MujocoSettings
    soft: MujocoSettings


def ramp(start: float, end: float) -> Array:
    return np.asarray((1 - np.cos(np.pi * ((TIMES - start) / (end - start)).clip(0, 1))) / 2)


def grasps(start: Array) -> Array:
    """The fingers close, and each arm lifts the cube about 0.2 m to a place of its own."""
    lift = np.array([0, -0.405, 0, -0.018, 0, -0.387, 0, 0]) + np.zeros((MEMBERS, 1, 1))
    lift[..., :7] += np.random.default_rng(0).uniform(-0.05, 0.05, (MEMBERS, 1, 7))
    return np.asarray(start - np.eye(8)[7] * start * ramp(0, 0.5) + lift * ramp(0.6, 1.6))


def still(start: Array) -> Array:
    return start + np.zeros((MEMBERS, STEPS, 1))


def sways(start: Array) -> Array:
    """Each joint of each member swings by up to 0.05 rad, once a second."""
    return start + np.random.default_rng(0).uniform(-0.05, 0.05, (MEMBERS, 1, 12)) * np.sin(2 * np.pi * TIMES)


def lifted(positions: Array) -> Array:
    """The cube is high, and moves less than 1 mm in the last 0.1 s."""
    cube = positions[..., :3]
    return np.asarray((cube[:, -1, 2] > 0.15) & (np.linalg.norm(cube[:, -1] - cube[:, -25], axis=-1) < 1e-3))


def stood(positions: Array) -> Array:
    """The trunk stays above 0.3 m, and within 16° of level."""
    level = np.hypot(positions[..., 3], positions[..., 4]) < np.sin(np.radians(16) / 2)
    return np.asarray(((positions[..., 2] > 0.3) & level).all(axis=1))


def with_euler(settings: MujocoSettings) -> MujocoSettings:
    """The fastest for a robot that stands still. Swaying ones shake under it, and some fall."""
    return replace(settings, integrator="Euler", cone="pyramidal")


LAIKAGO = Source("python/stiction/envs/scenes/walk.toml", lead_in=3)
# The near-rigid settings of the `grasp` scene fail in most of these grasps.
FIRM = replace(FEW_LAIKAGOS, disable=("island",))
SOFT = MujocoSettings(integrator="implicitfast", cone="elliptic", tolerance=1e-3, disable=("island",))
TASKS = {
    "Panda grasps": Task(scene("panda-grasp"), grasps, lifted, FIRM, SOFT),
    "Laikago stands": Task(LAIKAGO, still, stood, with_euler(FIRM), with_euler(SOFT)),
    "Laikago sways": Task(LAIKAGO, sways, stood, replace(FIRM, cone="pyramidal"), replace(SOFT, integrator="discrete")),
}


def start_trace(simulation: stiction.Simulation) -> Trace:
    model, keys = simulation.model, (*POSE, "vx", "vy", "vz", "wx", "wy", "wz")
    values = {f"{joint}.q": simulation.joint_position(joint) for joint in model.joint_names}
    for name in {body.partition(".")[0] for body in model.body_names}:
        numbers = [*simulation.pose(name), *simulation.velocity(name)]
        values |= {f"{name}.{key}": number for key, number in zip(keys, numbers, strict=True)}
    return {name: np.atleast_1d(value) for name, value in values.items()}


class Setup:
    """What both engines start from."""

    def __init__(self, task: Task) -> None:
        self.model = stiction.load(task.source.path, task.source.changes)
        simulation = stiction.Simulation(self.model)
        self.scene: Scene = translate(task.source, start_trace(simulation), Path())
        self.joints = [joint.name for item in self.scene.mechanisms for joint in item.joints() if not joint.leader]
        self.targets = task.targets(simulation.target(self.joints))
        if self.scene.lead_in:
            simulation.step(self.scene.lead_in)
        self.start = simulation.snapshot()


class Ours:
    def __init__(self, setup: Setup, threads: int) -> None:
        self.setup, self.batch = setup, stiction.Batch(setup.model, MEMBERS, threads=threads)

    def run(self) -> tuple[float, Array]:
        """Seconds, and the positions after every step."""
        began = time.perf_counter()
        self.batch.restore(self.setup.start)
        trajectories = self.batch.rollout(self.setup.joints, self.setup.targets)
        return time.perf_counter() - began, trajectories.positions


class Theirs:
    def __init__(self, setup: Setup, threads: int, settings: MujocoSettings) -> None:
        engine, kind = Mujoco(setup.scene, settings), mujoco.mjtState.mjSTATE_FULLPHYSICS
        self.setup, self.model, self.warm_start = setup, engine.model, engine.start.qacc_warmstart.copy()
        self.start = np.empty(mujoco.mj_stateSize(self.model, kind))
        mujoco.mj_getState(self.model, engine.start, self.start, kind)
        # With no threads, it runs on the caller's.
        self.pool = mujoco.rollout.Rollout(nthread=threads if threads > 1 else 0)
        self.data = [mujoco.MjData(self.model) for _ in range(threads)]

    def run(self) -> tuple[float, Array]:
        began = time.perf_counter()
        states, _ = self.pool.rollout(
            self.model, self.data, self.start, self.setup.targets, initial_warmstart=self.warm_start
        )
        seconds = time.perf_counter() - began
        return seconds, states[..., 1:][..., position_order(self.model)]  # time comes first
