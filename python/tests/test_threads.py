"""The GIL, shared simulations and Ctrl-C."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import stiction
from scenes import cube

FOREVER = 10**15


def test_threads_that_share_a_simulation_take_turns():
    model = stiction.load("panda-pick")
    shared, alone = stiction.Simulation(model), stiction.Simulation(model)

    def work(steps):
        for _ in range(200 // steps):
            shared.step(steps)
            shared.pose("cube")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [1, 1, 10, 100]))
    alone.step(800)
    assert shared.snapshot() == alone.snapshot()


@pytest.mark.parametrize(
    ("make", "work"),
    [
        (stiction.Simulation, lambda simulation: simulation.step(FOREVER)),
        (lambda model: stiction.Simulation(model, threads=2), lambda simulation: simulation.run()),
        (lambda model: stiction.Batch(model, 2, threads=1), lambda batch: batch.step(FOREVER)),
        (lambda model: stiction.Batch(model, 2), lambda batch: batch.rollout([], [[]], steps_per_tick=FOREVER)),
    ],
)
def test_another_thread_runs_during_endless_work_and_ctrl_c_ends_it(make, work):
    world = make(cube().build({"duration": 1e7}))
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            work(world)
    finally:
        timer.join()
    before = world.time
    world.step()
    assert np.all(world.time > before)
