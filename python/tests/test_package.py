"""The stubs and the examples."""

import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import stiction

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
assert EXAMPLES
SHORTENED = {"train_walk": ["--updates", "2", "--chart", "curve.png"]}


def test_the_stubs_match_the_native_module(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "stiction._native"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_an_example_runs(example, tmp_path):
    command = [sys.executable, example, *SHORTENED.get(example.stem, [])]
    assert subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout


def test_every_module_but_the_environments_is_private():
    public = [module.name for module in pkgutil.iter_modules(stiction.__path__) if not module.name.startswith("_")]
    assert public == ["envs"]
