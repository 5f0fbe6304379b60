"""Many states of one model."""

import numpy as np
import pytest

import stiction
from scenes import GRAVITY, cube, panda


def test_each_member_slides_as_far_as_its_friction_allows():
    friction = np.array([0.2, 0.3, 0.4])
    batch = stiction.Batch(cube(velocity=[1, 0, 0]).build(), 3, threads=2)
    batch.set_friction(["ground", "cube"], np.stack([friction, friction], axis=1))
    batch.set_mass("cube", [1, 2, 3])
    batch.step(240)
    assert batch.pose("cube")[:, 0] == pytest.approx(1 / (2 * friction * GRAVITY), abs=batch.model.step)
    assert batch.contact_wrench("cube")[:, 2] == pytest.approx(GRAVITY * np.array([1, 2, 3]), rel=1e-3)
    assert batch.report(-1).contacts == len(batch.contacts(2)) == 4


def test_an_index_chooses_members():
    batch = stiction.Batch(cube().build(), 4)
    batch.step(24)
    batch[np.array([True, False, True, False])].reset()
    batch[[3, 1]].set_mass("cube", [5, 6])
    batch[-2].set_mass("cube", 7)
    batch[[]].set_mass("cube", 9)
    assert batch.time == pytest.approx([0, 0.1, 0, 0.1])
    assert batch.mass("cube").tolist() == [2, 6, 7, 5]
    assert [view.pose().shape for view in (batch, batch[1:], batch[0])] == [(4, 2, 7), (3, 2, 7), (2, 7)]
    with pytest.raises(IndexError):
        batch[4]


@pytest.mark.parametrize("mode", ["target", "velocity", "torque"])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_rollout_gives_the_bits_of_a_simulation(mode, threads):
    model = panda().sensor("wrist", type="wrench", body="arm.panda_hand").build()
    joints = model.joints(["panda_joint3", "panda_joint1"])
    commands = np.random.default_rng(1).uniform(-0.3, 0.3, (3, 5, 2))
    batch = stiction.Batch(model, 3, threads=threads)
    paths = batch.rollout(joints, commands, mode=mode, steps_per_tick=4, bodies=["panda_hand"])
    assert not paths.failed.any() and paths.unconverged_steps.tolist() == [0, 0, 0]
    for member in range(3):
        simulation = stiction.Simulation(model)
        for tick in range(5):
            getattr(simulation, "set_target_velocity" if mode == "velocity" else f"set_{mode}")(
                joints, commands[member, tick]
            )
            simulation.step(4)
            for noted, now in [
                (paths.positions, simulation.state_positions()),
                (paths.velocities, simulation.state_velocities()),
                (paths.joint_position, simulation.joint_position(joints)),
                (paths.joint_velocity, simulation.joint_velocity(joints)),
                (paths.poses, simulation.pose(["panda_hand"])),
                (paths.readings["wrist"], simulation.reading("wrist")),
            ]:
                assert np.array_equal(noted[member, tick], now)
        assert batch.snapshot(member) == simulation.snapshot()
        assert np.array_equal(batch.jacobian("panda_hand")[member], simulation.jacobian("panda_hand"))


def test_commands_may_be_shared_and_single_names_give_no_axis():
    batch = stiction.Batch(panda().build(), 2)
    paths = batch.rollout("panda_joint1", np.full(12, 0.2), steps_per_tick=20, bodies="panda_hand")
    assert paths.poses.shape == (2, 12, 7)
    assert paths.joint_position[:, -1] == pytest.approx([0.2, 0.2], abs=1e-4)


def test_a_member_that_diverges_spoils_no_other():
    model = cube(velocity=[1, 0, 0]).build()
    batch, alone = stiction.Batch(model, 3), stiction.Simulation(model)
    batch[1].set_load("cube", [0, 0, 1e300])
    paths = batch.rollout([], np.empty((20, 0)))
    alone.step(20)
    assert paths.failed.tolist() == [False, True, False] and np.isnan(paths.positions[1]).all()
    assert batch.failures[1].bodies == ("cube",)
    assert batch.snapshot(0) == batch.snapshot(2) == alone.snapshot()
    batch[batch.failed].reset()
    batch.step(20)
    assert not batch.failures and batch.snapshot(1) == alone.snapshot()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch: batch.rollout("arm", np.zeros((3, 5, 8))), r"\(2, ticks, 8\) or \(ticks, 8\), not \(3, 5, 8\)"),
        (lambda batch: batch.rollout("panda_joint1", [[0, 0], [0, np.nan]]), r"commands\[1, 1\]` must be finite"),
        (lambda batch: batch.rollout("arm", np.zeros((5, 8)), mode="speed"), "velocity"),
        (lambda batch: batch.rollout("arm", np.zeros((5, 8)), steps_per_tick=0), "1 or more"),
        (lambda batch: batch.set_target("panda_joint1", [0.1, np.nan]), "finite"),
        (lambda batch: batch.set_target("arm", np.zeros((8, 2))), r"\(2, 8\) or its last axes"),
        (lambda batch: batch.restore(cube().build().initial_state), "model"),
        (lambda batch: stiction.Batch(batch.model, 0), "1 or more"),
    ],
)
def test_a_bad_value_changes_no_member(call, message):
    batch = stiction.Batch(panda().build(), 2)
    with pytest.raises(stiction.InvalidValue, match=message):
        call(batch)
    assert batch.snapshot(0) == batch.snapshot(1) == batch.model.initial_state
