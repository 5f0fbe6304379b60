"""A Panda picks up a nut, and screws it onto a bolt."""

import numpy as np

from .._members import Members
from .._pose import pose
from .._types import Array
from . import _arm
from ._task import Field, Readings, Task, Verdict, World, length, nearness

FINGER = "left_finger_joint"
TOOL_OFFSET = (0, 0, 0.1325)  # m: the scene's controlled point, in the gripper's base
STRIDE = 0.01  # m: the target's largest move in an action
WRIST_SPEED = 8.0  # rad/s, within the actuator's 9.4
FINGER_CLOSED, FINGER_OPEN = 0.028, 0.045  # m: closed, each finger presses on the nut's flats with 48 N
BOLT_LENGTH, PITCH, LEAD_IN = 0.08, 0.005, 0.0047  # m
GOAL_TURNS = 3
TOUCH = 1.0  # N
REACH = 1.0  # m from the robot's base


def engaged_turns(nut: Array, tip: Array) -> Array:
    """How far the nut is down the bolt, beyond the two lead-ins. It is negative above them."""
    return (tip[..., 2] - nut[..., 2] - 2 * LEAD_IN) / PITCH


class NutScrew(Task):
    """The command is the target's position. The nut's origin is the centre of its lower face."""

    scene = "nut.toml"
    fields = {  # noqa: RUF012
        "tool_position": Field(3, 2),
        "tool_heading": Field(2, 1),
        "tool_velocity": Field(6, 20),
        "target": Field(3, 2),
        "finger_position": Field(1, 0.1),
        "finger_forces": Field(2, 200),
        "load": Field(6, 500),
        "nut_position": Field(3, 2),
        "nut_axes": Field(9, 1),
        "nut_velocity": Field(6, 50),
        "bolt_tip": Field(3, 2),
    }
    actions, steps_per_action, episode_steps = 5, 12, 400
    varied_mass = varied_friction = ("nut",)

    def arrange(self, member: Members, random: np.random.Generator) -> Array:
        tool = random.uniform([0.45, -0.15, 0.08], [0.55, -0.05, 0.15])
        _arm.start_at(member, tool, "gripper.base", TOOL_OFFSET)
        nut = random.uniform([0.42, -0.2, 0], [0.58, -0.05, 0])
        member.place("nut", pose(nut, [0, 0, random.uniform(-np.pi, np.pi)]))
        return tool

    def act(self, world: World, command: Array, action: Array) -> Array:
        target = (command + STRIDE * action[..., :3]).clip(_arm.LOWEST, _arm.HIGHEST)
        world.set_cartesian_target("arm", _arm.pointing_down(target))
        world.set_target_velocity("wrist", WRIST_SPEED * action[..., 3])
        world.set_target(FINGER, _arm.between(action[..., 4], FINGER_CLOSED, FINGER_OPEN))
        return target

    def sense(self, world: World, command: Array) -> Readings:
        return {
            "tool_position": world.cartesian_pose("arm")[..., :3],
            "tool_heading": world.rotation("gripper.tool")[..., :2, 0],
            "tool_velocity": world.velocity("gripper.tool"),
            "target": command,
            "finger_position": world.joint_position([FINGER]),
            "finger_forces": length(world.contact_wrench(["left_finger", "right_finger"])[..., :3]),
            "load": world.reading("load"),
            "nut_position": world.pose("nut")[..., :3],
            "nut_axes": world.rotation("nut").swapaxes(-1, -2).reshape(*command.shape[:-1], 9),
            "nut_velocity": world.velocity("nut"),
            "bolt_tip": world.pose("bolt")[..., :3] + (0, 0, BOLT_LENGTH),
        }

    def judge(self, readings: Readings) -> Verdict:
        nut, tip = readings["nut_position"], readings["bolt_tip"]
        from_tool, turns = length(nut - readings["tool_position"]), engaged_turns(nut, tip)
        held = (readings["finger_forces"] > TOUCH).all(axis=-1) & (from_tool < 0.02)
        # Only the thread lets an upright nut down the bolt's axis.
        on_bolt = (length((nut - tip)[..., :2]) < 0.002) & (readings["nut_axes"][..., 8] > 0.99) & (turns > -1)
        screwed = 3 + 2 * ((turns + 1) / (GOAL_TURNS + 1)).clip(0, 1)
        carried = nearness(from_tool, 0.1) + held * (1 + nearness(length(nut - tip), 0.05))
        success = on_bolt & (turns >= GOAL_TURNS)
        return Verdict(np.where(on_bolt, screwed, carried) / 5, length(nut) > REACH, {"is_success": success})
