"""The error of N terms without noise: Lemma 2's truncation against whole levels."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from besovcheck.experiments.results import Experiment, Series
from besovcheck.experiments.slopes import Theory
from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.approximation.truncation import truncate
from besovcheck_reference.estimation.rates import Ball, Rate
from besovcheck_reference.exact import brief
from besovcheck_reference.spaces.balls import ball_coefficients
from besovcheck_reference.splines.expansion import Expansion

_DEGREE = 3
_SPARE_LEVELS = 6
"""The target goes on for this many levels past the largest budget, so that its end does not bend the slope."""


def approximation_experiment(ball: Ball, budgets: Sequence[int], repeats: int, seed: int) -> Experiment:
    setting, level = Setting.read(1, _DEGREE, ball.s, ball.p, 2, False), max(budgets).bit_length() + _SPARE_LEVELS
    points = (np.arange(2 ** (level + 1)) + 0.5) / 2 ** (level + 1)
    targets = [_target(ball, level, 2 * (seed * repeats + repeat)) for repeat in range(repeats)]
    values = [target(points) for target in targets]

    def errors(schedule: Schedule) -> tuple[float, ...]:
        misses = (
            whole - truncate(target, schedule)(points) for target, whole in zip(targets, values, strict=True)
        )
        return tuple(math.sqrt(np.mean(np.square(miss))) for miss in misses)

    methods = {
        "adaptive": (Schedule.adaptive, Theory("Lemma 2", Rate(ball.s, Fraction(0)), "upper")),
        "whole levels": (Schedule.linear, Theory("linear width", Rate(ball.s - ball.delta, Fraction(0)), "lower")),
    }
    series = (
        Series(name, 1, tuple(budgets), tuple(errors(plan(setting, budget)) for budget in budgets), theory)
        for name, (plan, theory) in methods.items()
    )
    title = f"Approximation by N terms, without noise (s = {brief(ball.s)}, p = {brief(ball.p)})"
    return Experiment("approximation", title, "N", tuple(series))


def _target(ball: Ball, level: int, seed: int) -> Expansion:
    """At every level, one spike and a spread of small terms, each of norm 1 in b^s_{p,∞}."""
    spiky, spread = (
        ball_coefficients(1, _DEGREE, ball.s, ball.p, math.inf, level, per_level=count, seed=seed + offset)
        for offset, count in enumerate((1, None))
    )
    return Expansion.from_arrays(_DEGREE, {k: spiky[k] + spread[k] for k in spiky})
