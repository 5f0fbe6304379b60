"""Counts the instructions of a step, which a busy machine does not change."""

import json
import shutil
import tempfile
from pathlib import Path

from .cases import CASES
from .common import output, print_heading, print_row
from .programs import Programs
from .vendors import FILES, WORKLOADS

OWN_SCENES = ("panda", "slope-35", "stack", "grasp", "column", "laikago-8-standing")


def count(program: Path, *arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        options = ("--tool=callgrind", f"--callgrind-out-file={counts}", "--toggle-collect=stiction::step::step")
        steps = json.loads(output("valgrind", *options, program, "episodes", *arguments))["steps"]
        total = next(line for line in counts.read_text().splitlines() if line.startswith("totals:"))
    return f"{int(total.split()[1]) // steps:,}"


def assignments(path: str, value: object) -> list[str]:
    if isinstance(value, dict):
        return [line for key, part in value.items() for line in assignments(f"{path}.{key}", part)]
    return [f"{path}={json.dumps(value)}"]


def print_instructions(names: list[str]) -> None:
    if not shutil.which("valgrind"):
        raise SystemExit("error: counting instructions needs valgrind")
    program = Programs({}).benches
    print_heading(
        "Instructions", "The mean of a step, under valgrind, which has AVX2 at most.", "scene", "instructions"
    )
    for name in OWN_SCENES:
        source = CASES[name].source
        print_row(f"`{name}`", count(program, str(source.path), "1", "0", *source.assignments()))
    for name, workload in ((name, WORKLOADS[name]) for name in names):
        if workload.swing and not workload.is_rough:
            changes = assignments("robot.robot", workload.changes | {"urdf": str(FILES[workload.robot])})
            print_row(name, count(program, str(workload.scene), "2", str(workload.swing), *changes))
