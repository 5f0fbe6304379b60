"""What all engines' runs have in common."""

import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")

Array: TypeAlias = NDArray[np.float64]
# Columns named as in Stiction's CSV file, such as "nut.z": a value before the first timed step and after each.
Trace = dict[str, Array]


@dataclass
class Observation:
    """Everything about a run but its time."""

    trace: Trace
    faults: list[str] = field(default_factory=list)


class Engine(Protocol):
    """One scene in one engine. Its runs repeat exactly, so an untimed one tells what the timed ones did."""

    def observe(self) -> Observation: ...

    def microseconds(self) -> float: ...


def output(*command: str | Path) -> str:
    """What a program prints. Its failure ends the benchmark."""
    process = subprocess.run(command, check=False, capture_output=True, text=True)
    if process.returncode:
        raise SystemExit(f"error: {command[0]} failed: {process.stderr.strip()}")
    return process.stdout


def as_trace(names: Sequence[str], positions: Array) -> Trace:
    return dict(zip(names, positions.reshape(-1, len(names)).T, strict=True))


def columns(trace: Trace, body: str, keys: Iterable[str]) -> Array:
    """A row for each instant."""
    return np.column_stack([trace[f"{body}.{key}"] for key in keys])


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(title: str, note: str, *names: str) -> None:
    print(f"\n## {title}\n\n{note}\n")
    print_row(*names)
    print_row(*["---"] * len(names))


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{float(f'{value:.3g}'):,.12g}" if not abs(value) < 1e-3 else "0"


def length(metres: float) -> str:
    if not np.isfinite(metres):
        return "diverged"
    if abs(metres) < 1e-8:
        return "< 0.01 µm"
    return f"{figure(metres * 1e3)} mm" if abs(metres) >= 1e-3 else f"{figure(metres * 1e6)} µm"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"
