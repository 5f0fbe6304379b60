"""The schema of scenario files, judged by an independent validator. A test of the command keeps the file current."""

import copy
import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/scenario.schema.json").read_text(encoding="utf-8"))
VALIDATOR = Draft7Validator(SCHEMA)
FOLDERS = [
    "scenarios",
    "tests/fixtures/format-1",
    "tests/fixtures/format-2",
    "python/stiction/envs/scenes",
    "benches/scenes",
    "docs",
]
EVERY_KEY = tomllib.loads((ROOT / "tests/fixtures/format-2/every-key.toml").read_text(encoding="utf-8"))
MORE_KEYS = tomllib.loads((ROOT / "tests/fixtures/format-2/more-keys.toml").read_text(encoding="utf-8"))
EVERY_KEY |= {key: EVERY_KEY[key] + MORE_KEYS[key] for key in ("body", "robot", "closure", "sensor")}
EVERY_KEY |= {key: MORE_KEYS[key] for key in ("ground", "recording", "tendon", "actuator", "site", "keyframe")}
BALL = "duration = 1\n[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 1 }\n"
ARM = "duration = 1\n[[robot]]\nname = 'arm'\nurdf = 'panda'\n"


def parts(value, path=()):
    """Each value in a document, with its path."""
    yield path, value
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(part, (*path, key))


def accepts(path, value):
    """Whether the file of every key is valid with this value at a path. Only the item that changes is kept."""
    document = {"duration": 1, path[0]: copy.deepcopy(EVERY_KEY.get(path[0]))}
    holder = document
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    if len(path) > 2 and isinstance(path[1], int):
        document[path[0]] = [document[path[0]][path[1]]]
    return VALIDATOR.is_valid(document)


def described_keys():
    tables = (part["properties"] for _, part in parts(SCHEMA) if isinstance(part, dict) and "properties" in part)
    return [entry for table in tables for entry in table.items()]


def test_it_is_a_schema_of_draft_7():
    Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_scenario_of_the_project_is_valid(folder):
    files = sorted((ROOT / folder).glob("*.toml"))
    assert files
    for file in files:
        errors = [error.message for error in VALIDATOR.iter_errors(tomllib.loads(file.read_text(encoding="utf-8")))]
        assert errors == [], file


def test_every_key_is_described_and_is_in_the_fixture():
    used = {path[-1] for path, _ in parts(EVERY_KEY) if path}
    assert [key for key, _ in described_keys() if key not in used] == []
    assert [key for key, schema in described_keys() if key != "type" and "description" not in schema] == []


def test_a_typo_in_any_key_is_refused():
    known = {key for key, _ in described_keys()}
    keys = [(path, value) for path, value in parts(EVERY_KEY) if path and path[-1] in known]
    keys = [(path, value) for path, value in keys if "arguments" not in path[:-1]]
    assert len(keys) > 300
    assert [path for path, value in keys if accepts((*path[:-1], path[-1] + "x"), value)] == []


def test_any_number_may_be_an_expression_and_nothing_else():
    numbers = [path for path, value in parts(EVERY_KEY) if type(value) in (int, float) and "arguments" not in path]
    assert len(numbers) > 300
    assert [path for path in numbers if not accepts(path, "2 - 1")] == []
    assert [path for path in numbers if accepts(path, True)] == []


@pytest.mark.parametrize(
    ("start", "good", "bad"),
    [
        ("", "duration = 1", "step = 1"),
        ("duration = 1\n", "format = 1", "format = 2"),
        ("duration = 1\n", "solver.name = 'admm:update=spectral'", "solver.name = 'cannal'"),
        ("duration = 1\n", "groups.all = ['a']", "groups.all = 'a'"),
        (BALL, "mass = 1", "mass = 1\ndensity = 1"),
        (BALL, "fixed = true", "fixed = 'true'"),
        (BALL, "position = [1, 2, 3]", "position = [1, 2]"),
        (BALL, "color = [1, 0, 0]", "color = [255, 0, 0]"),
        (BALL, "color = [1, 0, 0, 1]", "color = [1, 0]"),
        (BALL, "count = 2", "count = 2.5"),
        (BALL, "count = 0", "count = -1"),
        ("", BALL, BALL.replace("sphere", "box")),
        ("", BALL, BALL.replace("[[body]]", "[body]")),
        ("", BALL, BALL.replace("name = 'ball'", "")),
        (ARM, "base = 'floating'", "base = 'free'"),
        (ARM, "controller = { type = 'cartesian_impedance', link = 'a' }", "controller.type = 'cartesian_impedance'"),
        (ARM, "controller.stiffness = { a = 1 }", "controller.stiffness = [1, 1, 1, 1, 1, 1]"),
        (ARM, "controller.type = 'torque'", "controller = { type = 'torque', link = 'a' }"),
        (ARM, "arguments.a = true", "arguments.a = { b = 1 }"),
    ],
)
def test_a_wrong_form_is_refused(start, good, bad):
    assert VALIDATOR.is_valid(tomllib.loads(start + good))
    assert not VALIDATOR.is_valid(tomllib.loads(start + bad))
