"""Bounding a form's excess over the target, through their models."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

from flint import fmpq, fmpq_poly

from besovcheck.provers.algebra.forms import ONE, Form, Interpolant, by_axis
from besovcheck.provers.algebra.intervals import (
    INFINITY,
    MINUS_INFINITY,
    UNIT,
    ZERO,
    End,
    Interval,
    reach,
    stretched,
    times,
)
from besovcheck.provers.algebra.models import Model
from besovcheck.provers.algebra.monomials import Sum
from besovcheck.provers.algebra.piecewise import Piecewise
from besovcheck.provers.algebra.rewriting import Rewriting
from besovcheck_properties.targets import Polynomial, TensorBSpline
from besovcheck_reference.exact import to_fmpq


class Comparison:
    """A target on a box, which lies within the box of the rewriting."""

    def __init__(
        self, rewriting: Rewriting, target: Polynomial | TensorBSpline, sides: Sequence[Interval], goal: fmpq
    ) -> None:
        self.rewriting, self.target, self.sides, self.goal = rewriting, target, sides, goal
        self._models = rewriting.models
        self._places = {1 << axis: place for place, axis in enumerate(rewriting.axes)}
        self._targets: dict[int, Model[Sum]] = {}

    def excess(self, form: Form, sign: fmpq) -> End:
        """An upper bound on form − sign·target."""
        best: End = INFINITY
        if self._factors is not None:
            scale, factors = self._factors
            if not factors:
                best = self.rewriting.ranges.span(form)[1] - sign * scale
            if best > self.goal and all(atom.signal.on_one_axis for atom in form):
                best = min(best, self._separate_excess(form, sign, scale, factors))
                if len(by_axis(form)) < 2:
                    return best
        # A ripple is never exactly 0.
        if best > self.goal and (self.goal or not any(isinstance(atom, Interpolant) for atom in form)):
            best = min(best, self._joint_excess(form, sign))
        return best

    @cached_property
    def _factors(self) -> tuple[fmpq, dict[int, Piecewise]] | None:
        """The target as a number times a function of each of some inputs, if it is one."""
        if isinstance(self.target, TensorBSpline):
            return UNIT, dict.fromkeys(range(self.target.dim), _bspline(self.target.degree))
        terms = self.target.terms
        used = {place for powers in terms for place, power in enumerate(powers) if power}
        if not used:
            return to_fmpq(sum(terms.values())), {}
        if len(used) > 1:
            return None
        [place] = used
        monomials = (fmpq_poly([to_fmpq(weight)]).left_shift(powers[place]) for powers, weight in terms.items())
        return UNIT, {place: Piecewise([], [sum(monomials, fmpq_poly())])}

    @cached_property
    def _factor_spans(self) -> dict[int, Interval]:
        assert self._factors is not None
        return {place: function.span(self.sides[place]) for place, function in self._factors[1].items()}

    def _separate_excess(self, form: Form, sign: fmpq, scale: fmpq, factors: dict[int, Piecewise]) -> End:
        """For a sum of functions of one input each. One of them meets the target's factor on its own input."""
        ideals, noise = {}, form.get(ONE, ZERO)
        for bit, part in by_axis(form).items():
            place = self._places[bit]
            own = self._models.axes[self.rewriting.axes[place]]
            signal, gain, _ = self.rewriting.store.split(part)
            model = own.of_signal(signal)
            ideals[place] = model.ideal.scaled(gain)
            noise += stretched(own.noise_span(model), gain)[1]
        best: End = INFINITY
        shared: list[int | None] = [place for place in ideals if place in factors]
        for joined in shared or [None]:
            self.rewriting.store.budget.spend(40 + 3 * len(factors))
            others = -sign * scale, -sign * scale
            for place, span in self._factor_spans.items():
                others = others if place == joined else times(others, span)
            top = others[1]
            if joined is not None:
                if reach(others) is INFINITY:
                    continue
                top = max(self._top(ideals[joined] + factors[joined].scaled(end), joined) for end in {*others})
            tops = (self._top(ideal, place) for place, ideal in ideals.items() if place != joined)
            best = min(best, sum(tops, noise + top))
        return best

    def _top(self, function: Piecewise, place: int) -> End:
        self.rewriting.store.budget.spend(function.cost)
        return function.span(self.sides[place])[1]

    def _joint_excess(self, form: Form, sign: fmpq) -> End:
        models = self._models
        difference = models.of_form(form)
        sizes = {
            term: reach(stretched(models.variables.monomial_span(term), weight))
            for term, weight in difference.ideal.terms.items()
        }
        # The monomial with the most variables, among those that matter, is the one that a B-spline must match.
        main = max(sizes, key=lambda term: (sizes[term] > self.goal, term.bit_count(), sizes[term]), default=0)
        if main not in self._targets:
            self._targets[main] = self._target_model(main)
        difference.add(self._targets[main], -sign)
        return models.span(difference)[1]

    def _target_model(self, main: int) -> Model[Sum]:
        models, places = self._models, list(enumerate(self.rewriting.axes))
        if isinstance(self.target, TensorBSpline):
            total = Model(Sum.of(UNIT))
            for _, axis in places:
                factor = models.lifted(axis, Model(_bspline(self.target.degree)), main)
                total = models.pruned(models.product(total, factor))
            return total
        polynomial = Sum({})
        for powers, weight in self.target.terms.items():
            self.rewriting.store.budget.spend(5 * len(powers) + len(polynomial) / 20)
            term = Sum.of(to_fmpq(weight))
            for (place, axis), power in zip(places, powers, strict=True):
                low, high = self.rewriting.sides[place]
                term *= (
                    Sum.of(low**power) if low == high else Sum.in_one(models.inputs[axis], [ZERO] * power + [UNIT])
                )
            polynomial += term
        return Model(polynomial)


@cache
def _bspline(degree: int) -> Piecewise:
    total = fmpq_poly()
    pieces: list[tuple[End, fmpq_poly]] = [(MINUS_INFINITY, total)]
    for knot in range(degree + 2):
        weight = fmpq((-1) ** knot * math.comb(degree + 1, knot), math.factorial(degree))
        total = total + fmpq_poly([-knot, 1]) ** degree * weight
        pieces.append((fmpq(knot), total))
    return Piecewise.joined(pieces)
