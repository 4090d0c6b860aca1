"""What Lemma 1 claims of a B-spline network besides its error: its support and its size."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count

from besovcheck.certification.wording import at
from besovcheck.provers.interface import Bracket, Budget, BudgetSpentError, Question
from besovcheck.provers.portfolio import Watcher, bracket_error
from besovcheck.provers.slack import widened
from besovcheck.report import Result, Verdict
from besovcheck_properties.targets import Box, Point, Polynomial, TensorBSpline
from besovcheck_reference.exact import brief
from besovcheck_reference.networks.bounds import lemma1_size
from besovcheck_reference.networks.network import Network

_FIRST_STEPS = 300_000


class Support:
    """Whether the network is exactly 0 on each of the half-spaces around the support."""

    def __init__(self, network: Network, spline: TensorBSpline) -> None:
        zero = Polynomial.constant(spline.dim)
        self._network, self._inside = network, Box.cube(spline.dim, Fraction(0), Fraction(spline.degree + 1))
        self._open = [Question(network, zero, half, Fraction(0)) for half in spline.outside]
        self._leak: Bracket | None = None

    def decide(self, budget: Budget, watch: Watcher, suspects: list[Point], rounds: int = 4) -> list[Point]:
        """Returns the leak, if it finds one.

        A leak through one half-space must not wait behind a hard proof for another, so effort rises in rounds.
        """
        steps = _FIRST_STEPS + 400 * self._network.size.nonzeros
        with suppress(BudgetSpentError):
            for effort in (1, 16, 256, math.inf)[:rounds]:
                for question in list(self._open):
                    if self._leak is None:
                        budget.spend(0)
                        self._ask(question, replace(budget, steps=steps * effort), watch, suspects)
        return [self._leak.witness] if self._leak and self._leak.witness else []

    def _ask(self, question: Question, budget: Budget, watch: Watcher, suspects: list[Point]) -> None:
        done = Bracket(progress=1 - len(self._open) / (2 * self._inside.dim))
        found = bracket_error(question, budget, suspects, lambda _: watch(done))
        if found.witness is not None and found.lower:
            self._leak = self._strictly_outside(question, found.witness)
        elif found.proves(question.eps):
            self._open.remove(question)

    def _strictly_outside(self, question: Question, point: Point) -> Bracket:
        """A network that is not 0 on the support's boundary is not 0 just past it either."""
        moves = [(low > 0) - (high == 0) for low, high in question.box.sides]
        distances = (
            (Fraction(0),) if point not in self._inside else (Fraction(1, 2 ** (2**n - 1)) for n in count())
        )
        tries = (
            question.worst_of([tuple(x + distance * move for x, move in zip(point, moves, strict=True))])
            for distance in distances
        )
        return next(found for found in map(partial(widened, question), tries) if found.lower)

    def result(self, why: str) -> Result:
        claim = f"exactly 0 outside {self._inside}"
        if self._leak is not None and (point := self._leak.witness) is not None:
            message = f"{at(point)} = {brief(self._network(*point))}; required {claim}"
            return Result("support", Verdict.REFUTED, message, {"x": point}, self._leak.lower)
        if not self._open:
            return Result("support", Verdict.PROVED, claim, lower=Fraction(0), upper=Fraction(0))
        total = 2 * self._inside.dim
        known = f"no leak found, and {total - len(self._open)} of {total} half-spaces proved"
        return Result("support", Verdict.UNDECIDED, f"{why}: {known}; required {claim}", lower=Fraction(0))


def size_result(network: Network, spline: TensorBSpline, eps: Fraction) -> Result:
    """Lemma 1 is stated for 0 < ε ≤ 1. A larger ε gets the bounds of 1, and at 0 those on L and S are infinite."""
    size, bound = network.size, lemma1_size(spline.dim, spline.degree, min(eps, Fraction(1)) or Fraction(1))
    allowed, limits = str(bound), dict(bound.as_json())
    if not eps:
        bound = replace(bound, depth=size.depth, nonzeros=size.nonzeros)
        allowed = f"W={bound.width} B={brief(bound.magnitude)}, and any L and S at eps = 0"
        limits |= {"depth": "inf", "nonzeros": "inf"}
    details = {"size": size.as_json(), "bound": limits}
    if excess := size.excess_over(bound):
        message = f"{size}; required at most Lemma 1's {allowed} ({' and '.join(excess)} too large)"
        return Result(
            "size", Verdict.REFUTED, message, {name: getattr(size, name) for name in excess}, details=details
        )
    return Result("size", Verdict.PROVED, f"{size}, within Lemma 1's {allowed}", details=details)
