"""Each step of the algebraic prover, held to exact values point by point, where a final bound would hide a gap."""

import itertools
import random
from contextlib import suppress
from fractions import Fraction
from types import SimpleNamespace

import pytest
from flint import fmpq, fmpq_poly

import foreign_networks as foreign
from besovcheck.provers.algebra.forms import ONE, Interpolant, Store, combination
from besovcheck.provers.algebra.grid_products import grid_products
from besovcheck.provers.algebra.intervals import INFINITY, MINUS_INFINITY, as_end, plus, power, stretched, times
from besovcheck.provers.algebra.models import Model
from besovcheck.provers.algebra.monomials import POWER_BITS, Sum
from besovcheck.provers.algebra.peeling import Peeling
from besovcheck.provers.algebra.piecewise import MOST_DEGREE, Piecewise
from besovcheck.provers.algebra.rewriting import Rewriting
from besovcheck.provers.interface import Budget, BudgetSpentError
from besovcheck_properties.targets import Box
from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.wires import assemble, inputs
from test_algebra import ROUNDS, random_points, random_question


def rewritten(network, box):
    sides = [(as_end(low), as_end(high)) for low, high in box.sides]
    rewriting = Rewriting([layer.units(to_fmpq) for layer in network.layers], sides, Budget(60_000))
    with suppress(BudgetSpentError):
        list(rewriting.work())
    rewriting.store.budget = Budget(60_000)
    return rewriting


def evaluator(rewriting, point):
    known = {atom: to_fmpq(x) for form, x in zip(rewriting.inputs, point, strict=True) for atom in form}
    known[ONE] = fmpq(1)

    def value(form):
        for atom in form:
            if atom not in known:
                known[atom] = atom(value(atom.signal.form))
        return sum((weight * known[atom] for atom, weight in form.items()), fmpq(0))

    return value


def assert_holds(model, at, value):
    span = (at(model.ideal),) * 2
    for noise, coefficient in model.noise.items():
        span = plus(span, stretched(noise.span, at(coefficient)))
    assert span[0] <= value <= span[1]


def assert_models_hold(rewriting, point):
    value, models, variables = evaluator(rewriting, point), rewriting.models, {}
    for axis, x in enumerate(map(to_fmpq, point)):
        variables[models.inputs[axis]] = x
        variables |= {variable: factor(x) for factor, variable in models._factors[axis]}
        for signal, model in models.axes[axis]._models.items():
            assert_holds(model, lambda function, x=x: function(x), value(signal.form))
    for signal, variable in models._values.items():
        variables[variable] = value(signal.form) - models._constant_of(signal)
    for variable, x in variables.items():
        low, high = models.variables.monomial_span(1 << POWER_BITS * variable)
        assert low <= x <= high

    def at(polynomial):
        total = fmpq(0)
        for monomial, weight in polynomial.terms.items():
            for variable, x in variables.items():
                weight *= x ** (monomial >> POWER_BITS * variable & 2**POWER_BITS - 1)
            total += weight
        return total

    for signal, model in models._models.items():
        assert_holds(model, at, value(signal.form))
    for signal, model in models._squares.items():
        assert_holds(model, at, value(signal.form) ** 2)
    for signals, model in models._products.items():
        u, v = (value(signal.form) - models._constant_of(signal) for signal in signals)
        assert_holds(model, at, u * v)


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_each_model_holds_at_each_point(seed):
    rng = random.Random(f"models {seed}")
    for _ in range(6):
        question, teeth = random_question(rng)
        rewriting = rewritten(question.network, question.box)
        if rewriting.is_finished and len(rewriting.output.keys() - {ONE}) > 0:
            with suppress(BudgetSpentError):
                rewriting.models.of_signal(rewriting.store.split(rewriting.output)[0])
        for point in random_points(rng, question.box, teeth, 10):
            assert_models_hold(rewriting, point)


@pytest.mark.parametrize("polarisation", foreign.POLARISATIONS)
def test_a_lower_bound_holds_with_any_line_added(polarisation):
    """The least value then lies at any corner or grid point, not only where a network needs it."""
    rng = random.Random(polarisation)
    for _ in range(8 * ROUNDS):
        teeth = rng.choice([2, 3, 6])
        ends = (sorted(rng.sample(range(13), 2)) if rng.random() < 0.5 else (0, 12) for _ in range(2))
        box = Box(tuple((Fraction(low, 12), Fraction(high, 12)) for low, high in ends))
        x, y = inputs(2)
        factors = rng.choice([[x, y], [x, y], [x, y, x], [x, x, y, x]])
        network = assemble([x, y], foreign.multiply(factors, teeth, polarisation=polarisation, chain=True))
        if not (rewriting := rewritten(network, box)).is_finished:
            continue
        values = [evaluator(rewriting, point) for point in random_points(rng, box, teeth, 60)]
        squares = [{atom: weight} for atom, weight in rewriting.output.items() if isinstance(atom, Interpolant)]
        for _ in range(8):
            line = [(form, fmpq(rng.randint(-4, 4), 4)) for form in rewriting.inputs]
            form = combination([(rng.choice([rewriting.output] * 4 + squares), fmpq(rng.choice([-1, 1]))), *line])
            rewriting.store.budget = Budget()
            assert rewriting.ranges.lowest(form) <= min(value(form) for value in values)


@pytest.mark.parametrize("steps", [1, 2])
@pytest.mark.parametrize("weight", [fmpq(3), fmpq(-2, 7)])
@pytest.mark.parametrize("surplus", [0, 1, 5])
def test_three_squares_on_shifted_grids_are_a_product(steps, weight, surplus):
    store = Store(Budget())
    [x], [y] = (store.input(axis, (fmpq(0), fmpq(4))) for axis in range(2))
    total = store.split({x: fmpq(1), y: fmpq(1)})[0]
    total.span = fmpq(0), fmpq(8)
    whole = store.interpolant(total, fmpq(-3), fmpq(steps))
    part, other = (store.interpolant(atom.signal, fmpq(origin), fmpq(1)) for atom, origin in ((y, 1), (x, -2)))
    form = combination(
        ({atom: weight}, fmpq(count)) for atom, count in ((whole, steps**2), (part, -1), (other, surplus - 1))
    )
    product = next(grid_products(store, form, whole))
    for point in itertools.product([Fraction(step, 3) for step in range(13)], repeat=2):
        value = evaluator(SimpleNamespace(inputs=[{x: 1}, {y: 1}]), point)
        ripples = (value({atom: fmpq(1)}) - value(atom.place()) ** 2 for atom in product.atoms)
        smooth = product.weight * value(product.first) * value(product.second) + value(product.exact_rest)
        assert value(form) == smooth + sum(a * b for a, b in zip(product.ripples, ripples, strict=True))


def test_intervals_hold_their_members_and_no_more_at_infinite_ends():
    ends = [MINUS_INFINITY, *map(fmpq, (-3, -1, 0, 2)), INFINITY]
    intervals = [*itertools.combinations(ends, 2), (fmpq(0), fmpq(0))]

    def members(interval):
        return [x for x in map(fmpq, (-(10**9), -3, -1, 0, 2, 10**9)) if interval[0] <= x <= interval[1]]

    def hull(values):
        return tuple(INFINITY * end if abs(end) >= 10**9 else end for end in (min(values), max(values)))

    for first, second in itertools.product(intervals, repeat=2):
        assert times(first, second) == hull([x * y for x in members(first) for y in members(second)])
    for interval, number in itertools.product(intervals, (1, 2, 3, 4)):
        assert power(interval, number) == hull([x**number for x in members(interval)])
        assert stretched(interval, fmpq(number - 2)) == hull([x * (number - 2) for x in members(interval)])


@pytest.mark.parametrize("variable", [0, 1, 5])
def test_a_power_never_spills_into_the_next_variable(variable):
    half = Sum.in_one(variable, [fmpq(0)] * (MOST_DEGREE // 2) + [fmpq(1)])
    with pytest.raises(OverflowError):
        half * half


def test_a_function_that_is_straight_only_in_part_is_not_taken_for_a_clip():
    rewriting = rewritten(foreign.square_network(6), Box.cube(1, Fraction(0), Fraction(127, 128)))
    models, (signal, _, _) = rewriting.models.axes[0], rewriting.store.split(rewriting.output)
    low, high = rewriting.ranges.span(signal.form)
    knot, line = low + (high - low) * fmpq(3, 4), fmpq_poly([0, 1])
    shape = Piecewise([knot], [line, line + fmpq_poly([-knot, 1]) * fmpq_poly([1, 1 / knot]) * 1000])
    models._apply(model := Model(Piecewise.of()), Peeling({}), signal, shape)
    for x in (Fraction(step, 128) for step in range(128)):
        value = shape(evaluator(rewriting, [x])(signal.form))
        assert_holds(model, lambda function, x=x: function(to_fmpq(x)), value)


@pytest.mark.parametrize("side", [(-7, 9), (fmpq(1, 3), 11), (-12, fmpq(-5, 2))])
def test_an_interpolant_lies_between_its_envelopes(side):
    store = Store(Budget())
    [x] = store.input(0, tuple(map(fmpq, side)))
    atom = store.interpolant(x.signal, fmpq(1, 5), fmpq(1, 2))
    below, above, shape = atom.envelope(above=False), atom.envelope(above=True), atom.shape()
    for step in range(-240, 221):
        if side[0] <= (place := fmpq(step, 20)) <= side[1]:
            assert below(place) <= atom(place) == shape(place) <= above(place)
            assert atom.span[0] <= atom(place) <= atom.span[1]
