"""Runs a built-in scenario with a heavier cube, and watches the grasp."""

import stiction

model = stiction.load("panda-pick", {"body.cube.mass": 0.4, "body.base.mass": 0.3})
grips = []


def watch(simulation: stiction.Simulation) -> None:
    grips.append(abs(simulation.joint_effort("panda_finger_joint1")))


run = stiction.Simulation(model).run(watch)
for check in run.checks:
    print("passed" if check.passed else "FAILED", check.name)
print(f"the gripper's motor gave up to {max(grips):.1f} N")
raise SystemExit(not run.passed)
