"""Evaluating expansions, and compiling them."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from besovcheck import InputError
from besovcheck.reference import Expansion, block_gain, bspline_network, compile_expansion, tensor_bspline
from besovcheck_reference.exact import exact_array
from besovcheck_reference.splines import evaluation


def random_expansion(dim, degree, levels, count, seed=0):
    rng = np.random.default_rng(seed)
    cells = {level: 2 ** np.broadcast_to(level, dim) for level in levels}
    terms = {
        level: (rng.integers(-degree, cells[level], (count, dim)), rng.normal(size=count)) for level in levels
    }
    return Expansion.from_terms(dim, degree, terms)


def term_by_term(expansion, x):
    return sum(
        value * tensor_bspline(expansion.degree, levels, position, x)
        for levels, positions, values in expansion.terms()
        for position, value in zip(positions, exact_array(values) if x.dtype == object else values, strict=True)
    )


def points_on_the_terms(expansion, rng):
    inside = [
        (positions + rng.uniform(0, expansion.degree + 1, positions.shape)) / np.exp2(levels)
        for levels, positions, _ in expansion.terms()
    ]
    corners = np.outer([0, 1], np.ones(expansion.dim))
    return np.concatenate([*inside, corners, rng.random((300, expansion.dim))]).clip(0, 1)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("dim", "degree", "levels"),
    [
        (1, 3, [0, 2, 3, 9, 15, 40]),
        (1, 3, [20]),
        (1, 3, [1, (1,), (4,)]),
        (2, 3, [0, 1, 3, 7, 25]),
        (2, 1, [(0, 0), (1, 0), (0, 2), (2, 1), (0, 30), (9, 9)]),
        (4, 1, [(0, 0, 0, 0), (1, 0, 2, 0), (0, 12, 0, 1), 3]),
    ],
)
def test_every_path_agrees_with_the_sum_of_terms(dim, degree, levels, compiled, monkeypatch):
    monkeypatch.setattr(evaluation, "_WORTH_COMPILING", 1 if compiled else 2**60)
    expansion = random_expansion(dim, degree, levels, 12)
    x = points_on_the_terms(expansion, np.random.default_rng(1))
    wanted = term_by_term(expansion, x)
    np.testing.assert_allclose(expansion(x[:3]), wanted[:3], atol=1e-13)
    np.testing.assert_allclose(expansion(x), wanted, atol=1e-13)


def test_exact_and_mpmath_points_give_their_own_kind():
    expansion = random_expansion(2, 2, [0, (1, 3)], 9)
    x = exact_array([["1/3", "5/7"], [1, 0]])
    wanted = term_by_term(expansion, x)
    assert expansion(x).tolist() == wanted.tolist()
    with mpmath.workprec(200):
        [found] = expansion([[mpmath.mpf(1) / 3, mpmath.mpf(5) / 7]])
        assert abs(found * wanted[0].denominator / wanted[0].numerator - 1) < 2**-190


def test_zeros_are_not_terms():
    nothing = Expansion.from_terms(1, 1, {3: ([[1], [1]], [2, -2])})
    assert (len(nothing), nothing([0.2, 1]).tolist()) == (0, [0, 0])
    assert compile_expansion(nothing, "1e-3")(Fraction(1, 5)) == 0


@pytest.mark.parametrize("style", ["compact", "paper"])
def test_a_compiled_network_is_exactly_the_sum_of_its_blocks(style):
    expansion = random_expansion(2, 2, [0, (2, 1)], 3)
    network, block = compile_expansion(expansion, "1/100", style), bspline_network(2, 2, "1/100", style)
    x = exact_array(points_on_the_terms(expansion, np.random.default_rng(2))[:6])
    for point, value in zip(x, expansion(x), strict=True):
        assert network(*point) == sum(
            Fraction(alpha) * block(*(point * [2**level for level in levels] - position.tolist()))
            for levels, positions, alphas in expansion.terms()
            for position, alpha in zip(positions, alphas, strict=True)
        )
        assert abs(network(*point) - value) <= block_gain(expansion) / 100


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Expansion.from_arrays(1, {1: [1, 2]}), r"needs the shape \(3,\)"),
        (lambda: Expansion.from_arrays(1, {0: [1, np.nan]}), "NaN"),
        (lambda: Expansion.from_arrays(1, {(0, 0): [1, 2]}), "must have 1 entries"),
        (lambda: Expansion.from_terms(1, 1, {1: ([[2]], [1])}), "each position"),
        (lambda: Expansion.from_terms(2, 1, {40: ([[2, 2]], [1])}), "more than 2\\^62"),
        (lambda: Expansion.from_arrays(1, {0: [1, 2]})([[0.5, 0.5]]), r"shape \(n, 1\)"),
        (lambda: Expansion.from_arrays(1, {0: [1, 2]})([-0.5]), "got -0.5"),
        (lambda: compile_expansion(Expansion.from_arrays(3, {21: np.ones(2**21 + 3)}), "1e-9"), "GB; at most"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
