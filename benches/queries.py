"""Queries with no step, on vendors' robots: a collision check beside MuJoCo's, and a height scan beside a step.

    pip install . -r benches/requirements.txt
    python benches/queries.py

Every time includes its call from Python, and is the least of five rounds that take turns.
"""

import time
from collections.abc import Callable

import mujoco
import numpy as np

import stiction
from versus.vendors import FILES, WORKLOADS, Ours, read_urdf

POSES = 2000
# The floor and the walls of a bin before the arm: each one's middle and size.
BIN = [([0.5, 0, 0.005], [0.4, 0.5, 0.01])]
BIN += [([x, 0, 0.1], [0.01, 0.5, 0.2]) for x in (0.3, 0.7)] + [
    ([0.5, y, 0.1], [0.4, 0.01, 0.2]) for y in (-0.25, 0.25)
]


def microseconds(count: int, *works: Callable[[], object]) -> list[float]:
    def once(work: Callable[[], object]) -> float:
        began = time.process_time()
        work()
        return (time.process_time() - began) / count * 1e6

    return [min(times) for times in zip(*([once(work) for work in works] for _ in range(5)), strict=True)]


def collision_checks(self_collision: bool) -> None:
    shapes = [{"type": "box", "size": size, "position": middle} for middle, size in BIN]
    scene = stiction.Scene().ground().body("bin", shapes=shapes, fixed=True)
    scene.robot(
        "arm",
        FILES["panda"],
        self_collision=self_collision,
        joints={"panda_joint4": -2, "panda_joint6": 2, "panda_finger_joint1": 0.02},
    )
    ours = stiction.Simulation(scene.build())
    arm, random = ours.model.joints_to("panda_hand"), np.random.default_rng(0)
    inside = ours.inverse_kinematics("panda_hand_tcp", stiction.pose([0.5, 0, 0.1], [np.pi, 0, 0]))
    poses = np.clip(inside + random.uniform(-0.3, 0.3, (POSES, 7)), *ours.model.joint_range(arm).T)

    spec = read_urdf(FILES["panda"])
    for geom in spec.geoms:
        geom.conaffinity = int(self_collision)
    spec.add_exclude(bodyname1="world", bodyname2="panda_link1")
    # On a body of their own, which that exclusion leaves alone.
    fixtures = spec.worldbody.add_body(mocap=True)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for middle, size in BIN:
        fixtures.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=np.array(size) / 2, pos=middle)
    model = spec.compile()
    data = mujoco.MjData(model)
    positions = data.qpos
    positions[7:] = 0.02

    def in_mujoco(pose: object) -> bool:
        positions[:7] = pose
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        return bool(data.ncon)

    hits = ours.collides(arm, poses)
    single, many, theirs = microseconds(
        POSES,
        lambda: [ours.collides(arm, pose) for pose in poses],
        lambda: ours.collides(arm, poses),
        lambda: [in_mujoco(pose) for pose in poses],
    )
    agree = np.mean(hits == [in_mujoco(pose) for pose in poses])
    print(
        f"Panda in a bin, self-collision {'on' if self_collision else 'off'}: {single:.1f} µs a call and {many:.1f} µs a pose "
        f"in one call, against MuJoCo's {theirs:.1f} µs; {hits.mean():.0%} collide, and the two agree on {agree:.1%}"
    )


def height_scan() -> None:
    robot = Ours(WORKLOADS["Go2 on rough ground"])
    simulation = robot.start
    simulation.step(200)
    grid = np.stack(np.meshgrid(np.linspace(-0.8, 0.8, 17), np.linspace(-0.5, 0.5, 11), [1.0]), axis=-1).reshape(-1, 3)
    down = np.array([0, 0, -1.0])
    (scan,) = microseconds(500, lambda: [simulation.raycast(grid, down, exclude="robot") for _ in range(500)])
    step = min(robot.microseconds() for _ in range(3))
    print(f"{len(grid)} rays under a Go2 on rough ground: {scan:.1f} µs, or {scan / step:.2f} steps of {step:.1f} µs")


if __name__ == "__main__":
    collision_checks(False)
    collision_checks(True)
    height_scan()
