import math
import random
from fractions import Fraction

import pytest

from besovcheck.provers.interface import Budget, Question
from besovcheck.provers.portfolio import bracket_error
from besovcheck.provers.search import sample_and_climb, search
from besovcheck_properties.targets import Box, Polynomial, TensorBSpline
from besovcheck_reference.networks import compact, paper
from besovcheck_reference.networks.wires import carry, relu
from foreign_networks import disguise
from prover_cases import SPIKES, absolute, decided_by, dense_network, with_addition, with_spike


def centre(dim, top=1):
    rng = random.Random(dim)
    return [Fraction(rng.randint(100, 900), 1009) * top for _ in range(dim)]


def assert_refuted(question, steps=5_000_000):
    found = decided_by(search, question, steps)
    assert found.refutes(question.eps)
    assert found.witness in question.box
    assert abs(question.network(*found.witness) - question.target.exact([found.witness])[0]) == found.lower


@pytest.mark.parametrize("shape", SPIKES)
@pytest.mark.parametrize(("dim", "width"), [(2, "1e-15"), (2, "1e-40"), (8, "1e-9")])
def test_a_spike_in_a_product_is_found(shape, dim, width):
    eps = Fraction(1, 10**6)
    network = with_spike(compact.product(dim, eps), shape, centre(dim), Fraction(width), 3 * eps)
    assert_refuted(Question(disguise(network), Polynomial.product(dim), Box.cube(dim), eps))


@pytest.mark.parametrize("shape", ["diamond", "hats"])
def test_a_spike_in_a_spline_is_found(shape):
    eps = Fraction(1, 10**4)
    network = with_spike(compact.bspline(8, 3, eps), shape, centre(8, 4), Fraction(1, 10**9))
    assert_refuted(Question(network, TensorBSpline(8, 3), Box.everywhere(8), eps))


def test_a_spike_in_a_dense_network_is_found():
    network = with_spike(dense_network([8, 24, 24]), "rotated", centre(8), Fraction(1, 10**9), 100)
    assert_refuted(Question(network, Polynomial.product(8), Box.cube(8), Fraction(10)))


LEAKS = {
    "a ramp": lambda xs: relu(xs[-1] - 10**30) / 10**60,
    "a ramp past the floats": lambda xs: relu(0 - xs[0] - 10**400),
    "a distant hat": lambda xs: relu(1 - absolute(xs[1] + 10**12 + Fraction(1, 3))) / 10**40,
    "a distant bump": lambda xs: relu(1 - absolute(xs[0] - 10**6) - absolute(xs[1] + 777) - absolute(xs[2] - 2)),
    "a second kink": lambda xs: relu(carry(relu(xs[0] - 5), 3) - 10**100),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_far_outside_the_support_is_found(leak):
    network = with_addition(compact.bspline(4, 2, Fraction(1, 100)), LEAKS[leak])
    halves = [Question(network, Polynomial.constant(4), half, Fraction(0)) for half in TensorBSpline(4, 2).outside]
    assert any(decided_by(search, question, 300_000).lower for question in halves)


@pytest.mark.parametrize("teeth", [10, 40, 70])
def test_the_error_of_a_square_is_found_far_below_the_rounding_of_floats(teeth):
    eps = Fraction(99, 100) / 4 ** (teeth + 1)
    assert_refuted(Question(paper.square(teeth), Polynomial.square(), Box.cube(1), eps))


@pytest.mark.parametrize(("dim", "bits"), [(8, 20), (16, 30), (4, 70)])
def test_climbing_finds_far_more_than_sampling_in_a_deep_product(dim, bits):
    eps = Fraction(1, 2**bits)
    question = Question(compact.product(dim, eps), Polynomial.product(dim), Box.cube(dim), eps)
    assert decided_by(sample_and_climb, question).lower > eps / 3


def test_a_seed_and_a_number_of_steps_fix_the_answer():
    question = Question(
        dense_network([5, 20, 20]), Polynomial.product(5), Box.cube(5), Fraction(0), Fraction(1, 10**9)
    )
    budgets = Budget(150_000), Budget(150_000)
    first, second = (bracket_error(question, budget) for budget in budgets)
    assert first == second
    assert budgets[0].spent == budgets[1].spent


def test_a_box_beyond_the_floats_is_searched():
    box = Box(((Fraction(10**400), math.inf), (Fraction(1, 10**400), Fraction(2, 10**400))))
    assert_refuted(Question(dense_network([2, 4]), Polynomial.product(2), box, Fraction(1)))
