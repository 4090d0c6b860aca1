"""L^p norms of piecewise polynomials, enclosed from their Bernstein coefficients.

The Bernstein polynomials are ≥ 0, sum to 1 and have equal integrals. So by Jensen's inequality the mean of |f|^p
on a cell lies between |mean b|^p and mean |b|^p, where b are its coefficients, if p ≥ 1 or they share a sign.
Halving the cell closes the gap fourfold.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.spaces.enclosure import Floats, padded_root

MAX_ENTRIES = 2**22
"""Cells are no longer halved once they would hold this many coefficients."""

_ROUNDS = 40


class Cells(NamedTuple):
    """Polynomial pieces of one or more functions."""

    coefficients: Floats
    """Of the shape (m+1, …, m+1, cells), with one axis for each variable."""
    errors: Floats
    """For each cell, a bound on its coefficients' rounding errors, now and after every halving."""
    volumes: Floats
    owners: NDArray[np.int64]
    """The number of the function that each cell belongs to."""


def rounding_errors(largest: Floats, degree: int, dim: int) -> Floats:
    """Every step is a weighted mean of m+1 numbers, and an axis takes fewer than 128 of them in all."""
    return largest * (128 * dim * (degree + 2) * 2.0**-53)


def restrictions(degree: int, starts: Floats, stops: Floats) -> Floats:
    """Matrices that take the coefficients on [0,1] to those on [start, stop], along two new last axes.

    Row a is the blossom at a times `stop` and m − a times `start`.

    >>> restrictions(1, np.array(0.0), np.array(0.25)).tolist()
    [[1.0, 0.0], [0.75, 0.25]]
    """
    matrices = np.zeros((*starts.shape, degree + 1, degree + 1))
    matrices[..., 0] = 1
    for step in range(degree):
        share = np.where(step < np.arange(degree + 1), stops[..., None], starts[..., None])[..., None]
        moved = matrices[..., :-1] * share
        matrices *= 1 - share
        matrices[..., 1:] += moved
    return matrices


@cache
def _halves(degree: int) -> Floats:
    return restrictions(degree, np.array([0, 0.5]), np.array([0.5, 1]))


def halve(coefficients: Floats) -> Floats:
    """Cut each cell in two along every axis. The 2^d parts of a cell come one after another."""
    dim, side = coefficients.ndim - 1, len(coefficients)
    for axis in range(dim):
        rows = coefficients.reshape(side**axis, side, -1)
        parts = np.empty((*rows.shape, 2))
        for half, matrix in enumerate(_halves(side - 1)):
            parts[..., half] = matrix @ rows
        coefficients = parts.reshape(*[side] * dim, -1)
    return coefficients


def lp_norms(cells: Cells, count: int, p: float, width: float) -> tuple[Floats, Floats]:
    """Lower and upper bounds on the L^p norms of `count` functions, aiming at a relative width."""
    coefficients, errors, volumes, owners = cells
    dim, settled = coefficients.ndim - 1, np.zeros((2, count))
    entries = len(coefficients) ** dim
    # Each function is scaled to 1, so that no power overflows and the largest do not underflow.
    scales = np.full(count, np.finfo(float).tiny)
    np.maximum.at(scales, owners, np.abs(coefficients.reshape(entries, -1)).max(axis=0) + errors)
    coefficients, errors = coefficients / scales[owners], errors / scales[owners]
    for rounds_left in reversed(range(_ROUNDS)):
        flat = coefficients.reshape(entries, -1)
        least, most = flat.min(axis=0), flat.max(axis=0)
        if p == math.inf:
            # The first and the last coefficient are values of the function.
            lower = np.maximum(np.abs(flat[0]), np.abs(flat[-1])) - errors
            upper = np.maximum(most, -least) + errors
            np.maximum.at(settled[0], owners, lower)
            unsettled = upper > (1 + width) * settled[0, owners]
        else:
            lower, upper = _mean_powers(flat, errors, (least > errors) | (most < -errors), p)
            totals = settled[0] + np.bincount(owners, volumes * lower, count)
            unsettled = upper - lower > min(p * width, 1) / 2 * (lower + totals[owners])
        unsettled &= most - least > 4 * errors
        if not rounds_left or np.count_nonzero(unsettled) * entries * 2**dim > MAX_ENTRIES:
            unsettled[:] = False
        done = ~unsettled
        if p == math.inf:
            np.maximum.at(settled[1], owners[done], upper[done])
        else:
            settled += [np.bincount(owners, done * volumes * ends, count) for ends in (lower, upper)]
        if not unsettled.any():
            break
        coefficients = halve(coefficients[..., unsettled])
        errors, volumes, owners = (
            np.repeat(part[unsettled], 2**dim) for part in (errors, volumes / 2**dim, owners)
        )
    low, high = padded_root(settled[0], settled[1], p)
    return low * scales, np.nextafter(high * scales, np.inf)


def _mean_powers(flat: Floats, errors: Floats, one_sign: NDArray[np.bool_], p: float) -> tuple[Floats, Floats]:
    """Bounds on the mean of |f|^p over each cell."""
    sizes = np.abs(flat)
    if p >= 1:
        return np.maximum(np.abs(flat.mean(axis=0)) - errors, 0) ** p, ((sizes + errors) ** p).mean(axis=0)
    return one_sign * (np.maximum(sizes - errors, 0) ** p).mean(axis=0), (sizes.mean(axis=0) + errors) ** p
