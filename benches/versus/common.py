"""What both engines' runs have in common."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")

# The columns of Stiction's CSV file, such as "nut.z": a value at the start and after every step.
Trace = dict[str, NDArray[np.float64]]


@dataclass
class Observation:
    """Everything about a run but its time."""

    step: float
    steps: int
    contacts: float
    penetration: float
    trace: Trace
    faults: list[str]


def scenario_file(scenario: str) -> dict[str, Any]:
    return tomllib.loads((ROOT / f"scenarios/{scenario}.toml").read_text(encoding="utf-8"))


def mesh_file(folder: Path, body: str) -> Path:
    """Where `stiction-benches export` puts a body's shape."""
    return folder / f"{body}.stl"
