"""A Laikago walks along x."""

import numpy as np

from .._members import Members
from .._pose import pose
from .._types import Array
from ._task import Field, Pixels, Readings, Task, Verdict, World, length, nearness

LEGS = ("FR", "FL", "RR", "RL")
JOINTS = tuple(f"{leg}_{part}_joint" for leg in LEGS for part in ("hip", "thigh", "calf"))
FEET = tuple(f"{leg}_foot" for leg in LEGS)
STANCE = np.tile([0.0, 0.7, -1.4], 4)  # rad
SWING = np.tile([0.3, 0.6, 0.6], 4)  # rad, either way from the stance
GOAL_SPEED = 0.5  # m/s
CLOCK_FREQUENCY = 2.5  # Hz: a rhythm that a policy without memory may step to
FALLEN_HEIGHT, FALLEN_TILT = 0.2, 1.0  # m, rad


class LaikagoWalk(Task):
    """The command is the last action."""

    scene = "walk.toml"
    fields = {  # noqa: RUF012
        "height": Field(1, 2),
        "up": Field(3, 1),
        "forward": Field(3, 1),
        "velocity": Field(6, 50),
        "joint_positions": Field(12, 5),
        "joint_velocities": Field(12, 100),
        "joint_efforts": Field(12, 100),
        "foot_forces": Field(4, 2000),
        "last_action": Field(12, 1),
        "clock": Field(2, 1),
    }
    actions, steps_per_action, episode_steps = 12, 5, 480
    varied_mass, varied_friction = ("trunk",), FEET

    def arrange(self, member: Members, random: np.random.Generator) -> Array:
        member.set_joint(JOINTS, STANCE + random.uniform(-0.05, 0.05, 12))
        lowest_foot = member.pose(FEET)[:, 2].min()
        trunk, yaw = member.pose("trunk")[:3], random.uniform(-0.2, 0.2)
        member.place("dog", pose(trunk + (0, 0, 0.03 - lowest_foot), [0, 0, yaw]))  # a foot's radius is 26.5 mm
        return np.zeros(12)

    def act(self, world: World, command: Array, action: Array) -> Array:
        world.set_target(JOINTS, STANCE + SWING * action)
        return action

    def sense(self, world: World, command: Array) -> Readings:
        axes, phase = world.rotation("trunk"), 2 * np.pi * CLOCK_FREQUENCY * np.asarray(world.time)
        twist = world.velocity("trunk").reshape(*command.shape[:-1], 2, 3, 1)
        return {
            "height": world.pose("trunk")[..., 2:3],
            "up": axes[..., 2, :],
            "forward": axes[..., 0, :],
            # Not a matrix product, whose rounding may depend on the number of members.
            "velocity": (twist * axes[..., None, :, :]).sum(axis=-2).reshape(*command.shape[:-1], 6),
            "joint_positions": world.joint_position(JOINTS),
            "joint_velocities": world.joint_velocity(JOINTS),
            "joint_efforts": world.joint_effort(JOINTS),
            "foot_forces": world.contact_wrench(FEET)[..., 2],
            "last_action": command,
            "clock": np.stack([np.cos(phase), np.sin(phase)], axis=-1),
        }

    def picture(self, world: World) -> Pixels:
        """The view goes along with the robot."""
        below = world.pose("dog")[..., :3] * (1, 1, 0)
        return world.picture(below + (0.6, -1.3, 0.7), below + (0, 0, 0.3)).rgb

    def judge(self, readings: Readings) -> Verdict:
        up, forward = readings["up"], readings["forward"]
        speed_error = length(readings["velocity"][..., :3] - GOAL_SPEED * forward)
        askew = length(up[..., :2]) + length(forward - (1, 0, 0))
        power = np.abs(readings["joint_efforts"] * readings["joint_velocities"]).sum(axis=-1)
        reward = nearness(speed_error**2, 0.25**2) * nearness(askew, 1.0) * nearness(power, 1000.0)
        fallen = (readings["height"][..., 0] < FALLEN_HEIGHT) | (up[..., 2] < np.cos(FALLEN_TILT))
        return Verdict(reward * ~fallen, fallen, {})
