"""The quasi-interpolant, the decompositions, and calling a user's function."""

import math
from fractions import Fraction
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest

from besovcheck import InputError, Verdict, takes
from besovcheck.engine import PROFILES, check
from besovcheck.reference import Expansion, bspline, decompose, decompose_mixed, quasi_interpolant
from besovcheck_properties.catalogue import catalogue
from besovcheck_reference.splines.decomposition import details_at, whole_details
from besovcheck_reference.splines.quasi_interpolant import QuasiInterpolant
from besovcheck_reference.splines.sampling import sample


def rough(x):
    return np.abs(x @ np.arange(1, x.shape[1] + 1) - 0.7) ** 0.5


def plain_quasi_interpolant(f, d, m, k, dtype=np.float64):
    """The normal equations on one cell, with Gauss's rule, as someone would write them from the docs."""
    nodes, weights = np.polynomial.legendre.leggauss(m + 2)
    nodes = (nodes + 1) / 2
    pieces = bspline(m, nodes + m - np.arange(m + 1)[:, None]).astype(dtype)
    loads = pieces * weights.astype(dtype)
    projection = np.linalg.solve(loads @ pieces.T, loads)
    lines = [((np.arange(2**level)[:, None] + nodes) / 2**level).ravel().astype(dtype) for level in k]
    array = f(np.stack(np.meshgrid(*lines, indexing="ij"), -1).reshape(-1, d)).reshape(list(map(len, lines)))
    for level in k:
        matrix = np.zeros((2**level + m, 2**level, m + 2), dtype)
        for j in range(-m, 2**level):
            cell = min(max(j + m // 2, 0), 2**level - 1)
            matrix[j + m, cell] = projection[j + m - cell]
        array = np.tensordot(array, matrix.reshape(len(matrix), -1), (0, 1))
    return array


@pytest.mark.parametrize("degree", [0, 1, 2, 3, 4])
def test_it_is_the_l2_projection_on_the_stated_cell(degree):
    def f(x):
        return (np.floor(8 * x[:, 0]) + 1) * x[:, 0] ** (degree + 2)

    found = quasi_interpolant(f, 1, degree, 3, nodes=degree + 3)
    np.testing.assert_allclose(found, plain_quasi_interpolant(f, 1, degree, (3,)), atol=1e-7)


@pytest.mark.parametrize(
    "function",
    [
        plain_quasi_interpolant,
        takes(dtype="float32")(lambda *arguments: plain_quasi_interpolant(*arguments, np.float32)),
        lambda f, d, m, k: quasi_interpolant(f, d, m, k, window=m + 1),
        takes("exact")(lambda f, d, m, k: quasi_interpolant(f, d, m, k, window=m + 1, numbers="exact")),
    ],
    ids=["plain", "float32", "wide", "wide and exact"],
)
def test_other_correct_operators_raise_no_alarm(function):
    functions = SimpleNamespace(quasi_interpolant=function)
    results = [check(p, functions, 2, PROFILES["quick"]) for p in catalogue() if p.needs == ("quasi_interpolant",)]
    assert {result.verdict for result in results} == {Verdict.PASSED}, results


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize(("dim", "degree", "window"), [(1, 0, 1), (1, 3, 4), (2, 2, 1), (2, 3, 2), (3, 1, 2)])
def test_chosen_positions_agree_with_whole_levels(dim, degree, window, mixed):
    operator = QuasiInterpolant(rough, dim, degree, window=window)
    for level, array in whole_details(operator, 3, mixed).items():
        indices = np.argwhere(np.random.default_rng(0).random(array.shape) < 0.7)
        np.testing.assert_allclose(details_at(operator, level, indices), array[tuple(indices.T)], atol=1e-9)


def test_rational_input_is_decomposed_exactly():
    def f(x):
        return abs(x[:, 0] - Fraction(1, 4)) * x[:, 1] / 3

    x = [[Fraction(2, 7), Fraction(5, 9)]]
    for levels in (decompose(f, 2, 1, 3, numbers="exact"), decompose_mixed(f, 2, 1, 3, numbers="exact")):
        assert Expansion.from_arrays(1, levels)(x).tolist() == f(np.array(x)).tolist()


def test_mpmath_goes_past_float_precision():
    with mpmath.workprec(200):
        levels = decompose(lambda x: x[:, 0] ** 3 * mpmath.pi, 1, 3, 2, numbers="mpmath")
        assert abs(levels[0][-1] - 6 * mpmath.pi) < 2**-180
        assert np.abs(levels[2]).max() < 2**-180


def raises_on_the_right(x):
    return [math.sqrt(0.9 - point) for point in x[:, 0]]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (raises_on_the_right, r"raised ValueError at x = \(0\.9\d+\)"),
        (lambda x: np.sqrt(0.9 - x), r"returned nan at x = \(0\.9\d+\)"),
        (lambda x: 1 / (x > 0.1), r"returned inf at x = \(0\.0"),
        (lambda x: np.ma.masked_greater(x, 0.9), r"returned nan at x = \(0\.9"),
        (lambda x: x * 1e308, "must give real numbers below 1e.270"),
        (lambda x: x * 1j, r"returned 0\.\d+j at x"),
        (lambda x: [None] * len(x), "returned None at x"),
        (lambda x: ["1"] * len(x), "returned '1' at x"),
        (lambda x: x.sum(), r"the shape \(\) for 16 points, the first being x = \(0\.0"),
        (lambda x: None, r"the shape \(\)"),
        (lambda x, y: x, "raised TypeError at x"),
        (lambda x: exit(0), "raised SystemExit at x"),
    ],
)
def test_a_misbehaving_function_is_reported_with_the_point(function, message):
    with pytest.raises(InputError, match=message):
        quasi_interpolant(function, 1, 1, 3)


def test_a_function_may_change_its_input_or_return_booleans():
    def step(x):
        x -= 0.5
        return x > 0

    np.testing.assert_allclose(quasi_interpolant(step, 1, 0, 1), [0, 1])


def test_a_level_too_large_is_refused_with_its_size():
    with pytest.raises(InputError, match=r"needs 68719476736 samples .* 550 GB"):
        decompose(rough, 3, 3, 10)


def test_a_grid_of_many_points_is_sampled_in_parts():
    line = np.linspace(0, 1, 100_000)
    values = sample(lambda x: x[:, 0] + x[:, 1], [np.array([[0.5], [1.0]]), line[None]])
    assert (values == [0.5 + line, 1 + line]).all()
