"""What a simulation reads and does, against formulas."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import stiction
from scenes import CUBE, GRAVITY, cube, panda, pendulum


def test_contacts_carry_a_resting_cube():
    simulation = stiction.Simulation(cube().build())
    report, contacts = simulation.step(10), simulation.contacts()
    assert report.converged and report.residual <= report.tolerance and report.contacts == len(contacts) == 4
    assert report.times["solve"] > 0
    assert {simulation.model.body_names[body] for body in contacts.bodies.flat} == {"ground", "cube"}
    assert np.abs(contacts.position) == approx(np.tile([0.05, 0.05, 0], (4, 1)), abs=1e-6)
    assert (contacts.force * contacts.normal).sum() == approx(2 * GRAVITY, rel=1e-4)
    assert set(contacts.mode) == {"stick"}
    assert simulation.contact_wrench("cube") == approx([0, 0, 2 * GRAVITY, 0, 0, 0], abs=1e-3)


def test_a_load_accelerates_a_changed_mass_against_changed_friction():
    simulation = stiction.Simulation(cube().build())
    simulation.set_mass("cube", 4)
    simulation.set_friction(["ground", "cube"], 0.1)
    simulation.set_load("cube", [10, 0, 0])
    simulation.step(240)
    assert simulation.velocity("cube")[0] == approx(10 / 4 - 0.1 * GRAVITY, rel=1e-3)
    assert set(simulation.contacts().mode) == {"slip"}
    simulation.reset()
    assert (simulation.time, simulation.mass("cube"), simulation.friction("cube")) == approx((0, 2, 0.5))


def test_a_placed_body_has_its_pose_and_energy():
    simulation, angles = stiction.Simulation(cube().build()), [0.3, -0.5, 1.1]
    simulation.place("cube", stiction.pose([1, 2, 3], angles), [3, 0, 0, 0, 0, 0])
    turn = Rotation.from_euler("xyz", angles)
    assert simulation.pose("cube") == approx([1, 2, 3, *turn.as_quat()])
    assert simulation.rotation("cube") == approx(turn.as_matrix())
    assert (simulation.kinetic_energy(), simulation.potential_energy()) == approx((9, 6 * GRAVITY))
    simulation.step(24)
    assert simulation.state_velocities() == approx([3, 0, -0.1 * GRAVITY, 0, 0, 0])
    assert len(simulation.contacts()) == 0


def test_a_pendulum_has_the_textbook_terms(tmp_path):
    simulation = stiction.Simulation(pendulum(tmp_path).build())
    simulation.set_joint("hinge", 0.6, 2.0)
    assert simulation.mass_matrix() == approx(np.array([[2 * 0.5**2]]), rel=1e-5)
    assert simulation.gravity_forces() == approx([-GRAVITY * np.cos(0.6)])
    column = [-0.5 * np.sin(0.6), 0, -0.5 * np.cos(0.6), 0, 1, 0]
    assert simulation.jacobian("bob", offset=[0.5, 0, 0])[:, 0] == approx(column)


def test_a_spring_settles_where_it_balances_gravity_and_feedforward(tmp_path):
    simulation = stiction.Simulation(pendulum(tmp_path).build())
    simulation.set_gains("arm", 200, 20)
    simulation.set_feedforward("arm", 3)
    simulation.set_target("arm", 0.2)
    simulation.step(480)
    angle = simulation.joint_position("hinge")
    assert 200 * (0.2 - angle) + 3 == approx(-GRAVITY * np.cos(angle)) == simulation.joint_effort("hinge")
    simulation.set_gravity_compensation("arm", True)
    simulation.step(480)
    assert simulation.joint_position("hinge") == approx(0.2 + 3 / 200)
    assert simulation.gains("hinge").tolist() == [200, 20] and simulation.target("hinge") == 0.2


def test_torques_accelerate_and_velocities_hold(tmp_path):
    simulation = stiction.Simulation(pendulum(tmp_path).build({"gravity": [0, 0, 0]}))
    simulation.set_torque("hinge", 1.0)
    simulation.step(120)
    assert simulation.joint_velocity("hinge") == approx(1.0, rel=1e-4)
    simulation.set_target_velocity("hinge", -0.3)
    simulation.step(10)
    assert simulation.joint_velocity("hinge") == approx(-0.3, abs=1e-5)


def test_bias_forces_as_torques_keep_an_arms_velocity():
    simulation = stiction.Simulation(panda().build({"step": 1e-4, "robot.arm.dynamics.damping": 0}))
    joints = simulation.model.joints_to("panda_hand")
    simulation.set_joint(joints, simulation.joint_position(joints), 1.0)
    assert np.abs(simulation.bias_forces(joints) - simulation.gravity_forces(joints)).max() > 1
    assert simulation.jacobian("panda_hand", joints) @ np.ones(7) == approx(simulation.velocity("panda_hand"))
    simulation.set_torque(joints, simulation.bias_forces(joints))
    simulation.step()
    assert simulation.joint_velocity(joints) == approx(np.ones(7), abs=1e-4)


def test_inverse_kinematics_reaches_poses_and_points():
    simulation = stiction.Simulation(panda().build())
    joints, goal = simulation.model.joints_to("panda_hand"), stiction.pose([0.4, 0.2, 0.4], [3.0, 0.1, 0.2])
    simulation.set_joint(joints, simulation.inverse_kinematics("panda_hand", goal))
    assert simulation.pose("panda_hand") == approx(goal, abs=1e-6)
    simulation.set_joint(joints, simulation.inverse_kinematics("panda_hand", [0.5, 0, 0.3], offset=[0, 0, 0.1]))
    tip = simulation.pose("panda_hand")[:3] + 0.1 * simulation.rotation("panda_hand")[:, 2]
    assert tip == approx([0.5, 0, 0.3], abs=1e-6)
    with pytest.raises(stiction.InvalidValue, match="cannot reach"):
        simulation.inverse_kinematics("panda_hand", [5, 0, 0])


def test_a_cartesian_spring_yields_to_a_wrench_by_hookes_law():
    scene = panda(type="cartesian_impedance", link="panda_hand_tcp", posture_damping=4)
    simulation = stiction.Simulation(scene.build())
    goal = simulation.cartesian_pose("arm") + [0.02, 0.03, 0, 0, 0, 0, 0]
    simulation.set_cartesian_gains("arm", [1000] * 3 + [50] * 3, [150] * 3 + [4] * 3)
    simulation.set_cartesian_target("arm", goal)
    simulation.set_cartesian_wrench("arm", [0, 0, -10, 0, 0, 0])
    simulation.step(960)
    assert simulation.cartesian_pose("arm")[:3] == approx(goal[:3] - [0, 0, 0.01], abs=1e-4)


def test_sensors_read_gravity_and_distance():
    scene = cube().sensor("imu", type="imu", body="cube").sensor("ray", type="ray", body="cube")
    simulation = stiction.Simulation(scene.body("roof", shape=CUBE, fixed=True, position=[0, 0, 1]).build())
    simulation.step(5)
    assert dict(zip(simulation.model.channels("imu"), simulation.reading("imu")))["az"] == approx(GRAVITY, rel=1e-3)
    assert simulation.reading("ray") == approx([0.9], abs=1e-6)
