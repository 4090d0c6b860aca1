"""Exponents, and coefficient arrays in a form that a witness can hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.strategies.numbers import clamp, integer_range, neighbours, reals, representable, shares
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import ExactArray, Extended
from besovcheck_reference.splines.levels import Level, level_shape

Sketch = tuple[tuple[Level, Fraction, tuple[tuple[int, Fraction], ...]], ...]
"""For each level: k, the value of most entries, and the (place in the flattened array, value) of the others."""

_MOST_ENTRIES = 250
_SIMPLE_EXPONENTS = [Fraction(number) for number in ("2", "1", "1/2", "4", "1/4", "3/2", "8")]


def arrays(dim: int, degree: int, sketch: Sketch) -> dict[Level, ExactArray]:
    """The coefficients that a sketch describes.

    >>> arrays(1, 1, ((1, 0, ((2, 5),)),))
    {1: array([0, 0, 5], dtype=object)}
    """
    coefficients = {}
    for level, fill, others in sketch:
        coefficients[level] = np.full(level_shape(level, dim, degree), fill, object)
        for place, value in others:
            coefficients[level].flat[place] = value
    return coefficients


def exponents(takes: Declaration, least: Fraction = Fraction(1, 16)) -> st.SearchStrategy[Extended]:
    """p or q: the usual ones, ∞, those beside 1, and any between."""
    low, high = clamp(takes, "exponent", least, 32)
    anywhere = reals(takes, low, high, aims=[1])
    simple = [exponent for exponent in _SIMPLE_EXPONENTS if low <= exponent <= high]
    usual = st.sampled_from(simple) if simple else anywhere
    return _evenly(usual, st.just(math.inf), anywhere, usual)


def smoothnesses(takes: Declaration) -> st.SearchStrategy[Fraction]:
    return _evenly(st.sampled_from([Fraction(n, 4) for n in (4, *range(1, 17))]), reals(takes, Fraction(1, 16), 4))


def _evenly(*strategies: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    """Unlike `one_of`, which gives a strategy a share for each of its own alternatives."""
    return st.sampled_from(strategies).flatmap(lambda strategy: strategy)


def at_least(takes: Declaration, value: Fraction) -> Fraction:
    """The nearest number that the function can be given and is not below `value`."""
    return min(near for near in neighbours(takes, value) if near >= value)


@dataclass(frozen=True)
class Sizes:
    """The sizes that a non-zero coefficient may have."""

    takes: Declaration
    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, takes: Declaration, factors: int = 1) -> "Sizes":
        """Those whose products, `factors` at a time, the function takes."""
        low, high = clamp(takes, "coefficient", Fraction(1, 2**80), 2**80)
        if factors > 1:
            low, high = (
                Fraction(2) ** math.ceil(math.log2(low) / 2),
                Fraction(2) ** math.floor(math.log2(high) / 2),
            )
        return cls(takes, at_least(takes, low), -at_least(takes, -high))

    def nearest(self, size: Fraction) -> Fraction:
        return min(max(representable(self.takes, min(size, self.high)), self.low), self.high)

    def values(self) -> st.SearchStrategy[Fraction]:
        """Mostly of like size, so that no entry drowns the others, and at times at the ends of the range."""
        octaves = st.integers(-2, 2) | st.integers(
            math.floor(math.log2(self.low)), math.ceil(math.log2(self.high))
        )

        def value(negative: bool, octave: int, share: Fraction) -> Fraction:
            return (-1 if negative else 1) * self.nearest(Fraction(2) ** octave * (1 + share))

        simple = st.sampled_from([1, -1, 2, 3, -5]).map(lambda n: n // abs(n) * self.nearest(Fraction(abs(n))))
        return simple | st.builds(value, st.booleans(), octaves, shares())


@dataclass(frozen=True)
class Space:
    """A dimension, a degree, and the levels whose arrays are small enough to try."""

    dim: int
    degree: int
    levels: Sequence[Level]

    def size(self, level: Level) -> int:
        return math.prod(level_shape(level, self.dim, self.degree))

    def case(self, **others: Any) -> dict[str, Any]:
        return {"dim": self.dim, "degree": self.degree, **others}


def spaces(
    takes: Declaration,
    mixed: Sequence[bool] = (False, True),
    dims: tuple[int, int] = (1, 3),
    degrees: tuple[int, int] = (0, 12),
    levels: tuple[int, int] = (0, 7),
) -> st.SearchStrategy[Space]:
    taken, found = integer_range(takes, "level", *levels), []
    for dim in integer_range(takes, "dim", *dims):
        tuples = sorted((k for k in np.ndindex(*[taken[-1] + 1] * dim) if sum(k) in taken), key=sum)
        for degree in integer_range(takes, "degree", *degrees):
            for is_mixed in mixed:
                every = Space(dim, degree, tuples if is_mixed else taken)
                small = [level for level in every.levels if every.size(level) <= _MOST_ENTRIES]
                # Low degrees leave room for the levels, which is where the weights show.
                found += [Space(dim, degree, small or every.levels[:1])] * (4 if degree <= 3 else len(small) > 1)
    return st.sampled_from(found or [Space(dim, degree, every.levels[:1])])


@st.composite
def sketches(
    draw: st.DrawFn,
    space: Space,
    values: st.SearchStrategy[Fraction],
    most_levels: int = 3,
    single: bool = False,
) -> Sketch:
    """Some levels, each with a few entries on a background of zeros or of a constant, or with a single entry."""
    sketch = []
    left = list(space.levels)
    for _ in range(min(draw(st.sampled_from([1, 2, 3, 3])), most_levels, len(left))):
        level = left.pop(draw(st.integers(0, len(left) - 1)))
        size, count = space.size(level), 1 if single else draw(st.sampled_from([1, 2, 3, 2, 0]))
        fill = draw(values) if not single and draw(st.booleans()) else Fraction(0)
        others = {draw(st.integers(0, size - 1)): draw(values) for _ in range(count)}
        sketch.append((level, fill, tuple(others.items())))
    return tuple(sketch)
