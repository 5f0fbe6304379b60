"""Runs a scene in Rapier, through the program in `benches/rapier`."""

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from .common import Observation, as_trace, output
from .mechanism import Scene


@dataclass(frozen=True)
class RapierSettings:
    """The defaults are Rapier's own, except that contacts with fixed bodies are as soft as the others."""

    solver_iterations: int = 4
    pgs_iterations: int = 1
    length_unit: float = 1
    prediction_distance: float | None = None
    contact_frequency: float = 30
    contact_damping: float = 10
    contact_recycling: bool = True
    coulomb_friction: bool = False
    friction_in_bias_pass: bool = False
    multibody: bool = False


@dataclass
class Rapier:
    program: Path
    scene: Scene
    settings: RapierSettings

    def run(self, folder: Path, *trace: Path) -> float:
        job = folder / "job.json"
        job.write_text(json.dumps({"scene": asdict(self.scene), "settings": asdict(self.settings)}), encoding="utf-8")
        return float(output(self.program, job, *trace))

    def microseconds(self) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return self.run(Path(folder))

    def observe(self) -> Observation:
        with tempfile.TemporaryDirectory() as folder:
            self.run(Path(folder), trace := Path(folder) / "trace")
            return Observation(as_trace(self.scene.position_names(), np.fromfile(trace, "<f8")))
