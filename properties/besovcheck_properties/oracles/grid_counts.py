"""Counts of sparse grids by listing levels and by multiplying series. The reference uses a recurrence."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from flint import fmpz_poly


def grid_levels(dim: int, level: int) -> Iterator[tuple[int, ...]]:
    if not dim:
        yield ()
        return
    for first in range(level + 1):
        yield from ((first, *rest) for rest in grid_levels(dim - 1, level - first))


def grid_pairs(dim: int, degree: int, level: int) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Every (k, j) whose B-spline, supported on j < 2^k x < j + m + 1, meets the open cube."""
    for k in grid_levels(dim, level):
        axes = ([j for j in range(-degree - 2, 2**part + 2) if j + degree + 1 > 0 and j < 2**part] for part in k)
        yield from ((k, j) for j in itertools.product(*axes))


def combined_count(axes: Iterable[Sequence[int]], level: int) -> int:
    """Σ_{‖k‖₁≤K} Π_i axes[i][k_i].

    >>> combined_count([[1, 2, 2, 4]] * 2, 3)
    29
    """
    series = fmpz_poly([1])
    for counts, repeats in itertools.groupby(axes):
        series = series.mul_low(fmpz_poly(list(counts)).pow_trunc(len(list(repeats)), level + 1), level + 1)
    return int(series(1))


def grid_count(dim: int, degree: int, level: int) -> int:
    """T(d,m,K)."""
    return combined_count([[2**k + degree for k in range(level + 1)]] * dim, level)
