"""What a simulation tells of its contacts and of a whole run."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ._types import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Contacts:
    """The last step's contacts, one in each row. All is in world axes."""

    bodies: NDArray[np.int64]
    """`(n, 2)`: the two sides, as places in `Model.body_names`."""
    position: Array
    """`(n, 3)`."""
    normal: Array
    """`(n, 3)`: from the second body into the first."""
    force: Array
    """`(n, 3)`: the mean force on the first body during the step, in newtons. The second feels its opposite."""
    mode: NDArray[np.str_]
    """`(n,)`: `"open"`, `"stick"` or `"slip"`."""
    shapes: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """`(n, 2)`: on each side, the shape's place among its body's. `Model.shape_name` names it."""
    gap: Array = field(default_factory=lambda: np.zeros(0))
    """`(n,)`: the distance along the normal at the end of the step; negative in overlap."""
    slip: Array = field(default_factory=lambda: np.zeros((0, 3)))
    """`(n, 3)`: how fast the first side slides over the second."""
    torque: Array = field(default_factory=lambda: np.zeros((0, 3)))
    """`(n, 3)`: of rolling and torsional friction on the first body."""
    friction: Array = field(default_factory=lambda: np.zeros(0))
    """`(n,)`: the coefficient between the two."""

    def __len__(self) -> int:
        return len(self.bodies)


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapePairs:
    """The pairs of rigid shapes that collide if they meet, one in each row."""

    bodies: NDArray[np.int64]
    """`(n, 2)`: as in `Contacts`."""
    shapes: NDArray[np.int64]
    """`(n, 2)`: as in `Contacts`."""
    friction: Array
    """`(n, 3)`: the coefficient between the two, and the lengths of their torsional and rolling friction."""


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    """How one of a scenario's checks came out."""

    name: str
    passed: bool
    value: float
    """The value that came nearest to a bound, or furthest beyond one."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """How a scenario went."""

    checks: tuple[CheckResult, ...]
    """Those whose time came."""
    unreached_checks: tuple[str, ...]
    """The names of those whose time lay beyond the run's end. They count for nothing in `passed`."""
    unconverged_steps: int
    max_penetration: float
    """In metres."""
    unresolved_steps: int = 0
    """The steps that were accepted with an error above their bound. They count for nothing in `passed`."""
    substeps: int = 1
    """The most of any step."""
    max_correction: float = 0.0
    """The largest `StepReport.correction`, in metres."""

    @property
    def passed(self) -> bool:
        """Whether all of `checks` did."""
        return all(check.passed for check in self.checks)
