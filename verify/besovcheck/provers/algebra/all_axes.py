"""Models of values that depend on several inputs.

The variables of their polynomials are the inputs, and the piecewise functions of one input that get multiplied.
So a tensor B-spline is one monomial. A noise's coefficient may also hold the value of a factor.
"""

from collections.abc import Callable

from flint import fmpq

from besovcheck.provers.algebra.forms import ONE, Form, Interpolant, Signal, Store, add_into, by_axis, is_constant
from besovcheck.provers.algebra.grid_products import GridProduct, grid_products
from besovcheck.provers.algebra.intervals import (
    INFINITY,
    MINUS_INFINITY,
    UNIT,
    ZERO,
    Interval,
    plus,
    reach,
    shortened,
    stretched,
    times,
    width,
)
from besovcheck.provers.algebra.models import Model, Modeller, Noise
from besovcheck.provers.algebra.monomials import Sum, Variables
from besovcheck.provers.algebra.one_axis import OneAxis
from besovcheck.provers.algebra.peeling import Peeling
from besovcheck.provers.algebra.piecewise import Piecewise

_NEGLIGIBLE = fmpq(1, 1024)
_MOST_TERMS = 64
_FEW_NOISES = 8


class AllAxes(Modeller[Sum]):
    def __init__(self, store: Store, span_of: Callable[[Form], Interval]) -> None:
        super().__init__(store)
        self._span_of = span_of
        self._products: dict[tuple[Signal, Signal], Model[Sum]] = {}
        self._values: dict[Signal, int] = {}
        """The variable that stands for a signal's own value, less the constant of its model."""
        self.axes: list[OneAxis] = []
        self.variables = Variables()
        self.inputs: list[int] = []
        self._factors: list[list[tuple[Piecewise, int]]] = []

    def add_axis(self, side: Interval) -> int:
        self.axes.append(OneAxis(self._store, side))
        self.inputs.append(self.variables.add(side))
        self._factors.append([])
        return len(self.axes) - 1

    def signal_span(self, signal: Signal) -> Interval:
        if signal.on_one_axis:
            own = self.axes[signal.axes.bit_length() - 1]
            return own.span(own.of_signal(signal))
        return self.span(self.of_signal(signal))

    def constant(self, value: fmpq) -> Sum:
        return Sum.of(value)

    def ring_span(self, polynomial: Sum) -> Interval:
        return self.variables.span(polynomial)

    def of_form(self, form: Form) -> Model[Sum]:
        total, peeling = Model(Sum({})), Peeling(form)
        # Values of one input that were squared as part of a sum. Their own squares must cancel against that.
        summands: set[Signal] = set()
        loose: Form = {}
        while signal := peeling.newest():
            if not signal.on_one_axis:
                if self._take_product(total, peeling, signal):
                    continue
                shape = self._peel(total, peeling, signal, signal.parent is not None)
                if shape is not None:
                    summands.update(self._store.split(part)[0] for part in by_axis(signal.form).values())
            elif summands.isdisjoint(signal.ancestry):
                atoms, handed = peeling.take(signal)
                assert handed is None
                loose.update(atoms)
            else:
                self._peel(total, peeling, signal, signal not in summands)
        for part in by_axis(loose).values():
            signal, gain, _ = self._store.split(part)
            total.add(self.of_signal(signal), gain)
        total.ideal += Sum.of(peeling.constant)
        return total

    def _take_product(self, total: Model[Sum], peeling: Peeling, signal: Signal) -> bool:
        """Move squares that make a product to the model as that product. Apart, each adds its factors' noise²."""
        own = [atom for atom in signal.atoms if atom in peeling.form]
        if len(own) != 1 or not isinstance(own[0], Interpolant) or signal.parent or signal in peeling.shapes:
            return False
        product = min(grid_products(self._store, peeling.form, own[0]), key=_length, default=None)
        if product is None or is_constant(product.first) or is_constant(product.second):
            return False
        factors = product.first, product.second
        (first, gain, shift), (second, other_gain, other_shift) = map(self._store.split, factors)
        if not (self.of_signal(first).noise or self.of_signal(second).noise):
            return False
        # With U = g·u + a and V = h·v + b, UV = gh·uv + bU + aV − ab. Here u and v count from their constants.
        a, b = shift + gain * self._constant_of(first), other_shift + other_gain * self._constant_of(second)
        total.add(self._product_of(first, second), product.weight * gain * other_gain)
        for atom, ripple in zip(product.atoms, product.ripples, strict=True):
            peeling.form.pop(atom, None)
            self._add_ripple(total, atom, ripple)
        for form, factor in ((factors[0], b), (factors[1], a), ({ONE: UNIT}, -a * b)):
            add_into(peeling.form, form, product.weight * factor)
        add_into(peeling.form, product.exact_rest, UNIT)
        return True

    def _constant_of(self, signal: Signal) -> fmpq:
        return self.of_signal(signal).ideal.terms.get(0, ZERO)

    def _centred(self, signal: Signal) -> Model[Sum]:
        model = self.of_signal(signal)
        return Model(model.ideal + Sum.of(-self._constant_of(signal)), model.noise)

    def _product_of(self, first: Signal, second: Signal) -> Model[Sum]:
        """uv = PQ + QN + uM, for u = P + N and v = Q + M. As a variable, u keeps the range that it really has."""
        if (first, second) not in self._products:
            u, v = self._centred(first), self._centred(second)
            total = self.product(u, Model(v.ideal))
            if v.noise:
                whole = self._value_of(first) if u.noise else u.ideal
                total.add(self.product(Model(whole), Model(Sum({}), v.noise)), UNIT)
            self._products[first, second] = total
        return self._products[first, second]

    def _value_of(self, signal: Signal) -> Sum:
        if signal not in self._values:
            span = stretched(self._span_of(signal.form), UNIT, -self._constant_of(signal))
            self._values[signal] = self.variables.add(span)
        return Sum.in_one(self._values[signal], [ZERO, UNIT])

    def lifted(self, axis: int, model: Model[Piecewise], among: int | None = None) -> Model[Sum]:
        """The same value, in this ring. With `among`, a monomial, it must use a variable of that if it can."""
        own = self.axes[axis]
        ideal, error = self._lifted_ideal(axis, model.ideal, among)
        # A few plain noises keep their identity, so that they can cancel where an input is used again.
        is_few = len(model.noise) <= _FEW_NOISES
        kept = {
            noise: Sum.in_one(self.inputs[axis], powers)
            for noise, coefficient in model.noise.items()
            if is_few and len(coefficient) == 1 and not any((powers := coefficient.polynomials[0].coeffs())[:-1])
        }
        others = Model(model.ideal, {noise: model.noise[noise] for noise in model.noise if noise not in kept})
        if reach(span := shortened(plus(error, own.noise_span(others)))):
            kept[Noise(span)] = Sum.of(UNIT)
        return Model(ideal, kept)

    def _lifted_ideal(self, axis: int, function: Piecewise, among: int | None) -> tuple[Sum, Interval]:
        own = self.axes[axis]
        pieces = function.pieces(own.side)
        base = _first_value(function, own.side)
        rise = function - Piecewise.of(base)
        span = own.ring_span(rise)
        tolerance = width(span) * _NEGLIGIBLE
        for factor, variable in self._factors[axis] if len(pieces) > 1 else ():
            peak = max(factor.breaks, key=lambda x: abs(factor(x)))
            ratio = rise(peak) / factor(peak) if factor(peak) else UNIT
            error = own.ring_span(rise - factor.scaled(ratio))
            if width(error) < tolerance or (among is not None and Sum.holds(among, variable)):
                return Sum.in_one(variable, [base, ratio]), error
        polynomial = max(pieces, key=lambda piece: piece[1] - piece[0])[2]
        error = own.ring_span(function - Piecewise([], [polynomial]))
        if len(pieces) == 1 or width(error) < tolerance or (among and Sum.holds(among, self.inputs[axis])):
            return Sum.in_one(self.inputs[axis], polynomial.coeffs()), error
        self._factors[axis].append((rise, variable := self.variables.add(span)))
        return Sum.in_one(variable, [base, UNIT]), (ZERO, ZERO)

    def _new_model(self, signal: Signal) -> Model[Sum]:
        if signal.on_one_axis:
            axis = signal.axes.bit_length() - 1
            return self.lifted(axis, self.axes[axis].of_signal(signal))
        return self.pruned(self.of_form(signal.form))

    def pruned(self, model: Model[Sum]) -> Model[Sum]:
        """The same value with its negligible terms as one more noise. Rounded weights leave many such terms."""
        least = width(self.noise_span(model)) * _NEGLIGIBLE
        ideal, dropped = self._split(model.ideal, ZERO if least is INFINITY else least)
        kept = Model(ideal)
        for noise, coefficient in model.noise.items():
            if len(coefficient) > 1:
                coefficient, rest = self._split(coefficient, reach(self.ring_span(coefficient)) * _NEGLIGIBLE)
                dropped = plus(dropped, times(rest, noise.span))
            kept.noise[noise] = coefficient
        if reach(dropped):
            kept.noise[Noise(shortened(dropped))] = Sum.of(UNIT)
        return kept

    def _split(self, polynomial: Sum, least: fmpq) -> tuple[Sum, Interval]:
        """The terms that reach `least`, and the span of the rest."""
        self._store.budget.spend(4 * len(polynomial))
        terms = polynomial.terms
        spans = {term: stretched(self.variables.monomial_span(term), weight) for term, weight in terms.items()}
        large = [term for term in terms if not term or reach(spans[term]) >= least]
        if len(large) > _MOST_TERMS:
            large = sorted(large, key=lambda term: -reach(spans[term]))[:_MOST_TERMS]
        kept = {term: terms[term] for term in large}
        rest = Sum({term: weight for term, weight in terms.items() if term not in kept})
        return Sum(kept), self.ring_span(rest)


def _length(product: GridProduct) -> int:
    return len(product.first) + len(product.second) + len(product.exact_rest)


def _first_value(function: Piecewise, side: Interval) -> fmpq:
    """A value to count from, so that a function which starts at 0 is a variable without an offset."""
    start = side[0] if side[0] is not MINUS_INFINITY else function.breaks[0] if function.breaks else ZERO
    return function(start)
