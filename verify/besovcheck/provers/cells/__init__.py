"""The cell prover, for any ReLU network (docs/soundness-cells.md)."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, Arithmetic, Array, OutOfFloatsError, float_below
from besovcheck.provers.cells.mesh import Mesh, count_first_cells
from besovcheck.provers.cells.peaks import Simplices, peaks
from besovcheck.provers.cells.segments import extremes
from besovcheck.provers.cells.unbounded import bounded
from besovcheck.provers.cells.walk import TooManyCellsError, walk
from besovcheck.provers.interface import Bracket, Budget
from besovcheck.provers.problem import Problem, Sides
from besovcheck.provers.taylor import operations
from besovcheck_reference.exact import exact, nearest_float, to_fmpq

_MOST_FIRST_CELLS = 6000
_MOST_DOUBTS = 2000
_MOST_HALVINGS = 100
_FREE_HALVINGS = 3
"""So many times a simplex is halved just to make the bound tight, though the question does not need it."""
_TIGHT = 1.005
_STEPS_AT_ONCE = 8000


def prove_by_cells(problem: Problem, budget: Budget) -> Iterator[Bracket]:
    """Floats go first. Exact arithmetic takes over wherever their rounding leaves the answer in doubt."""
    with suppress(TooManyCellsError):
        if (inner := (yield from bounded(problem, budget))) is None:
            return
        if not inner.dim:
            yield inner.at_its_point()
            return
        pieces = inner.pieces(_MOST_FIRST_CELLS // count_first_cells(inner.sides))
        if not pieces:
            return
        found, settled = Bracket(), Fraction(0)
        if inner.question.eps or inner.question.width:
            with suppress(OutOfFloatsError, _TooManyDoubtsError):
                rough = _Pass(inner, inner.floats, pieces, budget)
                yield from rough.run()
                found, (settled, pieces) = rough.best, rough.doubts()
        if pieces:
            yield from _Pass(inner, inner.rationals, pieces, budget, found, settled).run()


class _TooManyDoubtsError(Exception):
    pass


class _Pass:
    """One sweep over some pieces of the box, in one arithmetic. The error elsewhere is at most `settled`."""

    def __init__(
        self,
        problem: Problem,
        arithmetic: Arithmetic,
        pieces: Sequence[Sides],
        budget: Budget,
        best: Bracket | None = None,
        settled: Fraction = Fraction(0),
    ) -> None:
        self._problem, self._arithmetic, self._pieces, self._budget = problem, arithmetic, pieces, budget
        self._rows = problem.rows(pieces)
        self.best, self._settled = best or Bracket(), settled
        self._doubts: list[tuple[Fraction, Sides]] = []
        self._cost = arithmetic.cost * (
            operations(problem) + 25 * (problem.dim + 1) ** 2 * max(1, problem.dim // 2)
        )

    def run(self) -> Iterator[Bracket]:
        problem, progress = self._problem, 0.0
        self._budget.spend(50 + 10 * len(self._pieces) * count_first_cells(problem.sides) * problem.dim**2)
        first = Mesh.of(problem, self._pieces, self._arithmetic)
        for mesh in walk(first, len(problem.network.layers), self._arithmetic, self._budget):
            stack = [] if mesh is None else [Simplices.of(mesh)]
            while stack:
                stack += self._judged(stack.pop())
                yield self.best
            progress += 0 if mesh is None else mesh.share
            yield replace(self.best, progress=progress)
        upper = max([self._settled, *(bound for bound, _ in self._doubts)])
        yield self.best.tightened(Bracket(upper=upper, method="cell"))

    def doubts(self) -> tuple[Fraction, Sequence[Sides]]:
        """A bound that holds outside some boxes, and those boxes."""
        goal = self._goal()
        boxes = list(dict.fromkeys(box for bound, box in self._doubts if bound > goal))
        if 2 * sum(map(_volume, boxes)) > _volume(self._problem.sides):
            return Fraction(0), self._pieces
        return max([self._settled, *(bound for bound, _ in self._doubts if bound <= goal)]), boxes

    def _goal(self) -> Fraction:
        """Past a refutation nothing more is asked, so every bound will do."""
        return max(self._problem.question.goal(self.best.lower), self.best.lower)

    def _judged(self, simplices: Simplices) -> list[Simplices]:
        """Settle the simplices whose bound is low enough, and return the halves of those worth a closer look."""
        if len(simplices) > 1 and len(simplices) * self._cost > _STEPS_AT_ONCE:
            return [simplices.only(part) for part in np.array_split(np.arange(len(simplices)), 2)]
        self._budget.spend(150 + 1.5 * operations(self._problem) + len(simplices) * self._cost)
        bounds, reached, rounding, summit = peaks(self._problem, simplices, self._rows)
        highest, goal = exact(reached.max()), self._goal()
        if highest > min(goal, self.best.lower * Fraction(1001, 1000)) or self.best.witness is None:
            self._confirm([summit])
        if self._arithmetic.is_exact:
            is_open = bounds > to_fmpq(self._goal())
            if self._problem.dim == 1:
                for at in np.flatnonzero(is_open):
                    self._solve(simplices, int(at))
            is_halved = is_open & (self._problem.dim > 1 and simplices.halvings < _MOST_HALVINGS)
            is_kept = ~is_open if self._problem.dim == 1 else ~is_halved
        else:
            can_improve = (bounds - reached > rounding) & (simplices.halvings < _MOST_HALVINGS)
            bounds = (bounds + rounding) * (1 + 2 * ROUNDING)
            is_open = bounds > float_below(self._goal())
            is_loose = bounds > _TIGHT * nearest_float(self.best.lower)
            is_halved = can_improve & (is_open | (is_loose & (simplices.halvings < _FREE_HALVINGS)))
            self._doubt(simplices, bounds, np.flatnonzero(is_open & ~is_halved))
            is_kept = ~(is_open | is_halved)
        if is_kept.any():
            self._settled = max(self._settled, exact(bounds[is_kept].max()))
        return [simplices.only(np.flatnonzero(is_halved)).halved()] if is_halved.any() else []

    def _confirm(self, places: Sequence[Array | list[Fraction]]) -> None:
        points = [self._problem.point(place) for place in places]
        self.best = self.best.tightened(self._problem.question.confirmed(points, self._budget))

    def _solve(self, segments: Simplices, at: int) -> None:
        row = int(self._rows[0, segments.pieces[at]])
        for doubling, (bound, places) in enumerate(extremes(self._problem, segments.corners[:, :, at], row)):
            self._budget.spend((100 + 10 * self._problem.degree**2) * 2**doubling)
            if bound > self._goal():
                self._confirm([[place] for place in places])
            if bound <= self._goal() or self._is_refuted():
                self._settled = max(self._settled, bound)
                return

    def _is_refuted(self) -> bool:
        return self._problem.question.width is None and self.best.refutes(self._problem.question.eps)

    def _doubt(self, simplices: Simplices, bounds: Array, chosen: Array) -> None:
        """Leave simplices to exact arithmetic, each as a box around it within its piece."""
        if self._is_refuted() and chosen.size:
            self._settled = max(self._settled, exact(bounds[chosen].max()))
            return
        if len(self._doubts) + len(chosen) > _MOST_DOUBTS:
            raise _TooManyDoubtsError
        self._budget.spend(30 * len(chosen) * self._problem.dim)
        drifts = [2 * exact(drift) for drift in simplices.errors[:-1]] if chosen.size else []
        for at in chosen.tolist():
            spans = zip(
                simplices.corners[:-1, :, at].tolist(), drifts, self._pieces[simplices.pieces[at]], strict=True
            )
            box = tuple(
                (max(low, Fraction(min(xs)) - drift), min(high, Fraction(max(xs)) + drift))
                for xs, drift, (low, high) in spans
            )
            self._doubts.append((exact(bounds[at]), box))


def _volume(sides: Sides) -> Fraction:
    return Fraction(math.prod(high - low for low, high in sides))
