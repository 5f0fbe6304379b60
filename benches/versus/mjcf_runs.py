"""One MJCF file in a `stiction.Batch` and in `mujoco.rollout`, at its own step and settings, under the same controls."""

import time
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np

import stiction

EPISODES = 8
SECONDS = 1.0
# A new control comes this often, in seconds, as from a policy.
PERIOD = 0.02
# A servo's target wanders this far about the keyframe's, as a share of its range; a motor's control likewise.
SERVO_SHARE = 0.05
MOTOR_SHARE = 0.2


class Race:
    """Episodes from the first keyframe, or else from the bodies as written."""

    def __init__(self, file: Path) -> None:
        self.theirs = model = mujoco.MjModel.from_xml_path(str(file))
        keyframes = stiction.load(file).keyframe_names
        self.ours = stiction.load(file, keyframe=keyframes[0] if keyframes else None)
        self.batch, self.data = stiction.Batch(self.ours, EPISODES, threads=1), mujoco.MjData(model)
        self.steps_per_tick = max(round(PERIOD / model.opt.timestep), 1)
        ticks = round(SECONDS / model.opt.timestep / self.steps_per_tick)
        self.steps = EPISODES * ticks * self.steps_per_tick
        lower, upper = np.where(np.isfinite(self.ours.control_range), self.ours.control_range, [-np.pi, np.pi]).T
        shares = np.where(model.actuator_biastype > 0, SERVO_SHARE, MOTOR_SHARE)
        noise = np.random.default_rng(0).uniform(-1, 1, (EPISODES, ticks, model.nu))
        self.controls = np.clip(self.batch.control()[:, None] + noise * shares * (upper - lower), lower, upper)
        # Both start where we do: within the joints' ranges.
        self.data.qpos, self.data.qvel = self.batch[0].mujoco_state()
        whole = mujoco.mjtState.mjSTATE_FULLPHYSICS
        self.start = np.zeros(mujoco.mj_stateSize(model, whole))
        mujoco.mj_getState(model, self.data, self.start, whole)

    def run_ours(self) -> tuple[float, stiction.Trajectories]:
        """The processor's µs a step."""
        self.batch.reset()
        start = time.process_time()
        tracks = self.batch.rollout((), self.controls, mode="control", steps_per_tick=self.steps_per_tick)
        return 1e6 * (time.process_time() - start) / self.steps, tracks

    def run_theirs(self) -> float:
        controls = np.repeat(self.controls, self.steps_per_tick, axis=1)
        start = time.process_time()
        mujoco.rollout.rollout(self.theirs, self.data, self.start, controls)
        return float(1e6 * (time.process_time() - start) / self.steps)

    def hold(self) -> list[stiction.StepReport]:
        """A second with the keyframe's own control."""
        simulation = stiction.Simulation(self.ours, threads=1)
        return [simulation.step() for _ in range(round(SECONDS / self.ours.step))]
