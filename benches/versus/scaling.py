"""How SubADMM's time and memory grow with the scene, at a fixed iteration count."""

import math
from dataclasses import replace

from . import ours
from .cases import laikagos, scene
from .common import figure, print_heading, print_row, verdict
from .programs import Programs
from .translation import Source

ITERATIONS = 50
MOST_GROWTH = 13
SOLVER: dict[str, float | str] = {"solver.name": "subadmm", "solver.tolerance": 0, "solver.max_iterations": ITERATIONS}


def spheres(count: int) -> Source:
    """The box widens with the count, so both piles are equally deep, and have landed."""
    return scene("spheres", lead_in=0.5, count=count, duration=0.6)


def robots(count: int) -> Source:
    """Two layers at any count, as a taller heap would have more contacts a robot."""
    source, rows = laikagos(count), count // 8
    layout: dict[str, float | str] = {"duration": 1.5, "robot.dog.array.columns": f"[4, {rows}]"}
    return replace(source, changes=source.changes | layout, lead_in=1)


def print_scaling(programs: Programs, rounds: int) -> None:
    note = (
        f"SubADMM with {ITERATIONS} iterations a solve, on one thread, shortly after landing. Memory is the growth of "
        "the peak resident size from before the scene is loaded. A step that finds new contacts solves again, so the "
        "iterations of a step are not quite fixed."
    )
    names = ("scene", "contacts", "iterations a step", "µs a step", "µs an iteration", "MB", "target")
    print_heading("Scaling", note, *names)
    for noun, make, counts in (("spheres", spheres, (1000, 10_000)), ("Laikagos", robots, (8, 80))):
        small, large = (replace(source, changes=source.changes | SOLVER) for source in map(make, counts))
        with ours.window(programs.benches, small) as first, ours.window(programs.benches, large) as second:
            times = [(first.microseconds(), second.microseconds()) for _ in range(rounds)]
        # Only Linux tells the memory.
        rows = [
            [run["contacts"], run["iterations"], min(own), min(own) / run["iterations"], run["megabytes"] or math.nan]
            for run, own in zip((first.first, second.first), zip(*times, strict=True), strict=True)
        ]
        for count, row in zip(counts, rows, strict=True):
            print_row(f"{count:,} {noun}", *map(figure, row), "")
        growth = [after / before for before, after in zip(*rows, strict=True)]
        met = verdict(f"{MOST_GROWTH}×", all(factor <= MOST_GROWTH for factor in growth[2:]))
        print_row("growth", *(f"{factor:.1f}×" for factor in growth), met)
