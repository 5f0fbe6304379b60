"""Sweeps on a real Ray cluster. Their functions are local, so that they travel by value as a script's do."""

import contextlib
import importlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import loopback_cluster
import numpy as np
import psutil
import pytest

import stiction

TETRAHEDRON = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture(scope="module")
def cluster():
    """Its address, and the process that all of its own descend from."""
    # Ray's sockets need a shorter path than pytest's folders have.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, pytest.MonkeyPatch.context() as patch:
        for name, value in (loopback_cluster.ENVIRONMENT | {"RAY_TMPDIR": folder}).items():
            patch.setenv(name, value)
        assert not importlib.import_module("ray._private.ray_constants").ENABLE_RAY_CLUSTER, "Ray was imported early"
        command = [sys.executable, loopback_cluster.__file__, folder]
        launcher = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        try:
            address = launcher.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address, launcher
        finally:
            processes = [launcher, *launcher.children(recursive=True)]
            launcher.stdin.close()
            psutil.wait_procs([launcher], timeout=20)
            for process in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            launcher.stdout.close()


@pytest.fixture
def model(tmp_path):
    """Its mesh file is gone."""
    mesh = tmp_path / "part.obj"
    mesh.write_text(TETRAHEDRON)
    shape = {"type": "mesh", "file": str(mesh)}
    model = stiction.Scene().ground().body("part", shape=shape, mass=1, position=[0, 0, 0.3], rpy=[1, 2, 3]).build()
    mesh.unlink()
    return model


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait_until


def test_both_nodes_give_the_bits_of_threads_and_of_a_plain_simulation(cluster, model, tmp_path, wait_until):
    def drop(model, mass):
        simulation = stiction.Simulation(model)
        simulation.set_mass("part", mass)
        simulation.step(720)
        return simulation.snapshot(), simulation.contact_wrench("part")[2]

    def drop_once_both_nodes_work(model, mass):
        import ray

        node = ray.get_runtime_context().get_node_id()
        (tmp_path / f"{node}.node").touch()
        wait_until(lambda: len(list(tmp_path.glob("*.node"))) == 2)
        return node, drop(model, mass)

    masses = np.linspace(1, 2, 6).tolist()
    trials = stiction.sweep(drop_once_both_nodes_work, model, masses, address=cluster[0])
    nodes, results = zip(*(trial.value for trial in trials), strict=True)
    assert len(set(nodes)) == 2
    assert list(results) == [trial.value for trial in stiction.sweep(drop, model, masses)]
    assert list(results) == [drop(model, mass) for mass in masses]
    assert [force for _, force in results] == pytest.approx([9.81 * mass for mass in masses], rel=1e-4)


def test_an_item_that_diverges_or_kills_its_worker_spoils_no_other(cluster, model):
    def push(model, force):
        if force is None:
            os._exit(1)
        simulation = stiction.Simulation(model)
        simulation.set_load("part", [0, 0, force])
        simulation.step(24)
        return simulation.velocity("part")[2]

    diverged, crashed, good = stiction.sweep(push, model, [1e15, None, 10.81], address=cluster[0])
    assert isinstance(diverged.error, stiction.Diverged)
    assert diverged.error.bodies == ("part",)
    assert "died" in str(crashed.error)
    assert good.value == pytest.approx(0.1)


def test_ctrl_c_frees_the_cluster_and_keeps_the_callers_connection(cluster, model, tmp_path, wait_until):
    import ray

    def hang(model, item):
        (tmp_path / f"{item}.begun").touch()
        time.sleep(600)

    def interrupt():
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.begun"))) == 2)
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    with ray.init(address=cluster[0]):
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            stiction.sweep(hang, model, range(10), address="auto")
        assert ray.get(ray.remote(num_cpus=1)(lambda: "free").remote(), timeout=60) == "free"
    assert len(list(tmp_path.glob("*.begun"))) < 10


def test_the_example_runs_on_the_cluster_as_it_does_on_threads(cluster):
    command = [sys.executable, Path(__file__).parents[2] / "examples/sweep.py"]
    local, remote = (
        subprocess.check_output([*command, *flags], text=True) for flags in ([], ["--address", cluster[0]])
    )
    assert local.splitlines()[-6:] == remote.splitlines()[-6:]


def test_the_cluster_and_its_driver_use_loopback_alone(cluster):
    import ray

    with ray.init(address=cluster[0]):
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"] * 2
        sockets, commands = [], []
        for process in [psutil.Process(), *cluster[1].children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                sockets += process.net_connections()
                commands += process.cmdline()
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) >= 5  # the head, and two for each node
    hosts = {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}
    assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not any(word.endswith("dashboard.py") for word in commands)
