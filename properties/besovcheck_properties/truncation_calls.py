"""Calling an implementation's schedule and truncations."""

import reprlib
from typing import Any

from besovcheck_properties.implementation import Implementation, MisbehaviourError
from besovcheck_properties.level_results import read_levels
from besovcheck_properties.oracles.spline_sums import Levels
from besovcheck_properties.oracles.truncation_bounds import Regime
from besovcheck_reference.exact import ExactArray, exact

SCHEDULE, ADAPTIVE, LINEAR = "truncation_schedule", "adaptive_truncation", "linear_truncation"


def schedule(implementation: Implementation, regime: Regime, terms: int) -> tuple[int, list[int]]:
    """K, and n_{K+1} … n_{K*}."""
    result = implementation.call(
        SCHEDULE, regime.dim, regime.degree, terms, regime.s, regime.p, regime.r, regime.mixed
    )
    try:
        first, later = result
        counts = [exact(count) for count in (first, *later)]
    except (TypeError, ValueError):
        counts = []
    if not counts or any(count < 0 or count % 1 for count in counts) or counts[0] > terms.bit_length():
        raise MisbehaviourError(
            f"{SCHEDULE} returned {reprlib.repr(result)}; required a level K with 2^K ≤ N, and a list of counts"
        )
    return int(counts[0]), list(map(int, counts[1:]))


def truncated(
    implementation: Implementation, function: str, regime: Regime, coefficients: Levels, terms: int
) -> dict[Any, ExactArray]:
    more = (regime.s, regime.p, regime.r) if function == ADAPTIVE else ()
    result = implementation.call(function, dict(coefficients), regime.degree, terms, *more)
    return read_levels(function, result, regime.dim, regime.degree, coefficients)


def dropped(
    implementation: Implementation, function: str, regime: Regime, coefficients: Levels, terms: int
) -> dict[Any, ExactArray]:
    """The coefficients of f − f_kept."""
    kept = truncated(implementation, function, regime, coefficients, terms)
    return {level: array - kept[level] for level, array in coefficients.items()}
