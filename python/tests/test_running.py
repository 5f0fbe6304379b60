"""Changing and querying a running world, member by member. The Rust tests have the physics."""

import multiprocessing
import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stiction
from scenes import CUBE, GRAVITY, READY, cube, panda

TOOL = "panda_hand_tcp"
CARTESIAN = {
    "type": "cartesian_impedance",
    "link": TOOL,
    "stiffness": [2000] * 3 + [50] * 3,
    "damping": [150] * 3 + [4] * 3,
    "posture_stiffness": 20,
    "posture_damping": 4,
}


def cell(members=3):
    scene = cube(position=[1, 0, 0.15]).body("jig", shape=CUBE, fixed=True, position=[1, 0, 0.05])
    scene.body("belt", shape=CUBE, position=[3, 0, 0.05], motion={"velocity": [0, 1, 0]})
    return stiction.Batch(scene.robot("arm", "panda", joints=READY, controller={"bandwidth": 40}).build(), members)


def test_each_member_has_its_own_fixtures_and_a_reset_can_keep_them():
    batch = cell()
    batch[1].place("jig", stiction.pose([2, 0, 0.05]))
    batch.set_enabled("jig", [True, True, False])
    batch.steer("belt", [[0, 0, speed, 0, 0, 0] for speed in (1, 2, 3)])
    batch.set_joint_parameter("arm.*", "armature", np.array([[0.1], [0.2], [0.3]]) * np.ones(8))
    batch.step(240)
    assert_allclose(batch.pose("cube")[:, 2], [0.15, 0.05, 0.05], atol=1e-6)
    assert_allclose(batch.pose("belt")[:, 2], [1.05, 2.05, 3.05])
    assert_allclose(batch.contact_force("cube", "jig")[:, 2], [2 * GRAVITY, 0, 0], atol=1e-4)
    copy = pickle.loads(pickle.dumps(batch))
    copy.reset(keep_parameters=True)
    assert_array_equal(copy.enabled("jig"), [True, True, False])
    assert_allclose(copy.joint_parameter("panda_joint1", "armature"), [0.1, 0.2, 0.3])
    assert_allclose(copy.distance("cube", "jig"), [0, 0.9, np.inf], atol=1e-9)
    copy.reset()
    assert all(copy.snapshot(member) == batch.model.initial_state for member in range(3))


def test_a_change_that_one_member_refuses_is_made_in_none():
    batch = cell()
    batch[2].attach("cube", "panda_hand")
    before = [batch.snapshot(member) for member in range(3)]
    with pytest.raises(stiction.InvalidValue, match="attachment"):
        batch.set_enabled("cube", False)
    with pytest.raises(stiction.InvalidValue, match="fixed"):
        batch.place(["cube", "jig"], stiction.pose([0, 1, 1]), [0, 0, 1, 0, 0, 0])
    with pytest.raises(stiction.InvalidValue, match='did you mean "armature"'):
        batch.set_joint_parameter("arm", "armatur", 1)
    assert before == [batch.snapshot(member) for member in range(3)]
    assert_array_equal(batch.attachment("cube"), [-1, -1, batch.model.bodies("panda_hand").indices[0]])


def test_set_state_is_the_inverse_of_reading_it():
    batch, other = cell(), cell()
    batch.set_load("panda_hand", [[0, force, 0] for force in (0, 10, 20)], point=[0, 0, 0.1])
    batch.step(50)
    other.set_state(batch.state_positions(), batch.state_velocities())
    assert_array_equal(other.pose(), batch.pose())
    assert np.all(np.diff(batch.pose("panda_hand")[:, 1]) > 0)


def test_queries_have_an_axis_of_members():
    batch = cell()
    batch.place("jig", [stiction.pose([x, 0, 0.5]) for x in (0.4, 2, 2)])
    origins = [[2, 0, 1], [1, 0, 1], [0, 0, 2]]
    assert_allclose(batch.raycast(origins, [0, 0, -1], exclude="arm"), [[1, 0.8, 2], [0.45, 0.8, 2], [0.45, 0.8, 2]])
    assert batch[1].raycast([0, 0, 5], [0, 0, 1]) == np.inf
    assert [batch.model.body_names[body] for body in batch[1].raycast_bodies(origins[:2], [0, 0, -1])] == [
        "jig",
        "cube",
    ]
    assert_allclose(batch[1].nearest_points("jig", "ground")[:, 2], [0.45, 0])
    assert_array_equal(batch.distance("arm", "jig") < 0, [True, False, False])
    here = batch.joint_position("arm")
    assert_array_equal(batch.collides("arm", here), [True, False, False])
    assert_array_equal(batch[0].collides("arm", [here[0], here[0] + np.eye(8)[0]]), [True, False])
    assert ("jig", "arm.panda_hand") in batch.collisions()[0] and batch[1].collisions("arm") == []
    with pytest.raises(stiction.InvalidValue, match="no shape"):
        batch.distance(TOOL, "jig")


def test_a_goal_out_of_reach_fails_for_its_member_alone():
    batch, goals = cell(), [[0.5, 0, 0.3], [2, 0, 0], [0.3, 0.2, 0.5]]
    with pytest.raises(stiction.InvalidValue, match=r"member 1: .* cannot reach"):
        batch.inverse_kinematics(TOOL, goals)
    found = batch.inverse_kinematics(TOOL, goals, unreachable="nan")
    assert np.isnan(found[1]).all()
    batch[[0, 2]].set_joint(batch.model.joints_to(TOOL), found[[0, 2]])
    assert_allclose(batch.pose(TOOL)[[0, 2], :3], [goals[0], goals[2]], atol=1e-8)


def test_the_base_adds_six_coordinates():
    dog = stiction.Batch(stiction.load("laikago", floating=True), 2)
    dog.set_mass("laikago.*", [dog[0].mass("laikago.*") * factor for factor in (1, 2)])
    masses = dog.mass("laikago.*").sum(axis=1)
    assert_allclose(dog.mass_matrix(base=True)[:, :3, :3], masses[:, None, None] * np.eye(3), atol=1e-12)
    assert_allclose(dog.gravity_forces(base=True)[:, 2], masses * GRAVITY)
    assert_allclose(dog.jacobian("FR_foot", base=True)[:, :, 6:], dog.jacobian("FR_foot"))
    assert_allclose(dog.forward_dynamics(0, base=True), np.tile(-GRAVITY * np.eye(18)[2], (2, 1)), atol=1e-9)
    assert_allclose(dog.inverse_dynamics(0, base=True), dog.bias_forces(base=True))
    dog.place("laikago", stiction.pose([0, 0, 1]), [1, 0, 0, 0, 0, 0])
    assert_allclose(dog.momentum("laikago"), masses[:, None] * np.eye(6)[0], atol=1e-12)
    with pytest.raises(stiction.InvalidValue, match="0 floating bases"):
        cell().mass_matrix(base=True)


def test_friction_by_a_robots_name_warns_and_a_pattern_reaches_its_feet():
    dog = stiction.Simulation(stiction.load("laikago", floating=True))
    with pytest.warns(UserWarning, match=r'"laikago\.\*" sets all'):
        dog.set_friction("laikago", 0.1)
    with pytest.warns(UserWarning, match="no shape"):
        cell().set_friction(TOOL, 0.1)
    with warnings.catch_warnings(action="error"):
        dog.set_friction("laikago.*", 0.2)
    assert_allclose(dog.friction("*_foot"), [0.2] * 4)
    with pytest.raises(stiction.UnknownName):
        dog.friction("cat.*")


def test_a_rollout_takes_cartesian_targets_and_gives_mean_forces():
    batch = stiction.Batch(panda(**CARTESIAN).build(), 2)
    targets = batch.cartesian_pose("arm")[:, None] + np.multiply.outer([[0.02] * 60, [-0.03] * 60], np.eye(7)[1])
    paths = batch.rollout("arm", targets, mode="cartesian", steps_per_tick=8, bodies=TOOL)
    assert_allclose(paths.poses[:, -1, :3], targets[:, -1, :3], atol=1e-4)
    paths = batch.rollout(
        "panda_finger_joint1", [0.03] * 60, cartesian={"arm": targets[::-1]}, steps_per_tick=8, bodies=TOOL
    )
    assert_allclose(paths.poses[:, -1, :3], targets[::-1, -1, :3], atol=1e-4)
    assert np.all(paths.joint_position[:, -1] > 0.02)

    # Over a tick in which it lands and stops, the ground gives the cube all the momentum that gravity did.
    drop = stiction.Batch(cube(position=[0, 0, 0.2]).build(), 1)
    forces = drop.rollout((), np.zeros((1, 0)), steps_per_tick=120, forces="cube", against="ground").forces
    assert_allclose(forces, [[[0, 0, 2 * GRAVITY]]], atol=1e-4)
    contacts = drop.contacts(0)
    assert_allclose([contacts.gap, contacts.friction - 0.5, *contacts.shapes.T], 0, atol=1e-7)


def test_a_rollout_beyond_the_memory_raises():
    with pytest.raises(stiction.InvalidValue, match="memory"):
        cell().rollout("arm", np.broadcast_to(0.0, (3, 10**12, 8)))
    with pytest.raises(stiction.InvalidValue, match="memory"):
        cell(10**12)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_threads_work_in_a_forked_process():
    model = stiction.load("panda-pick")
    batch, simulation = stiction.Batch(model, 4, threads=2), stiction.Simulation(model, threads=2)
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def work():
        batch.step(10)
        simulation.step(10)
        results.put([*batch.time, simulation.time])

    work()
    first = results.get(timeout=60)
    results = context.Queue()
    worker = context.Process(target=work, daemon=True)
    worker.start()
    assert_allclose(results.get(timeout=60), 2 * np.array(first))
    worker.join()
