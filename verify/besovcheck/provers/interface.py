"""What every decider is asked, what it may spend, and what it answers."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from besovcheck_properties.targets import Box, OtherNetwork, Point, Polynomial, Target
from besovcheck_reference.networks.network import Network

_GRACE = 0.1
_LONGEST_ALARM = 10**8


@dataclass(frozen=True)
class Question:
    """Is |network − target| ≤ eps on the whole box?"""

    network: Network
    target: Target
    box: Box
    eps: Fraction
    width: Fraction | None = None
    """If given, the sup error is also to be bracketed: upper ≤ (1 + width)·lower."""

    def goal(self, lower: Fraction) -> Fraction:
        """The upper bound that would answer the question. It never falls as the lower bound rises."""
        if self.width is None:
            return self.eps
        wide = lower * (1 + self.width)
        return wide if lower > self.eps else min(self.eps, wide)

    def is_answered_by(self, bracket: "Bracket") -> bool:
        if bracket.refutes(self.eps) and (self.width is None or bracket.is_endless):
            return True
        return bracket.proves(self.goal(bracket.lower))

    def worst_of(self, points: Sequence[Point]) -> "Bracket":
        """The largest exact error among those of the points that lie in the box."""
        errors = self.errors_at([point for point in points if point in self.box])
        return max(errors, key=lambda bracket: bracket.lower, default=Bracket())

    def errors_at(self, points: Sequence[Point]) -> list["Bracket"]:
        """The exact error at each of some points of the box."""
        if not points:
            return []
        pairs = zip(self.network.exact(points), self.target.exact(points), points, strict=True)
        return [Bracket(abs(found - wanted), witness=point) for (found,), wanted, point in pairs]

    def confirmed(self, points: Sequence[Point], budget: "Budget") -> "Bracket":
        """`worst_of`, paid for."""
        budget.spend(self.exact_cost(len(points)))
        return self.worst_of(points)

    def exact_cost(self, count: int) -> float:
        """The steps that it takes to evaluate the error exactly at so many points."""
        fixed, each = self._exact_costs
        return fixed + count * each

    @cached_property
    def _exact_costs(self) -> tuple[float, float]:
        target, dim, networks = self.target, self.box.dim, [self.network]
        if isinstance(target, OtherNetwork):
            networks, degrees = [self.network, target.network], []
        else:
            degrees = list(map(sum, target.terms)) if isinstance(target, Polynomial) else [dim * target.degree]
        entries = sum(len(layer.codes) for network in networks for layer in network.layers)
        return 0.3 * entries, entries / 30 + 8 + 5 * dim + sum(2 * dim + degree**2 / 30 for degree in degrees)


@dataclass(frozen=True)
class Bracket:
    """lower ≤ sup error ≤ upper. A positive `lower` comes from `Question.worst_of`, with its witness."""

    lower: Fraction = Fraction(0)
    upper: Fraction | None = None
    witness: Point | None = None
    method: str | None = None
    """The prover that gave `upper`."""
    progress: float = 0
    """Roughly the share of the box that a running proof has covered."""
    is_endless: bool = False
    """Whether the error is known to grow without bound."""

    def tightened(self, other: "Bracket") -> "Bracket":
        below = other if other.lower > self.lower or self.witness is None else self
        above = other if self.upper is None or (other.upper is not None and other.upper < self.upper) else self
        if above.upper is not None and above.upper < below.lower:
            raise AssertionError(f"the {above.method} prover's bound is below an exactly evaluated error")
        progress, is_endless = max(self.progress, other.progress), self.is_endless or other.is_endless
        return Bracket(below.lower, above.upper, below.witness, above.method, progress, is_endless)

    def proves(self, eps: Fraction) -> bool:
        return self.upper is not None and self.upper <= eps

    def refutes(self, eps: Fraction) -> bool:
        return self.lower > eps


class BudgetSpentError(Exception):
    pass


class AlarmError(BudgetSpentError):
    """Time ran out in the middle of a step, so whatever that step was changing cannot be trusted."""


@dataclass
class Budget:
    """Effort left. A step is about a microsecond of work, counted the same on every machine."""

    steps: float = math.inf
    deadline: float = math.inf
    """On the clock of `time.monotonic`."""
    cores: int = 1
    """How many processes a long proof may use."""
    spent: float = 0

    def spend(self, steps: float) -> None:
        self.steps -= steps
        self.spent += steps
        if self.steps < 0 or time.monotonic() > self.deadline:
            raise BudgetSpentError

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Leave the block when the budget is spent. Where an alarm is free, it ends a long step as well."""
        left = self.deadline - time.monotonic() + _GRACE
        with suppress(BudgetSpentError):
            if not (left < _LONGEST_ALARM and _alarm_is_free()):
                yield
                return
            signal.signal(signal.SIGALRM, _ring)
            try:
                signal.setitimer(signal.ITIMER_REAL, max(left, _GRACE / 4))
                yield
            finally:
                try:
                    signal.setitimer(signal.ITIMER_REAL, 0)
                finally:
                    signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _ring(*_: object) -> None:
    raise AlarmError


def _alarm_is_free() -> bool:
    if threading.current_thread() is not threading.main_thread() or not hasattr(signal, "setitimer"):
        return False
    return signal.getsignal(signal.SIGALRM) is signal.SIG_DFL and not any(signal.getitimer(signal.ITIMER_REAL))
