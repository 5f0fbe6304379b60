"""Runs the `stiction` command."""

import csv
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .common import Observation, mesh_file, scenario_file


def as_meshes(scenario: str, folder: Path) -> list[str]:
    """The flags that replace each body's shape with its mesh file."""
    flags = []
    for body in scenario_file(scenario)["body"]:
        file = json.dumps(str(mesh_file(folder, body["name"])), ensure_ascii=False)
        flags += ["--set", f'body.{body["name"]}.shape={{type="mesh",file={file}}}']
    return flags


@dataclass
class Stiction:
    name: str
    program: Path
    scenario: str
    flags: list[str]

    def summary(self, *flags: str) -> Any:
        command = [str(self.program), "run", self.scenario, "--no-record", "--json", "--threads", "1"]
        process = subprocess.run([*command, *self.flags, *flags], check=False, capture_output=True)
        # A run that fails a check exits with 1, and still has a summary.
        if not process.stdout:
            raise SystemExit(f"{self.scenario}, {self.name}: {process.stderr.decode().strip()}")
        return json.loads(process.stdout)

    def microseconds(self) -> float:
        return float(self.summary()["step_us"]["mean"])

    def observe(self) -> Observation:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "trace.csv"
            summary = self.summary("--csv", str(path))
            with path.open() as file:
                names, *rows = csv.reader(file)
        if summary["diverged"] or not summary["steps"]:
            raise SystemExit(f"{self.scenario}, {self.name}: {summary['diverged'] or 'the run has no steps'}")
        faults = [
            f'fails "{check["name"]}" ({check["value"]:.2g})' for check in summary["checks"] if not check["passed"]
        ]
        if summary["unreached_checks"]:
            faults.append(f"checks not reached: {len(summary['unreached_checks'])}")
        if summary["unconverged_steps"]:
            faults.append(f"unconverged steps: {summary['unconverged_steps']}")
        return Observation(
            step=summary["time"] / summary["steps"],
            steps=summary["steps"],
            contacts=summary["contacts"]["mean"],
            penetration=summary["max_penetration"],
            trace=dict(zip(names, np.array(rows, dtype=np.float64).T, strict=True)),
            faults=faults,
        )
