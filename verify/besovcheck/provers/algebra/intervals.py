"""Exact intervals, whose ends may be infinite."""

from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq

from besovcheck_reference.exact import Extended, to_fmpq

End: TypeAlias = Any
"""An fmpq or an `Infinity`. They mix in arithmetic and comparisons."""
Interval = tuple[End, End]

ZERO, HALF, UNIT = fmpq(0), fmpq(1, 2), fmpq(1)
_LONG_BITS, _KEPT_BITS = 400, 64


class Infinity:
    """The end of an unbounded interval. It stands for finite numbers, so 0 times it is 0."""

    def __init__(self, positive: bool) -> None:
        self._positive = positive

    def __neg__(self) -> "Infinity":
        return MINUS_INFINITY if self._positive else INFINITY

    def __abs__(self) -> "Infinity":
        return INFINITY

    def __add__(self, other: End) -> "Infinity":
        if other is -self:
            raise ArithmeticError("a lower and an upper bound were added")
        return self

    def __sub__(self, other: End) -> End:
        return self + -other

    def __rsub__(self, other: End) -> End:
        return -self + other

    def __mul__(self, other: End) -> End:
        return self if other > 0 else -self if other < 0 else ZERO

    __radd__ = __add__
    __rmul__ = __truediv__ = __mul__

    def __lt__(self, other: End) -> bool:
        return not self._positive and other is not self

    def __gt__(self, other: End) -> bool:
        return self._positive and other is not self

    def __le__(self, other: End) -> bool:
        return not self > other

    def __ge__(self, other: End) -> bool:
        return not self < other


INFINITY, MINUS_INFINITY = Infinity(True), Infinity(False)
EVERYTHING = (MINUS_INFINITY, INFINITY)


def as_end(value: Extended) -> End:
    if isinstance(value, float):
        return INFINITY if value > 0 else MINUS_INFINITY
    return to_fmpq(value)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def is_bounded(interval: Interval) -> bool:
    return interval[0] is not MINUS_INFINITY and interval[1] is not INFINITY


def width(interval: Interval) -> End:
    return interval[1] - interval[0]


def reach(interval: Interval) -> End:
    return max(-interval[0], interval[1])


def plus(first: Interval, second: Interval) -> Interval:
    return first[0] + second[0], first[1] + second[1]


def stretched(interval: Interval, factor: fmpq, shift: fmpq = ZERO) -> Interval:
    low, high = interval[0] * factor + shift, interval[1] * factor + shift
    return (high, low) if factor < ZERO else (low, high)


def times(first: Interval, second: Interval) -> Interval:
    corners = [one * other for one in first for other in second]
    return min(corners), max(corners)


def power(interval: Interval, exponent: int) -> Interval:
    def raised(end: End) -> End:
        return end**exponent if isinstance(end, fmpq) else end if exponent % 2 else INFINITY

    low, high = sorted(map(raised, interval))
    return ZERO if exponent % 2 == 0 and interval[0] < 0 < interval[1] else low, high


def shortened(interval: Interval) -> Interval:
    """An interval around this one with short ends, so that digits do not double from product to product."""
    return -rounded_up(-interval[0]), rounded_up(interval[1])


def rounded_up(end: End) -> End:
    if not isinstance(end, fmpq) or end.p.bit_length() <= _LONG_BITS:
        return end
    step = fmpq(2) ** (end.p.bit_length() - end.q.bit_length() - _KEPT_BITS)
    return (end / step).ceil() * step
