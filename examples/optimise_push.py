"""Optimises a two-link finger's push, so that a ball ends at its goal. At first the finger touches nothing.

python examples/optimise_push.py [picture.png]    # the picture needs matplotlib
"""

import sys
from pathlib import Path

import numpy as np

import stiction

START, GOAL = np.array([0.45, 0.12]), np.array([0.38, 0.27])  # of the ball, in m
TICKS, STEPS_PER_TICK = 30, 12
SMOOTHING = 1e-3  # in m

scene = stiction.Scene().ground(friction=0.5)
urdf = Path(__file__).with_name("my_robot.urdf")
scene.robot(
    "finger", urdf=str(urdf), joints={"shoulder": -0.3, "elbow": 0.6}, controller={"stiffness": 200, "damping": 20}
)
ball = {"type": "sphere", "radius": 0.03}
scene.body("ball", shape=ball, mass=0.2, position=[*START, 0.03], rolling_friction=2e-3, torsional_friction=2e-3)
batch = stiction.Batch(scene.build(), 1)
rest = batch.target("finger")[0]

# The joints go to two poses in turn, and then wait for the ball to stop. Those poses are what is optimised.
weights = np.clip((np.arange(1, TICKS + 1)[:, None] - [0, 12]) / 12, 0, 1)


def run(moves: np.ndarray) -> stiction.Trajectories:
    batch.reset()
    commands = rest + weights @ moves
    return batch.rollout("finger", commands, steps_per_tick=STEPS_PER_TICK, bodies="ball", differentiable=True)


def slopes(noted: stiction.Trajectories, smoothing: float) -> np.ndarray:
    """The derivatives of the ball's last x and y in the moves."""
    rows = []
    for axis in range(2):
        cotangents = np.zeros_like(noted.poses)
        cotangents[0, -1, axis] = 1
        rows.append((weights.T @ batch.gradient(noted, poses=cotangents, smoothing=smoothing).commands[0]).ravel())
    return np.array(rows)


moves, stride, misses = np.zeros((2, 2)), 0.1, []
noted = run(moves)
while (miss := np.linalg.norm(error := GOAL - noted.poses[0, -1, :2])) > 5e-4 and len(misses) < 100:
    misses.append(miss)
    if np.linalg.norm(noted.poses[0, -1, :2] - START) < 1e-4:
        # Until the ball moves, the exact gradient is zero. The smoothed one knows the way to it, though not how far that is.
        change = error @ slopes(noted, SMOOTHING)
        change *= stride / np.linalg.norm(change)
    else:
        change = np.linalg.lstsq(slopes(noted, 0.0), error)[0]
        change *= min(1, stride / np.linalg.norm(change))
    after = run(moves + change.reshape(2, 2))
    if np.linalg.norm(GOAL - after.poses[0, -1, :2]) <= miss + 1e-9:
        moves, noted, stride = moves + change.reshape(2, 2), after, min(2 * stride, 0.1)
    else:
        stride /= 2

print(f"after {len(misses)} iterations, the ball ends {1e3 * miss:.2f} mm from its goal, for {1e3 * misses[0]:.0f} mm")

if len(sys.argv) > 1:
    import matplotlib.pyplot as plt

    figure, (plan, progress) = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
    for tick in range(0, TICKS, 4):
        angles = np.cumsum(noted.joint_position[0, tick])
        corners = 0.3 * np.cumsum([[0, 0], *zip(np.cos(angles), np.sin(angles), strict=True)], axis=0)
        plan.plot(*corners.T, color="C0", alpha=0.2 + 0.8 * tick / TICKS, linewidth=3)
        plan.add_patch(plt.Circle(noted.poses[0, tick, :2], 0.03, color="C1", alpha=0.3))
    plan.plot(*GOAL, "k+", markersize=12, label="goal")
    plan.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
    plan.legend()
    progress.semilogy(1e3 * np.array([*misses, miss]))
    progress.set(xlabel="iteration", ylabel="distance from the goal (mm)")
    figure.savefig(sys.argv[1], dpi=100)

if miss > 2e-3:
    sys.exit("error: that is not within 2 mm")
