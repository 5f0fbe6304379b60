"""Runs the same scenes in Stiction, MuJoCo and Rapier, and the dynamics beside Pinocchio. Prints Markdown.

    pip install -r benches/requirements.txt
    python benches/versus.py [PART...]

It needs cargo and a C++ compiler. The first run builds the programs and MuJoCo's distance fields, in the target folder.
"""

import argparse
import importlib.metadata
import subprocess
import tomllib
from pathlib import Path

from . import kernels, large, scaling, stepping, threads
from .cases import CASES
from .common import ROOT
from .programs import Programs

PARTS = [*CASES, "kernels", "threads", "scaling", "large-growth", "large-silo", "large-walls"]
PEERS = ["mujoco", "rapier"]
PROGRAMS = {
    "stiction": "the `stiction` command",
    "benches": "`stiction-benches`",
    "rapier": "benches/rapier",
    "pinocchio": "benches/pinocchio.cpp",
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    choices = f"any of {', '.join(PARTS)}; the start of a name picks all that share it, and `steps` every scene"
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{choices} (default: all)")
    parser.add_argument("--rounds", type=int, default=2, help="least timed runs of each engine (default: %(default)s)")
    parser.add_argument("--without", action="append", default=[], choices=PEERS, help="leaves a peer out; repeatable")
    parser.add_argument(
        "--urdf", action="append", default=[], type=Path, help="another robot for `kernels`; repeatable"
    )
    for flag, program in PROGRAMS.items():
        parser.add_argument(f"--{flag}", type=Path, metavar="PATH", help=f"a build of {program}, in place of a new one")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for path in [*arguments.urdf, *(getattr(arguments, flag) for flag in PROGRAMS)]:
        if path and not path.is_file():
            parser.error(f'no file "{path}"')
    picked = set()
    for word in arguments.parts or PARTS:
        if not (matches := list(CASES) if word == "steps" else [part for part in PARTS if part.startswith(word)]):
            parser.error(f'expected any of {", ".join(PARTS)}, not "{word}"')
        picked.update(matches)
    arguments.parts = [part for part in PARTS if part in picked]
    return arguments


def versions() -> str:
    manifest = tomllib.loads((ROOT / "benches/rapier/Cargo.toml").read_text(encoding="utf-8"))
    rapier = manifest["dependencies"]["rapier3d-f64"].lstrip("=")
    mujoco, pinocchio = map(importlib.metadata.version, ("mujoco", "pin"))
    return f"MuJoCo {mujoco}, Rapier {rapier} (f64) and Pinocchio {pinocchio}"


def run(arguments: argparse.Namespace) -> None:
    programs = Programs({flag: path.resolve() for flag in PROGRAMS if (path := getattr(arguments, flag))})
    scenes = [part for part in arguments.parts if part in CASES]
    peers = [peer for peer in PEERS if peer not in arguments.without]
    print(f"# Stiction beside {versions()}")
    if scenes:
        stepping.print_steps(scenes, programs, arguments.rounds, peers)
    if "kernels" in arguments.parts:
        kernels.print_kernels(arguments.urdf, programs, arguments.rounds)
    if "threads" in arguments.parts:
        threads.print_threads(programs, arguments.rounds)
    if "scaling" in arguments.parts:
        scaling.print_scaling(programs, arguments.rounds)
    if "large-growth" in arguments.parts:
        large.print_growth(programs, arguments.rounds)
    for name in (name for name in large.SCENES if f"large-{name}" in arguments.parts):
        large.print_race(name, programs, arguments.rounds, "rapier" in peers)
    if scenes:
        stepping.print_settings(scenes, peers)


def main() -> None:
    try:
        run(parse())
    except (OSError, subprocess.CalledProcessError, importlib.metadata.PackageNotFoundError) as cause:
        raise SystemExit(f"error: {cause}") from None
