"""Times vendors' robots beside MuJoCo, as they are run for learning. Prints Markdown.

pip install . -r benches/requirements.txt
python benches/robots.py
"""

import argparse
import warnings

import mujoco
import numpy as np

import stiction
from versus.common import figure, length, print_heading, print_row, verdict
from versus.instructions import print_instructions
from versus.vendors import WORKLOADS, Ours, Theirs


def print_workloads(names: list[str], rounds: int) -> None:
    note = "In µs of processor time a step, on one thread. Each cell with two figures has ours / MuJoCo's."
    columns = ("workload", "µs", "speed-up", "target", "slowest step, in medians", "mean overlap", "deepest")
    print_heading(f"Vendors' robots beside MuJoCo {mujoco.__version__}", note, *columns, "unconverged", "unresolved")
    for name in names:
        workload = WORKLOADS[name]
        ours = Ours(workload)
        engines = (ours, Theirs(workload, ours))
        times = np.min([[engine.microseconds() for engine in engines] for _ in range(rounds)], axis=0)
        runs = [[engine.observe() for _ in range(2)] for engine in engines]
        seconds = [np.minimum(first.seconds, second.seconds) for first, second in runs]
        steps, speed_up = [first for first, _ in runs], times[1] / times[0]
        print_row(
            name,
            " / ".join(map(figure, times)),
            f"{speed_up:.2f}×",
            verdict(f"{workload.goal}×", speed_up >= workload.goal),
            " / ".join(figure(own.max() / np.median(own)) for own in seconds),
            " / ".join(length(float(np.mean(own.overlaps))) for own in steps),
            " / ".join(length(max(own.overlaps)) for own in steps),
            f"{steps[0].unconverged / ours.steps:.2%}",
            f"{steps[0].unresolved / ours.steps:.2%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="only the workloads whose names have one of these")
    parser.add_argument("--rounds", type=int, default=5, help="each time is the best of these (default: %(default)s)")
    parser.add_argument("--instructions", action="store_true", help="count our instructions instead; needs valgrind")
    arguments = parser.parse_args()
    names = [name for name in WORKLOADS if any(word in name for word in arguments.words or [""])]
    if arguments.rounds < 1 or not names:
        parser.error("--rounds must be at least 1" if names else f"the workloads are: {'; '.join(WORKLOADS)}")
    # The table counts them.
    warnings.simplefilter("ignore", stiction.UnresolvedWarning)
    if arguments.instructions:
        print_instructions(names)
    else:
        print_workloads(names, arguments.rounds)


if __name__ == "__main__":
    main()
