import os
import signal
import socket
import subprocess
import sys
import threading

import pytest

import stiction


@pytest.fixture(scope="module")
def model():
    scene = stiction.Scene().ground(friction=1)
    shape = {"type": "box", "size": [0.1, 0.1, 0.1]}
    return scene.body("box", shape=shape, mass=1, position=[0, 0, 0.05], velocity=[1, 0, 0]).build()


def slide(model, friction, force=0):
    simulation = stiction.Simulation(model)
    simulation.set_friction("box", friction**2)  # a pair takes the geometric mean
    simulation.set_load("box", [0, 0, force])
    simulation.step(240)
    return simulation.pose("box")[0]


def test_results_come_in_order_and_obey_coulomb(model):
    frictions = [0.5, 0.2, 0.4, 0.3]
    trials = stiction.sweep(slide, model, iter(frictions))
    assert [trial.parameters for trial in trials] == frictions
    assert [trial.value for trial in trials] == pytest.approx([1 / (2 * 9.81 * mu) for mu in frictions], abs=model.step)
    assert stiction.sweep(slide, model, []) == []


def test_items_run_at_the_same_time(model):
    meeting = threading.Barrier(3, timeout=30)
    trials = stiction.sweep(lambda *_: meeting.wait(), model, range(3), threads=3)
    assert sorted(trial.value for trial in trials) == [0, 1, 2]


def test_an_item_that_fails_or_diverges_spoils_no_other(model):
    items = [{"friction": 0.3, "force": 1e15}, {"fiction": 0.3}, {"friction": 0.3}]
    diverged, failed, good = stiction.sweep(lambda model, keys: slide(model, **keys), model, items)
    assert isinstance(diverged.error, stiction.Diverged)
    with pytest.raises(TypeError, match="fiction"):
        _ = failed.value
    assert (good.error, good.value) == (None, slide(model, 0.3))


def test_ctrl_c_drops_the_items_that_wait(model):
    begun, interrupted = [], threading.Event()

    def interrupt(_, item):
        begun.append((item, threading.current_thread()))
        os.kill(os.getpid(), signal.SIGINT)
        interrupted.wait(30)

    with pytest.raises(KeyboardInterrupt):
        stiction.sweep(interrupt, model, range(50), threads=1)
    interrupted.set()
    begun[0][1].join(30)
    assert [item for item, _ in begun] == [0]


def test_a_missing_ray_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ImportError, match="`ray` extra"):
        stiction.sweep(slide, model, [0.3], address="auto")


def test_an_address_where_nothing_listens_is_named():
    # In a process of its own, as Ray reads its settings once.
    code = "import stiction, sys; stiction.sweep(print, stiction.load('incline'), [0], address=sys.argv[1])"
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        process = subprocess.run([sys.executable, "-c", code, address], check=False, capture_output=True, text=True)
    assert f"ConnectionError: no Ray cluster answers at {address}" in process.stderr


def test_bad_input_is_refused(model):
    for arguments, keys, error, message in [
        ((model, slide, [1]), {}, TypeError, "expected a function"),
        ((slide, "incline", [1]), {}, TypeError, "expected a Model"),
        ((slide, model, {"friction": [1, 2]}), {}, TypeError, "list of parameter sets"),
        ((slide, model, [1]), {"threads": 0}, ValueError, "at least 1"),
        ((slide, model, [1]), {"threads": 2, "address": "auto"}, ValueError, "not both"),
        ((slide, model, [1]), {"address": "local"}, ValueError, "HOST:PORT"),
    ]:
        with pytest.raises(error, match=message):
            stiction.sweep(*arguments, **keys)
