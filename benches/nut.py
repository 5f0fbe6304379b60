"""Turns a nut down its bolt at a turn a second, beside MuJoCo's distance fields of the same two meshes. Prints Markdown.

pip install . -r benches/requirements.txt
python benches/nut.py BOLT.obj NUT.obj --lift 0.008
"""

import argparse
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

import stiction
from versus.common import figure, length, print_heading, print_row
from versus.in_mujoco import MEMORY, tune
from versus.settings import NUT

STEP = 1 / 240
SETTLING_STEPS, TURNING_STEPS = 24, 240
FRICTION, DENSITY = 0.1, 7850
# The torque (N·m) is a bias, and a gain on what the spin lacks of a turn a second. They suit an M16 nut.
BIAS, GAIN = 2e-4, 4e-4


@dataclass
class Engine:
    """`step` takes a torque about z, and returns the nut's spin, its height and the deepest overlap."""

    name: str
    reset: Callable[[], object]
    step: Callable[[float], tuple[float, float, float]]

    def run(self) -> tuple[float, float, float, float]:
        """The µs of a step, the turns, the drop and the deepest overlap."""
        self.reset()
        spin, start, _ = [self.step(0) for _ in range(SETTLING_STEPS)][-1]
        began, angle, deepest, height = time.process_time(), 0.0, 0.0, start
        for _ in range(TURNING_STEPS):
            spin, height, overlap = self.step(-BIAS - GAIN * (math.tau + spin))
            angle, deepest = angle - spin * STEP, max(deepest, overlap)
        return (time.process_time() - began) / TURNING_STEPS * 1e6, angle / math.tau, start - height, deepest


def ours(bolt: Path, nut: Path, lift: float) -> Engine:
    scene = stiction.Scene(step=STEP)
    scene.body("bolt", shape={"type": "mesh", "file": str(bolt)}, fixed=True, friction=FRICTION)
    scene.body(
        "nut", shape={"type": "mesh", "file": str(nut)}, density=DENSITY, friction=FRICTION, position=[0, 0, lift]
    )
    simulation = stiction.Simulation(scene.build())

    def step(torque: float) -> tuple[float, float, float]:
        simulation.set_load("nut", [0, 0, 0], [0, 0, torque])
        overlap = simulation.step().penetration
        return simulation.velocity("nut")[5], simulation.pose("nut")[2], overlap

    return Engine("Stiction", simulation.reset, step)


def add_field(spec: mujoco.MjSpec, body: mujoco.MjsBody, file: Path) -> None:
    """MuJoCo's own reader takes only the first object of a file."""
    lines = [line.split() for line in file.read_text(encoding="utf-8").splitlines()]
    vertices = np.array([line[1:4] for line in lines if line[:1] == ["v"]], float)
    faces = np.array([[corner.partition("/")[0] for corner in line[1:]] for line in lines if line[:1] == ["f"]], int)
    mesh = spec.add_mesh(name=file.name, uservert=vertices.ravel(), userface=faces.ravel() - 1)
    mesh.octree_maxdepth, mesh.inertia = NUT.octree_maxdepth, mujoco.mjtMeshInertia.mjMESH_INERTIA_EXACT
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_SDF, meshname=mesh.name, density=DENSITY).friction[0] = FRICTION


def theirs(bolt: Path, nut: Path, lift: float) -> Engine:
    spec = mujoco.MjSpec()
    spec.option.timestep, spec.memory = STEP, MEMORY
    body = spec.worldbody.add_body(pos=[0, 0, lift])
    body.add_freejoint()
    add_field(spec, spec.worldbody, bolt)
    add_field(spec, body, nut)
    model = spec.compile()
    tune(model, NUT)
    data = mujoco.MjData(model)

    def step(torque: float) -> tuple[float, float, float]:
        data.xfrc_applied[1, 5] = torque
        mujoco.mj_step(model, data)
        return data.qvel[5], data.qpos[2], -data.contact.dist.min(initial=0)

    return Engine(f"MuJoCo {mujoco.__version__}", lambda: mujoco.mj_resetData(model, data), step)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bolt", type=Path, help="an OBJ file of triangles, in metres, along z")
    parser.add_argument("nut", type=Path, help="the same")
    parser.add_argument("--lift", type=float, default=0, help="raises the nut onto its thread, in metres")
    arguments = parser.parse_args()
    engines = [make(arguments.bolt, arguments.nut, arguments.lift) for make in (ours, theirs)]
    rounds = [[engine.run() for engine in engines] for _ in range(3)]
    note = "Processor time on one thread, the best of three turns each."
    print_heading("A mesh nut", note, "engine", "µs a step", "of real time", "turns", "drop", "deepest overlap")
    for engine, runs in zip(engines, zip(*rounds, strict=True), strict=True):
        spent, turns, drop, deepest = min(runs)
        print_row(
            engine.name, figure(spent), f"{spent * 1e-6 / STEP:.0%}", f"{turns:.2f}", length(drop), length(deepest)
        )


if __name__ == "__main__":
    main()
