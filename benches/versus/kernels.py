"""RNEA, CRBA and ABA beside Pinocchio's."""

import json
from pathlib import Path

from .common import ROOT, figure, output, print_heading, print_row, verdict
from .programs import Programs

ROBOTS = [ROOT / f"robots/{name}/{name}.urdf" for name in ("panda", "g1")]


def print_kernels(more_robots: list[Path], programs: Programs, rounds: int) -> None:
    commands = [(programs.benches, "kernels", "--json"), (programs.pinocchio,)]
    note = (
        "In µs a call, forward kinematics included, with the base fixed and mimic joints independent. Pinocchio is "
        "called from a C++ loop, compiled for this processor, in whichever of its two conventions is faster."
    )
    print_heading("Dynamics", note, "robot", "dof", "kernel", "Stiction", "Pinocchio", "speed-up", "target")
    for robot in ROBOTS + more_robots:
        runs = [[json.loads(output(*command, robot)) for command in commands] for _ in range(rounds)]
        own_dof, their_dof = (run["dof"] for run in runs[0])
        if own_dof != their_dof:
            raise SystemExit(f"error: {robot} has {own_dof} joints in Stiction and {their_dof} in Pinocchio")
        for kernel in ("RNEA", "CRBA", "ABA"):
            own, theirs = (min(run[kernel] for run in side) for side in zip(*runs, strict=True))
            speed = (figure(own), figure(theirs), f"{figure(theirs / own)}×", verdict("1×", own <= theirs))
            print_row(robot.stem, str(own_dof), kernel, *speed)
