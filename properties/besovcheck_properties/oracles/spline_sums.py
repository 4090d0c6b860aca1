"""Sums of B-splines from truncated powers and binomials: their values, their refinement and their L^r norms."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import mpmath
import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpq_poly

from besovcheck_properties.oracles.truncated_powers import cardinal_bspline
from besovcheck_reference.exact import ExactArray, Extended, exact, exact_array, to_fmpq

Levels = Mapping[Any, ExactArray]
"""A dict from level to d-dimensional array."""


def along_axes(level: Any, dim: int) -> tuple[int, ...]:
    return level if isinstance(level, tuple) else (level,) * dim


def peak(array: ExactArray) -> Fraction:
    """The largest size of an entry."""
    return Fraction(np.abs(array).max())


def _nearby(degree: int, level: int, x: Fraction) -> list[tuple[int, Fraction]]:
    """The (array index, value) of each basis of a level whose support holds x."""
    cell = math.floor(scaled := x * 2**level)
    positions = range(max(cell - degree, -degree), min(cell + 1, 2**level))
    return [(j + degree, cardinal_bspline(degree, scaled - j)) for j in positions]


def value_at(coefficients: Levels, degree: int, point: Sequence[Fraction]) -> Fraction:
    """Σ α_{k,j} M_{k,j} at any point of ℝ^d."""
    total = Fraction(0)
    for level, array in coefficients.items():
        axes = (_nearby(degree, k, x) for k, x in zip(along_axes(level, len(point)), point, strict=True))
        for picks in itertools.product(*axes):
            if alpha := array[tuple(index for index, _ in picks)]:
                total += alpha * math.prod(value for _, value in picks)
    return total


@dataclass(frozen=True)
class TensorSpline:
    """A product of splines in one variable, as a function that answers in the kind of numbers it is asked in."""

    degree: int
    levels: Sequence[int]
    factors: Sequence[Sequence[int]]
    _known: dict[tuple[int, type, Any], Any] = field(default_factory=dict, repr=False)

    @property
    def coefficients(self) -> ExactArray:
        return reduce(np.multiply.outer, [np.array(factor, object) for factor in self.factors])

    def __call__(self, x: Any) -> Any:
        points = np.asarray(x)
        columns = [[self._factor(axis, t) for t in column] for axis, column in enumerate(points.T.tolist())]
        values = np.array(columns, object if points.dtype == object else float).prod(axis=0).astype(points.dtype)
        return x.new_tensor(values) if hasattr(x, "new_tensor") else values

    def _factor(self, axis: int, t: Any) -> Any:
        if (value := self._known.get(key := (axis, type(t), t))) is None:
            # At degree 0 the last cell is closed.
            x = Fraction(1) - Fraction(1, 2**64) if t == 1 and not self.degree else exact(t)
            nearby = _nearby(self.degree, self.levels[axis], x)
            value = sum((self.factors[axis][index] * basis for index, basis in nearby), Fraction(0))
            value = self._known[key] = (
                mpmath.mpf(value.numerator) / value.denominator if hasattr(t, "_mpf_") else value
            )
        return value


@cache
def _refinement(degree: int, coarse: int, fine: int) -> ExactArray:
    """2^(m·(fine − coarse)) times the matrix that rewrites a spline at a finer level."""
    if coarse == fine:
        return np.identity(2**fine + degree, int).astype(object)
    step = np.zeros((2**fine + degree, 2 ** (fine - 1) + degree), object)
    for column, shift in itertools.product(range(step.shape[1]), range(degree + 2)):
        if 0 <= (row := 2 * column - degree + shift) < len(step):
            step[row, column] = math.comb(degree + 1, shift)
    return step if fine == coarse + 1 else step @ _refinement(degree, coarse, fine - 1)


def _summed(coefficients: Levels, degree: int, finest: Sequence[int]) -> tuple[ExactArray, int]:
    """The sum of the levels, written at one level, as integers over a denominator."""
    bottom = math.lcm(*{entry.denominator for array in coefficients.values() for entry in array.ravel().tolist()})
    total = np.zeros([2**k + degree for k in finest], object)
    for level, array in coefficients.items():
        levels = along_axes(level, len(finest))
        entries = array.ravel().tolist()
        tops: Any = np.array([entry.numerator * (bottom // entry.denominator) for entry in entries], object)
        tops = tops.reshape(array.shape)
        for coarse, fine in zip(levels, finest, strict=True):
            tops = np.moveaxis(tops, 0, -1)
            tops = tops @ _refinement(degree, coarse, fine).T if coarse < fine else tops
        total += tops << degree * sum(levels)
    return total, bottom << degree * sum(finest)


def summed(coefficients: Levels, degree: int, finest: Sequence[int]) -> ExactArray:
    """The coefficients of Σ_k g_k at a level that is at least as fine as each k."""
    tops, bottom = _summed(coefficients, degree, finest)
    return exact_array(tops * Fraction(1, bottom))


def norm_from_below(coefficients: Levels, degree: int, r: Extended) -> Callable[[], arb]:
    """A lower bound on ‖Σ_k g_k‖_r, from the cells of the finest level.

    For r ≥ 1 each cell gives its mean, by Jensen's inequality. Below 1 it gives the distance from 0 to the hull of
    its coefficients. Both are exact at degree 0.
    """
    dim = next(iter(coefficients.values())).ndim
    finest = [max(along_axes(level, dim)[axis] for level in coefficients) for axis in range(dim)]
    tops, bottom = _summed(coefficients, degree, finest)
    windows = np.lib.stride_tricks.sliding_window_view(tops, (degree + 1,) * dim).reshape(2 ** sum(finest), -1)
    if r >= 1:
        scale = math.factorial(degree + 1)
        means = np.array(
            [int(cardinal_bspline(degree + 1, Fraction(i + 1)) * scale) for i in range(degree + 1)], object
        )
        sizes, bottom = np.abs(windows @ reduce(np.multiply.outer, [means] * dim).ravel()), bottom * scale**dim
    else:
        sizes = np.maximum(np.maximum(windows.min(axis=1), -windows.max(axis=1)), 0)
    return lambda: lr_norm(sizes, r, len(sizes)) / bottom


def lr_norm(sizes: Iterable[Fraction | int], r: Extended, cells: int) -> arb:
    """(Σ size^r / cells)^(1/r), for sizes ≥ 0."""
    if not (counts := Counter(size.as_integer_ratio() for size in sizes if size)):
        return arb(0)
    if isinstance(r, float):
        return arb(max(fmpq(*ratio) for ratio in counts))
    total = sum((times * arb(fmpq(*ratio)) ** arb(to_fmpq(r)) for ratio, times in counts.items()), arb(0))
    return (total / cells) ** arb(to_fmpq(1 / r))


@cache
def cell_conditioning(degree: int) -> Fraction:
    """‖G⁻¹‖_∞, for the Gram matrix G of the m+1 B-splines on one cell.

    >>> cell_conditioning(1)
    Fraction(6, 1)
    """
    pieces = [
        sum(
            ((-1) ** j * math.comb(degree + 1, j) * fmpq_poly([cell - j, 1]) ** degree for j in range(cell + 1)),
            fmpq_poly(0),
        )
        / math.factorial(degree)
        for cell in range(degree + 1)
    ]
    inverse = fmpq_mat([[(first * second).integral()(1) for second in pieces] for first in pieces]).inv()
    return max(sum((abs(exact(entry)) for entry in row), Fraction(0)) for row in inverse.tolist())
