import pickle

import numpy as np
import pytest

import stiction


def hand():
    controller = {"bandwidth": 60, "modes": {"panda_finger_joint1": "torque"}}
    scene = stiction.Scene().robot("arm", "panda", joints={"panda_joint4": -2}, controller=controller)
    scene.add("tendon", name="grip", joints={"arm.panda_finger_joint1": 1, "arm.panda_finger_joint2": 1})
    return scene.add("actuator", name="width", tendon="grip", gain=[400, 0, 0], bias=[0, -400, -20]).build()


def test_each_member_follows_its_own_control_through_a_pickle():
    model = hand()
    assert (model.actuator_names, model.tendon_names) == (("width",), ("grip",))
    batch, widths = stiction.Batch(model, 3), [[0.01], [0.03], [0.1]]
    batch.set_control(widths)
    batch = pickle.loads(pickle.dumps(batch))
    batch.step(240)
    assert batch.control().tolist() == widths
    # The fingers open to 8 cm, and the servo pushes with what is left.
    np.testing.assert_allclose(batch.tendon_lengths(), [[0.01], [0.03], [0.08]], atol=1e-4)
    np.testing.assert_allclose(batch.actuator_forces(), [[0], [0], [400 * 0.02]], atol=0.05)
    batch.reset()
    assert batch.control().tolist() == [[0]] * 3


def test_a_control_of_the_wrong_size_is_refused():
    with pytest.raises(stiction.InvalidValue, match="values"):
        stiction.Simulation(hand()).set_control([1, 2])


def test_a_model_with_no_actuator_has_an_empty_control():
    batch = stiction.Batch(stiction.load("panda"), 2)
    batch.set_control(np.zeros((2, 0)))
    assert batch.control().shape == batch.tendon_lengths().shape == (2, 0)
