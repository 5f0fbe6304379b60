"""Runs a scene in Stiction, with default settings."""

import csv
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .common import Observation, Trace, as_trace
from .parts import mesh_file
from .translation import Source


def as_meshes(source: Source, folder: Path) -> Source:
    """With each body's shape replaced by its mesh file."""
    changes = dict(source.changes)
    for body in source.document()["body"]:
        file = json.dumps(str(mesh_file(folder, body["name"])), ensure_ascii=False)
        changes[f"body.{body['name']}.shape"] = f'{{type="mesh",file={file}}}'
    return replace(source, changes=changes)


def unconverged(summary: Any) -> list[str]:
    return [f"unconverged steps: {count}"] if (count := summary["unconverged_steps"]) else []


@dataclass
class Command:
    """A whole run of the `stiction` command."""

    program: Path
    source: Source

    def summary(self, *flags: str) -> Any:
        command = [str(self.program), "run", str(self.source.path), "--no-record", "--json", "--threads", "1"]
        command += [f"--set={assignment}" for assignment in self.source.assignments()]
        process = subprocess.run([*command, *flags], check=False, capture_output=True, text=True)
        # A run that fails a check exits with 1, and still has a summary.
        if not process.stdout:
            raise SystemExit(f"{self.source.file}: {process.stderr.strip()}")
        summary = json.loads(process.stdout)
        if summary["diverged"]:
            raise SystemExit(f"{self.source.file} diverged in Stiction: {summary['diverged']}")
        return summary

    def microseconds(self) -> float:
        return float(self.summary()["step_us"]["mean"])

    def observe(self, *flags: str) -> Observation:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "trace.csv"
            summary = self.summary("--csv", str(path), *flags)
            with path.open() as file:
                names = next(csv.reader(file))
                return Observation(as_trace(names, np.loadtxt(file, delimiter=",")), unconverged(summary))

    def start(self) -> Trace:
        return self.observe("--duration", str(self.source.step)).trace


@dataclass
class Window:
    """The steps after a lead-in, which `stiction-benches window` repeats from a snapshot."""

    process: subprocess.Popen[str]
    trace: Path
    names: list[str]
    first: Any = None

    def read(self) -> Any:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise SystemExit("error: `stiction-benches window` failed")
        return json.loads(line)

    def ask(self, threads: int = 1) -> None:
        assert self.process.stdin
        print(threads, file=self.process.stdin, flush=True)

    def run(self, threads: int = 1) -> Any:
        self.ask(threads)
        return self.read()

    def microseconds(self) -> float:
        return float(self.run()["step_us"])

    def observe(self) -> Observation:
        return Observation(as_trace(self.names, np.fromfile(self.trace, "<f8")), unconverged(self.first))


def window_command(program: Path, source: Source) -> list[str]:
    lead_in = str(round(source.lead_in / source.step))
    return [str(program), "window", str(source.path), "--lead-in", lead_in, *source.assignments()]


@contextmanager
def window(
    program: Path, source: Source, names: list[str] | None = None, flags: Sequence[str] = ()
) -> Iterator[Window]:
    """`names` are those of the positions, if the run is to be observed."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace"
        command = [*window_command(program, source), *flags, "--serve", *(["--trace", str(trace)] if names else [])]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            served = Window(process, trace, names or [])
            served.first = served.read()
            yield served
