"""Simulation of robots in contact, under the exact Signorini-Coulomb law.

Units are SI and z is up. A pose is `x y z qx qy qz qw`, a velocity `vx vy vz wx wy wz`, and a wrench `fx fy fz tx ty tz`.
Results, selections and `Members` come from the package: their constructors are private, and they may gain fields.

>>> import stiction
>>> stiction.Simulation(stiction.load("panda-pick")).run().passed
True
"""

from importlib.util import find_spec as _find_spec

from ._batch import Batch, Trajectories
from ._cameras import Image
from ._derivatives import DerivativeFlag, Gradient, Linearization
from ._errors import (
    DerivativeWarning,
    Diverged,
    Error,
    InternalError,
    InvalidValue,
    OutputError,
    UnknownName,
    UnresolvedWarning,
)
from ._geometry import Geometry
from ._jax import jax_rollout
from ._members import Members
from ._model import Model, load, loads
from ._names import Names, Selection
from ._native import State, StepReport, __version__, robots, scenarios
from ._pose import pose
from ._recording import Recording
from ._results import CheckResult, Contacts, Run, ShapePairs
from ._scene import Scene
from ._side_by_side import record
from ._simulation import Simulation
from ._solve import Solution, solve_global, solve_local
from ._sweep import Trial, sweep

if _find_spec("gymnasium"):
    from . import envs as envs  # registers the environments

__all__ = [
    "Batch",
    "CheckResult",
    "Contacts",
    "DerivativeFlag",
    "DerivativeWarning",
    "Diverged",
    "Error",
    "Geometry",
    "Gradient",
    "Image",
    "InternalError",
    "InvalidValue",
    "Linearization",
    "Members",
    "Model",
    "Names",
    "OutputError",
    "Recording",
    "Run",
    "Scene",
    "Selection",
    "ShapePairs",
    "Simulation",
    "Solution",
    "State",
    "StepReport",
    "Trajectories",
    "Trial",
    "UnknownName",
    "UnresolvedWarning",
    "__version__",
    "jax_rollout",
    "load",
    "loads",
    "pose",
    "record",
    "robots",
    "scenarios",
    "solve_global",
    "solve_local",
    "sweep",
]
