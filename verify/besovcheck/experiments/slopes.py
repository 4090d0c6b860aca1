"""Fitting a slope on log-log axes, and holding it against a theorem."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from besovcheck_reference.errors import InputError
from besovcheck_reference.estimation.rates import Rate

CONFIDENCE = 0.95
LEAST_SIZES = 3


class Outcome(StrEnum):
    """What an experiment can say. It never proves or refutes."""

    AGREES = "agrees"
    DISAGREES = "disagrees"
    INCONCLUSIVE = "inconclusive"


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Theory:
    source: str
    rate: Rate
    bound: Literal["upper", "lower"]
    """Whether the error falls at least this fast, or at most."""

    @property
    def slope(self) -> Fraction:
        return -self.rate.power

    def judge(self, slope: Interval, sizes: Sequence[int]) -> Outcome:
        """Whether the whole interval is on the theorem's side, or on the other, with logarithms allowed for.

        Over these sizes a factor log n tilts a line by about 1/log n. Agreement gets one such factor.
        Disagreement must be clear of every factor that the theorem has, and of the one more that X6 adds.
        """
        first, last = math.log(min(sizes)), math.log(max(sizes))
        tilt, side = math.log(last / first) / (last - first), 1 if self.bound == "upper" else -1
        least, most = sorted(side * (end - self.slope) for end in (slope.low, slope.high))
        if most <= tilt:
            return Outcome.AGREES
        return Outcome.DISAGREES if least > (1 + self.rate.log_power) * tilt else Outcome.INCONCLUSIVE


def require_enough(sizes: Sequence[int]) -> None:
    if (count := len(set(sizes))) < LEAST_SIZES:
        raise InputError(f"a slope with an interval needs at least {LEAST_SIZES} different sizes, got {count}")


def fit_slope(sizes: Sequence[int], errors: ArrayLike) -> Interval:
    """The slope of log(mean error) against log(size). `errors` has a row of repeats for each size.

    The theorems bound means, and the mean of logarithms is another thing. So each repeat enters as the
    logarithm of its mean plus its relative deviation, and the interval covers both noise and curvature.

    >>> round(fit_slope([10, 100, 1000], [[1, 3], [0.2, 0.2], [0.03, 0.01]]).value, 9)
    -1.0
    """
    require_enough(sizes)
    table = np.asarray(errors, np.float64)
    if table.ndim != 2 or len(table) != len(sizes) or not (np.isfinite(table) & (table > 0)).all():
        raise InputError("a slope needs a row of finite positive errors for each size")
    means = table.mean(axis=1, keepdims=True)
    logs = (np.log(means) + table / means - 1).ravel()
    across = np.repeat(np.log(sizes) - np.log(sizes).mean(), table.shape[1])
    slope = across @ logs / (across @ across)
    residuals, freedom = logs - logs.mean() - slope * across, len(logs) - 2
    return _interval(slope, math.sqrt(residuals @ residuals / freedom / (across @ across)), freedom)


def fit_ratio(errors: Sequence[float], others: Sequence[float]) -> Interval:
    """The ratio of two mean errors, from repeats that are paired by their data."""
    ratio, count = np.mean(errors) / np.mean(others), len(errors)
    deviations = np.divide(errors, np.mean(errors)) - np.divide(others, np.mean(others))
    logs = _interval(math.log(ratio), deviations.std(ddof=1) / math.sqrt(count), count - 1)
    return Interval(*map(math.exp, logs))


def _interval(value: float, standard_error: float, freedom: int) -> Interval:
    from scipy.special import stdtrit

    reach = standard_error * stdtrit(freedom, (1 + CONFIDENCE) / 2)
    return Interval(float(value), float(value - reach), float(value + reach))
