"""The installed command, and the files that it and Python write."""

import csv
import itertools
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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_with_its_outputs_whole(tmp_path, number):
    arguments = [COMMAND, "run", "incline", "--duration", "1e6", "--json", "--csv", "out.csv", "--save-step", "10"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            # The saved step shows that the run has begun.
            assert process.stderr.readline().startswith(b"saved")
            process.send_signal(number)
            summary = json.loads(process.communicate()[0])
        finally:
            process.kill()
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert process.returncode == 128 + number and summary["interrupted"]
    assert len(rows) == summary["steps"] + 2 and len(rows[-1]) == len(rows[0])


def test_the_library_leaves_signals_to_its_program(tmp_path):
    program = """
import signal, stiction
simulation = stiction.Simulation(stiction.load("incline"))
with simulation.record("out.rrd"):
    simulation.step()
signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == -signal.SIGTERM


def test_odd_names_read_back_from_the_csv_file_and_the_summary(tmp_path):
    names = ["a,b", 'say "hi"', "two\nlines", "a/b\\", "Moré <&>\x1b\x7f", "=1+1", "+1", "-1", "@x", "'=1+1"]
    shape = 'shape = { type = "sphere", radius = 1 }\nfixed = true'
    scene = "".join(f"[[body]]\nname = {json.dumps(name)}\n{shape}\n" for name in names)
    scene += "".join(f'[[check]]\nname = {json.dumps(name)}\nvalue = "time"\nmin = 0\n' for name in names)
    (tmp_path / "odd.toml").write_text(f"duration = 0.1\n{scene}")
    arguments = [COMMAND, "run", "odd.toml", "--json", "--no-record", "--csv", "out.csv"]
    summary = json.loads(subprocess.run(arguments, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        header = next(csv.reader(file))
    assert [check["name"] for check in summary["checks"]] == names
    assert [heading.removeprefix("'").removesuffix(".fx") for heading in header[1::3]] == names
    assert not any(heading.startswith(tuple("=+-@")) for heading in header)


def test_a_recording_replaces_neither_its_scenario_nor_another_output(tmp_path):
    scenario = tmp_path / "empty.toml"
    scenario.write_text("duration = 1")
    simulation = stiction.Simulation(stiction.load(scenario))
    for record, other in itertools.permutations([simulation.record, simulation.record_csv]):
        with pytest.raises(OSError, match="already reads"), record(scenario):
            pass
        with other(tmp_path / "out"), pytest.raises(OSError, match="already reads"), record(tmp_path / "out"):
            pass
    assert scenario.read_text() == "duration = 1"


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
