"""Inverse kinematics finds joints for a tool pose, and a computed-torque law of our own moves the arm there."""

import numpy as np

import stiction

scene = stiction.Scene(step=0.001)
scene.robot("arm", "panda", joints={"panda_joint2": -0.4, "panda_joint4": -2.2, "panda_joint6": 1.8})
simulation = stiction.Simulation(scene.build())

joints = simulation.model.joints_to("panda_hand_tcp")
goal = stiction.pose([0.5, 0.1, 0.3], rpy=[np.pi, 0, 0])
target = simulation.inverse_kinematics("panda_hand_tcp", goal)

bandwidth = 10  # rad/s, critically damped
while simulation.time < 1.5:
    error = target - simulation.joint_position(joints)
    acceleration = bandwidth**2 * error - 2 * bandwidth * simulation.joint_velocity(joints)
    simulation.set_torque(joints, simulation.mass_matrix(joints) @ acceleration + simulation.bias_forces(joints))
    simulation.step()

print(f"the tool ends {1000 * np.linalg.norm(simulation.pose('panda_hand_tcp')[:3] - goal[:3]):.2f} mm from its goal")
