"""Solves one step of a point mass that is pushed along the floor, given as matrices."""

import numpy as np

import stiction

mass, step, friction = 2.0, 0.01, 0.5
directions = np.eye(3)[:, [2, 0, 1]]  # the normal, then two tangents
for push in 5.0, 15.0:
    impulse = step * np.array([push, 0, -9.81 * mass])
    solution = stiction.solve_global(mass * np.eye(3), directions, impulse, np.zeros(3), friction)
    print(f"pushed with {push} N, it meets {-solution.r[1] / step:.2f} N and gains {solution.v[0]:.4f} m/s")
