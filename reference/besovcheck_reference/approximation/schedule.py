"""How a budget of terms is spread over the levels (Lemma 2 and Theorem 5)."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Self

from flint import arb

from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.counting.sparse_grid import sparse_grid_sizes
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import ceiling
from besovcheck_reference.spaces.exponents import power

MAX_LEVELS = 100_000
"""The most later levels that a schedule may have. There are about log₂N/ν, so s must not be very near δ."""


@dataclass(frozen=True)
class Schedule:
    """Every level of weight w ≤ K is kept whole, and of each later one its n_w largest coefficients."""

    setting: Setting
    budget: int
    whole: int
    """K."""
    quotas: tuple[int, ...]
    """n_{K+1} … n_{K*}."""

    @classmethod
    def adaptive(cls, setting: Setting, budget: int) -> Self:
        budget = _read_budget(budget)
        if not setting.mixed:
            whole = _last_whole(setting, budget, share=2)
            return cls(setting, budget, whole, _listed(_besov_quotas(budget, setting.inverse_nu)))
        # The number of terms grows with K, so halve the range between one that fits and one that cannot.
        fits, too_many = 0, _last_whole(setting, budget) + 1
        sizes = list(itertools.islice(_whole_sizes(setting), too_many))
        while too_many - fits > 1:
            whole = (fits + too_many) // 2
            if _fits(setting, whole, budget - sizes[whole]):
                fits = whole
            else:
                too_many = whole
        return cls(setting, budget, fits, _listed(mixed_quotas(fits, setting.inverse_nu)))

    @classmethod
    def linear(cls, setting: Setting, budget: int) -> Self:
        """As many whole levels as fit, and nothing else."""
        budget = _read_budget(budget)
        return cls(setting, budget, _last_whole(setting, budget), ())

    @property
    def last(self) -> int:
        """K*."""
        return self.whole + len(self.quotas)

    def quota(self, weight: int) -> int:
        """The most terms that a level of this weight keeps."""
        if weight <= self.whole:
            return self.budget
        return self.quotas[weight - self.whole - 1] if weight <= self.last else 0


@takes("exact")
def truncation_schedule(
    d: int, m: int, N: int, s: object, p: object, r: object, mixed: bool
) -> tuple[int, list[int]]:
    """K, and the numbers n_{K+1} … n_{K*} of terms that each later level keeps, for a budget of N terms.

    >>> truncation_schedule(1, 1, 32, "3/2", 1, 2, mixed=False)
    (2, [8, 4, 2, 1])
    """
    schedule = Schedule.adaptive(Setting.read(d, m, s, p, r, mixed), N)
    return schedule.whole, list(schedule.quotas)


def _read_budget(budget: object) -> int:
    """Any count from 0 is read, so that one too small is told the least that would do."""
    if (terms := require_integer("terms", budget, 0)).bit_length() > 1024:
        raise InputError("terms must be below 2^1024")
    return terms


def _whole_sizes(setting: Setting) -> Iterator[int]:
    """The number of terms up to each weight."""
    if setting.mixed:
        return sparse_grid_sizes(setting.dim, setting.degree)
    return itertools.accumulate((2**level + setting.degree) ** setting.dim for level in itertools.count())


def _last_whole(setting: Setting, budget: int, share: int = 1) -> int:
    """The largest K whose whole levels take at most 1/share of the budget."""
    least = share * (setting.degree + 1) ** setting.dim
    if budget < least:
        formula = f"{share if share > 1 else ''}(m+1)^d"
        raise InputError(f"the coarsest level needs a budget of at least {formula} = {least} terms, got {budget}")
    return next(level for level, size in enumerate(_whole_sizes(setting)) if share * size > budget) - 1


def _besov_quotas(budget: int, inverse_nu: Fraction) -> Iterator[int]:
    """⌊(N/2)(2^ν − 1)2^(−νi)⌋ for i = 1, 2, … while it is not 0."""
    if not inverse_nu:
        return
    # A larger ν gives the same numbers, and would take as many bits as it is large to decide them.
    nu = min(1 / inverse_nu, Fraction(budget.bit_length() + 2))
    for step in itertools.count(1):
        if nu.denominator == 1:
            quota = budget * (2 ** int(nu) - 1) >> (1 + int(nu) * step)
        else:
            quota = ceiling(partial(_besov_share, budget, nu, step)) - 1
        if not quota:
            return
        yield quota


def _besov_share(budget: int, nu: Fraction, step: int) -> arb:
    """Irrational unless ν is an integer."""
    return budget * (power(2, nu) - 1) * power(2, -nu * step) / 2


def mixed_quotas(whole: int, inverse_nu: Fraction) -> Iterator[int]:
    """⌈2^(K − νi)⌉ for i = 1 … ⌈K/ν⌉."""
    for step in range(1, math.ceil(whole * inverse_nu) + 1):
        bits = max(whole - step / inverse_nu, Fraction(0))
        yield 2 ** int(bits) if bits.denominator == 1 else ceiling(partial(power, 2, bits))


def _fits(setting: Setting, whole: int, spare: int) -> bool:
    if whole * setting.inverse_nu > spare:
        return False
    for weight, quota in enumerate(_listed(mixed_quotas(whole, setting.inverse_nu)), start=whole + 1):
        spare -= quota * math.comb(weight + setting.dim - 1, weight)
    return spare >= 0


def _listed(quotas: Iterator[int]) -> tuple[int, ...]:
    if len(listed := tuple(itertools.islice(quotas, MAX_LEVELS + 1))) > MAX_LEVELS:
        raise InputError(
            f"s is so near δ that more than {MAX_LEVELS} levels keep terms; raise the smoothness or p"
        )
    return listed
