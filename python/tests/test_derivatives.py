"""Jacobians and gradients as arrays, and through JAX."""

import pickle

import jax
import numpy as np
import pytest

import stiction

jax.config.update("jax_enable_x64", True)
START = {"panda_joint2": -0.4, "panda_joint4": -2.2, "panda_joint6": 1.8, "panda_finger_joint1": 0.02}
JOINTS = ["panda_joint1", "panda_joint2"]


def arm(**controller):
    scene = stiction.Scene(solver={"tolerance": 1e-12})
    return scene.robot(
        "arm", urdf="panda", joints=START, controller=controller or {"stiffness": 100, "damping": 9}
    ).build()


def puck(spin=0.0):
    scene = stiction.Scene().ground(friction=1.0)
    shape = {"type": "box", "size": [0.1, 0.1, 0.02]}
    moving = {"velocity": [2, 0, 0], "angular_velocity": [0, 0, spin]}
    return stiction.Simulation(
        scene.body("puck", shape=shape, mass=1, friction=0.09, position=[0, 0, 0.01], **moving).build()
    )


def difference(number, values, size=1e-6):
    values = np.asarray(values, dtype=float)
    nudges = size * np.eye(values.size).reshape(-1, *values.shape)
    return np.array([(number(values + own) - number(values - own)) / (2 * size) for own in nudges])


def test_a_linearization_predicts_the_next_step():
    simulation = stiction.Simulation(arm())
    simulation.set_target(JOINTS, [0.3, -0.2])
    simulation.step(10)
    start, own = simulation.snapshot(), simulation.linearize(JOINTS)
    assert own.flags == stiction.DerivativeFlag(0) and own.control.shape == own.cartesian_target.shape == (18, 0)

    def after(change):
        simulation.restore(start)
        simulation.displace(change[:18])
        simulation.set_target(JOINTS, [0.3, -0.2] + change[18:20])
        simulation.set_feedforward(JOINTS, change[20:])
        simulation.step()
        return simulation.displacement_from(start)

    assert np.hstack([own.state, own.target, own.torque]) == pytest.approx(difference(after, np.zeros(22)).T, abs=1e-6)


def test_a_batch_has_an_axis_of_members_and_one_name_has_none():
    batch = stiction.Batch(arm(), 3)
    batch.set_joint("panda_joint2", [0.0, 0.1, 0.2])
    every, one = batch.linearize(JOINTS), batch[1].linearize("panda_joint2")
    assert every.state.shape == (3, 18, 18) and every.flags.tolist() == [0, 0, 0]
    assert np.array_equal(every.state[1], one.state) and np.array_equal(every.target[1, :, 1], one.target)


def test_the_gradient_of_joint_positions_has_the_shape_of_the_commands():
    batch, commands = stiction.Batch(arm(), 2), np.linspace([0, -0.4], [0.2, 0], 4)

    def run(commands):
        batch.reset()
        return batch.rollout(JOINTS, commands, steps_per_tick=3, differentiable=True)

    gradient = batch.gradient(run(commands), joint_position=[1, 2], joint_velocity=0.1)
    number = lambda own: np.sum((noted := run(own)).joint_position[0] * [1, 2] + 0.1 * noted.joint_velocity[0])
    assert gradient.commands[1] == pytest.approx(difference(number, commands).reshape(4, 2), abs=1e-6)
    assert gradient.flags.tolist() == [[0] * 4] * 2


@pytest.mark.parametrize("beside_joints", [False, True])
def test_cartesian_commands_get_a_gradient_in_their_seven_numbers(beside_joints):
    batch = stiction.Batch(arm(type="cartesian_impedance", link="panda_hand_tcp", stiffness=300, damping=20), 1)
    poses = np.tile(batch.cartesian_pose("arm")[0] + [0.02, 0, 0, 0, 0, 0, 0], (2, 1)) * [1, 1, 1, -1, -1, -1, -1]

    def run(poses):
        batch.reset()
        given = {"joints": (), "commands": np.zeros((2, 0)), "cartesian": {"arm": poses}}
        given = given if beside_joints else {"joints": "arm", "commands": poses, "mode": "cartesian"}
        return batch.rollout(**given, steps_per_tick=4, differentiable=True)

    gradient = batch.gradient(run(poses), positions=1.0)
    found = gradient.cartesian["arm"] if beside_joints else gradient.commands
    assert found[0] == pytest.approx(difference(lambda own: run(own).positions.sum(), poses).reshape(2, 7), abs=1e-6)


def test_bad_arguments_are_named():
    batch = stiction.Batch(arm(), 1)
    noted = batch.rollout(JOINTS, np.zeros((2, 2)), differentiable=True)
    for other in batch.rollout(JOINTS, np.zeros((2, 2))), pickle.loads(pickle.dumps(noted)):
        with pytest.raises(stiction.InvalidValue, match="differentiable=True"):
            batch.gradient(other)
    with pytest.raises(stiction.InvalidValue, match=r"`positions` must be numbers of the shape \(1, 2, 9\)"):
        batch.gradient(noted, positions=[1, 2])
    with pytest.raises(stiction.InvalidValue, match="tick 1.*`velocities` must be finite"):
        batch.gradient(noted, velocities=np.nan)
    with pytest.raises(stiction.InvalidValue, match="smoothing"):
        batch.linearize(smoothing=np.nan)


def test_jax_finds_coulombs_slope_under_jit_and_vmap():
    rollout = stiction.jax_rollout(puck(), (), steps_per_tick=10, frictions="puck")
    distance = lambda friction: rollout(np.zeros((6, 0)), friction=friction**2)["positions"][-1, 0]
    values, slopes = jax.jit(jax.vmap(jax.value_and_grad(distance)))(np.array([0.2, 0.3, 0.5]))
    # The first of the 60 steps is a whole one too.
    slope = -9.81 * 60 * 61 / 2 / 240**2
    assert slopes == pytest.approx([slope] * 3, rel=1e-6)
    assert values == pytest.approx(0.5 + slope * np.array([0.2, 0.3, 0.5]), abs=1e-6)


def test_jax_differentiates_in_every_argument():
    simulation = stiction.Simulation(arm())
    rollout = stiction.jax_rollout(
        simulation, JOINTS, steps_per_tick=2, bodies="panda_hand", masses=["panda_hand"], gains=JOINTS
    )
    given = {"commands": np.full((3, 2), 0.1), "mass": np.array([2.0]), "stiffness": np.array([90.0, 120.0])}
    given |= {"damping": np.array([8.0, 7.0]), "positions": simulation.state_positions(), "velocities": np.full(9, 0.1)}
    number = lambda given: (noted := rollout(**given))["poses"][-1, 2] ** 2 + noted["velocities"].sum()
    gradient = jax.grad(number)(given)
    for name, values in given.items():
        expected = difference(lambda own, name=name: number({**given, name: own}), values).reshape(values.shape)
        assert gradient[name] == pytest.approx(expected, abs=1e-5), name


def test_jax_warns_of_a_flagged_gradient_and_refuses_a_wrong_shape():
    rollout = stiction.jax_rollout(puck(spin=20.0), (), steps_per_tick=5, masses="puck")
    with pytest.warns(stiction.DerivativeWarning, match="NOT_UNIQUE"):
        jax.grad(lambda mass: rollout(np.zeros((2, 0)), mass=mass)["velocities"].sum())(1.0).block_until_ready()
    with pytest.raises(stiction.InvalidValue, match=r"`mass` must have the shape \(\)"):
        rollout(np.zeros((2, 0)), mass=[1, 2])
