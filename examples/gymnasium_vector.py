"""Eight robots each screw on a nut of a different mass and friction, in one vector environment."""

import gymnasium

from stiction.envs import policies  # any import of stiction registers the environments

envs = gymnasium.make_vec("stiction/NutScrew-v0", num_envs=8, mass_spread=0.3, friction_spread=0.3)
observations, info = envs.reset(seed=0)
for step in range(1, 401):
    observations, rewards, terminated, truncated, info = envs.step(policies.screw(observations))
    if step % 50 == 0:
        print(f"step {step}: mean reward {rewards.mean():.2f}, {info['is_success'].sum()} of 8 nuts are on")
