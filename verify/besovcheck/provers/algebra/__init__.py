"""The algebraic prover, whose cost grows with a network's size, not its cells (docs/soundness-algebra.md)."""

import math
import threading
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction
from typing import cast

from flint import fmpq

from besovcheck.provers.algebra.branching import Branching
from besovcheck.provers.algebra.comparison import Comparison
from besovcheck.provers.algebra.intervals import INFINITY, ZERO, End, as_end, as_fraction
from besovcheck.provers.algebra.pruning import live_units
from besovcheck.provers.algebra.rewriting import Rewriting, Unit
from besovcheck.provers.algebra.unrounding import Unrounding, float_bits
from besovcheck.provers.difference import difference
from besovcheck.provers.interface import AlarmError, Bracket, Budget, Question
from besovcheck_properties.targets import Box, OtherNetwork, Polynomial, TensorBSpline
from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.network import Network

_PAUSE = 5000
"""The steps between two chances for other deciders to run."""

_Bounding = Generator[Bracket, None, End]


def prove_by_algebra(question: Question, budget: Budget) -> Iterator[Bracket]:
    """Upper bounds on the sup error."""
    network, target = question.network, question.target
    stored = [network]
    if isinstance(target, OtherNetwork):
        stored.append(target.network)
        network, target = difference(network, target.network, budget), Polynomial.constant(target.dim)
    study, eps = _study_of(network, stored, budget), to_fmpq(question.eps)
    try:
        for bounding in study.attempts(target, question.box, eps, budget):
            if (bound := (yield from bounding)) is not INFINITY:
                yield Bracket(upper=as_fraction(bound), method="algebraic")
            if bound <= eps:
                return
    except (OverflowError, RecursionError):
        return
    except (AlarmError, KeyboardInterrupt):
        _latest.pair = None, None
        raise


class _Study:
    """What is known of one network. The questions about its error and its support share their rewritings."""

    def __init__(self, layers: Sequence[Sequence[Unit]], bits: int | None = None) -> None:
        self._layers, self._bits = layers, bits
        self._guess: tuple[Unrounding, _Study] | None = None
        self._rewritings: dict[Box, Rewriting] = {}
        self._zeros: set[Box] = set()

    def attempts(
        self, target: Polynomial | TensorBSpline, box: Box, eps: fmpq, budget: Budget
    ) -> Iterator[_Bounding]:
        """Ways to bound the error, the cheaper first. A bound on a wider box holds on this one."""
        everywhere = Box.everywhere(box.dim)
        is_endless = any(math.inf in (-low, high) for low, high in box.sides)
        is_wide = isinstance(target, TensorBSpline) or is_endless
        if box in self._zeros and target == Polynomial.constant(box.dim):
            yield _known(ZERO)
        if self._bits and eps and not is_endless:
            yield self._unrounded(self._bits, target, box, eps, budget)
        if is_wide and isinstance(target, TensorBSpline):
            yield self._inside_and_outside(target, box, eps, budget)
        if is_wide:
            yield self._bound(everywhere, target, box, eps, budget)
        if box != everywhere:
            yield self._bound(box, target, box, eps, budget)

    def _unrounded(
        self, bits: int, target: Polynomial | TensorBSpline, box: Box, eps: fmpq, budget: Budget
    ) -> _Bounding:
        if self._guess is None:
            unrounding = Unrounding(self._layers, box.dim, bits, budget)
            self._guess = unrounding, _Study(unrounding.layers)
        unrounding, study = self._guess
        rewriting = yield from study._rewritten(box, budget)
        if (distance := unrounding.distance(rewriting.sizes, budget)) > eps:
            return INFINITY
        return distance + (yield from study._bound(box, target, box, eps - distance, budget))

    def _inside_and_outside(self, target: TensorBSpline, box: Box, eps: fmpq, budget: Budget) -> _Bounding:
        support = Box.cube(box.dim, Fraction(0), Fraction(target.degree + 1))
        inside, worst, zero = _overlap(box, support), ZERO, Polynomial.constant(box.dim)
        if inside:
            worst = yield from self._bound(Box.everywhere(box.dim), target, inside, eps, budget)
        for half_space in target.outside if inside != box else ():
            least: End = INFINITY
            # An exact 0 serves the question about the support too. Failing that, a small leak will do.
            for bounding in (
                each for goal in (ZERO, eps) for each in self.attempts(zero, half_space, goal, budget)
            ):
                if (least := min(least, (yield from bounding))) <= eps:
                    break
            if (worst := max(worst, least)) is INFINITY:
                break
        return worst

    def _bound(
        self, wider: Box, target: Polynomial | TensorBSpline, box: Box, eps: fmpq, budget: Budget
    ) -> _Bounding:
        rewriting = yield from self._rewritten(wider, budget)
        bound = Branching(Comparison(rewriting, target, _sides(box), eps)).error()
        if not bound and target == Polynomial.constant(box.dim):
            self._zeros.add(box)
        return bound

    def _rewritten(self, box: Box, budget: Budget) -> Generator[Bracket, None, Rewriting]:
        if box not in self._rewritings:
            base = next((known for known in self._rewritings.values() if known.is_finished), None)
            self._rewritings[box] = Rewriting(self._layers, _sides(box), budget, base)
        rewriting = self._rewritings[box]
        rewriting.store.budget, paused = budget, budget.spent
        for _ in rewriting.work():
            if budget.spent > paused + _PAUSE:
                yield Bracket()
                rewriting.store.budget, paused = budget, budget.spent
        return rewriting


_latest = threading.local()
"""Two threads that took turns at one rewriting would each add the same units to it."""


def _study_of(network: Network, stored: list[Network], budget: Budget) -> _Study:
    """`stored` are the networks whose weights this one was made from."""
    studied, study = getattr(_latest, "pair", (None, None))
    if studied is not network:
        budget.spend(sum(30 + len(layer.codes) / 2 for layer in network.layers))
        bits = min(filter(None, map(float_bits, stored)), default=None)
        _latest.pair = network, (study := _Study(live_units(network), bits))
    return cast(_Study, study)


def _known(bound: End) -> _Bounding:
    yield Bracket()
    return bound


def _sides(box: Box) -> list[tuple[End, End]]:
    return [(as_end(low), as_end(high)) for low, high in box.sides]


def _overlap(first: Box, second: Box) -> Box | None:
    sides = [
        (max(one[0], other[0]), min(one[1], other[1]))
        for one, other in zip(first.sides, second.sides, strict=True)
    ]
    return Box(tuple(sides)) if all(low <= high for low, high in sides) else None
