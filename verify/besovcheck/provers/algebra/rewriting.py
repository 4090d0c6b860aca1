"""Rewriting a network, unit by unit, into the normal form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from flint import fmpq

from besovcheck.provers.algebra.all_axes import AllAxes
from besovcheck.provers.algebra.forms import (
    ONE,
    Form,
    Saw,
    Signal,
    Store,
    add_into,
    combination,
    constant,
    is_constant,
)
from besovcheck.provers.algebra.intervals import HALF, UNIT, ZERO, End, Interval, is_bounded, reach, stretched
from besovcheck.provers.algebra.ranges import Ranges
from besovcheck.provers.interface import Budget

Unit = tuple[list[tuple[int, fmpq]], fmpq]


class _Value(NamedTuple):
    form: Form
    low: End
    high: End
    reads: int
    """A bit for each input that the unit is wired to."""


class Rewriting:
    """The normal form of a network on one box. The work can be broken off and taken up again.

    Given a finished `base` on another box, it redoes only the units that read a side which differs.
    """

    def __init__(
        self, layers: Sequence[Sequence[Unit]], sides: Sequence[Interval], budget: Budget, base: Self | None = None
    ) -> None:
        self.sides, self._layers, self._base = sides, layers, base
        self.store: Store = base.store if base else Store(budget)
        self.models: AllAxes = base.models if base else AllAxes(self.store, lambda form: self.ranges.span(form))
        self.ranges: Ranges = Ranges(self.store, self.models)
        self.axes: list[int] = []
        """For each input, its place among the axes of `models`."""
        self._changed = 0
        self._values: list[list[_Value]] = [[]]
        for place, side in enumerate(sides):
            if base and base.sides[place] == side:
                axis, value = base.axes[place], base._values[0][place]
            else:
                axis = self.models.add_axis(side)
                form = constant(side[0]) if side[0] == side[1] else self.store.input(axis, side)
                value = _Value(form, *side, 1 << place)
                self._changed |= value.reads
            self.axes.append(axis)
            self._values[0].append(value)

    @property
    def inputs(self) -> list[Form]:
        return [value.form for value in self._values[0]]

    @property
    def is_finished(self) -> bool:
        return len(self._values) > len(self._layers) and bool(self._values[-1])

    @property
    def output(self) -> Form:
        return self._values[-1][0].form

    @property
    def sizes(self) -> list[list[End]]:
        """A bound on the size of each input, and then of each unit of each layer."""
        return [[reach((value.low, value.high)) for value in values] for values in self._values]

    def work(self) -> Iterator[None]:
        """Rewrite what is left, with a pause after each unit."""
        for depth in range(max(len(self._values) - 1, 1), len(self._layers) + 1):
            if depth == len(self._values):
                self._values.append([])
            below, values = self._values[depth - 1 : depth + 1]
            units, known = self._layers[depth - 1], self._base._values[depth] if self._base else None
            self.store.budget.spend(len(units) / 8)
            for place in range(len(values), len(units)):
                if known and not known[place].reads & self._changed:
                    values.append(known[place])
                    continue
                value = self._affine(units[place], below)
                values.append(self._relu(value) if depth < len(self._layers) else value)
                yield

    def _affine(self, unit: Unit, below: list[_Value]) -> _Value:
        terms, bias = unit
        form, low, high, reads, work = constant(bias), bias, bias, 0, 6.0
        for column, weight in terms:
            part, least, most, read = below[column]
            add_into(form, part, weight)
            if weight < ZERO:
                least, most = most, least
            low, high, reads = low + least * weight, high + most * weight, reads | read
            work += 2 + len(part) / 4
        self.store.budget.spend(work)
        return _Value(form, low, high, reads)

    def _relu(self, value: _Value) -> _Value:
        form, low, high, reads = value
        if is_constant(form):
            low = high = form.get(ONE, ZERO)
        elif low < ZERO < high:
            signal, gain, shift = self.store.split(form)
            knot = -shift / gain
            self.ranges.settle(signal, knot, likely_above=gain > ZERO)
            least, most = stretched(signal.span, gain, shift)
            low, high = max(low, least), min(high, most)
            if low < ZERO < high:
                form, low = combination([(form, HALF), (self._distance(signal, knot), abs(gain) / 2)]), ZERO
        return _Value(form, low, high, reads) if high > ZERO else _Value({}, ZERO, ZERO, reads)

    def _distance(self, signal: Signal, knot: fmpq) -> Form:
        """|signal − knot|. Where that folds a tooth in its middle, it is a difference of interpolants."""
        if (saw := signal.saw) and (knot - saw.shift) / saw.gain * 4 == saw.spacing:
            # |D − h/4| = h/4 − D′, for the saw D′ of half the spacing.
            coarse = self.store.interpolant(saw.root, saw.origin, saw.spacing / 2)
            finer = self._saw(saw.root, saw.origin, saw.spacing / 2, {coarse: UNIT})
            return combination([({ONE: saw.spacing / 4}, abs(saw.gain)), (finer, -abs(saw.gain))])
        if signal.parent and len(function := signal.parent[1]) == 2 and is_bounded(signal.parent[0].span):
            root, origin = signal.parent[0], function.breaks[0]
            left, slope = (line[1] for line in function.polynomials)
            half = (knot - function(origin)) / slope if slope and left == -slope else ZERO
            if max(root.span[1] - origin, origin - root.span[0]) <= 2 * half:
                # With A = |root − origin| ≤ 2c, |A − c| = c − D for the saw D of spacing 2c, and F(ℓ) = |ℓ|.
                coarse_form = combination([(signal.form, UNIT), ({ONE: UNIT}, -function(origin))])
                finer = self._saw(root, origin, 2 * half, combination([(coarse_form, 1 / (2 * half * slope))]))
                return combination([({ONE: half}, abs(slope)), (finer, -abs(slope))])
        hinge = self.store.hinge(signal, knot)
        return combination([({hinge: UNIT}, fmpq(2)), (hinge.argument(), -UNIT)])

    def _saw(self, root: Signal, origin: fmpq, spacing: fmpq, coarse: Form) -> Form:
        """The distance from the root to origin + h·ℤ, which is h·(2F(ℓ) − F(2ℓ)/2). `coarse` is F(ℓ)."""
        fine = self.store.interpolant(root, origin, spacing / 2)
        distance = combination([(coarse, 2 * spacing), ({fine: UNIT}, -spacing / 2)])
        signal, gain, shift = self.store.split(distance)
        if signal.saw is None:
            self.ranges.settle_saw(signal, Saw(root, origin, spacing, 1 / gain, -shift / gain))
        return distance
