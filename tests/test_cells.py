import math
import random
import time
from dataclasses import replace
from fractions import Fraction

import pytest

from besovcheck.certification.polynomials import parse_polynomial
from besovcheck.provers.boxes import prove_by_boxes
from besovcheck.provers.cells import prove_by_cells
from besovcheck.provers.difference import difference
from besovcheck.provers.interface import Bracket, Budget, Question
from besovcheck.provers.problem import Problem
from besovcheck.provers.sharing import prove_in_slabs
from besovcheck_properties.targets import Box, OtherNetwork, Polynomial, TensorBSpline
from besovcheck_reference.networks import compact, paper
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.wires import relu
from foreign_networks import disguise
from prover_cases import decided_by, dense_network, random_network, rescaled, with_addition, with_spike

HAIR = Fraction(1, 2**90)
ZERO = Network.from_arrays([([[0]], [0])])
IDENTITY = Network.from_arrays([([[1]], [0])])
ABSOLUTE = Network.from_arrays([([[1], [-1]], None), ([[1, 1]], None)])


def side(low, high):
    return Box((tuple(end if math.isinf(end) else Fraction(end) for end in (low, high)),))


def assert_error_is(truth, network, target, box, hair=HAIR):
    question = Question(network, target, box, truth)
    assert decided_by(prove_by_cells, question, 10**7).proves(truth)
    assert decided_by(prove_by_cells, replace(question, eps=truth - hair), 10**7).refutes(truth - hair)


@pytest.mark.parametrize("teeth", [0, 1, 4, 9])
@pytest.mark.parametrize("style", [compact, paper])
def test_a_square_is_decided_at_its_true_error(style, teeth):
    assert_error_is(Fraction(1, 4 ** (teeth + 1)), style.square(teeth), Polynomial.square(), Box.cube(1))


@pytest.mark.parametrize("exponents", [[-1000, 1000], [-1070], [1000]])
def test_weights_at_the_ends_of_the_floats_change_nothing(exponents):
    network = rescaled(paper.square(4), random.Random(0), exponents)
    assert_error_is(Fraction(1, 1024), network, Polynomial.square(), Box.cube(1))


def test_a_product_is_decided_at_its_true_error():
    assert_error_is(
        Fraction(1, 256), disguise(compact.product(2, Fraction(1, 256))), Polynomial.product(2), Box.cube(2)
    )


def test_a_rational_error_at_an_irrational_point():
    # x⁴ − 4x² is −4 at √2.
    assert_error_is(Fraction(4), ZERO, parse_polynomial("x^4 - 4*x^2", 1), side(0, 2))


def test_an_error_at_a_point_that_halving_never_reaches():
    assert_error_is(Fraction(4, 27), ZERO, parse_polynomial("x*(1-x)^2", 1), side(0, 1))


@pytest.mark.parametrize("bits", [30, 200, 2000])
def test_an_irrational_error_is_told_from_its_neighbours(bits):
    # x − x³ peaks at 2/√27.
    above = Fraction(math.isqrt(4 * 4**bits // 27) + 1, 2**bits)
    assert_error_is(above, IDENTITY, parse_polynomial("x^3", 1), side(0, 1), Fraction(1, 2**bits))


def test_a_spline_on_the_whole_line_is_bracketed_to_a_hair():
    question = Question(
        compact.bspline(1, 3, Fraction(1, 1000)), TensorBSpline(1, 3), Box.everywhere(1), Fraction(0)
    )
    bracket = decided_by(prove_by_cells, replace(question, width=HAIR))
    assert_error_is(bracket.upper, question.network, question.target, question.box)


def test_unbounded_sides():
    line = parse_polynomial("x + 1/3", 1)
    assert_error_is(Fraction(1, 3), ABSOLUTE, line, side(0, math.inf))
    assert_error_is(Fraction(7, 3), ABSOLUTE, parse_polynomial("-x - 1/3", 1), side(-math.inf, 1))
    for target in (line, Polynomial.square(), TensorBSpline(1, 2), OtherNetwork(IDENTITY)):
        found = decided_by(prove_by_cells, Question(ABSOLUTE, target, Box.everywhere(1), Fraction(10**50)))
        assert found.refutes(Fraction(10**50))
        assert found.is_endless


@pytest.mark.parametrize("style", [compact, paper])
@pytest.mark.parametrize("dim", [1, 2])
def test_the_support_is_proved_and_the_least_leak_is_found(style, dim):
    network = style.bspline(dim, 2, Fraction(1, 2))
    leaking = with_addition(network, lambda xs: relu(xs[0] - 10**40) * HAIR)
    for half in TensorBSpline(dim, 2).outside:
        question = Question(network, Polynomial.constant(dim), half, Fraction(0))
        assert decided_by(prove_by_cells, question).upper == 0
        is_leaking = half.sides[0][1] == math.inf
        assert (decided_by(prove_by_cells, replace(question, network=leaking)).lower > 0) == is_leaking


@pytest.mark.parametrize("shape", ["diamond", "hats", "pyramid"])
@pytest.mark.parametrize("width", ["1e-15", "1e-30"])
def test_no_spike_slips_between_cells(shape, width):
    network = with_spike(
        compact.product(2, Fraction(1, 64)), shape, [Fraction(1, 3), Fraction(5, 7)], Fraction(width)
    )
    question = Question(network, Polynomial.product(2), Box.cube(2), Fraction(1, 2))
    assert decided_by(prove_by_cells, question).refutes(question.eps)
    assert not decided_by(prove_by_boxes, question, 100_000).proves(question.eps)


def test_a_peak_inside_a_cell_is_found():
    bowl = parse_polynomial("1 - (x - 1/3)^2 - (y - 1/5)^2", 2)
    flat = Network.from_arrays([([[0, 0]], [0])])
    bracket = decided_by(prove_by_cells, Question(flat, bowl, Box.cube(2), Fraction(0), Fraction(1, 10**20)))
    assert 1 - Fraction(1, 10**20) <= bracket.lower <= 1 <= bracket.upper


@pytest.mark.parametrize("sizes", [(1, 200, 50), (2, 64, 64, 64), (3, 12, 12)])
def test_cells_and_boxes_agree_on_dense_networks(sizes):
    dim = sizes[0]
    question = Question(
        dense_network(sizes), Polynomial.product(dim), Box.cube(dim), Fraction(0), Fraction(1, 100)
    )
    by_cells, by_boxes = (decided_by(prover, question) for prover in (prove_by_cells, prove_by_boxes))
    assert question.is_answered_by(by_cells)
    assert question.is_answered_by(by_boxes)
    assert max(by_cells.lower, by_boxes.lower) <= min(by_cells.upper, by_boxes.upper)


def test_boxes_bracket_a_dense_network_in_six_dimensions():
    question = Question(
        dense_network([6, 24, 24]), Polynomial.product(6), Box.cube(6), Fraction(0), Fraction(1, 100)
    )
    assert question.is_answered_by(decided_by(prove_by_boxes, question))


def test_the_difference_of_two_networks_is_exact():
    rng = random.Random(0)
    for _ in range(40):
        first, second = (random_network(rng, [3, *[3] * rng.randint(0, 3)], "ties") for _ in range(2))
        point = [Fraction(rng.randint(-50, 50), 7) for _ in range(3)]
        assert difference(first, second, Budget())(*point) == first(*point) - second(*point)


def test_a_network_equals_its_disguise_in_any_dimension():
    network = dense_network([20, 16, 16])
    assert difference(network, disguise(network), Budget()).size.nonzeros == 0


@pytest.mark.parametrize("width", [None, Fraction(1, 1000)])
def test_processes_share_a_proof(width):
    question = Question(
        compact.bspline(2, 2, Fraction(1, 20)), TensorBSpline(2, 2), Box.everywhere(2), Fraction(1, 20), width
    )
    budget, best = Budget(deadline=time.monotonic() + 100, cores=2), Bracket()
    for found in prove_in_slabs(Problem.of(question, budget), budget, best):
        best = best.tightened(found)
    assert question.is_answered_by(best)
    assert best.upper >= decided_by(prove_by_cells, replace(question, width=Fraction(1, 10**6))).lower
