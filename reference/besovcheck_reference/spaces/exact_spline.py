"""A multilevel sum of B-splines as one spline of its finest level, with exact coefficients."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from flint import fmpq
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact, to_fmpq
from besovcheck_reference.spaces.bernstein import MAX_ENTRIES, Cells, lp_norms, rounding_errors
from besovcheck_reference.spaces.enclosure import UNDERFLOW, ZERO, Enclosure, Floats
from besovcheck_reference.spaces.sequence_norms import Coefficients
from besovcheck_reference.splines.cardinal import float_piece_weights
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import axis_levels, level_shape, refine

MAX_DEGREE = 30


@dataclass(frozen=True, eq=False)
class ExactSpline:
    degree: int
    levels: tuple[int, ...]
    coefficients: NDArray[Any]
    """Of flint's rationals."""

    @classmethod
    def of(cls, degree: int, coefficients: Coefficients) -> Self:
        expansion = Expansion.from_arrays(degree, coefficients)
        dim, degree = expansion.dim, expansion.degree
        own = {level: axis_levels(level, dim) for level in expansion.levels}
        finest = tuple(max((levels[axis] for levels in own.values()), default=0) for axis in range(dim))
        if degree > MAX_DEGREE or (degree + 1) ** dim << sum(finest) > MAX_ENTRIES:
            raise InputError(
                f"enclosures need a degree up to {MAX_DEGREE} and at most 2^22 polynomial coefficients; "
                f"degree {degree} on 2^{sum(finest)} cells is past that, so use the estimates"
            )
        total, reached = np.full(level_shape(0, dim, degree), fmpq(0), object), (0,) * dim
        for level in sorted(own, key=own.__getitem__):
            terms, joint = expansion.levels[level], tuple(map(max, reached, own[level]))
            array = np.full(terms.size, fmpq(0), object)
            array[terms.keys] = [to_fmpq(exact(value)) for value in terms.values.tolist()]
            total = refine(total, degree, np.subtract(joint, reached).tolist())
            total += refine(array.reshape(terms.shape), degree, np.subtract(joint, own[level]).tolist())
            reached = joint
        return cls(degree, finest, total)

    @cached_property
    def derivative(self) -> "ExactSpline | None":
        """In one variable. There is none if the spline jumps."""
        steps = np.diff(self.coefficients) * 2 ** self.levels[0]
        if self.degree:
            return ExactSpline(self.degree - 1, self.levels, steps)
        return None if any(steps) else ExactSpline(0, self.levels, 0 * self.coefficients)

    def differentiated(self, times: int) -> "ExactSpline | None":
        spline: ExactSpline | None = self
        for _ in range(min(times, self.degree + 1)):
            spline = spline and spline.derivative
        return spline

    def detrended(self, order: int) -> "ExactSpline":
        """In one variable: the same differences of this order, from smaller coefficients if that can be had.

        A polynomial of a lower degree, whose coefficients are a polynomial in j, would only add rounding errors.
        """
        count, rest = len(self.coefficients), self.coefficients
        positions, basis = np.arange(count).astype(object), np.full(count, fmpq(1), object)
        for node in np.linspace(0, count - 1, min(order, self.degree + 1)).astype(int).tolist():
            # Newton's interpolation, one node at a time.
            rest, basis = rest - basis * (rest[node] / basis[node]), basis * (positions - node)
        return min(self, ExactSpline(self.degree, self.levels, rest), key=lambda spline: spline.scale)

    @cached_property
    def scale(self) -> Fraction:
        """The largest coefficient's size, which is the unit of `cells`."""
        return exact(np.abs(self.coefficients).max())

    @cached_property
    def floats(self) -> Floats:
        """The coefficients in units of `scale`."""
        return np.asarray(self.coefficients / to_fmpq(self.scale or 1), np.float64)

    @cached_property
    def cells(self) -> Cells:
        """The polynomial pieces, in units of `scale`."""
        dim, degree, count = len(self.levels), self.degree, 2 ** sum(self.levels)
        to_bernstein = float_piece_weights(degree).T / [[float(math.comb(degree, a))] for a in range(degree + 1)]
        local = sliding_window_view(self.floats, (degree + 1,) * dim).reshape(count, -1).T
        errors = rounding_errors(np.abs(local).max(axis=0), degree, dim) + UNDERFLOW
        for axis in range(dim):
            local = to_bernstein @ local.reshape((degree + 1) ** axis, degree + 1, -1)
        pieces = local.reshape(*[degree + 1] * dim, count)
        return Cells(pieces, errors, np.full(count, 1 / count), np.zeros(count, np.int64))

    def lp_norm(self, p: float, width: float) -> Enclosure:
        if not self.scale:
            return ZERO
        [lower], [upper] = lp_norms(self.cells, 1, p, width)
        return Enclosure(float(lower), float(upper)).times(self.scale)
