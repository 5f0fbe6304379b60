"""A robot tracks a moving target. Give your own URDF or xacro file as the argument."""

import sys

import numpy as np

import stiction

model = stiction.load(sys.argv[1] if len(sys.argv) > 1 else "panda")
simulation = stiction.Simulation(model)
joint = model.joint_names[0]
start = simulation.joint_position(joint)

with simulation.record("own_robot.rrd"):
    while simulation.time < 2:
        phase = np.pi * simulation.time
        simulation.set_target(joint, start + 0.2 * (1 - np.cos(phase)), velocity=0.2 * np.pi * np.sin(phase))
        simulation.step()

print(f"{joint} ends {simulation.joint_position(joint) - simulation.target(joint):.4f} from its target")
