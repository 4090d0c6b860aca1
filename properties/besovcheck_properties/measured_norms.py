"""An implementation's values of ‖α‖_{s,p,q}, each with the rounding error that plain code may have."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from besovcheck_properties.claims import AtMost, Claim, Equal
from besovcheck_properties.implementation import Implementation, MisbehaviourError
from besovcheck_properties.oracles.sequence_norms import weights
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import ExactArray, Extended, brief, to_fmpq
from besovcheck_reference.splines.levels import Level

FUNCTION = "sequence_norm"
TOLERANCE = (
    "relative: a roundoff for each term of a sum, divided by the exponent if that is below 1, "
    "and 8 for each binary order of magnitude that a power spans"
)


class PastDtypeError(Exception):
    """The plain formula may overflow or underflow in the function's dtype, so the case is not tried."""


@dataclass(frozen=True)
class Measured:
    name: str
    value: Fraction
    error: Fraction = Fraction(0)
    """Relative."""


def measure(
    implementation: Implementation,
    coefficients: Mapping[Any, Any],
    s: Fraction,
    p: Extended,
    q: Extended,
    name: str = "α",
) -> Measured:
    error = _rounding_error(implementation.takes(FUNCTION), coefficients, s, p, q)
    label = f"‖{name}‖ at (s, p, q) = ({brief(s)}, {brief(p)}, {brief(q)})"
    if (value := implementation.number(FUNCTION, dict(coefficients), s, p, q)) < 0:
        raise MisbehaviourError(f"{label} = {brief(value)}; required at least 0")
    return Measured(label, value, error)


def _rounding_error(
    takes: Declaration, coefficients: Mapping[Any, Any], s: Fraction, p: Extended, q: Extended
) -> Fraction:
    """The relative error of the plain formula."""
    levels, terms = len(coefficients), max(array.size for array in coefficients.values())
    octaves = max(_octaves(level, array, s, p) for level, array in coefficients.items()) + math.log2(levels) / q
    largest_power = max([1, *(exponent for exponent in (p, q) if exponent < math.inf)])
    if takes.in_floats and octaves * largest_power >= -np.finfo(takes.dtype).minexp:
        raise PastDtypeError
    roundings = (terms + 8) / min(p, 1) + (levels + 8) / min(q, 1) + 8 * octaves
    # A norm is irrational, so a function of exact numbers rounds it too.
    return (takes.roundoff or Fraction(1, 2**53)) * int(roundings + 1)


def _octaves(level: Level, array: ExactArray, s: Fraction, p: Extended) -> float:
    """A bound on |log₂| of the level's weight, entries, ℓ^p norm and their partial products."""
    sizes, (weight, cells) = np.abs(array.astype(np.float64)), weights(level, array.ndim)
    entries = float(np.abs(np.log2(sizes[sizes > 0])).max(initial=0))
    return entries + float(s * weight + max(math.log2(sizes.size), cells) / p)


def compare(
    left: Measured, right: Measured, constant: Callable[[], arb] | int = 1, *, equal: bool = False
) -> Claim:
    """left ≤ constant·right, or = where `equal`, as a claim about their quotient, whose tolerance is relative."""
    if not right.value:
        return Equal(f"{right.name} is 0, but {left.name}", left.value, 0)
    tolerance, quotient = 2 * (left.error + right.error), left.value / right.value
    what = f"{left.name} is {brief(left.value)} and {right.name} is {brief(right.value)}; left side over right"
    found = (lambda: arb(to_fmpq(quotient)) / constant()) if callable(constant) else quotient / constant
    return Equal(what, found, 1, tolerance) if equal else AtMost(what, found, 1, tolerance, may_tie=True)
