"""Recovers a box's friction and a payload's mass from noisy recorded motion, by the gradient of a rollout.

pip install scipy matplotlib
python examples/identify.py [picture.png]
"""

import sys

import numpy as np
from scipy.optimize import minimize

import stiction

TRUE = np.array([0.35, 1.3])  # the friction, and the mass in kg
GUESS = np.array([0.8, 0.4])
NOISE = 2e-4  # of a recorded position, in m
TICKS, STEPS_PER_TICK = 60, 4

scene = stiction.Scene().ground(friction=1.0)
scene.body("box", shape={"type": "box", "size": [0.1, 0.1, 0.06]}, mass=0.5, position=[0, 1, 0.03], velocity=[2, 0, 0])
start = {"panda_joint2": -0.4, "panda_joint4": -2.2, "panda_joint6": 1.8}
scene.robot("arm", urdf="panda", joints=start, controller={"stiffness": 150, "damping": 15})
scene.body("payload", shape={"type": "sphere", "radius": 0.03}, mass=1, position=[0.43, 0, 0.33])
batch = stiction.Batch(scene.build(), 1)

joints = ["panda_joint1", "panda_joint2", "panda_joint4"]
times = np.arange(1, TICKS + 1) * STEPS_PER_TICK * batch.model.step
commands = batch.target(joints) + 0.3 * np.sin(2 * np.pi * times)[:, None] * [1, -0.5, 0.7]
box, payload = (batch.model.body_names.index(name) for name in ("box", "payload"))


def run(friction: float, mass: float) -> stiction.Trajectories:
    batch.reset()
    batch.attach("payload", "panda_hand")
    batch.set_friction("box", friction**2)  # a pair uses the geometric mean
    batch.set_mass("payload", mass)
    return batch.rollout(
        joints, commands, steps_per_tick=STEPS_PER_TICK, bodies=["box", "payload"], differentiable=True
    )


recorded = run(*TRUE).poses[..., :3] + np.random.default_rng(0).normal(0, NOISE, (1, TICKS, 2, 3))
path = [GUESS]


def misfit(guess: np.ndarray) -> tuple[float, np.ndarray]:
    """Half of the summed squares of the errors in position, and its gradient."""
    noted = run(*guess)
    errors = np.zeros_like(noted.poses)
    errors[..., :3] = noted.poses[..., :3] - recorded
    gradient = batch.gradient(noted, poses=errors)
    return 0.5 * np.sum(errors**2), np.array([2 * guess[0] * gradient.friction[0, box], gradient.mass[0, payload]])


found = minimize(misfit, GUESS, jac=True, bounds=[(0.05, 2), (0.05, 5)], callback=lambda own: path.append(own)).x
print(f"after {len(path) - 1} iterations: friction {found[0]:.4f} for {TRUE[0]}, mass {found[1]:.4f} kg for {TRUE[1]}")

if len(sys.argv) > 1:
    import matplotlib.pyplot as plt

    figure, (slide, height, errors) = plt.subplots(1, 3, figsize=(10, 2.8), layout="constrained")
    for axes, (body, axis), label in [(slide, (0, 0), "the box's x (m)"), (height, (1, 2), "the payload's z (m)")]:
        axes.plot(times, recorded[0, :, body, axis], "k.", markersize=3, label="recorded")
        for name, own in [("first guess", GUESS), ("recovered", found)]:
            axes.plot(times, run(*own).poses[0, :, body, axis], label=name)
        axes.set(xlabel="time (s)", ylabel=label)
    slide.legend()
    errors.semilogy(np.abs(np.array(path) / TRUE - 1), label=["friction", "mass"])
    errors.set(xlabel="iteration", ylabel="relative error")
    errors.legend()
    figure.savefig(sys.argv[1], dpi=100)

if np.abs(found / TRUE - 1).max() > 0.01:
    sys.exit("error: that is not within 1%")
