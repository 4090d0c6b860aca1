"""An implementation's enclosures of the norms of a spline."""

import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Holds, Real
from besovcheck_properties.implementation import Implementation, MisbehaviourError, OutOfRangeError
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import Extended, brief, extended

TOLERANCE = "2^12 roundoffs of Σ_k 2^{(k+1)l} max|α_k|, which bounds every term that cancels in a norm of order l"

_RESOLUTION = Fraction(1, 2**30)
"""Below this share of 1, or of the terms that cancel, an enclosure need not be narrow."""


@dataclass(frozen=True)
class Enclosed:
    name: str
    lower: Fraction
    upper: Extended
    size: Fraction
    """A bound on the terms that the norm is made of."""
    roundoff: Fraction

    def at_most(self, bound: Real) -> Claim:
        """Refuted only if the whole enclosure is above the bound."""
        return AtMost(f"the lower end of {self.name}", self.lower, bound, self.slack, may_tie=True)

    def at_least(self, bound: Real) -> Claim:
        if isinstance(self.upper, float):
            return Holds(f"the upper end of {self.name}", False, "inf", "a finite one")
        return AtLeast(f"the upper end of {self.name}", self.upper, bound, self.slack, may_tie=True)

    def holds(self, value: Real) -> Iterator[Claim]:
        yield self.at_most(value)
        yield self.at_least(value)
        yield self.narrow()

    def narrow(self) -> Claim:
        """A wide enclosure would pass every other claim."""
        holds = self.upper <= 2 * self.lower + self.slack + max(self.size, Fraction(1)) * _RESOLUTION
        return Holds(self.name, holds, f"[{brief(self.lower)}, {brief(self.upper)}]", "ends within a factor of 2")

    @property
    def slack(self) -> Fraction:
        return 2**12 * self.roundoff * self.size


def enclosed(
    implementation: Implementation,
    function: str,
    degree: int,
    coefficients: Mapping[Any, Any],
    *parameters: Extended | int,
    order: int = 0,
) -> Enclosed:
    """`order` is that of the derivative or the difference behind the norm."""
    name, lower, upper = ends_of(implementation, function, degree, coefficients, *parameters)
    if not lower <= upper or isinstance(lower, float):
        raise MisbehaviourError(f"{name} returned [{brief(lower)}, {brief(upper)}] for a finite norm")
    size = sum(2 ** ((int(np.max(k)) + 1) * order) * np.abs(array).max() for k, array in coefficients.items())
    return Enclosed(name, Fraction(lower), upper, Fraction(size), implementation.takes(function).roundoff)


def ends_of(
    implementation: Implementation,
    function: str,
    degree: int,
    coefficients: Mapping[Any, Any],
    *parameters: Extended | int,
) -> tuple[str, Extended, Extended]:
    """The call in words, and the two ends that it gave, either of which may be infinite."""
    name = f"{function}({degree}, α, {', '.join(map(brief, parameters))})"
    result = implementation.call(function, degree, dict(coefficients), *parameters)
    if isinstance(result, Number) or getattr(result, "ndim", None) == 0:
        raise OutOfRangeError(
            f"{function} returns an estimate, which cannot refute; return (lower, upper) instead"
        )
    try:
        lower, upper = (extended(end, "an end") for end in result)
    except (InputError, TypeError, ValueError) as error:
        raise MisbehaviourError(f"{name} returned {reprlib.repr(result)}; required (lower, upper)") from error
    return name, lower, upper
