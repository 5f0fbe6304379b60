"""A Panda picks up a cube, and holds it at a goal."""

import numpy as np

from .._members import Members
from .._pose import pose
from .._types import Array
from . import _arm
from ._task import Field, Readings, Task, Verdict, World, length, nearness

TOOL, FINGER = "panda_hand_tcp", "panda_finger_joint1"
STRIDE = np.array([0.02, 0.02, 0.02, 0.075])  # the target's largest move in an action: m, m, m and rad
LOWEST, HIGHEST = np.append(_arm.LOWEST, -np.pi / 2), np.append(_arm.HIGHEST, np.pi / 2)
FINGER_STROKE = 0.04  # m
FINGER_GAINS = (1500.0, 150.0)  # each finger presses on the cube with 15 N
GOAL_RADIUS, REST_SPEED = 0.02, 0.05  # m, m/s
TOUCH = 1.0  # N
REACH = 1.0  # m from the robot's base


class PandaPick(Task):
    """The command is the target's position and yaw, and then the goal."""

    scene = "pick.toml"
    fields = {  # noqa: RUF012
        "tool_position": Field(3, 2),
        "tool_heading": Field(2, 1),
        "tool_velocity": Field(6, 20),
        "target": Field(4, 2),
        "finger_position": Field(1, 0.1),
        "finger_forces": Field(2, 200),
        "cube_position": Field(3, 2),
        "cube_axes": Field(9, 1),
        "cube_velocity": Field(6, 50),
        "goal": Field(3, 2),
    }
    actions, steps_per_action, episode_steps = 5, 12, 100
    varied_mass = varied_friction = ("cube",)

    def arrange(self, member: Members, random: np.random.Generator) -> Array:
        tool = random.uniform([0.45, -0.1, 0.15], [0.55, 0.1, 0.25])
        _arm.start_at(member, tool, TOOL)
        member.set_gains(FINGER, *FINGER_GAINS)
        cube = random.uniform([0.4, -0.2, 0.02], [0.6, 0.2, 0.02])
        member.place("cube", pose(cube, [0, 0, random.uniform(-np.pi, np.pi)]))
        return np.concatenate([tool, [0.0], random.uniform([0.4, -0.2, 0.1], [0.6, 0.2, 0.3])])

    def act(self, world: World, command: Array, action: Array) -> Array:
        target = (command[..., :4] + STRIDE * action[..., :4]).clip(LOWEST, HIGHEST)
        world.set_cartesian_target("arm", _arm.pointing_down(target[..., :3], target[..., 3]))
        world.set_target(FINGER, _arm.between(action[..., 4], 0.0, FINGER_STROKE))
        return np.concatenate([target, command[..., 4:]], axis=-1)

    def sense(self, world: World, command: Array) -> Readings:
        return {
            "tool_position": world.pose(TOOL)[..., :3],
            "tool_heading": world.rotation(TOOL)[..., :2, 0],
            "tool_velocity": world.velocity(TOOL),
            "target": command[..., :4],
            "finger_position": world.joint_position([FINGER]),
            "finger_forces": length(world.contact_wrench(["panda_leftfinger", "panda_rightfinger"])[..., :3]),
            "cube_position": world.pose("cube")[..., :3],
            "cube_axes": world.rotation("cube").swapaxes(-1, -2).reshape(*command.shape[:-1], 9),
            "cube_velocity": world.velocity("cube"),
            "goal": command[..., 4:],
        }

    def judge(self, readings: Readings) -> Verdict:
        cube = readings["cube_position"]
        from_tool, from_goal = length(cube - readings["tool_position"]), length(cube - readings["goal"])
        held = (readings["finger_forces"] > TOUCH).all(axis=-1) & (from_tool < 0.03)
        held &= readings["finger_position"][..., 0] > 0.01  # not each other, nor the ground with nothing between them
        success = held & (from_goal < GOAL_RADIUS) & (length(readings["cube_velocity"][..., :3]) < REST_SPEED)
        reward = (nearness(from_tool, 0.1) + held * (1 + nearness(from_goal, 0.1)) + success) / 4
        return Verdict(reward, length(cube) > REACH, {"is_success": success})
