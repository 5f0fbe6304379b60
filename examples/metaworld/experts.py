"""Meta-World's scripted experts, with Stiction in place of MuJoCo's step. Needs `pip install metaworld==3.1.2`.

The environment keeps its `MjData` to work out observations and rewards from positions. All motion comes from Stiction.
"""

import argparse
from typing import Any

import metaworld
import mujoco
import numpy as np
from metaworld.policies import ENV_POLICY_MAP

import stiction

TASKS = ("pick-place-v3", "drawer-open-v3", "peg-insert-side-v3")


def pose(position: np.ndarray, quaternion: np.ndarray) -> np.ndarray:
    """MuJoCo's quaternions start with w, and ours end with it."""
    return np.concatenate([position, np.roll(quaternion, -1) / np.linalg.norm(quaternion)])


class Adapter:
    """Takes over an environment's `do_simulation`."""

    def __init__(self, environment: Any) -> None:
        self.model, self.data = environment.model, environment.data
        self.simulation = stiction.Simulation(stiction.load(environment.model_name))
        # Meta-World rewrites its weld, so that the hand follows the mocap body with no offset, and with a `torquescale` of 5.
        (weld,) = self.simulation.model.connection_names
        self.simulation.set_connection_pose(weld, [0, 0, 0, 0, 0, 0, 1])
        self.simulation.set_connection_gains(weld, self.simulation.connection_gains(weld) * [[1], [5**2]])
        self.places = self.model.body_pos.copy()
        environment.do_simulation = self.step

    def step(self, control: list[float], n_frames: int) -> None:
        simulation, model, data = self.simulation, self.model, self.data
        # A reset moves fixtures in the model, and objects in the state.
        for body in np.flatnonzero((model.body_pos != self.places).any(axis=1)):
            simulation.place(model.body(body).name, pose(model.body_pos[body], model.body_quat[body]))
        self.places = model.body_pos.copy()
        if not np.array_equal(data.qpos, simulation.mujoco_state()[0]):
            simulation.set_mujoco_state(data.qpos, data.qvel)
        simulation.place("mocap", pose(data.mocap_pos[0], data.mocap_quat[0]))
        simulation.set_control(control)
        simulation.step(n_frames)
        data.qpos, data.qvel = simulation.mujoco_state()
        mujoco.mj_kinematics(model, data)


def successes(task: str, episodes: int, is_adapted: bool) -> int:
    benchmark = metaworld.MT1(task, seed=0)
    environment, expert, count = benchmark.train_classes[task](), ENV_POLICY_MAP[task](), 0
    if is_adapted:
        Adapter(environment)
    for variation in benchmark.train_tasks[:episodes]:
        environment.set_task(variation)
        observation, _ = environment.reset()
        for _ in range(environment.max_path_length):
            observation, *_, info = environment.step(expert.get_action(observation))
            if info["success"]:
                count += 1
                break
    return count


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tasks", nargs="*", default=TASKS)
parser.add_argument("--episodes", type=int, default=50, help="at most 50")
arguments = parser.parse_args()
for name in arguments.tasks:
    ours, theirs = (successes(name, arguments.episodes, is_adapted) for is_adapted in (True, False))
    print(f"{name}: {ours} of {arguments.episodes} in Stiction, {theirs} in MuJoCo")
