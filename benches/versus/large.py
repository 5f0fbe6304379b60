"""The silo and the walls: how the cost grows, and the default solver beside projected SOR and Rapier."""

import math
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from . import ours
from .common import POSE, Engine, figure, length, print_heading, print_row, verdict
from .errors import overlaps
from .in_rapier import Rapier
from .mechanism import Scene
from .programs import Programs
from .settings import RAPIER_LARGE
from .translation import Source, translate

COUNTS = (3600, 36_000)
MOST_GROWTH, MOST_MEGABYTES = 1.5, 1000
SOR_ITERATIONS = (100, 200, 300, 500, 1000, 3000)
# Rapier's scenes have no prescribed motion, so the gate is under the ground from the start.
OPEN: dict[str, float | str] = {"body.gate.position": "[0, 0, -1]", "body.gate.motion": "{}", "body.gate.fixed": "true"}


def silo(spheres: int, window: float) -> Source:
    return Source("scenarios/silo.toml", OPEN | {"spheres": spheres, "duration": 0.8 + window}, lead_in=0.8)


SCENES = {
    "silo": silo(COUNTS[0], 0.2),
    "walls": Source("scenarios/wrecking-ball.toml", {"hit": 0.2, "duration": 0.6}, lead_in=0.2),
}


def processor_time(window: ours.Window) -> float:
    """A long step's wall time depends on what else the machine does."""
    run = window.run()
    return float(run["processor_us"] or run["step_us"])


def print_growth(programs: Programs, rounds: int) -> None:
    note = (
        "Ten steps of the draining silo after 0.8 s, on one thread. Memory is the growth of the peak resident size "
        "from before the scene is loaded."
    )
    names = ("spheres", "contacts", "passes", "ms a step", "MB", "µs a contact", "kB a contact", "target")
    print_heading("The silo's growth", note, *names)
    small, large = (silo(count, 0.1) for count in COUNTS)
    with ours.window(programs.benches, small) as first, ours.window(programs.benches, large) as second:
        times = [(processor_time(first), processor_time(second)) for _ in range(rounds)]
    rows = []
    for count, run, own in zip(COUNTS, (first.first, second.first), zip(*times, strict=True), strict=True):
        # Only Linux tells the memory.
        contacts, time, memory = run["contacts"], min(own), run["megabytes"] or math.nan
        rows.append([contacts, run["passes"], time / 1e3, memory, time / contacts, 1e3 * memory / contacts])
        print_row(f"{count:,}", *map(figure, rows[-1]), verdict("1 GB", memory < MOST_MEGABYTES))
    growth = [after / before for before, after in zip(*rows, strict=True)]
    met = verdict(f"{MOST_GROWTH}×", all(factor <= MOST_GROWTH for factor in growth[-2:]))
    print_row("growth", *(f"{factor:.2f}×" for factor in growth), met)


def print_entry(label: str, engine: Engine, scene: Scene, rounds: int, default: Engine) -> float:
    """Times it in turns with the default solver, and returns its mean overlap."""
    depths = overlaps(scene, engine.observe().trace)[1:]
    times = [(engine.microseconds(), default.microseconds()) for _ in range(rounds)]
    own, others = (min(column) for column in zip(*times, strict=True))
    ratio = "" if engine is default else f"{own / others:.2f}×"
    print_row(label, figure(own / 1e3), ratio, length(statistics.mean(depths)), length(max(depths)))
    return statistics.mean(depths)


def print_race(name: str, programs: Programs, rounds: int, with_rapier: bool) -> None:
    source = SCENES[name]
    scene = translate(source, ours.Command(programs.stiction, source).start(), Path())
    note = (
        f"{scene.steps - scene.lead_in} steps after {source.lead_in} s. Projected SOR starts from the default solver's "
        "state, and gets more iterations until its mean overlap is as small. Rapier has its own lead-in. An overlap "
        "is a step's deepest."
    )
    print_heading(f"The {name}", note, "solver", "ms a step", "over the default's", "mean overlap", "worst")
    # Stiction's positions start with the gate's.
    names = [f"gate.{key}" for key in POSE if name == "silo"] + scene.position_names()
    with tempfile.TemporaryDirectory() as folder:
        state = str(Path(folder) / "state")
        with ours.window(programs.benches, source, names, ["--save", state]) as default:
            goal = print_entry("default", default, scene, rounds, default)
            for iterations in SOR_ITERATIONS:
                solver: dict[str, float | str] = {"solver.name": "psor", "solver.max_iterations": iterations}
                changed = replace(source, changes=source.changes | solver)
                with ours.window(programs.benches, changed, names, ["--start", state]) as relaxation:
                    if print_entry(f"`psor`, {iterations:,} iterations", relaxation, scene, rounds, default) <= goal:
                        break
            for settings in RAPIER_LARGE[name] if with_rapier else []:
                peer = Rapier(programs.rapier, scene, settings)
                print_entry(f"Rapier, {settings.solver_iterations} substeps", peer, scene, rounds, default)
