"""Exact numbers: reading them as typed, converting them and writing them out."""

import math
import re
import reprlib
from collections.abc import Callable
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpz
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError

Extended = Fraction | float
"""An exact number, or ±math.inf."""

ExactArray = NDArray[np.object_]
"""A numpy object array of Fractions."""

MAX_DIGITS = 20_000
"""The most decimal digits that a typed number may have, or reach through its exponent."""

_KNOTS = 64
_HUGE, _TINY = arb((1, 2**24)), arb((1, -(2**24)))
_DECIMAL = re.compile(r"([0-9]*)(?:\.([0-9]*))?(?:e([+-]?[0-9]+))?")
_QUOTIENT = re.compile(r"([0-9]+) */ *([0-9]+)")
_POWER = re.compile(r"([0-9]+)(?:\^|\*\*)([+-]?[0-9]+)")


def parse(text: str) -> Extended:
    """Read a number exactly as typed.

    >>> [parse(text) for text in ("0.001", "1e-3", "1/1000", "-2^-10", "inf")]
    [Fraction(1, 1000), Fraction(1, 1000), Fraction(1, 1000), Fraction(-1, 1024), inf]
    """
    body = text.strip().lower().replace("−", "-")
    sign = -1 if body.startswith("-") else 1
    body = body[1:] if body.startswith(("+", "-")) else body
    if len(body) > 2 * MAX_DIGITS:
        raise InputError(f"{reprlib.repr(text)} has more than {MAX_DIGITS} digits")
    if body in ("inf", "infinity", "∞"):
        return sign * math.inf
    if match := _QUOTIENT.fullmatch(body):
        if not (denominator := _integer(match[2])):
            raise InputError(f"{reprlib.repr(text)} divides by zero")
        return Fraction(sign * _integer(match[1]), denominator)
    if match := _POWER.fullmatch(body):
        return sign * _power(_integer(match[1]), _integer(match[2]), text)
    if (match := _DECIMAL.fullmatch(body)) and (match[1] or match[2]):
        decimals = match[2] or ""
        return sign * _integer(match[1] + decimals) * _power(10, _integer(match[3] or "0") - len(decimals), text)
    raise InputError(f"{reprlib.repr(text)} is not a number; write it like 0.001, 1e-3, 1/1000 or 2^-10")


def _integer(digits: str) -> int:
    # Python's int() refuses more than 4300 digits.
    return int(fmpz(digits.lstrip("+")))


def _power(base: int, exponent: int, text: str) -> Fraction:
    if base == 0 and exponent < 0:
        raise InputError(f"{reprlib.repr(text)} divides by zero")
    if abs(exponent) > MAX_DIGITS / math.log10(max(base, 2)):
        raise InputError(f"the exponent of {reprlib.repr(text)} takes it past {MAX_DIGITS} digits")
    return Fraction(base) ** exponent


def extended(value: Any, name: str = "a value") -> Extended:
    """Convert a string or any kind of real number, without rounding. Infinities pass; NaN does not."""
    if type(value) is Fraction:
        return value
    if isinstance(value, str):
        try:
            return parse(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    if isinstance(value, Rational | fmpq | fmpz) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if getattr(value, "ndim", None) == 0 and not isinstance(value, np.generic):
        return extended(value.item(), name)
    if isinstance(value, bool) or not (hasattr(value, "as_integer_ratio") or hasattr(value, "_mpf_")):
        raise InputError(f"{name} must be a real number, got {reprlib.repr(value)}")
    if value != value:
        raise InputError(f"{name} is NaN")
    if value in (math.inf, -math.inf):
        return float(value)
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, _ = value._mpf_
        return (-1 if negative else 1) * int(mantissa) * Fraction(2) ** int(exponent)
    return Fraction(*value.as_integer_ratio())


def exact(value: Any, name: str = "a value") -> Fraction:
    """Convert a string or any kind of finite real number, without rounding."""
    number = extended(value, name)
    if isinstance(number, float):
        raise InputError(f"{name} is infinite")
    return number


def exact_array(values: Any, name: str = "an entry") -> ExactArray:
    """Convert nested lists or an array, entry by entry, without rounding."""
    array = np.asarray(values, dtype=object)
    return np.fromiter((exact(value, name) for value in array.flat), object, array.size).reshape(array.shape)


def nearest_float(value: Extended) -> float:
    """The nearest float64, which is infinite past the largest one."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def ends(ball: arb) -> tuple[Extended, Extended]:
    """Exact end points around an enclosure: its own, unless they are beyond 2^±(2^24)."""
    if not abs(ball) < _HUGE:
        return -math.inf, math.inf
    # FLINT aborts on a rational too long for memory, so what is tinier than that is widened.
    if ball.mid() != 0 and abs(ball.mid()) < _TINY:
        ball = arb(0, ball.abs_upper())
    if 0 < ball.rad() < _TINY:
        ball = arb(ball.mid(), _TINY)
    middle, radius = exact(ball.mid().fmpq()), exact(ball.rad().fmpq())
    return middle - radius, middle + radius


def ceiling(enclose: Callable[[], arb]) -> int:
    """The ceiling of an irrational number, from enclosures whose precision rises until they decide it.

    >>> ceiling(lambda: arb(10).exp())
    22027
    """
    for bits in (2**power for power in range(6, 21)):
        with ctx.workprec(bits):
            if (integer := enclose().ceil().unique_fmpz()) is not None:
                return int(integer)
    raise ArithmeticError("an enclosure cannot decide the ceiling of an integer")


def text(value: Extended | int) -> str:
    """The exact form that `parse` and `Fraction` read."""
    return str(value) if isinstance(value, float) else str(to_fmpq(value))


def rounded(value: Extended | int, digits: int = 4) -> str:
    """A few significant digits, at any magnitude.

    >>> rounded(Fraction(1, 3)), rounded(Fraction(1, 2**5000))
    ('0.3333', '7.080e-1506')
    """
    nearest = nearest_float(value)
    if isinstance(value, float) or value == 0 or 1e-300 < abs(nearest) < 1e300:
        return f"{nearest:.{digits}g}"
    return arb(to_fmpq(value)).str(digits, radius=False)


def brief(value: Extended | int) -> str:
    """The exact form if it is short enough to read, else a rounded one that is marked as such.

    >>> brief(Fraction(1, 1024)), brief(Fraction(1, 3**40))
    ('1/1024', '≈8.22526e-20')
    >>> brief(8 - Fraction(1, 2**50)), brief(Fraction(1, 2) + Fraction(1, 2**53))
    ('≈8-8.9e-16', '≈0.5+1.1e-16')
    """
    if len(full := text(value)) <= 16:
        return full
    # Beside a knot or an end point, the side is what matters.
    knot = Fraction(round(value * _KNOTS), _KNOTS) if -1000 < value < 1000 else Fraction(0)
    if knot and 0 < abs(gap := Fraction(value) - knot) * 10**6 < abs(knot):
        return f"≈{rounded(knot, 10)}{'+' * (gap > 0)}{rounded(gap, 2)}"
    return f"≈{rounded(value, 6)}"
