"""Height fields from arrays."""

import pickle

import numpy as np
import pytest
from pytest import approx

import stiction
from scenes import GRAVITY

RADIUS = 0.05


def ball_over(heights, position):
    scene = stiction.Scene()
    scene.body("terrain", shape=scene.heightfield(heights, [3, 3]), fixed=True)
    return scene.body("ball", shape={"type": "sphere", "radius": RADIUS}, mass=2, position=position).build()


# Four flat terraces: the one of high x is 0.1 m higher, and that of high y 0.2 m.
TERRACES = np.add.outer([0, 0, 0.2, 0.2], [0, 0, 0.1, 0.1])


@pytest.mark.parametrize(("x", "y", "height"), [(-1, -1, 0), (1, -1, 0.1), (-1, 1, 0.2), (1, 1, 0.3)])
@pytest.mark.parametrize("order", "CF")
def test_a_row_runs_along_x_and_rows_go_up_y(x, y, height, order):
    simulation = stiction.Simulation(ball_over(TERRACES.copy(order), [x, y, 0.5]))
    simulation.step(240)
    assert simulation.pose("ball")[:3] == approx([x, y, height + RADIUS], abs=1e-6)
    assert simulation.contact_wrench("ball")[2] == approx(2 * GRAVITY, rel=1e-4)


def test_a_ball_that_is_reset_into_pickled_terrain_comes_out_on_top():
    batch = stiction.Batch(pickle.loads(pickle.dumps(ball_over(TERRACES, [1, 1, 0.5]))), 3)
    batch.place("ball", [stiction.pose([1, 1, 0.3 + RADIUS - depth]) for depth in (0.02, 0.07, 0.12)])
    batch.step(1000)
    assert batch.pose("ball")[:, 2] == approx(0.3 + RADIUS, abs=1e-5)


@pytest.mark.parametrize(
    ("heights", "size", "words"),
    [([1, 2], [1, 1], "2 rows"), ([[0, 0], [0, np.nan]], [1, 1], "finite"), (TERRACES, 1, "`size`")],
)
def test_a_bad_array_is_explained(heights, size, words):
    with pytest.raises(stiction.InvalidValue, match=words):
        stiction.Scene().heightfield(heights, size)
