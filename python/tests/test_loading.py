"""Scenarios, robot files, scenes and names."""

import numpy as np
import pytest

import stiction
from scenes import CUBE, GRAVITY, PENDULUM, cube, panda


def test_a_built_in_scenario_passes_its_checks():
    assert "panda-pick" in stiction.scenarios() and "panda" in stiction.robots()
    simulation = stiction.Simulation(stiction.load("panda-pick"))
    run = simulation.run()
    assert run.passed and len(run.checks) == 6 and run.max_penetration < 1e-4
    assert simulation.time == pytest.approx(7)
    with pytest.raises(stiction.InvalidValue, match="reset"):
        simulation.run()


def test_overrides_apply_and_a_slippery_cube_fails():
    overrides = {"body.cube.friction": 1e-4, "gravity": np.array([0, 0, -9.0]), "solver.name": "canal"}
    model = stiction.load("panda-pick", overrides)
    assert model.gravity[2] == -9
    assert not stiction.Simulation(model).run().passed


def test_text_and_files_give_the_same_model_as_their_scene(tmp_path):
    scene = cube(velocity=[1, 0, 0]).check("it stays down", value="cube.z", from_=0.5, max=0.051)
    (tmp_path / "slide.toml").write_text(scene.toml())
    ends = []
    for model in scene.build(), stiction.loads(scene.toml()), stiction.load(tmp_path / "slide.toml"):
        simulation = stiction.Simulation(model)
        assert [check.passed for check in simulation.run().checks] == [True]
        ends.append(simulation.snapshot())
    assert ends[0] == ends[1] == ends[2] != model.initial_state


def test_an_own_urdf_tracks_a_target(tmp_path):
    (tmp_path / "pendulum.urdf").write_text(PENDULUM)
    simulation = stiction.Simulation(stiction.load(tmp_path / "pendulum.urdf"))
    simulation.set_target("hinge", -0.7)
    simulation.step(480)
    assert simulation.joint_position("hinge") == pytest.approx(-0.7, abs=1e-6)
    assert simulation.model.joint_range("hinge").tolist() == [-2, 3]
    assert simulation.model.effort_limit().tolist() == [100]


def test_a_mesh_from_arrays_weighs_its_volume():
    scene = stiction.Scene().ground()
    shape = scene.mesh(0.1 * np.vstack([np.zeros(3), np.eye(3)]), [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    simulation = stiction.Simulation(scene.body("wedge", shape=shape, density=6000).build())
    simulation.step(100)
    assert simulation.contact_wrench("wedge")[2] == pytest.approx(GRAVITY, rel=1e-4)
    with pytest.raises(stiction.InvalidValue, match="integers from 0 to 2"):
        scene.mesh(np.eye(3), [[0, 1, 3]])


@pytest.mark.parametrize(
    ("load", "message"),
    [
        (lambda: stiction.load("panda-pik"), 'did you mean "panda-pick"'),
        (lambda: stiction.load("absent.urdf"), "absent.urdf"),
        (lambda: stiction.load("panda-pick", {"body.cube.mass": float("nan")}), "mass"),
        (lambda: stiction.loads("duration = "), "scenario.toml"),
        (lambda: stiction.Scene().body("cube", shape=CUBE, mas=1).build(), "mass"),
        (lambda: stiction.Scene().body("cube", shape=object()), "numbers, strings"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(load, message):
    with pytest.raises(ValueError, match=message):
        load()


def test_names_may_be_short_whole_or_a_robots():
    model = panda().build()
    assert model.joints("panda_joint3") == model.joints("arm.panda_joint3")
    assert list(model.joints("arm")) == [name for name in model.joint_names if not name.endswith("finger_joint2")]
    assert model.bodies("arm").names == ("arm.panda_link0",)
    assert len(model.joints_to("panda_hand")) == 7


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(KeyError) as caught:
        stiction.Simulation(cube().build()).pose("cub")
    assert str(caught.value) == 'unknown body "cub"; did you mean "cube"? (known: cube, ground)'


def test_a_short_name_that_two_robots_share_is_refused():
    model = panda().robot("other", "panda", position=[2, 0, 0]).build()
    with pytest.raises(stiction.UnknownName, match="arm.panda_joint1"):
        model.joints("panda_joint1")


def test_a_selection_from_another_model_goes_by_its_names():
    selection = cube().build().bodies("cube")
    other = stiction.Scene().body("first", shape=CUBE, mass=1).body("second", shape=CUBE, mass=3, position=[1, 0, 0])
    other.body("cube", shape=CUBE, mass=7, position=[2, 0, 0])
    assert stiction.Simulation(other.build()).mass(selection) == 7
    with pytest.raises(stiction.UnknownName):
        stiction.Simulation(other.build()).joint_position(selection)


def test_a_run_names_the_checks_whose_time_never_came():
    model = stiction.loads("duration = 0.01\n[[check]]\nname = 'late'\nvalue = 'time'\nat = 3\nmin = 0")
    with pytest.warns(UserWarning, match="late"):
        run = stiction.Simulation(model).run()
    assert (run.checks, run.unreached_checks) == ((), ("late",))
