"""Records a small data set for imitation learning: a scripted policy's wrist images, states and actions as it picks a cube."""

import argparse

import gymnasium
import numpy as np

from stiction.envs import policies

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?", default="pick.npz")
parser.add_argument("--episodes", type=int, default=8)
arguments = parser.parse_args()

envs = gymnasium.make_vec("stiction/PandaPick-v0", arguments.episodes, camera="wrist")
batch, random = envs.unwrapped.batch, np.random.default_rng(0)
observation, info = envs.reset(seed=0)

# Each episode has its own cube and lamp. A reset would undo these, so they come after it.
batch.set_color("cube", random.uniform(0.1, 1, (arguments.episodes, 3)))
batch.set_light(direction=random.uniform([-1, -1, -1.5], [1, 1, -1], (arguments.episodes, 3)))
observation["pixels"] = batch.render("wrist").rgb

steps = []
for _ in range(60):
    action = policies.pick(observation["state"])
    steps.append((observation["pixels"], observation["state"], action))
    observation, *_, info = envs.step(action)

images, states, actions = (np.stack(column, axis=1) for column in zip(*steps, strict=True))
intrinsics = batch.model.intrinsics("wrist")
np.savez_compressed(
    arguments.file, images=images, states=states, actions=actions, success=info["is_success"], intrinsics=intrinsics
)
print(f"{arguments.file}: images {images.shape}, states {states.shape}, actions {actions.shape}")
print(f"{info['is_success'].sum()} of {arguments.episodes} episodes end at their goal")
