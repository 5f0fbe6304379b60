"""Bad calls raise clear exceptions, and change nothing."""

import pickle

import numpy as np
import pytest

import stiction
from scenes import CUBE, cube, panda

NAN = [0, 0, 0, np.nan, 0, 0, 0, 0]
UPRIGHT = stiction.pose()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.set_target("arm", NAN), r"`target\[3\]` must be finite, not NaN"),
        (lambda world: world.set_target("arm", [0.1]), r"shape \(8,\), not \(1,\)"),
        (lambda world: world.set_target("arm", None), "finite"),
        (lambda world: world.set_torque("arm", "much"), "must be numbers"),
        (lambda world: world.set_joint("arm", 0.1, np.inf), "`velocity` must be finite"),
        (lambda world: world.set_gains("arm", 10, [1] * 7 + [-1]), r"`damping\[7\]` must be zero or more"),
        (lambda world: world.set_target_velocity(["panda_finger_joint1", "panda_joint1"], 1), "Cartesian"),
        (lambda world: world.place("cube", [0, 0, 1]), r"\(7,\), not \(3,\)"),
        (lambda world: world.place("cube", np.zeros(7)), "quaternion"),
        (lambda world: world.place(["cube", "panda_hand"], UPRIGHT), "cannot be placed"),
        (lambda world: world.set_mass(["cube", "ground"], 3), '"ground" has no mass'),
        (lambda world: world.set_mass("cube", 0), "positive"),
        (lambda world: world.set_friction("cube", -1), "zero or more"),
        (lambda world: world.inverse_kinematics("panda_hand", [1, 2]), "x y z"),
        (lambda world: world.step(-1), "1 or more"),
        (lambda world: world.restore(cube().build().initial_state), "model"),
    ],
)
def test_a_bad_value_is_refused_before_anything_changes(call, message):
    scene = panda(type="cartesian_impedance", link="panda_hand").body("cube", shape=CUBE, mass=1, position=[2, 0, 0])
    simulation = stiction.Simulation(scene.ground().build())
    with pytest.raises(ValueError, match=message) as caught:
        call(simulation)
    assert isinstance(caught.value, stiction.Error)
    assert simulation.snapshot() == simulation.model.initial_state


@pytest.mark.parametrize(
    "values", [np.arange(16.0)[::2], np.arange(0, 16, 2), np.arange(0, 16, 2, dtype=">f8"), range(0, 16, 2)]
)
def test_any_layout_of_numbers_is_read(values):
    simulation = stiction.Simulation(panda().build())
    simulation.set_target("arm", values)
    assert simulation.target("arm").tolist() == list(range(0, 16, 2))


def test_divergence_names_the_body_and_keeps_the_state():
    simulation = stiction.Simulation(cube().build())
    simulation.step(3)
    simulation.set_load("cube", [0, 0, 1e300])
    before = simulation.snapshot()
    with pytest.raises(stiction.Diverged, match="diverged at step 4") as caught:
        simulation.step(10)
    copied = pickle.loads(pickle.dumps(caught.value))
    assert (copied.step, copied.bodies, str(copied)) == (4, ("cube",), str(caught.value))
    assert simulation.snapshot() == before


def test_wrong_types_are_type_errors():
    with pytest.raises(TypeError, match="expected a Model"):
        stiction.Simulation("panda-pick")
    with pytest.raises(TypeError, match="name of a body"):
        stiction.Simulation(cube().build()).pose(0)


def test_a_panic_becomes_an_ordinary_exception():
    simulation = stiction.Simulation(cube().build())
    with pytest.raises(stiction.InternalError):
        simulation._worlds.read(0, "pose", [99], [])
    assert simulation.step().converged
