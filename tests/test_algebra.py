"""The algebraic prover: what it reaches, and that each step of it is sound."""

import itertools
import math
import os
import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_poly

import foreign_networks as foreign
from besovcheck.provers.algebra import prove_by_algebra
from besovcheck.provers.algebra.forms import ONE
from besovcheck.provers.algebra.intervals import as_end, power, shortened
from besovcheck.provers.algebra.piecewise import Piecewise
from besovcheck.provers.algebra.rewriting import Rewriting
from besovcheck.provers.interface import AlarmError, Budget, BudgetSpentError, Question
from besovcheck_properties.targets import Box, OtherNetwork, Polynomial, TensorBSpline
from besovcheck_reference.exact import exact, to_fmpq
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.lemma1 import bspline_network, product_network
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.wires import assemble, inputs, relu
from prover_cases import absolute, with_addition

ROUNDS = int(os.environ.get("BESOVCHECK_SOUNDNESS", "1"))
SQUARE = Polynomial.square()
WORST_RIPPLES = {"three squares": 2, "three halved squares": 4, "two squares": 1, "shifted squares": 1}


def bound(network, target, box, eps, steps=10**7):
    uppers = [math.inf]
    with suppress(BudgetSpentError):
        for found in prove_by_algebra(Question(network, target, box, exact(eps)), Budget(steps)):
            uppers += [] if found.upper is None else [found.upper]
    return min(uppers)


@pytest.mark.parametrize("square", foreign.SQUARES)
@pytest.mark.parametrize("teeth", [1, 2, 40])
def test_a_square_gets_its_true_error(square, teeth):
    network, error = foreign.disguise(foreign.square_network(teeth, square)), Fraction(1, 4 ** (teeth + 1))
    assert bound(network, SQUARE, Box.cube(1), error) == error


@pytest.mark.parametrize("square", foreign.SQUARES)
@pytest.mark.parametrize("polarisation", foreign.POLARISATIONS)
def test_a_product_gets_its_true_error(square, polarisation):
    network = foreign.disguise(foreign.product_network(2, 25, square=square, polarisation=polarisation))
    question = Question(network, Polynomial.product(2), Box.cube(2), Fraction(WORST_RIPPLES[polarisation], 4**26))
    near_the_corner = list(itertools.product([Fraction(step, 2**26) for step in range(5)], repeat=2))
    assert bound(network, question.target, question.box, question.eps) == question.worst_of(near_the_corner).lower


@pytest.mark.parametrize("polarisation", foreign.POLARISATIONS)
@pytest.mark.parametrize(("chain", "clipped"), [(False, False), (False, True), (True, False), (True, True)])
def test_the_errors_of_sixteen_factors_only_add(polarisation, chain, clipped):
    network = foreign.product_network(16, 9, polarisation=polarisation, chain=chain, clipped=clipped)
    eps = Fraction(15 * WORST_RIPPLES[polarisation], 4**10)
    assert bound(foreign.disguise(network), Polynomial.product(16), Box.cube(16), eps) <= eps


@pytest.mark.parametrize("style", ["compact", "paper"])
def test_a_zero_factor_gives_exactly_zero(style):
    network = foreign.disguise(product_network(5, "1e-6", style))
    faces = [Box.cube(5).with_side(axis, Fraction(0), Fraction(0)) for axis in range(5)]
    assert [bound(network, Polynomial.constant(5), face, 0) for face in faces] == [0] * 5


@pytest.mark.parametrize(
    ("style", "dim", "degree", "eps"),
    [
        *[("compact", 1, degree, "1e-9") for degree in (2, 3, 4, 6, 7)],
        ("compact", 1, 3, "1e-3"),
        ("compact", 6, 1, "1e-5"),
        ("compact", 3, 1, "2^-23"),
        ("compact", 3, 5, "1e-8"),
        ("compact", 3, 10, "1e-3"),
        ("compact", 32, 3, "1e-12"),
        ("paper", 1, 6, "1e-9"),
        ("paper", 4, 2, "1e-2"),
        ("paper", 8, 3, "1e-9"),
    ],
)
def test_lemma1_networks_are_proved_everywhere(style, dim, degree, eps):
    network, target = foreign.disguise(bspline_network(dim, degree, eps, style)), TensorBSpline(dim, degree)
    assert bound(network, target, Box.everywhere(dim), eps) <= exact(eps)
    assert {bound(network, Polynomial.constant(dim), outside, 0) for outside in target.outside} == {0}


@pytest.mark.parametrize("polarisation", foreign.POLARISATIONS)
@pytest.mark.parametrize("clipped", [False, True])
def test_other_peoples_sums_of_truncated_powers(polarisation, clipped):
    network = foreign.disguise(foreign.spline_network(2, 3, 12, polarisation=polarisation, clipped=clipped))
    assert bound(network, TensorBSpline(2, 3), Box.everywhere(2), "3e-5") <= exact("3e-5")


@pytest.mark.parametrize("style", ["compact", "paper"])
@pytest.mark.parametrize(("degree", "eps", "dtype"), [(2, "1e-9", "float64"), (4, "1e-3", "float32")])
def test_rounded_weights_cost_only_their_rounding(style, degree, eps, dtype):
    network = bspline_network(3, degree, exact(eps) / 2, style).rounded(dtype)
    assert bound(network, TensorBSpline(3, degree), Box.everywhere(3), eps) <= exact(eps)


def test_teeth_of_another_shape_need_no_rule_of_their_own():
    [x] = inputs(1)
    folded = value = x
    for level in range(12):
        first, second, third = (relu(folded - Fraction(knot, 3)) for knot in range(3))
        value = relu(value) - (2 * first - 2 * second - 2 * third) / 3 / 9**level
        folded = 3 * first - 6 * second + 6 * third
    error = Fraction(1, 4 * 9**12)
    assert bound(assemble([x], value), SQUARE, Box.cube(1), error) == error


def test_a_small_leak_does_not_spoil_the_bound_on_the_error():
    network = with_addition(bspline_network(5, 2, "1e-2"), lambda xs: relu(1 - absolute(xs[-1] - 10**9)) / 10**30)
    assert bound(network, TensorBSpline(5, 2), Box.everywhere(5), "2e-2") <= exact("2e-2")


def test_a_disguised_network_equals_the_original():
    network = foreign.spline_network(2, 2, 5)
    assert bound(foreign.disguise(network), OtherNetwork(network), Box.everywhere(2), 0) == 0


def test_work_that_was_broken_off_is_taken_up_again():
    network = product_network(8, "1e-6")
    question = network, Polynomial.product(8), Box.cube(8), "1e-6"
    attempts = [bound(*question, steps=9000) for _ in range(30)]
    assert attempts[0] == math.inf
    assert attempts[-1] <= exact("1e-6")


@pytest.mark.parametrize("interruption", [AlarmError, KeyboardInterrupt])
def test_work_that_was_interrupted_in_the_middle_of_a_step_is_dropped(interruption, monkeypatch):
    def halfway(rewriting):
        rewriting._values += [[rewriting._values[0][0]._replace(form={})]] * len(network.layers)
        raise interruption

    network = foreign.square_network(3)
    with monkeypatch.context() as patch, pytest.raises(interruption):
        patch.setattr(Rewriting, "work", halfway)
        list(prove_by_algebra(Question(network, SQUARE, Box.cube(1), Fraction(1)), Budget()))
    assert bound(network, Polynomial.constant(1), Box.cube(1), 0) == 1


def test_a_piece_is_bounded_whatever_its_degree():
    rng = random.Random(0)
    for degree in range(9):
        polynomial = fmpq_poly([fmpq(rng.randint(-99, 99), 7) for _ in range(degree + 1)])
        low, high = Piecewise([], [polynomial]).span((fmpq(-1), fmpq(4, 3)))
        values = [polynomial(fmpq(step, 300)) for step in range(-300, 401)]
        assert low <= min(values) <= max(values) <= high
        assert Piecewise([], [polynomial]).span((fmpq(2), fmpq(2))) == (polynomial(2), polynomial(2))
        assert high - low <= (max(values) - min(values)) * fmpq(21, 20)


def test_intervals_round_outwards():
    long = fmpq(3**400, 7**200)
    low, high = shortened((long, long))
    assert low < long < high < low * (1 + fmpq(1, 2**60))
    assert power((fmpq(-2), fmpq(1)), 2) == (0, 4)


def mutated(network, rng):
    """One weight or bias changed: by a hair, by a little or by a lot."""
    place = rng.randrange(len(network.layers))
    layer = network.layers[place]
    units = layer.units(Fraction)
    weights = {(row, column): weight for row, (terms, _) in enumerate(units) for column, weight in terms}
    biases = [bias for _, bias in units]
    change = rng.choice([-1, 1]) * Fraction(1, 2 ** rng.choice([0, 1, 2, 3, 5, 8, 13, 40]))
    if (kind := rng.randrange(4)) == 0:
        biases[rng.randrange(len(biases))] += change
    elif kind == 1:
        weights[rng.randrange(layer.shape[0]), rng.randrange(layer.shape[1])] = change
    else:
        weights[rng.choice(list(weights))] *= 1 + change
    changed = Layer.from_entries(layer.shape, [(*at, weight) for at, weight in weights.items()], biases)
    return Network((*network.layers[:place], changed, *network.layers[place + 1 :]))


def random_question(rng):
    how = {"square": rng.choice(list(foreign.SQUARES)), "polarisation": rng.choice(list(foreign.POLARISATIONS))}
    how.update(chain=rng.random() < 0.5, clipped=rng.random() < 0.5)
    teeth, dim, degree = rng.randint(1, 7), rng.randint(1, 3), rng.randint(1, 3)
    style, eps = rng.choice(["compact", "paper"]), Fraction(1, 4 ** (teeth + 1))
    network, target = rng.choice(
        [
            lambda: (foreign.square_network(teeth, how["square"]), SQUARE),
            lambda: (foreign.product_network(dim + 1, teeth, **how), Polynomial.product(dim + 1)),
            lambda: (product_network(dim + 1, eps, style), Polynomial.product(dim + 1)),
            lambda: (
                foreign.spline_network(dim, min(degree, 2), teeth, **how),
                TensorBSpline(dim, min(degree, 2)),
            ),
            lambda: (bspline_network(dim, degree, eps), TensorBSpline(dim, degree)),
        ]
    )()
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        network = mutated(network, rng)
    box = Box.everywhere(target.dim) if isinstance(target, TensorBSpline) else Box.cube(target.dim)
    for axis in range(target.dim):
        if rng.random() < 0.25:
            ends = [Fraction(rng.randint(-2, 14), 12) * rng.choice([1, 1, 3]) for _ in range(2)]
            box = box.with_side(axis, *sorted(rng.choice([ends, ends, ends[:1] * 2, [ends[0], -math.inf]])))
    if rng.random() < 0.2:
        target, eps = Polynomial.constant(target.dim), rng.choice([Fraction(0), Fraction(1)])
    return Question(network, target, box, eps * rng.choice([1, 4, 64])), teeth


def random_points(rng, box, teeth, count):
    """On grids as fine as the teeth, where errors peak and units switch, and at the ends."""

    def coordinate(low, high):
        start, stop = max(low, min(high, 0) - 1), min(high, max(low, 0) + 5)
        grid = 2 ** rng.choice([1, 3, teeth + 1, teeth + 2])
        x = Fraction(rng.randint(math.floor(start * grid), math.ceil(stop * grid)), grid)
        return min(max(rng.choice([x] * 6 + [x * 1000, stop - x / grid, start + x / grid]), low), high)

    return [tuple(coordinate(*side) for side in box.sides) for _ in range(count)]


@pytest.mark.parametrize("seed", range(8 * ROUNDS))
def test_no_bound_falls_below_an_exact_error(seed):
    rng, finite = random.Random(seed), 0
    for _ in range(20):
        question, teeth = random_question(rng)
        upper = bound(question.network, question.target, question.box, question.eps, 200_000)
        finite += upper < math.inf
        assert question.worst_of(random_points(rng, question.box, teeth, 150)).lower <= upper
    assert finite >= 5


@pytest.mark.parametrize("seed", range(8 * ROUNDS))
def test_the_normal_form_is_the_network_and_each_span_holds(seed):
    rng = random.Random(f"spans {seed}")
    for _ in range(10):
        question, teeth = random_question(rng)
        sides = [(as_end(low), as_end(high)) for low, high in question.box.sides]
        rewriting = Rewriting([layer.units(to_fmpq) for layer in question.network.layers], sides, Budget(300_000))
        try:
            list(rewriting.work())
            low, high = rewriting.ranges.span(rewriting.output)
        except BudgetSpentError:
            continue
        signals = [signal for alike in rewriting.store._signals.values() for signal in alike]
        for point in random_points(rng, question.box, teeth, 12):
            values = {atom: to_fmpq(x) for form, x in zip(rewriting.inputs, point, strict=True) for atom in form}
            values[ONE] = fmpq(1)
            for signal in sorted(signals, key=lambda signal: signal.lead.number):
                value = sum(weight * values[atom] for atom, weight in signal.form.items())
                assert signal.span[0] <= value <= signal.span[1]
                values.update((atom, atom(value)) for atom in signal.atoms)
                assert all(atom.span[0] <= values[atom] <= atom.span[1] for atom in signal.atoms)
            output = sum(weight * values[atom] for atom, weight in rewriting.output.items())
            assert low <= output == to_fmpq(question.network(*point)) <= high
