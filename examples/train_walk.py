"""Trains a Laikago to walk by PPO, and records the result as walk.rrd.

pip install '.[learn]'
python examples/train_walk.py [--updates 200] [--seed 0] [--chart curve.png] [--view]
"""

import argparse
import time

import gymnasium
import numpy as np
import skrl
from skrl.agents.jax.ppo import PPO
from skrl.envs.wrappers.jax import wrap_env
from skrl.memories.jax import RandomMemory
from skrl.resources.preprocessors.jax import RunningStandardScaler
from skrl.resources.schedulers.jax import KLAdaptiveLR
from skrl.trainers.jax import SequentialTrainer
from skrl.utils import set_seed
from skrl.utils.model_instantiators.jax import deterministic_model, gaussian_model

import stiction  # noqa: F401 (registers the environments)

TASK = "stiction/LaikagoWalk-v0"
# Each update learns from this many robots, for this many actions of each.
ROBOTS, ACTIONS = 256, 24


class Curve(gymnasium.vector.VectorWrapper):
    """Notes the minutes since the start, and the mean reward, before each update."""

    def __init__(self, envs: gymnasium.vector.VectorEnv) -> None:
        super().__init__(envs)
        self.began = time.monotonic()
        self.rewards: list[float] = []
        self.points: list[tuple[float, float]] = []

    def step(self, actions: np.ndarray) -> tuple:
        outcome = self.env.step(actions)
        self.rewards.append(outcome[1].mean())
        if len(self.rewards) % ACTIONS == 0:
            self.points.append(((time.monotonic() - self.began) / 60, np.mean(self.rewards[-ACTIONS:])))
            if len(self.points) % 20 == 0:
                print("{:5.1f} min: mean reward {:.2f}".format(*self.points[-1]), flush=True)
        return outcome


def make_agent(envs: gymnasium.vector.VectorEnv) -> PPO:
    spaces = {"observation_space": envs.single_observation_space, "action_space": envs.single_action_space}
    network = [{"name": "hidden", "input": "OBSERVATIONS", "layers": [128, 64], "activations": "elu"}]
    models = {
        "policy": gaussian_model(**spaces, network=network, output="0.1 * ACTIONS", initial_log_std=-2.0),
        "value": deterministic_model(**spaces, network=network, output="ONE"),
    }
    for role, model in models.items():
        model.init_state_dict(role=role)
    settings = {
        "rollouts": ACTIONS,
        "learning_epochs": 5,
        "mini_batches": 4,
        "discount_factor": 0.97,
        "learning_rate_scheduler": KLAdaptiveLR,
        "learning_rate_scheduler_kwargs": {"kl_threshold": 0.016},
        "observation_preprocessor": RunningStandardScaler,
        "observation_preprocessor_kwargs": {"size": spaces["observation_space"]},
        "value_preprocessor": RunningStandardScaler,
        "value_preprocessor_kwargs": {"size": 1},
        "time_limit_bootstrap": True,
        "experiment": {"write_interval": 0, "checkpoint_interval": 0},
    }
    return PPO(models=models, memory=RandomMemory(memory_size=ACTIONS, num_envs=ROBOTS), cfg=settings, **spaces)


def play(agent: PPO, seed: int, view: bool) -> None:
    env = gymnasium.make(TASK)
    observation, _ = env.reset(seed=seed)
    simulation = env.unwrapped.simulation
    agent.enable_training_mode(False)
    fell = is_over = False
    with simulation.record(view=True) if view else simulation.record("walk.rrd"):
        while not (fell or is_over):
            _, outputs = agent.act(observation[None], None, timestep=0, timesteps=0)
            observation, _, fell, is_over, _ = env.step(np.asarray(outputs["mean_actions"][0]))
    print(
        f"it walks {simulation.pose('trunk')[0]:.2f} m in {simulation.time:.1f} s, and {'falls' if fell else 'stays up'}"
    )


def draw(points: list[tuple[float, float]], path: str) -> None:
    import matplotlib.pyplot as plt

    chart, axes = plt.subplots(figsize=(6, 2.8), layout="constrained")
    axes.plot(*zip(*points, strict=True))
    axes.set(xlabel="minutes", ylabel="mean reward of an action", ylim=(0, 1))
    axes.grid(alpha=0.3)
    chart.savefig(path)


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--updates", type=int, default=200)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--chart", help="a picture file for the learning curve")
parser.add_argument("--view", action="store_true", help="play it in a viewer, and write no file")
options = parser.parse_args()

skrl.config.jax.device = "cpu"
set_seed(options.seed)
envs = Curve(gymnasium.make_vec(TASK, ROBOTS, mass_spread=0.1, friction_spread=0.3, autoreset_mode="SameStep"))
agent = make_agent(envs)
schedule = {"timesteps": options.updates * ACTIONS, "headless": True, "disable_progressbar": True}
SequentialTrainer(env=wrap_env(envs, "gymnasium"), agents=agent, cfg=schedule).train()
play(agent, options.seed, options.view)
if options.chart:
    draw(envs.points, options.chart)
