"""The stubs and the examples."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
assert EXAMPLES


def test_the_stubs_match_the_native_module(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "stiction._native"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_an_example_runs(example, tmp_path):
    assert subprocess.run([sys.executable, example], cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout
