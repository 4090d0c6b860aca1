"""Numbers that a function has declared it takes: random ones at full precision, and aimed ones."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_reference.declaration import MPMATH_BITS, Declaration
from besovcheck_reference.exact import Extended, brief

_RANDOM_BITS = 240


def clamp(
    takes: Declaration, parameter: str, low: Extended | int, high: Extended | int
) -> tuple[Fraction, Fraction]:
    """The part of [low, high] that the function takes for this parameter."""
    declared_low, declared_high = takes.span(parameter)
    first, last = max(low, declared_low), min(high, declared_high)
    if first > last:
        raise OutOfRangeError(f"needs a {parameter} from {brief(low)} to {brief(high)}, which is not declared")
    return Fraction(first), Fraction(last)


def integer_range(takes: Declaration, parameter: str, low: int, high: int) -> range:
    first, last = clamp(takes, parameter, low, high)
    if not (integers := range(math.ceil(first), math.floor(last) + 1)):
        raise OutOfRangeError(f"the declared range of {parameter} holds no integer")
    return integers


def parameters(takes: Declaration, parameter: str, low: int, high: int) -> st.SearchStrategy[int]:
    """Values of an integer parameter."""
    integers = integer_range(takes, parameter, low, high)
    return st.integers(integers[0], integers[-1])


def representable(takes: Declaration, value: Fraction) -> Fraction:
    """The number nearest to `value` that the function can be given without rounding."""
    if takes.in_floats:
        return Fraction(float(np.dtype(takes.dtype).type(float(value))))
    if takes.numbers == "exact" or not value:
        return value
    step = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() + 1 - MPMATH_BITS)
    return round(value / step) * step


def neighbours(takes: Declaration, value: Fraction) -> list[Fraction]:
    """`value` as the function can be given it, and the nearest numbers on either side."""
    centre = representable(takes, value)
    if takes.in_floats:
        kind = np.dtype(takes.dtype).type
        return [
            centre,
            *(Fraction(float(np.nextafter(kind(centre), kind(end)))) for end in (-np.inf, np.inf)),
        ]
    step = (abs(centre) or 1) * Fraction(1, 2**_RANDOM_BITS)
    return [centre, representable(takes, centre - step), representable(takes, centre + step)]


def reals(
    takes: Declaration, low: Fraction | int, high: Fraction | int, aims: Sequence[Fraction | int] = ()
) -> st.SearchStrategy[Fraction]:
    """Numbers in [low, high]: simple ones, the ends and aims with their neighbours, and full-precision ones."""
    aimed = [
        near for aim in (*aims, low, high) for near in neighbours(takes, Fraction(aim)) if low <= near <= high
    ]
    if not aimed:
        raise OutOfRangeError(f"no {takes.dtype} number lies in [{brief(low)}, {brief(high)}]")
    first, last = min(aimed), max(aimed)

    def place(share: Fraction) -> Fraction:
        return min(max(representable(takes, low + (high - low) * share), first), last)

    return st.one_of(
        st.integers(0, 16).map(lambda sixteenths: place(Fraction(sixteenths, 16))),
        st.sampled_from(aimed),
        shares().map(place),
        shares().map(lambda share: place(1 - share)),
    )


def shares() -> st.SearchStrategy[Fraction]:
    """Uniform rationals in [0, 1] of 240 bits, whose denominator is not a power of two."""
    # Drawn as bytes, because Hypothesis's wide integers are mostly tiny beside their range.
    size = _RANDOM_BITS // 8
    return st.binary(min_size=size, max_size=size).map(
        lambda data: Fraction(int.from_bytes(data), 2**_RANDOM_BITS - 1)
    )
