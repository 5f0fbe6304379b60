"""A scripted policy picks up a cube in a Gymnasium environment. `--record FILE.rrd` keeps the episode for Rerun."""

import argparse
from contextlib import nullcontext

import gymnasium

from stiction.envs import policies  # any import of stiction registers the environments

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--record", metavar="FILE.rrd")
file = parser.parse_args().record

env = gymnasium.make("stiction/PandaPick-v0")
observation, info = env.reset(seed=0)
total, ended = 0.0, False
with env.get_wrapper_attr("simulation").record(file) if file else nullcontext():
    while not ended:
        observation, reward, terminated, truncated, info = env.step(policies.pick(observation))
        total, ended = total + float(reward), terminated or truncated
print(f"return {total:.1f}, success: {info['is_success']}")
