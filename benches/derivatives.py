"""Times a step's Jacobians beside `mjd_transitionFD`, and a rollout's reverse pass beside its forward one.

pip install . -r benches/requirements.txt
python benches/derivatives.py
"""

import time
from collections.abc import Callable

import mujoco
import numpy as np

import stiction
from versus.common import figure, print_heading, print_row, verdict
from versus.in_mujoco import Mujoco
from versus.rollouts import STEPS, TASKS, Setup

ROUNDS, CALLS = 15, 20
SETTLING_STEPS = 240


def least_times(*works: Callable[[], object], calls: int = 1) -> list[float]:
    """The least time of a call of each, in µs. They take turns."""
    best = [np.inf] * len(works)
    for _ in range(ROUNDS):
        for place, work in enumerate(works):
            began = time.perf_counter()
            for _ in range(calls):
                work()
            best[place] = min(best[place], (time.perf_counter() - began) / calls * 1e6)
    return best


def print_jacobians() -> None:
    note = "In µs, from Python, for a Laikago that stands: 18 degrees of freedom and 12 targets."
    names = ("MuJoCo's contact", "ours", "forward differences", "centred", "our speed-up", "target")
    print_heading(f"Jacobians beside MuJoCo {mujoco.__version__}", note, *names)
    task = TASKS["Laikago stands"]
    setup = Setup(task)
    simulation = stiction.Simulation(setup.model)
    simulation.restore(setup.start)
    simulation.step(SETTLING_STEPS)
    joints = setup.model.joints(setup.joints)
    if simulation.linearize(joints).flags:
        raise SystemExit("error: the standing Laikago is flagged")

    def row(name: str, engine: Mujoco) -> None:
        model, data = engine.model, engine.start
        data.ctrl = setup.targets[0, 0]
        mujoco.mj_step(model, data, SETTLING_STEPS)
        by_state, by_control = np.zeros((2 * model.nv, 2 * model.nv)), np.zeros((2 * model.nv, model.nu))
        ours, forward, centred = least_times(
            lambda: simulation.linearize(joints),
            lambda: mujoco.mjd_transitionFD(model, data, 1e-6, False, by_state, by_control, None, None),
            lambda: mujoco.mjd_transitionFD(model, data, 1e-6, True, by_state, by_control, None, None),
            calls=CALLS,
        )
        ratio = forward / ours
        print_row(name, figure(ours), figure(forward), figure(centred), f"{ratio:.1f}×", verdict("4×", ratio >= 4))

    row("firm", Mujoco(setup.scene, task.firm))
    row("soft", Mujoco(setup.scene, task.soft))


def print_reverse(name: str) -> None:
    setup = Setup(TASKS[name])
    batch = stiction.Batch(setup.model, 1, threads=1)

    def forward(differentiable: bool) -> stiction.Trajectories:
        batch.restore(setup.start)
        return batch.rollout(setup.joints, setup.targets[0], differentiable=differentiable)

    noted = forward(True)
    times = least_times(lambda: forward(False), lambda: forward(True), lambda: batch.gradient(noted, positions=1.0))
    plain, kept, reverse = (own / STEPS for own in times)
    flagged = np.count_nonzero(batch.gradient(noted, positions=1.0).flags) / STEPS
    ratio = reverse / plain
    print_row(name, *map(figure, (plain, kept, reverse)), f"{flagged:.1%}", f"{ratio:.1f}", verdict("4", ratio <= 4))


def main() -> None:
    print_jacobians()
    note = f"In µs a step, over {STEPS} steps on one thread. The reverse pass gives every gradient that there is."
    names = ("task", "forward", "keeping its states", "reverse", "flagged", "forward passes", "target")
    print_heading("A reverse pass", note, *names)
    for name in TASKS:
        print_reverse(name)


if __name__ == "__main__":
    main()
