"""Sampling-based planning: rolls out random targets from one state, and refines those that end nearest to a goal."""

import numpy as np

import stiction

model = stiction.load("panda-pick")
batch, random = stiction.Batch(model, 64), np.random.default_rng(0)
joints, goal = model.joints_to("panda_hand_tcp"), [0.4, 0.2, 0.4]
start = model.initial_state
home = batch[0].joint_position(joints)
ramp = np.minimum(np.arange(1, 21) / 15, 1)[:, None]  # (ticks, 1)

mean, spread = np.zeros(len(joints)), np.full(len(joints), 0.2)
for _ in range(6):
    moves = random.normal(mean, spread, (len(batch), len(joints)))
    batch.restore(start)
    paths = batch.rollout(joints, home + ramp * moves[:, None], steps_per_tick=10, bodies="panda_hand_tcp")
    distances = np.linalg.norm(paths.poses[:, -1, :3] - goal, axis=-1)
    best = moves[np.argsort(distances)[:10]]
    mean, spread = best.mean(axis=0), best.std(axis=0)
    print(f"the best ends {1000 * np.nanmin(distances):.0f} mm from the goal")
