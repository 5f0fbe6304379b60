"""Processor time for a given accuracy: sweeps the step in Stiction and in MuJoCo, and MuJoCo's contact and integrator.

pip install . -r benches/requirements.txt
python benches/accuracy.py [CHART.svg]
"""

import itertools
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib.pyplot as plt
import mujoco
import mujoco.rollout
import numpy as np

import stiction
from versus.common import ROOT, Array, figure, length, print_heading, print_row

# Both engines get a new control, and are compared, at each tick of this many seconds.
TICK, TICKS = 0.02, 75
TIMES = TICK * np.arange(TICKS)
# Steps in a tick.
DIVISIONS = (1, 2, 4, 8, 16, 32, 64, 128)
REFERENCE_DIVISION = 2048
ERRORS = (1e-2, 1e-3, 1e-4)
# Each run is repeated for this long, in seconds, and its best time counts.
PATIENCE = 0.03

INTEGRATORS = ("Euler", "implicitfast", "discrete", "RK4")
CONES = (("pyramidal", 1), ("elliptic", 10), ("elliptic", 1000))
# The time constant in steps, or MuJoCo's default; and the impedance.
CONTACTS = ((None, (0.9, 0.95)), (2, (0.9, 0.95)), (2, (0.99, 0.999)), (2, (0.9999, 0.9999)), (10, (0.9999, 0.9999)))
Choice = tuple[str, tuple[str, int], tuple[int | None, tuple[float, float]]]
CHOICES: list[Choice] = list(itertools.product(INTEGRATORS, CONES, CONTACTS))


def ramp(start: float, end: float) -> Array:
    return np.asarray((1 - np.cos(np.pi * ((TIMES - start) / (end - start)).clip(0, 1))) / 2)


def trot() -> Array:
    phases = 2 * np.pi * 2 * TIMES[:, None] + np.array([0, np.pi, np.pi, 0])
    lift = np.sin(phases).clip(0)
    joints = np.stack([0.15 * np.cos(phases) + 0.2 * lift, -0.4 * lift], axis=-1)
    return np.asarray(joints.reshape(TICKS, 8) * ramp(0, 0.3)[:, None])


CONTROLS = {
    "grasp": np.column_stack(
        [0.05 * np.sin(4 * np.pi * TIMES) * ramp(0.6, 0.9), 0.1 * ramp(0.3, 0.8), *[0.012 * ramp(0, 0.2)] * 2]
    ),
    "peg": 0.06 * ramp(0, 1)[:, None],
    "walking": trot(),
    "rolling": np.zeros((TICKS, 0)),
    "swinging": np.zeros((TICKS, 0)),
}


@dataclass(frozen=True)
class Run:
    settings: str
    # Of the processor, for a simulated second.
    seconds: float
    # The marked body's place after each tick.
    path: Array

    def error(self, reference: "Run") -> float:
        return float(np.nan_to_num(np.linalg.norm(self.path - reference.path, axis=-1).max(), nan=np.inf))


def timed(work: Callable[[], Array]) -> tuple[float, Array]:
    best, spent = np.inf, 0.0
    while spent < PATIENCE:
        began = time.process_time()
        result = work()
        best, spent = min(best, took := time.process_time() - began), spent + took
    return best / (TICK * TICKS), result


def file(name: str) -> str:
    return str(ROOT / f"benches/scenes/accuracy/{name}.xml")


def ours(name: str, division: int) -> Run:
    keyframe = next(iter(stiction.load(file(name)).keyframe_names), None)
    model = stiction.load(file(name), {"step": TICK / division, "theta": 0.5}, keyframe=keyframe)
    batch = stiction.Batch(model, 1, threads=1)

    def work() -> Array:
        batch.reset()
        noted = batch.rollout((), CONTROLS[name], mode="control", steps_per_tick=division, bodies="mark")
        return noted.poses[0, :, :3]

    return Run(f"{figure(1e3 * TICK / division)} ms", *timed(work))


def theirs(name: str, division: int, choices: Sequence[Choice] = CHOICES) -> list[Run]:
    model = mujoco.MjModel.from_xml_path(file(name))
    data = mujoco.MjData(model)
    whole = mujoco.mjtState.mjSTATE_FULLPHYSICS
    mujoco.mj_resetDataKeyframe(model, data, 0)
    start = np.zeros(mujoco.mj_stateSize(model, whole))
    mujoco.mj_getState(model, data, start, whole)
    controls = np.repeat(CONTROLS[name], division, axis=0)
    pool = mujoco.rollout.Rollout(nthread=0)
    model.opt.timestep = step = TICK / division
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ISLAND)

    def work() -> Array:
        return np.asarray(pool.rollout(model, data, start, controls)[0][0, division - 1 :: division])

    def place(state: Array) -> Array:
        data.qpos = state[1 : 1 + model.nq]  # time comes first
        mujoco.mj_kinematics(model, data)
        return np.array(data.body("mark").xpos)

    runs = []
    for integrator, (cone, ratio), (steps, impedance) in choices:
        model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator.upper()}")
        model.opt.cone, model.opt.impratio = getattr(mujoco.mjtCone, f"mjCONE_{cone.upper()}"), ratio
        model.geom_solref[:, 0], model.geom_solimp[:, :2] = steps * step if steps else 0.02, impedance
        seconds, states = timed(work)
        words = f"{figure(1e3 * step)} ms, {integrator}, {cone} {ratio}, {model.geom_solref[0, 0]:.2g} {impedance[0]}"
        runs.append(Run(words, seconds, np.array([place(state) for state in states])))
    return runs


def front(runs: list[Run], reference: Run) -> list[Run]:
    """Those that are more accurate than every quicker one."""
    kept: list[Run] = []
    for run in sorted(runs, key=lambda run: run.seconds):
        if run.error(reference) < (kept[-1].error(reference) if kept else 1):
            kept.append(run)
    return kept


def cheapest(runs: list[Run], reference: Run, error: float) -> Run | None:
    return next((run for run in runs if run.error(reference) <= error), None)


def main() -> None:
    mujoco.set_mju_user_warning(lambda _: None)  # a run that blows up shows in its error
    note = "The least processor time for a simulated second, in ms, of any run that stays within the error."
    names = ("scene", "error", "ours", "our step", "MuJoCo's", "its settings", "speed-up")
    print_heading(f"Time for an accuracy, beside MuJoCo {mujoco.__version__}", note, *names)
    chart, axes = plt.subplots(1, len(CONTROLS), figsize=(13, 3), sharey=True, layout="constrained")
    for name, own in zip(CONTROLS, axes, strict=True):
        reference = ours(name, REFERENCE_DIVISION)
        sweep = [theirs(name, division) for division in DIVISIONS]
        fronts = {
            "Stiction": front([ours(name, division) for division in DIVISIONS], reference),
            "MuJoCo": front([run for runs in sweep for run in runs], reference),
        }
        for error in ERRORS:
            pair = [cheapest(runs, reference, error) for runs in fronts.values()]
            cells = [cell for run in pair for cell in ((figure(1e3 * run.seconds), run.settings) if run else ("", ""))]
            ratio = f"{pair[1].seconds / pair[0].seconds:.2f}×" if pair[0] and pair[1] else ""
            print_row(name, length(error), *cells, ratio)
        # Both engines approach the reference: ours from twice its step, and MuJoCo's best settings at its step.
        best = CHOICES[int(np.argmin([run.error(reference) for run in sweep[-1]]))]
        nearest = [ours(name, REFERENCE_DIVISION // 2), *theirs(name, REFERENCE_DIVISION, [best])]
        cells = [cell for run in nearest for cell in (length(run.error(reference)), run.settings)]
        print_row(name, "that of a very short step", *cells, "")
        for label, runs in fronts.items():
            own.loglog([run.error(reference) for run in runs], [run.seconds for run in runs], ".-", label=label)
        own.set(title=name, xlabel="error, m", xlim=(1e-6, 0.1))
        own.grid(alpha=0.3)
    axes[0].set(ylabel="processor s for a simulated s")
    axes[0].legend()
    for path in sys.argv[1:]:
        chart.savefig(path)


if __name__ == "__main__":
    main()
