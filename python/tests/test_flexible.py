import pickle

import numpy as np
import pytest

import stiction


def test_a_hanging_bar_stretches_under_its_weight_and_pickles():
    scene = stiction.Scene()
    scene.flexible(
        "bar", size=[0.1, 0.1, 1], cells=[1, 1, 10], density=1000, modulus=1e7, poisson=0, pin=[{"z": [0.5, 0.5]}]
    )
    scene.body("ball", shape={"type": "sphere", "radius": 0.1}, fixed=True, position=[2, 0, 0])
    simulation = stiction.Simulation(scene.build())
    rest = simulation.nodes("bar")
    simulation.step(240)
    sag = (rest - simulation.nodes("bar"))[rest[:, 2] == -0.5, 2].mean()
    assert sag == pytest.approx(1000 * 9.81 / (2 * 1e7), rel=0.01)
    assert np.array_equal(pickle.loads(pickle.dumps(simulation)).nodes("bar"), simulation.nodes("bar"))
    with pytest.raises(ValueError, match="not flexible"):
        simulation.nodes("ball")
