"""The multilevel decomposition f = Σ_k g_k, Besov and mixed, by whole levels or at chosen positions."""

import itertools
import math
from functools import partial
from typing import Any

import numpy as np

from besovcheck_reference.counting.sparse_grid import layer_levels, sparse_grid_size
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.splines.arithmetic import Array, Integers, as_kind
from besovcheck_reference.splines.cardinal import MAX_DENSE_ENTRIES
from besovcheck_reference.splines.levels import Band, Level, as_level, axis_levels, level_shape, pull, refine
from besovcheck_reference.splines.quasi_interpolant import FINEST_LEVEL, QuasiInterpolant
from besovcheck_reference.splines.sampling import Function, require_samples


def quasi_interpolant(f: Function, d: int, m: int, k: Level, **options: Any) -> Array:
    """The array of coefficients of P_k f, for a tuple k of d levels and a function f of points (n, d).

    An int k is the same level along every axis. The options are those of `QuasiInterpolant`.

    >>> [str(c) for c in quasi_interpolant(lambda x: x[:, 0] ** 2, 1, 1, 0, numbers="exact", nodes=3)]
    ['-1/6', '5/6']
    """
    return QuasiInterpolant(f, d, m, **options).whole(axis_levels(as_level(k, d), d))


def decompose(f: Function, d: int, m: int, K: int, **options: Any) -> dict[Level, Array]:
    """A dict from level to the coefficients of g_0 = P_0 f and of g_k = P_k f − P_{k−1} f, for k ≤ K.

    >>> levels = decompose(lambda x: abs(2 * x - 1), 1, 1, 2, numbers="exact", nodes=2)
    >>> levels[2].any()
    np.False_
    """
    return whole_details(QuasiInterpolant(f, d, m, **options), K, mixed=False)


def decompose_mixed(f: Function, d: int, m: int, K: int, **options: Any) -> dict[Level, Array]:
    """A dict from tuple to the coefficients of g_k = Π_i (P_{k_i} − P_{k_i−1}) f, axis by axis, for ‖k‖₁ ≤ K."""
    return whole_details(QuasiInterpolant(f, d, m, **options), K, mixed=True)


def layer(dim: int, weight: int, mixed: bool) -> list[Level]:
    """The levels of one weight."""
    return list(layer_levels(dim, weight)) if mixed else [weight]


def whole_details(operator: QuasiInterpolant, last: int, mixed: bool) -> dict[Level, Array]:
    dim, degree, last = operator.dim, operator.degree, require_integer("K", last, 0, FINEST_LEVEL)
    require_samples(operator.samples((last, *[0 if mixed else last] * (dim - 1))), f"level {last}")
    if mixed and (size := sparse_grid_size(dim, degree, last)) > MAX_DENSE_ENTRIES:
        raise InputError(f"the levels up to {last} have {size} coefficients, {8 * size / 1e9:.3g} GB, past 2^28")
    levels = [level for weight in range(last + 1) for level in layer(dim, weight, mixed)]
    details = {level: operator.whole(axis_levels(level, dim)) for level in levels}
    # Finest first, so that each level takes the difference with one that this pass has not yet changed.
    for step in steps(dim, mixed):
        for level in reversed(levels):
            if (parent := coarser(level, step)) is not None:
                details[level] -= refine(details[parent], degree, step)
    return details


def steps(dim: int, mixed: bool) -> list[tuple[int, ...]]:
    """The ways from a level to the next: along one axis in the mixed space, else along all at once."""
    return [tuple(int(axis == own) for axis in range(dim)) for own in range(dim)] if mixed else [(1,) * dim]


def coarser(level: Level, step: tuple[int, ...]) -> Level | None:
    if isinstance(level, int):
        return level - 1 if level else None
    parent = tuple(k - down for k, down in zip(level, step, strict=True))
    return parent if min(parent) >= 0 else None


def details_at(operator: QuasiInterpolant, level: Level, indices: Integers) -> Array:
    """The coefficients of g_k at some rows of array indices, at a cost that does not grow with the level."""
    dim, degree = operator.dim, operator.degree
    ways = [step for step in steps(dim, isinstance(level, tuple)) if coarser(level, step) is not None]
    shape, band = level_shape(level, dim, degree), _two_scale(operator)

    def corner(taken: tuple[tuple[int, ...], ...]) -> Array:
        step = [sum(way[axis] for way in taken) for axis in range(dim)]
        levels = [k - down for k, down in zip(axis_levels(level, dim), step, strict=True)]
        return pull(indices, shape, [band if down else None for down in step], partial(operator.at, levels))

    subsets = (taken for count in range(len(ways) + 1) for taken in itertools.combinations(ways, count))
    total: Array = np.sum([(-1) ** len(taken) * corner(taken) for taken in subsets], axis=0)
    return total


def _two_scale(operator: QuasiInterpolant) -> Band:
    """Fine entry i takes C(m+1, i + m − 2I)/2^m of the coarse entry I."""
    degree = operator.degree
    binomials = np.array([*(math.comb(degree + 1, i) for i in range(degree + 2)), 0], object)
    weights = as_kind(binomials, operator.numbers) / 2**degree

    def band(index: Integers) -> tuple[Integers, Array]:
        fine = index[:, None]
        coarse = fine // 2 + np.arange((degree + 3) // 2)
        return np.minimum(coarse, (fine + degree) // 2), weights[fine + degree - 2 * coarse][..., None]

    return band
