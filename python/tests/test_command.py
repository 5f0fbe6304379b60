"""The installed command, and the files that it and Python write."""

import csv
import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import stiction
from scenes import cube

COMMAND = Path(sysconfig.get_path("scripts")) / "stiction"


def test_python_the_command_and_a_batch_member_give_the_same_bits(tmp_path):
    arguments = ["run", "panda-pick", "--no-record", "--json", "--csv", tmp_path / "command.csv"]
    summary = json.loads(subprocess.run([COMMAND, *arguments], stdout=subprocess.PIPE, check=True).stdout)
    model = stiction.load("panda-pick")
    simulation, batch = stiction.Simulation(model), stiction.Batch(model, 3, threads=2)
    with simulation.record_csv(tmp_path / "python.csv"):
        run = simulation.run(lambda _: None)
    batch.step(model.steps)

    assert (tmp_path / "python.csv").read_bytes() == (tmp_path / "command.csv").read_bytes()
    assert [check.value for check in run.checks] == [check["value"] for check in summary["checks"]]
    assert batch.snapshot(1) == simulation.snapshot()
    last = list(csv.DictReader((tmp_path / "command.csv").read_text().splitlines()))[-1]
    assert simulation.pose("cube").tolist() == [float(last[f"cube.{x}"]) for x in [*"xyz", "qx", "qy", "qz", "qw"]]


def test_the_module_is_the_command_too():
    arguments = [sys.executable, "-m", "stiction", "run", "panda-pik"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert result.returncode == 2 and "panda-pick" in result.stderr


def test_ctrl_c_ends_the_command():
    # A robot file's notes show that the run has begun.
    arguments = [COMMAND, "run", "panda", "--duration", "1e9", "--no-record"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == -signal.SIGINT
        finally:
            process.kill()


def test_a_recording_grows_with_the_steps_in_its_block(tmp_path):
    simulation = stiction.Simulation(cube(velocity=[5, 0, 0]).build())
    for steps in 1, 240:
        with simulation.record(tmp_path / f"{steps}.rrd"):
            simulation.step(steps)
    short, long = (tmp_path / "1.rrd").read_bytes(), (tmp_path / "240.rrd").read_bytes()
    assert long.startswith(b"RRF") and len(long) > len(short) + 2000


def test_an_output_that_cannot_be_written_is_an_os_error(tmp_path):
    simulation = stiction.Simulation(cube().build())
    for record in simulation.record, simulation.record_csv:
        with pytest.raises(OSError, match="absent"), record(tmp_path / "absent" / "file"):
            pass
    with pytest.raises(stiction.InvalidValue, match="exactly one"), simulation.record():
        pass
