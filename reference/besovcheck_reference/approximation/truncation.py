"""Truncating given coefficients, adaptively or by whole levels."""

import math
from collections.abc import Mapping
from typing import Any

from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError
from besovcheck_reference.splines.arithmetic import Array
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import Level, weight_of


def truncate(expansion: Expansion, schedule: Schedule) -> Expansion:
    kept = {level: terms.largest(schedule.quota(weight_of(level))) for level, terms in expansion.levels.items()}
    return Expansion(expansion.dim, expansion.degree, kept)


@takes("exact")
def adaptive_truncation(
    coefficients: Mapping[Any, Any], m: int, N: int, s: object, p: object, r: object
) -> dict[Level, Array]:
    """The dict of coefficients with at most N left non-zero: by Lemma 2 for int levels, by Theorem 5 for tuples.

    >>> kept = adaptive_truncation({0: [1, 1], 1: [1, -5, 2]}, 1, 4, "3/2", 1, 2)
    >>> kept[0].tolist(), kept[1].tolist()
    ([1.0, 1.0], [0.0, -5.0, 0.0])
    """
    expansion = Expansion.from_arrays(m, coefficients)
    setting = Setting.read(expansion.dim, m, s, p, r, _is_mixed(coefficients))
    return truncate(expansion, Schedule.adaptive(setting, N)).arrays()


@takes("exact")
def linear_truncation(coefficients: Mapping[Any, Any], m: int, N: int) -> dict[Level, Array]:
    """The dict of coefficients with only the whole levels up to the largest weight that fits in N terms."""
    expansion = Expansion.from_arrays(m, coefficients)
    # Whole levels depend on no exponent.
    setting = Setting.read(expansion.dim, m, 1, math.inf, math.inf, _is_mixed(coefficients))
    return truncate(expansion, Schedule.linear(setting, N)).arrays()


def _is_mixed(coefficients: Mapping[Any, Any]) -> bool:
    if len(kinds := {isinstance(level, tuple) for level in coefficients}) > 1:
        raise InputError("the levels must be all ints (Besov) or all tuples (mixed)")
    return kinds == {True}
