"""The processor time and the peak memory that loading a scenario takes, at a usual size and at ten times that.

    cargo build --release && python benches/scenario_loading.py [COMMAND [CASE...]]

Each figure is the least of three runs of `stiction run --duration 0`, less that of an empty scenario. Linux only.
"""

import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

BALL = '[[body]]\nname = "ball"\nmass = 1\nshape = { type = "sphere", radius = 0.01 }\n'
LATTICE = "array = { columns = [30, 30], spacing = [2, 2, 2] }\n"
ARM = '[[robot]]\nname = "arm"\nurdf = "panda"\n'
RUN = ["run", "scene.toml", "--no-record", "--threads", "1"]


def many(count: int, template: str) -> str:
    return "".join(template.replace("#", str(index)) for index in range(count))


def tables(count: int) -> str:
    return many(count, BALL.replace("ball", "ball#") + "position = [#, 0, 1]\n")


def balls(count: int) -> str:
    return f"{BALL}count = {count}\n{LATTICE}"


def robots(count: int) -> str:
    start = 'start = { link = "panda_hand" }\nwaypoint = [{ time = 0.1, link = "panda_hand" }]\n'
    return f"{ARM}count = {count}\n{LATTICE}controller = {{ bandwidth = 100 }}\n{start}"


def mounts(count: int) -> str:
    hand = '[[robot]]\nname = "hand#"\nurdf = "x5-gripper"\nmount = "arm#.panda_hand"\n'
    return f"{ARM}count = {count}\n{LATTICE}{many(count, hand)}"


def checks(count: int) -> str:
    sensors = many(count, '[[sensor]]\nname = "imu#"\ntype = "imu"\nbody = "ball#"\n')
    return balls(count) + sensors + many(count, '[[check]]\nname = "up#"\nvalue = "ball#.z + imu#.az"\nmin = -1\n')


def springs(count: int) -> str:
    spring = '[[spring]]\nname = "cord#"\nbody = "ball#"\nstiffness = 1\n'
    return balls(count) + many(count, spring + '[[pair]]\nbetween = ["ball#", "ball0"]\nfriction = 1\n')


def torus(triangles: int) -> str:
    side = math.isqrt(triangles // 2)
    cells = [(row, column) for row in range(side) for column in range(side)]
    lines = []
    for around, across in ((math.tau * row / side, math.tau * column / side) for row, column in cells):
        radius = 1 + 0.4 * math.cos(across)
        lines.append(f"v {radius * math.cos(around)} {radius * math.sin(around)} {0.4 * math.sin(across)}")
    for row, column in cells:
        corners = [(row, column), (row + 1, column), (row + 1, column + 1), (row, column + 1)]
        lines.append("f " + " ".join(str(i % side * side + j % side + 1) for i, j in corners))
    return "\n".join(lines)


MESH = '[[body]]\nname = "ring"\nmass = 1\nshape = { type = "mesh", file = "ring.obj" }\n'
FUNNEL = "fill = { radius = 0.3, funnel = { radius = 0.1, height = 10 } }\n"
BOLT = BALL.replace('"sphere", radius = 0.01', '"bolt", diameter = 0.048, pitch = 0.005, length = 0.05')
PAD = '[[flexible]]\nname = "pad"\nsize = [1, 1, 1]\ndensity = 1000\nmodulus = 1e6\n'

CASES: dict[str, tuple[int, Callable[[int], str]]] = {
    "tables": (3600, tables),
    "array": (36000, balls),
    "fill": (36000, lambda count: f"{BALL}count = {count}\n{FUNNEL}"),
    "bolts": (3600, lambda count: f"{BOLT}count = {count}\n{LATTICE}"),
    "robots": (300, robots),
    "mounts": (300, mounts),
    "checks": (2000, checks),
    "springs": (2000, springs),
    "overrides": (2000, tables),
    "mesh": (20000, lambda _: MESH),
    "cells": (4000, lambda count: f"{PAD}cells = {[round(count ** (1 / 3))] * 3}"),
    "checkpoint": (10000, balls),
}


def measure(command: str, case: str, size: int, text: str) -> tuple[float, float]:
    """In seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.toml").write_text(f"duration = 0\n{text}")
        flags = [f"--set=body.ball{index}.mass=2" for index in range(size if case == "overrides" else 0)]
        if case == "mesh":
            Path(folder, "ring.obj").write_text(torus(size))
        if case == "checkpoint":
            flags = ["--duration", "0.004", "--resume", "saved"]
            saving = [command, *RUN, *flags[:2], "--checkpoint", "saved"]
            subprocess.run(saving, cwd=folder, capture_output=True, check=True)
        # A child of this process would start with its peak memory.
        timed = ["/usr/bin/time", "--format", "%U %S %M", command, *RUN, *flags]
        runs = [subprocess.run(timed, cwd=folder, capture_output=True, check=True) for _ in range(3)]
    figures = [[float(word) for word in run.stderr.splitlines()[-1].split()] for run in runs]
    return min(user + system for user, system, _ in figures), min(memory for *_, memory in figures) / 1024


def main() -> None:
    command = str(Path(sys.argv[1] if sys.argv[1:] else "target/release/stiction").resolve())
    idle = measure(command, "", 0, "")
    print("| case | size | s | MB | ten times: s | MB |\n| --- | --- | --- | --- | --- | --- |")
    for case in sys.argv[2:] or CASES:
        usual, text = CASES[case]
        figures = [measure(command, case, size, text(size)) for size in (usual, 10 * usual)]
        cells = (f"{seconds - idle[0]:.2f} | {memory - idle[1]:.0f}" for seconds, memory in figures)
        print(f"| {case} | {usual:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
