"""What every decider is asked, what it may spend, and what it answers."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from besovcheck_properties.targets import Box, Point, Target
from besovcheck_reference.networks.network import Network


@dataclass(frozen=True)
class Question:
    """Is |network − target| ≤ eps on the whole box?"""

    network: Network
    target: Target
    box: Box
    eps: Fraction

    def worst_of(self, points: Sequence[Point]) -> "Bracket":
        """The largest exact error among those of the points that lie in the box."""
        inside = [point for point in points if point in self.box]
        pairs = zip(self.network.exact(inside), self.target.exact(inside), inside, strict=True)
        errors = [Bracket(abs(found - wanted), witness=point) for (found,), wanted, point in pairs]
        return max(errors, key=lambda bracket: bracket.lower, default=Bracket())


@dataclass(frozen=True)
class Bracket:
    """lower ≤ sup error ≤ upper. A positive `lower` comes from `Question.worst_of`, with its witness."""

    lower: Fraction = Fraction(0)
    upper: Fraction | None = None
    witness: Point | None = None
    method: str | None = None
    """The prover that gave `upper`."""

    def tightened(self, other: "Bracket") -> "Bracket":
        below = other if other.lower > self.lower or self.witness is None else self
        above = other if self.upper is None or (other.upper is not None and other.upper < self.upper) else self
        if above.upper is not None and above.upper < below.lower:
            raise AssertionError(f"the {above.method} prover's bound is below an exactly evaluated error")
        return Bracket(below.lower, above.upper, below.witness, above.method)

    def proves(self, eps: Fraction) -> bool:
        return self.upper is not None and self.upper <= eps

    def refutes(self, eps: Fraction) -> bool:
        return self.lower > eps


class BudgetSpentError(Exception):
    pass


@dataclass
class Budget:
    """Effort left. A step is about a microsecond of work, counted the same on every machine."""

    steps: float = math.inf
    deadline: float = math.inf
    """On the clock of `time.monotonic`."""

    def spend(self, steps: float) -> None:
        self.steps -= steps
        if self.steps < 0 or time.monotonic() > self.deadline:
            raise BudgetSpentError


Decider = Callable[[Question, Budget], Iterator[Bracket]]
"""Yields what it knows, often enough to be interleaved with others, and ends when it can do no more."""
