"""Frictional contact problems that are given as matrices, in the two forms of the FCLIB collection."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import InvalidValue
from ._types import Array


@runtime_checkable
class Sparse(Protocol):
    """Any of SciPy's sparse matrices and arrays."""

    def tocoo(self) -> Any: ...


Matrix: TypeAlias = Sparse | ArrayLike


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """The best iterate of a solve. Each contact has the components (normal, tangent, tangent)."""

    r: Array
    """The reactions."""
    u: Array
    """The contacts' velocities."""
    v: Array
    """A global problem's velocities; empty for a local one."""
    outcome: str
    """As `StepReport.outcome`."""
    iterations: int
    error: float
    """‖r − Π(r − û)‖ / ‖q‖, where û = u + (μ‖uₜ‖, 0, 0) and Π projects onto the friction cones."""

    @property
    def converged(self) -> bool:
        """Whether `error` met the tolerance."""
        return self.outcome == "converged"


def solve_local(
    W: Matrix,
    q: ArrayLike,
    mu: ArrayLike,
    *,
    solver: str = "auto",
    tolerance: float = 1e-8,
    max_iterations: int | None = None,
    budget_ms: float | None = None,
    start: ArrayLike = 0.0,
) -> Solution:
    """Finds the reactions r such that they and u = W r + q obey the Signorini-Coulomb law.

    `W` is a SciPy or NumPy matrix, `mu` is one number or one for each contact, and `start` is a first guess of r.
    Without `max_iterations` or a `budget_ms` of wall time, it runs until it meets the tolerance or stalls.
    """
    problem = _native.local_problem(_entries("W", W), q, mu)
    return _solution(*problem.solve(solver, tolerance, max_iterations, budget_ms, start))


def solve_global(
    M: Matrix,
    H: Matrix,
    f: ArrayLike,
    w: ArrayLike,
    mu: ArrayLike,
    *,
    solver: str = "auto",
    tolerance: float = 1e-8,
    max_iterations: int | None = None,
    budget_ms: float | None = None,
    start: ArrayLike = 0.0,
) -> Solution:
    """Finds v and r such that M v = H r + f, and r and u = Hᵀv + w obey the Signorini-Coulomb law.

    `M` is symmetric and positive definite, with both of its triangles. The rest is as in `solve_local`.
    """
    problem = _native.global_problem(_entries("M", M), _entries("H", H), f, w, mu)
    return _solution(*problem.solve(solver, tolerance, max_iterations, budget_ms, start))


def _solution(r: Array, u: Array, v: Array, outcome: str, iterations: int, error: float) -> Solution:
    return Solution(r=r, u=u, v=v, outcome=outcome, iterations=iterations, error=error)


def _entries(name: str, matrix: Matrix) -> tuple[int, int, list[int], list[int], list[float]]:
    held = matrix.tocoo() if isinstance(matrix, Sparse) else np.asarray(matrix, dtype=float)
    if len(held.shape) != 2:
        raise InvalidValue(f"`{name}` must be a matrix, but has the shape {held.shape}")
    if isinstance(held, np.ndarray):
        rows, columns = held.nonzero()
        values = held[rows, columns]
    else:
        rows, columns, values = held.row, held.col, held.data
    return held.shape[0], held.shape[1], rows.tolist(), columns.tolist(), values.tolist()
