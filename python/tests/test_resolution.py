"""Sub-steps, corrections, and steps that are too fast to resolve."""

import pickle
import re

import pytest

import stiction
from scenes import PENDULUM, cube

# Any warning that a test does not expect fails it.
pytestmark = pytest.mark.filterwarnings("error")

# In rad/s. At 240 steps a second, 64 sub-steps of 0.1 rad suffice up to 1,536.
SLOW, FAST, TOO_FAST = 1, 200, 5000
ROTOR = re.sub("<limit.*/>", "", PENDULUM).replace("revolute", "continuous")


def rotors(folder, speed=0, **keys):
    (folder / "rotor.urdf").write_text(ROTOR)
    controller = {"type": "velocity", "target": speed}
    return stiction.Scene().robot("rotor", folder / "rotor.urdf", controller=controller, **keys)


def warns(pattern=None):
    return pytest.warns(stiction.UnresolvedWarning, match=pattern)


def test_a_resting_cube_is_undivided_and_resolved():
    simulation = stiction.Simulation(cube().build())
    run, report = simulation.run(), simulation.step()
    assert (report.substeps, report.resolved, report.unresolved_bodies) == (1, True, ())
    assert (run.substeps, run.unresolved_steps, simulation.unresolved_steps()) == (1, 0, 0)
    assert run.max_correction < 1e-6


def test_a_report_names_the_deepest_pair_and_gives_the_correction():
    assert stiction.Simulation(cube(position=[0, 0, 1]).build()).step().deepest is None
    model = cube(position=[0, 0, 0.02]).build()
    report = stiction.Simulation(model).step()
    assert sorted(report.deepest) == ["cube", "ground"]
    assert 0 < report.correction <= stiction.Simulation(model).run().max_correction < 0.031


def test_accuracy_is_a_key_and_an_override_and_survives_a_pickle():
    ball = {"shape": {"type": "sphere", "radius": 0.1}, "mass": 1}
    plain, exact = (stiction.Scene(duration=0.1, **keys).body("ball", **ball) for keys in ({}, {"accuracy": 1e-6}))
    assert plain.build().accuracy is None
    assert stiction.Simulation(plain.build()).run().substeps == 1
    for model in exact.build(), pickle.loads(pickle.dumps(plain.build({"accuracy": 1e-6}))):
        assert model.accuracy == 1e-6
        assert stiction.Simulation(model).run().substeps > 1
    with pytest.raises(stiction.InvalidValue, match="scene.toml:2.*`accuracy` must be from 1e-12 to 1, not 0"):
        stiction.Scene(accuracy=0).build()


def test_a_simulation_warns_once_until_it_is_reset(tmp_path):
    simulation = stiction.Simulation(rotors(tmp_path, TOO_FAST).build())
    for _ in range(2):
        with warns('"rotor.base", first at 0.00.* shorter step') as caught:
            report = simulation.step(5)
        assert [warning.filename for warning in caught] == [__file__]
        assert (report.substeps, report.resolved, report.unresolved_bodies) == (64, False, ("rotor.base",))
        assert "unresolved" in repr(report)
        simulation.restore(simulation.snapshot())
        simulation.step(3)
        assert simulation.unresolved_steps() == 3
        simulation.reset()


def test_an_unresolved_step_in_the_middle_of_a_call_is_not_lost(tmp_path):
    waypoints = [{"time": time, "joints": {"hinge": speed}} for time, speed in [(0.1, TOO_FAST), (0.2, SLOW)]]
    simulation = stiction.Simulation(rotors(tmp_path, waypoint=waypoints).build())
    with warns("first at 0.0[2-5]"):
        assert simulation.step(100).resolved
    assert 20 < simulation.unresolved_steps() < 48


def test_unresolved_steps_before_a_divergence_are_warned_of(tmp_path):
    scene = rotors(tmp_path, TOO_FAST).body("ball", shape={"type": "sphere", "radius": 0.1}, mass=1, force=[5e7, 0, 0])
    with warns("rotor.base"), pytest.raises(stiction.Diverged):
        stiction.Simulation(scene.build()).step(100)


def test_a_run_warns_at_its_end_of_all_bodies_in_a_bounded_list(tmp_path):
    def start_another(simulation):
        if (index := simulation.snapshot().steps // 4) < 15:
            simulation.set_target_velocity(None, [TOO_FAST * (index == other) for other in range(15)])

    simulation = stiction.Simulation(rotors(tmp_path, count=15).build({"duration": 0.25}))
    with warns('"rotor0.base", .* "rotor11.base" and 3 more, first at 0.00') as caught:
        run = simulation.run(start_another)
    assert [warning.filename for warning in caught] == [__file__]
    assert run.substeps == 64
    assert 45 <= run.unresolved_steps == simulation.unresolved_steps() <= 60


def test_a_batch_counts_for_each_member_and_warns_once(tmp_path):
    batch = stiction.Batch(rotors(tmp_path).build(), 3, threads=2)
    commands = [[[speed]] * 2 for speed in (SLOW, FAST, TOO_FAST)]
    with warns('member 2: .*"rotor.base", first at 0.00') as caught:
        paths = batch.rollout("rotor", commands, mode="velocity", steps_per_tick=5)
    assert [warning.filename for warning in caught] == [__file__]
    count = paths.unresolved_steps[2]
    assert paths.unresolved_steps.tolist() == [0, 0, count] and count >= 9
    assert paths.substeps[0] == 1 < paths.substeps[1] < paths.substeps[2] == 64
    assert [batch.report(member).unresolved_bodies for member in range(3)] == [(), (), ("rotor.base",)]

    batch.step(3)
    assert batch.unresolved_steps().tolist() == [0, 0, count + 3]
    batch[2].reset()
    assert batch[2].unresolved_steps() == 0
    batch.set_target_velocity("rotor", TOO_FAST)
    batch.step(3)
    batch.reset()
    batch.set_target_velocity("rotor", TOO_FAST)
    with warns("members 0, 1, 2: "):
        batch.step(3)


def test_a_sweep_passes_on_its_items_warnings_and_runs(tmp_path):
    def run(model, speed):
        return stiction.Simulation(model).run(lambda simulation: simulation.set_target_velocity("rotor", speed))

    with warns("rotor.base"):
        slow, fast = stiction.sweep(run, rotors(tmp_path).build({"duration": 0.1}), [SLOW, TOO_FAST])
    assert slow.value.unresolved_steps == 0 < fast.value.unresolved_steps
