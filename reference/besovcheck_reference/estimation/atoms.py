"""The functions that adaptive least squares chooses from, and their values on data.

An atom is a product over the axes of a B-spline N_m(2^k x − j), or of the constant 1, which is the sum of the
splines of level 0. With the constant, a function of few variables costs few atoms in any dimension.
"""

from collections.abc import Iterator

import numpy as np

from besovcheck_reference.estimation.regressor import Floats, Integers
from besovcheck_reference.splines.cardinal import batches, bspline

Atoms = Integers
"""Of shape (count, d, 2): the level k and the position j on each axis."""

CONSTANT = -1
"""The level that stands for the factor 1. Its position is 0."""

_POINTS_AT_ONCE = 2**10


def constant_atom(dim: int) -> Atoms:
    return np.tile([CONSTANT, 0], (1, dim, 1))


def normal_equations(atoms: Atoms, degree: int, x: Floats, y: Floats) -> Floats:
    """The Gram matrix of the atoms and then y, over the samples."""
    gram = np.zeros((len(atoms) + 1,) * 2)
    for rows, near, values in _blocks(atoms, degree, x):
        gram[np.ix_(near, near)] += values @ values.T
        gram[near, -1] += values @ y[rows]
    gram[-1] = gram[:, -1]
    gram[-1, -1] = y @ y
    return gram


def combination(atoms: Atoms, coefficients: Floats, degree: int, x: Floats) -> Floats:
    total = np.empty(len(x))
    for rows, near, values in _blocks(atoms, degree, x):
        total[rows] = coefficients[near] @ values
    return total


def _blocks(atoms: Atoms, degree: int, x: Floats) -> Iterator[tuple[slice, Integers, Floats]]:
    """Runs of points, the atoms that reach each run, and their values. Few do if x is sorted by its first axis."""
    levels, positions = atoms[..., 0], atoms[..., 1]
    scales, varies = 2.0**levels, levels != CONSTANT
    starts = np.where(varies, positions / scales, 0)
    stops = np.where(varies, (positions + degree + 1) / scales, 1)
    _, factors = np.unique(positions * 64 + levels, return_inverse=True)
    for rows in batches(len(x), max(_POINTS_AT_ONCE, min(len(x) // 128, 8 * _POINTS_AT_ONCE))):
        # Degree 0 is half-open, and the last cell must hold x = 1.
        points = np.minimum(x[rows], np.nextafter(1, 0)).T
        near = np.flatnonzero(((starts <= points.max(axis=1)) & (stops > points.min(axis=1))).all(axis=1))
        values = np.ones((len(near), points.shape[1]))
        for axis, coordinates in enumerate(points):
            users = np.flatnonzero(varies[near, axis])
            _, first, shared = np.unique(factors[near[users], axis], return_index=True, return_inverse=True)
            owners = near[users[first]]
            table = bspline(degree, scales[owners, axis, None] * coordinates - positions[owners, axis, None])
            values[users] *= table[shared]
        yield rows, near, values
