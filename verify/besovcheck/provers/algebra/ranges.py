"""Bounds on a form over the box, exact where a unit's sign depends on that."""

from flint import fmpq

from besovcheck.provers.algebra.all_axes import AllAxes
from besovcheck.provers.algebra.forms import (
    ONE,
    Atom,
    Form,
    Interpolant,
    Saw,
    Signal,
    Store,
    add_into,
    by_axis,
    combination,
    is_constant,
)
from besovcheck.provers.algebra.grid_products import GridProduct, grid_products
from besovcheck.provers.algebra.intervals import (
    INFINITY,
    MINUS_INFINITY,
    UNIT,
    ZERO,
    End,
    Interval,
    is_bounded,
    shortened,
    stretched,
)
from besovcheck.provers.algebra.peeling import MOST_PIECES, Peeling
from besovcheck.provers.algebra.piecewise import Piecewise

_BELOW, _BY_MODEL, _ABOVE = -1, 0, 1


class Ranges:
    def __init__(self, store: Store, models: AllAxes) -> None:
        self._store, self._models = store, models

    def span(self, form: Form) -> Interval:
        if is_constant(form):
            return (form.get(ONE, ZERO),) * 2
        signal, gain, shift = self._store.split(form)
        self.settle(signal)
        return stretched(signal.span, gain, shift)

    def settle(self, signal: Signal, knot: fmpq | None = None, *, likely_above: bool = True) -> None:
        """Narrow the signal's span by ever dearer means, or only until the knot is no longer inside it."""
        if signal.untried is None:
            self._find_parent(signal)
            by_sides = [_BELOW, _ABOVE] if likely_above else [_ABOVE, _BELOW]
            signal.untried = [] if signal.parent else [*by_sides, _BY_MODEL]
        while signal.untried and (knot is None or signal.span[0] < knot < signal.span[1]):
            way = signal.untried[0]
            if way == _BELOW:
                _narrow(signal, (self.lowest(signal.form), INFINITY))
            elif way == _ABOVE:
                _narrow(signal, (MINUS_INFINITY, -self.lowest(combination([(signal.form, -UNIT)]))))
            else:
                _narrow(signal, self._models.signal_span(signal))
            del signal.untried[0]

    def settle_saw(self, signal: Signal, saw: Saw) -> None:
        """A saw lies between 0 and half its spacing, and reaches both unless its root spans only a few cells."""
        signal.saw = saw
        if signal.untried is None:
            self._find_parent(signal)
            signal.untried = []
            _narrow(signal, stretched((ZERO, saw.spacing / 2), saw.gain, saw.shift))

    def _find_parent(self, signal: Signal) -> None:
        """Look for the nearest signal that this one is a function of, in few pieces."""
        peeling = Peeling(signal.form)
        while parent := peeling.newest():
            atoms, function = peeling.take(parent)
            if any(isinstance(atom, Interpolant) and not atom.has_few_cells for atom in atoms):
                return
            share = peeling.form.get(parent.lead, ZERO)
            is_alone = len(peeling.form) == len(parent.form) and peeling.holds_whole(parent, share)
            is_last = not peeling.shapes and (is_alone or not peeling.form)
            if not is_last and not parent.parent:
                return
            shapes = [atom.shape().scaled(weight) for atom, weight in atoms.items()]
            function = sum(shapes, Piecewise.of() if function is None else function)
            self._store.budget.spend(20 + 10 * len(function))
            if len(function) > MOST_PIECES // 4:
                return
            if is_last:
                function += Piecewise.of(0, share)
                signal.parent = parent, function
                _narrow(signal, function.span(parent.span))
                return
            peeling.hand_down(parent, function)

    def lowest(self, form: Form) -> End:
        """A lower bound. The newest atoms give way to a number and a linear form in older ones, and so on."""
        total: End = ZERO
        peeling, has_begun = Peeling(form), False
        while total is not MINUS_INFINITY and (signal := peeling.newest()):
            self._store.budget.spend(15 + len(peeling.form) / 2)
            if signal.on_one_axis and not peeling.shapes and len(parts := by_axis(peeling.form)) > 1:
                return sum((self.span(part)[0] for part in parts.values()), total + peeling.constant)
            if has_begun and not peeling.shapes:
                rest, gain, shift = self._store.split(peeling.form)
                if rest.untried == []:
                    return total + stretched(rest.span, gain, shift)[0]
            total, has_begun = total + self._peel(peeling, signal), True
        return total + peeling.constant

    def _peel(self, peeling: Peeling, signal: Signal) -> End:
        own = [atom for atom in signal.atoms if atom in peeling.form]
        if len(own) == 1 and isinstance(atom := own[0], Interpolant) and signal not in peeling.shapes:
            readings = [
                self._without_product(peeling.form, product)
                for product in grid_products(self._store, peeling.form, atom)
                if all(is_bounded(self.span(factor)) for factor in (product.first, product.second))
            ]
            if not readings:
                return self._peel_interpolant(peeling, atom)
            least, peeling.form = min(readings, key=lambda reading: len(reading[1]))
            return least
        atoms, floor = peeling.take(signal)
        for other, weight in atoms.items():
            floor = _floor(other, weight) if floor is None else floor + _floor(other, weight)
        assert floor is not None
        self._store.budget.spend(30 + 12 * len(floor))
        if signal.is_input:
            return floor.span(signal.span)[0]
        if signal.parent:
            polynomial = floor.nearest_polynomial(signal.span) if len(floor) > MOST_PIECES else floor
            peeling.hand_down(signal, polynomial)
            return ZERO if polynomial is floor else (floor - polynomial).span(signal.span)[0]
        share = signal.share_in(peeling.form)
        if not peeling.holds_whole(signal, share) and is_bounded(signal.span):
            low, high = signal.span
            level = (floor(low) - floor(high)) / (high - low)
            # Where a function lies above its chord, no other line below it is as good.
            if (least := (floor + Piecewise.of(0, level)).span(signal.span)[0]) == floor(low) + level * low:
                peeling.withdraw(signal, level)
                return least
        peeling.withdraw(signal, share)
        return (floor + Piecewise.of(0, share)).span(signal.span)[0]

    def _peel_interpolant(self, peeling: Peeling, atom: Interpolant) -> fmpq:
        signal, weight = atom.signal, peeling.form.pop(atom)
        share, places = signal.share_in(peeling.form), list(signal.span)
        low, high = places
        if weight > ZERO:
            # The sum is convex, and least at the grid point nearest to the parabola's vertex.
            nearest = (fmpq(1, 2) - share * atom.spacing / (2 * weight)).floor()
            places = [min(max(atom.origin + nearest * atom.spacing, low), high)]
        elif not peeling.holds_whole(signal, share):
            share = weight * (atom(low) - atom(high)) / (high - low)
        peeling.withdraw(signal, share)
        least: fmpq = min(weight * atom(place) + share * place for place in places)
        return least

    def _without_product(self, form: Form, product: GridProduct) -> tuple[End, Form]:
        """A number and a form without the product, whose sum is never above the given form."""
        others = {atom: weight for atom, weight in form.items() if atom not in product.atoms}
        factors = product.first, product.second
        sides = [(low.floor(), high.ceil()) for low, high in map(self.span, factors)]
        splits = [self._store.split(factor) for factor in factors]
        best: tuple[End, Form] | None = None
        for rest in product.rests:
            left, shares = combination([(others, UNIT), (rest, UNIT)]), [ZERO, ZERO]
            for at in sorted((0, 1), key=lambda at: -splits[at][0].lead.number):
                shares[at] = splits[at][0].share_in(left) / splits[at][1]
                add_into(left, factors[at], -shares[at])
            least = left.pop(ONE, ZERO) + min(
                product.weight * first * second + shares[0] * first + shares[1] * second
                for first in sides[0]
                for second in sides[1]
            )
            if best is None or least > best[0]:
                best = least, left
        assert best is not None
        return best


def _floor(atom: Atom, weight: fmpq) -> Piecewise:
    """A function of the atom's signal that is never above weight·atom."""
    if isinstance(atom, Interpolant) and not atom.has_few_cells:
        return atom.envelope(above=weight < ZERO).scaled(weight)
    return atom.shape().scaled(weight)


def _narrow(signal: Signal, span: Interval) -> None:
    low, high = shortened(span)
    signal.span = max(signal.span[0], low), min(signal.span[1], high)
