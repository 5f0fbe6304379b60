"""Contact problems given as matrices."""

import numpy as np
import pytest
from scipy import sparse

import stiction


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize("solver", ["auto", "pgs"])
def test_points_stick_slide_and_lift_off(form, solver):
    free = [-1, 0.2, 0, -1, 0, 2, 1, 3, 0]
    solution = stiction.solve_local(form(np.eye(9) / 2), free, [0.5, 0.25, 0.5], solver=solver)
    assert solution.converged and solution.error <= 1e-8
    assert solution.r == pytest.approx([2, -0.4, 0, 2, 0, -0.5, 0, 0, 0], abs=1e-6)
    assert solution.u == pytest.approx([0, 0, 0, 0, 0, 1.75, 1, 3, 0], abs=1e-6)


def test_a_global_problem_gives_the_velocity_of_a_sliding_mass():
    problem = 2 * sparse.eye(3), np.eye(3)[:, [2, 0, 1]], [3, 0, -1], 0, 0.5
    solution = stiction.solve_global(*problem)
    assert solution.v == pytest.approx([(3 - 0.5) / 2, 0, 0], abs=1e-6)
    assert stiction.solve_global(*problem, start=solution.r).iterations == 0
    assert not stiction.solve_global(*problem, max_iterations=0).converged


def test_a_budget_that_is_spent_at_once_ends_a_solve():
    coupled = np.kron([[1, 0.999], [0.999, 1]], np.eye(3)), [-1, 0, 0, -1, 0, 0], 0.5
    assert stiction.solve_local(*coupled, solver="pgs", budget_ms=1e-6).outcome == "out-of-time"
    assert stiction.solve_local(*coupled, budget_ms=np.inf).converged


@pytest.mark.parametrize(
    ("solve", "message"),
    [
        (lambda: stiction.solve_local(np.eye(4), np.zeros(4), 0.5), "three columns"),
        (lambda: stiction.solve_local(np.ones((2, 3)), np.zeros(3), 0.5), "W"),
        (lambda: stiction.solve_local(np.eye(3) * np.nan, np.zeros(3), 0.5), "W"),
        (lambda: stiction.solve_local(np.ones(3), np.zeros(3), 0.5), "must be a matrix"),
        (lambda: stiction.solve_local(np.eye(3), np.zeros(6), 0.5), r"`q` must have the shape \(3,\)"),
        (lambda: stiction.solve_local(np.eye(3), np.zeros(3), 0.5, solver="cannal"), "canal"),
        (lambda: stiction.solve_local(np.eye(3), np.zeros(3), 0.5, budget_ms=0), "`budget_ms` must be positive"),
        (lambda: stiction.solve_global(-np.eye(3), np.eye(3), 0, 0, 0.5), "positive definite"),
    ],
)
def test_a_bad_problem_is_refused(solve, message):
    with pytest.raises(stiction.InvalidValue, match=message):
        solve()
