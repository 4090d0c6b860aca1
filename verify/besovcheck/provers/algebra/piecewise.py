"""Piecewise polynomials of one variable, with exact coefficients."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_mat

from besovcheck.provers.algebra.intervals import (
    EVERYTHING,
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    End,
    Interval,
    is_bounded,
    width,
)

MOST_DEGREE = 256
"""A power of two that every degree stays below."""
_HALVINGS = 4
"""How often a piece is halved to tighten its Bernstein bound."""


@dataclass(frozen=True, slots=True)
class Piecewise:
    """A function on all of ℝ. The first and the last polynomial go on without end."""

    breaks: Sequence[fmpq]
    polynomials: Sequence[fmpq_poly]

    @classmethod
    def of(cls, *coefficients: fmpq | int) -> "Piecewise":
        return cls([], [fmpq_poly(list(coefficients))])

    @classmethod
    def joined(cls, pieces: Iterable[tuple[End, fmpq_poly]]) -> "Piecewise":
        """From (start, polynomial) pairs in order. Equal neighbours become one piece."""
        starts: list[fmpq] = []
        polynomials: list[fmpq_poly] = []
        for start, polynomial in pieces:
            if not polynomials or polynomial != polynomials[-1]:
                starts.append(start)
                polynomials.append(polynomial)
        return cls(starts[1:], polynomials)

    @property
    def degree(self) -> int:
        return max(polynomial.degree() for polynomial in self.polynomials)

    @property
    def cost(self) -> float:
        """The steps that `span` takes."""
        sizes = ((max(piece.degree() - 2, 0), piece.denom().bit_length()) for piece in self.polynomials)
        return sum(4 + excess * (10 + excess * bits / 400) for excess, bits in sizes)

    def __len__(self) -> int:
        return len(self.polynomials)

    def __bool__(self) -> bool:
        return any(self.polynomials)

    def __call__(self, x: fmpq) -> fmpq:
        value: fmpq = self.polynomials[bisect_right(self.breaks, x)](x)
        return value

    def __add__(self, other: "Piecewise") -> "Piecewise":
        return self._combined(other, fmpq_poly.__add__)

    def __sub__(self, other: "Piecewise") -> "Piecewise":
        return self._combined(other, fmpq_poly.__sub__)

    def __mul__(self, other: "Piecewise") -> "Piecewise":
        if self.degree + other.degree >= MOST_DEGREE:
            raise OverflowError("the degree is too high")
        return self._combined(other, fmpq_poly.__mul__)

    def scaled(self, factor: fmpq) -> "Piecewise":
        return Piecewise(self.breaks, [polynomial * factor for polynomial in self.polynomials])

    def _combined(self, other: "Piecewise", operation: Callable[[fmpq_poly, fmpq_poly], fmpq_poly]) -> "Piecewise":
        return Piecewise.joined(
            (start, operation(polynomial, second))
            for low, high, polynomial in self.pieces(EVERYTHING)
            for start, _, second in other.pieces((low, high))
        )

    def pieces(self, domain: Interval) -> list[tuple[End, End, fmpq_poly]]:
        """(start, end, polynomial) for each piece that meets the domain, cut to it."""
        low, high = domain
        if not self.breaks:
            return [(low, high, self.polynomials[0])]
        first = 0 if low is MINUS_INFINITY else bisect_right(self.breaks, low)
        last = len(self.breaks) if high is INFINITY else bisect_left(self.breaks, high, first)
        inner = self.breaks[first:last]
        return list(zip([low, *inner], [*inner, high], self.polynomials[first : last + 1], strict=True))

    def after(self, inner: "Piecewise", domain: Interval) -> "Piecewise":
        """x ↦ self(inner(x)) on the domain, for a piecewise linear `inner`."""

        def composed() -> Iterator[tuple[End, fmpq_poly]]:
            for low, high, line in inner.pieces(domain):
                shift, slope = line[0], line[1]
                if not slope:
                    yield low, fmpq_poly([self(shift)])
                elif slope > ZERO:
                    for start, _, polynomial in self.pieces((low * slope + shift, high * slope + shift)):
                        yield (start - shift) / slope, polynomial(line)
                else:
                    for _, end, polynomial in reversed(self.pieces((high * slope + shift, low * slope + shift))):
                        yield (end - shift) / slope, polynomial(line)

        return Piecewise.joined(composed())

    def span(self, domain: Interval) -> Interval:
        """Bounds on the values over the domain, which are exact up to degree 2."""
        values = [value for piece in self.pieces(domain) for value in _hull(*piece)]
        return min(values), max(values)

    def slopes(self) -> Interval:
        """The least and the greatest slope of a piecewise linear function."""
        slopes = [line[1] for line in self.polynomials]
        return min(slopes), max(slopes)

    def nearest_polynomial(self, domain: Interval) -> "Piecewise":
        """One polynomial that is near this function: its widest piece, or a parabola through its corners."""
        pieces = self.pieces(domain)
        widest = Piecewise([], [max(pieces, key=lambda piece: piece[1] - piece[0])[2]])
        if len(pieces) == 1 or self.degree > 1 or not is_bounded(domain):
            return widest
        corners = [start for start, _, _ in pieces[1:]]
        # The ends of the domain need not be corners of the pattern, so they serve only where corners are few.
        corners = corners if len(corners) > 2 else [domain[0], *corners, domain[1]]
        nodes = corners[0], corners[len(corners) // 2], corners[-1]
        solution = fmpq_mat([[1, x, x * x] for x in nodes]).solve(fmpq_mat([[self(x)] for x in nodes]))
        parabola = Piecewise.of(*solution.entries())
        is_nearer = 2 * width((self - parabola).span(domain)) < width((self - widest).span(domain))
        return parabola if is_nearer else widest


IDENTITY = Piecewise.of(0, 1)


def _hull(low: End, high: End, polynomial: fmpq_poly) -> list[End]:
    """Numbers whose least and greatest bound the polynomial on [low, high]."""
    degree = polynomial.degree()
    if degree < 1:
        return [polynomial[0]]
    if degree == 1:
        return [low * polynomial[1] + polynomial[0], high * polynomial[1] + polynomial[0]]
    if not is_bounded((low, high)):
        return list(EVERYTHING)
    if low == high:
        return [polynomial(low)]
    if degree == 2:
        vertex = polynomial[1] / (-2 * polynomial[2])
        return [polynomial(x) for x in ((low, vertex, high) if low < vertex < high else (low, high))]
    unit = polynomial(fmpq_poly([low, high - low]))
    to_bernstein, denominator, halves = _bernstein_maps(degree)
    # Integers over one denominator spare a gcd at each addition.
    columns, values = [to_bernstein * fmpz_mat(degree + 1, 1, unit.numer().coeffs())], []
    denominator *= unit.denom()
    for halvings in range(_HALVINGS + 1):
        open_columns, extremes = [], []
        for column in columns:
            entries = column.entries()
            least, most = min(entries), max(entries)
            if halvings < _HALVINGS and [least, most] != sorted((entries[0], entries[-1])):
                open_columns += [half * column for half in halves]
            else:
                extremes += [least, most]
        values += [fmpq(pick(extremes), denominator) for pick in (min, max) if extremes]
        columns, denominator = open_columns, denominator << degree
    return values


@cache
def _bernstein_maps(degree: int) -> tuple[fmpz_mat, fmpz, tuple[fmpz_mat, fmpz_mat]]:
    """From powers to Bernstein coefficients on [0,1], with its denominator; and to each half, times 2^degree."""
    powers = range(degree + 1)
    whole = fmpq_mat([[fmpq(math.comb(row, at), math.comb(degree, at)) for at in powers] for row in powers])
    left = [[math.comb(row, at) << degree - row for at in powers] for row in powers]
    return *whole.numer_denom(), (fmpz_mat(left), fmpz_mat([row[::-1] for row in left]))
