"""Times scenes in Stiction and in MuJoCo, in turns, on one thread each.

    pip install -r benches/requirements.txt
    cargo build --release -p stiction-cli -p stiction-benches
    python benches/versus_mujoco.py [SCENE...]

MuJoCo gets the same URDF or mesh files, masses, start state, gains, effort limits, friction and step. Stiction runs
`nut-spin` and `dish-stack` twice: with parametric shapes, and with the mesh files. Making MuJoCo's fields for the nut
and the bolt takes about a minute, which is not counted.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from versus import ours, theirs
from versus.common import ROOT
from versus.outcomes import OUTCOMES

SCENES = ("laikago-drop", "nut-spin", "dish-stack")
COLUMNS = ("scene", "engine", "µs a step", "speed-up", "mean contacts", "deepest, µm", "outcome")


def compare(scene: str, meshes: Path, arguments: argparse.Namespace) -> Iterator[tuple[str, ...]]:
    """Yields a row for each engine. Runs repeat exactly, so an untimed one supplies all but the times."""
    flags = [] if arguments.duration is None else ["--duration", str(arguments.duration)]
    if scene == "laikago-drop":
        variants = {"Stiction": ["--set", f"robots={arguments.robots}"]}
    else:
        variants = {"Stiction, parametric": [], "Stiction, meshes": ours.as_meshes(scene, meshes)}
    engines: list[ours.Stiction | theirs.Mujoco] = [
        ours.Stiction(name, arguments.stiction, scene, flags + more) for name, more in variants.items()
    ]
    runs = [engine.observe() for engine in engines]
    if scene == "laikago-drop":
        engines.append(theirs.laikagos(arguments.robots, like=runs[0]))
    else:
        engines.append(theirs.sdf_bodies(scene, meshes, like=runs[0]))
    runs.append(engines[-1].observe())

    rounds = [[engine.microseconds() for engine in engines] for _ in range(arguments.rounds)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for engine, run, time in zip(engines, runs, best, strict=True):
        outcome = OUTCOMES[scene](run) if scene in OUTCOMES else f"{arguments.robots} robots"
        yield (
            f"{scene}, {run.steps * run.step:.3g} s",
            engine.name,
            f"{time:.0f}",
            f"{best[-1] / time:.2f}×",
            f"{run.contacts:.0f}",
            f"{run.penetration * 1e6:.1f}",
            "; ".join([outcome, *run.faults]),
        )


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"any of {', '.join(SCENES)} (default: all)")
    parser.add_argument("--duration", type=float, help="seconds to simulate in every engine (default: the scenario's)")
    parser.add_argument("--rounds", type=int, default=2, help="timed runs of each engine (default: %(default)s)")
    parser.add_argument("--robots", type=int, default=8, choices=range(1, 32), metavar="1..31", help="in laikago-drop")
    parser.add_argument("--stiction", type=Path, default=ROOT / "target/release/stiction", metavar="PATH")
    parser.add_argument("--benches", type=Path, default=ROOT / "target/release/stiction-benches", metavar="PATH")
    arguments = parser.parse_args()
    arguments.scenes = arguments.scenes or SCENES
    if unknown := [scene for scene in arguments.scenes if scene not in SCENES]:
        parser.error(f'expected any of {", ".join(SCENES)}, not "{unknown[0]}"')
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = parse()
    with tempfile.TemporaryDirectory() as folder:
        if any(scene != "laikago-drop" for scene in arguments.scenes):
            subprocess.run([arguments.benches, "export", folder], check=True, stdout=subprocess.DEVNULL)
        print(f"best of {arguments.rounds} runs, one thread; speed-up is over MuJoCo\n")
        print(f"| {' | '.join(COLUMNS)} |\n|{' --- |' * len(COLUMNS)}", flush=True)
        for scene in arguments.scenes:
            for row in compare(scene, Path(folder), arguments):
                print(f"| {' | '.join(row)} |", flush=True)
    print("\nMuJoCo has elliptic cones, and\n")
    for scene in arguments.scenes:
        print(f"- {scene}: {theirs.SETTINGS[scene]}")


if __name__ == "__main__":
    try:
        main()
    except (FileNotFoundError, subprocess.CalledProcessError) as cause:
        raise SystemExit(f"error: {cause}") from None
