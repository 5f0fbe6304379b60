"""Times the Python package: what a call adds to a step, and batches on threads and beside MuJoCo. Prints Markdown.

pip install . -r benches/requirements.txt
python benches/batches.py
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np

import stiction
from versus.cases import CASES
from versus.common import figure, print_heading, print_row, verdict
from versus.rollouts import MEMBERS, STEPS, TASKS, Ours, Setup, Theirs

CALLS = 1000


def print_calls(rounds: int) -> None:
    note = f"In µs a step: one `step({CALLS})`, whose loop is in Rust, and a Python loop over `step()`."
    print_heading("A call", note, "scene", "Rust loop", "Python loop", "added", "target")
    for name in "slope-20", "panda":
        source = CASES[name].source
        simulation = stiction.Simulation(stiction.load(source.path, source.changes))
        inside = outside = np.inf
        for _ in range(20 * rounds):
            simulation.reset()
            began = time.perf_counter()
            simulation.step(CALLS)
            inside = min(inside, (time.perf_counter() - began) / CALLS * 1e6)
            simulation.reset()
            began = time.perf_counter()
            for _ in range(CALLS):
                simulation.step()
            outside = min(outside, (time.perf_counter() - began) / CALLS * 1e6)
        added = outside - inside
        print_row(name, figure(inside), figure(outside), f"{added:.2f}", verdict("under 2", added < 2))


def side_by_side(engines: list[Ours]) -> float:
    """Seconds for each rollout, when batches that share no pool run at once."""
    with ThreadPoolExecutor(len(engines)) as pool:
        return max(seconds for seconds, _ in pool.map(Ours.run, engines)) / len(engines)


def print_rollouts(rounds: int) -> None:
    note = (
        f"{MEMBERS} members take {STEPS} steps. Times are µs of wall time for one member's step, on one thread / on "
        "two. The ceiling is what two separate one-thread batches gain by running at once."
    )
    names = ("task", "engine", "did the task", "µs", "second thread", "our speed-up", "target")
    print_heading(f"Rollouts beside MuJoCo {mujoco.__version__}", note, *names)
    for name, task in TASKS.items():
        setup = Setup(task)
        engines: dict[str, list[Ours | Theirs]] = {
            "Stiction": [Ours(setup, threads) for threads in (1, 2)],
            "MuJoCo, firm": [Theirs(setup, threads, task.firm) for threads in (1, 2)],
            "MuJoCo, soft": [Theirs(setup, threads, task.soft) for threads in (1, 2)],
        }
        separate, ceiling = [Ours(setup, 1), Ours(setup, 1)], np.inf
        best, done = {key: np.full(2, np.inf) for key in engines}, {}
        for _ in range(rounds):
            for key, pair in engines.items():
                (one, alone), (two, shared) = (engine.run() for engine in pair)
                best[key], done[key] = np.minimum(best[key], [one, two]), int(task.done(shared).sum())
                if key == "Stiction" and not np.array_equal(alone, shared):
                    raise SystemExit(f"error: the number of threads changed the result of {name}")
            ceiling = min(ceiling, side_by_side(separate))
        for key, seconds in best.items():
            gain, speed_up = seconds[0] / seconds[1], seconds / best["Stiction"]
            times = " / ".join(figure(value * 1e6 / MEMBERS / STEPS) for value in seconds)
            row = (name, key, f"{done[key]} of {MEMBERS}", times)
            if key == "Stiction":
                print_row(*row, f"{gain:.2f}× (ceiling {seconds[0] / ceiling:.2f}×)", "", verdict("1.8×", gain >= 1.8))
            else:
                ahead = verdict("ahead", speed_up.min() > 1 and done["Stiction"] == MEMBERS)
                print_row(*row, f"{gain:.2f}×", " / ".join(f"{ratio:.2f}×" for ratio in speed_up), ahead)
        if min(done.values()) < MEMBERS:
            raise SystemExit(f"error: some members failed at {name}, so its times mean nothing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5, help="each time is the best of these (default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    print_calls(rounds)
    print_rollouts(rounds)


if __name__ == "__main__":
    main()
