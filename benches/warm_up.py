"""Runs the built-in scenarios and robots, from which `maturin build --pgo` learns what is worth optimising."""

import warnings

import numpy as np

import stiction

# Each with the steps to take.
SCENARIOS = {
    "panda-pick": 840,
    "laikago-drop": 720,
    "incline": 480,
    "sphere-stack": 480,
    "bolt-nut": 2400,
    "dish-piling": 2400,
    "peg-in-hole": 480,
    "pouring": 1200,
    "parallel-link-robot": 480,
    "soft-grasp": 60,
    "wrecking-ball": 60,
}

warnings.simplefilter("ignore", stiction.UnresolvedWarning)
for name, steps in SCENARIOS.items():
    stiction.Simulation(stiction.load(name), threads=1).step(steps)

random = np.random.default_rng(0)
for name in ("laikago", "g1", "panda"):
    for swing, friction in ((0.02, 0.1), (0.25, 0), (1, 0)):
        scene = stiction.Scene(step=0.005)
        scene.ground()
        scene.robot(
            name,
            urdf=name,
            base="fixed" if name == "panda" else "floating",
            clearance=0,
            self_collision=True,
            controller={"stiffness": 100, "damping": 2},
            dynamics={"armature": 0.01, "friction": friction},
        )
        model = scene.build()
        joints = [joint for joint in model.joint_names if not joint.endswith("finger_joint2")]
        targets = stiction.Simulation(model).target(joints) + random.uniform(-swing, swing, (16, 100, len(joints)))
        stiction.Batch(model, 16, threads=1).rollout(joints, targets, steps_per_tick=4)
