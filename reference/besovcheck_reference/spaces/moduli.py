"""Enclosures of ω_r(f,t)_p = sup_{h≤t} F(h), where F(h) = ‖Δ_h^r f‖_p, for a spline in one variable.

F is enclosed on a grid of steps h, bounded between them by how fast it can change, and below the first by a
multiple of a power of h. The grid is refined where the bound between its steps is the loosest.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from besovcheck_reference.errors import InputError
from besovcheck_reference.spaces.bernstein import Cells, halve, lp_norms, restrictions
from besovcheck_reference.spaces.enclosure import (
    INFINITE,
    PAD,
    UNDERFLOW,
    ZERO,
    Enclosure,
    Floats,
    padded_root,
    weighted_lp,
)
from besovcheck_reference.spaces.exact_spline import ExactSpline
from besovcheck_reference.spaces.exponents import reciprocal
from besovcheck_reference.splines.cardinal import batches

MAX_LEVEL = 14
MAX_ORDER = 16

_STEP_BITS = 40
"""Steps are multiples of 2^−40, so that every break point of a difference is an exact float."""
_FINEST_WINDOW = 18
_PIECES = 2**21
"""Refinement stops after about this many polynomial pieces of differences, or `_LEAST_STEPS` steps."""
_LEAST_STEPS = 400
_ENTRIES_AT_ONCE = 2**16


@dataclass(frozen=True)
class _Tail:
    """For h ≤ end, F(h) lies between lower and upper times (h/end)^e, with e = r, or m + 1/p if r > m."""

    end: float
    lower: float
    upper: float


class Modulus:
    """The modulus of one spline, order and p. Inside, values are in units of the spline's scale."""

    def __init__(self, spline: ExactSpline, order: int, p: Fraction | float, width: float) -> None:
        if spline.levels[0] > MAX_LEVEL:
            raise InputError(
                f"moduli are enclosed up to level {MAX_LEVEL}, got {spline.levels[0]}; use the estimates"
            )
        self._spline, self._order, self._p, self._width = spline.detrended(order), order, float(p), width
        self._count = 2 ** spline.levels[0]
        self._power = Fraction(order) if order <= spline.degree else spline.degree + reciprocal(p)
        top = spline.differentiated(order)
        self._vanishes = top is not None and not top.scale

    def at(self, t: Fraction) -> Enclosure:
        """ω_r(f,t)_p."""
        if self._vanishes:
            return ZERO
        tail = self._tails[-1]
        if t <= tail.end:
            shrunk = Fraction(tail.end) / t
            octaves = float(self._power) * (math.log2(shrunk.numerator) - math.log2(shrunk.denominator))
            factor, pad = 2 ** -(octaves % 1), PAD * (1 + octaves)
            found = Enclosure(tail.lower * factor * max(1 - pad, 0), tail.upper * factor * (1 + pad))
            return found.times(self._spline.scale / 2 ** min(int(octaves), 2**20))
        below, above = (
            float(rounding(min(t, 1) * 2**_STEP_BITS) / 2**_STEP_BITS) for rounding in (math.floor, math.ceil)
        )

        def judge(steps: Floats, lower: Floats, upper: Floats) -> tuple[Enclosure, Floats | float]:
            best = max(float(lower[steps <= below].max()), tail.lower)
            return Enclosure(best, max(float(upper.max(initial=0)), tail.upper)), best

        return self._refine([below, above], judge)

    def seminorm(self, s: Fraction, q: float) -> Enclosure:
        """(∫_0^∞ (t^−s ω_r(f,t)_p)^q dt/t)^{1/q}, for s < r."""
        if self._vanishes:
            return ZERO
        if s > self._power or (s == self._power and q < math.inf):
            return INFINITE
        tail, decay = self._tails[-1], float(s)
        negligible = (self._width / 4 / (1 - math.log(tail.end))) ** (1 / q)

        def judge(steps: Floats, lower: Floats, upper: Floats) -> tuple[Enclosure, Floats | float]:
            # One term for the tail, one for each interval of steps, and one for t ≥ 1, where ω is constant.
            low = np.maximum.accumulate([tail.lower, *lower])
            high = np.maximum.accumulate([tail.upper, *upper, 0])
            weights: Floats | float = 1.0
            if q < math.inf:
                shares = -np.expm1(-decay * q * np.log1p(np.diff(steps) / steps[:-1]))
                weights = np.array([1 / float(self._power - s), *(shares / decay), 1 / decay]) / q
            starts = np.array([tail.end, *steps]) ** -decay
            total = weighted_lp(low * starts, high * starts, weights, q)
            return total, np.maximum(low[1:-1], negligible * total.lower / starts[1:-1])

        return self._refine([1.0], judge)

    def _refine(
        self,
        last: list[float],
        judge: Callable[[Floats, Floats, Floats], tuple[Enclosure, Floats | float]],
    ) -> Enclosure:
        """`judge` takes the steps, F's lower bounds at them and its upper bounds between them. It gives the
        enclosure, and for each interval the level that its upper bound should come down to."""
        octaves = self._tails[-1].end * 2.0 ** np.arange(_STEP_BITS)
        grid = (octaves[:, None] * np.arange(4, 8) / 4).ravel()
        steps = np.unique([*grid[grid < last[0]], *last])
        lower, upper = self._bounds(steps)
        budget = max(_LEAST_STEPS, _PIECES // (self._count * (self._order + 1)))
        while True:
            between = self._between(steps, upper)
            enclosure, aim = judge(steps, lower, between)
            # A step in the middle helps only while the bounds change from one step to the next.
            helps = (between > (1 + self._width / 8) * np.minimum(upper[:-1], upper[1:])) & (
                np.diff(steps) > 2.0**-32
            )
            loose = np.flatnonzero(helps & (between > (1 + self._width * 0.9) * aim))
            if enclosure.upper <= (1 + self._width) * enclosure.lower or not len(loose) or len(steps) >= budget:
                return enclosure.times(self._spline.scale)
            middles = np.floor((steps[loose] + steps[loose + 1]) * 2.0 ** (_STEP_BITS - 1)) / 2.0**_STEP_BITS
            new = middles, *self._bounds(middles)
            steps, lower, upper = (
                np.insert(old, loose + 1, added) for old, added in zip((steps, lower, upper), new, strict=True)
            )

    def _bounds(self, steps: Floats) -> tuple[Floats, Floats]:
        """Bounds on F at each step."""
        lower, upper = self._differences(steps)
        for tail in self._tails:
            near = steps <= tail.end
            shrunk = (steps[near] / tail.end) ** float(self._power)
            lower[near] = np.maximum(lower[near], tail.lower * shrunk * (1 - PAD))
            upper[near] = np.minimum(upper[near], tail.upper * shrunk * (1 + PAD))
        return lower, upper

    def _differences(self, steps: Floats) -> tuple[Floats, Floats]:
        side = self._spline.degree + 1
        entries = (self._order + 1) * side * max(self._count, side)
        parts = [steps[part] for part in batches(len(steps), max(1, _ENTRIES_AT_ONCE // entries))]
        bounds = [lp_norms(self._difference_cells(part), len(part), self._p, self._width / 4) for part in parts]
        lower, upper = np.concatenate(bounds, axis=1)
        return lower, upper

    def _difference_cells(self, steps: Floats) -> Cells:
        """Δ_h^r f is a polynomial on each of the r+1 parts into which the shifted knots cut a cell."""
        order, count, degree = self._order, self._count, self._spline.degree
        pieces, piece_errors, _, _ = self._spline.cells
        shifts = steps[:, None] * count * np.arange(order + 1)
        starts = np.sort(-shifts % 1, axis=1)
        stops = np.concatenate([starts[:, 1:], np.ones((len(steps), 1))], axis=1)
        cell = np.arange(count)
        total, errors = np.zeros((*starts.shape, count, degree + 1)), np.zeros((*starts.shape, count))
        for term in range(order + 1):
            whole, start = np.divmod(starts + shifts[:, term, None], 1)
            source = np.minimum(whole.astype(np.int64)[..., None] + cell, count - 1)
            matrices = restrictions(degree, start, start + (stops - starts))
            total += pieces.T[source] @ ((-1) ** term * math.comb(order, term) * matrices.swapaxes(-1, -2))
            errors += math.comb(order, term) * piece_errors[source]
        inside = (stops > starts)[..., None] & ((stops + shifts[:, -1:])[..., None] + cell <= count)
        owners, parts, _ = np.nonzero(inside)
        return Cells(
            np.ascontiguousarray(total[inside].T), errors[inside], (stops - starts)[owners, parts] / count, owners
        )

    def _between(self, steps: Floats, upper: Floats) -> Floats:
        """Upper bounds on F from each step to the next, by the triangle inequality for F^σ, σ = min(1,p)."""
        order, sigma = self._order, min(self._p, 1)
        powers = np.minimum(upper[:-1] ** sigma + self._drifts(steps), self._ceiling)
        between = padded_root(powers, powers, sigma)[1]
        if not self._spline.degree and (self._p < math.inf or order == 1):
            # F^p is linear until two shifted knots meet.
            shifts = steps * self._count * np.arange(1, order + 1)[:, None]
            linear = (np.floor(shifts[:, :-1]) + 1 >= shifts[:, 1:]).all(axis=0)
            between = np.where(linear, np.maximum(upper[:-1], upper[1:]), between)
        return np.where(steps[:-1] * order >= 1, upper[:-1], between)

    def _drifts(self, steps: Floats) -> Floats:
        """Upper bounds on ‖Δ_h^r f − Δ_g^r f‖_p^σ, for each step g and every h up to the next."""
        order, degree, p, gaps = self._order, self._spline.degree, self._p, np.diff(steps)
        moves = gaps * np.arange(1, order + 1)[:, None]
        weights = np.array([math.comb(order, i) for i in range(1, order + 1)]) ** min(p, 1)
        if not degree:
            return np.asarray(weights @ moves ** min(1 / p, 1) * self._rises)
        # d/dh Δ_h^r f = r Δ_h^{r−1} f′(· + h), and each difference is at most 2 or h times a derivative.
        slopes = [2 ** (order - 1 - j) * steps[1:] ** j * slope for j, slope in enumerate(self._slopes)]
        drifts: Floats = (order * gaps * np.min(slopes, axis=0)) ** min(p, 1)
        if p >= 1:
            return drifts
        # L¹ overstates a narrow function. A move within a cell meets each rise on m+1 cells, and hops add up.
        hops = np.ceil(moves * self._count)
        local = weights @ (hops * (moves * self._count / hops) ** p) * self._rises * (degree + 1) / self._count
        return np.asarray(np.minimum(drifts, local))

    @cached_property
    def _slopes(self) -> list[float]:
        """Upper bounds on ‖f′‖, ‖f″‖, … in L^p, or in L¹ if p < 1."""
        spline = self._spline
        derivatives = (spline.differentiated(times) for times in range(1, min(self._order, spline.degree) + 1))
        norms = (derivative.lp_norm(max(self._p, 1), 0.1) for derivative in derivatives if derivative)
        return [norm.times(1 / spline.scale).upper for norm in norms]

    @cached_property
    def _rises(self) -> float:
        """An upper bound on the sum of the σ-th powers of the rises from each coefficient to the next."""
        sizes = np.abs(self._spline.floats)
        rises = np.abs(np.diff(self._spline.floats)) + (sizes[1:] + sizes[:-1]) * 2.0**-51 + UNDERFLOW
        return float(np.sum(rises ** min(self._p, 1)))

    @cached_property
    def _ceiling(self) -> float:
        """An upper bound on every F^σ, which shifted copies of f that do not overlap attain for p ≤ 1."""
        size = self._spline.lp_norm(self._p, self._width / 4).times(1 / self._spline.scale).upper
        return float(sum((math.comb(self._order, i) * size) ** min(self._p, 1) for i in range(self._order + 1)))

    @cached_property
    def _tails(self) -> list[_Tail]:
        """Ever shorter and narrower ones. They also serve where a difference of floats is mostly rounding."""
        reach = 2 ** (self._order - 1).bit_length()
        if self._order <= self._spline.degree:
            return list(self._derivative_envelopes(reach))
        # While rh is within a cell, each knot adds its own copy of one truncated power's difference.
        end = 1 / (self._count * reach)
        [lower], [upper] = self._differences(np.array([end]))
        return [_Tail(end, float(lower), float(upper))]

    def _derivative_envelopes(self, reach: int) -> Iterator[_Tail]:
        """Δ_h^r f(x)/h^r is a mean of f^{(r)} over [x, x + rh]. So while rh is within one of some equal windows,
        F(h)/h^r lies between the norms of that derivative's least and greatest sizes on two windows in a row."""
        derivative = self._spline.differentiated(self._order)
        assert derivative is not None
        pieces, errors, _, _ = derivative.cells
        for windows in (2**level for level in range(1, _FINEST_WINDOW + 1)):
            if windows > len(errors):
                pieces, errors = halve(pieces), np.repeat(errors, 2)
            least = (pieces.min(axis=0) - errors).reshape(windows, -1).min(axis=1)
            most = (pieces.max(axis=0) + errors).reshape(windows, -1).max(axis=1)
            least[:-1], most[:-1] = np.minimum(least[:-1], least[1:]), np.maximum(most[:-1], most[1:])
            smallest = np.maximum(np.maximum(least, -most), 0)
            # In the last window x + rh may leave the interval.
            smallest[-1] = 0
            slope = weighted_lp(smallest, np.maximum(most, -least), 1 / windows, self._p)
            end = Fraction(1, windows * reach)
            yield _Tail(float(end), *slope.times(end**self._order * derivative.scale / self._spline.scale))
            if slope.upper <= (1 + self._width / 2) * slope.lower:
                return
