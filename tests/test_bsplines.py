"""Cardinal B-splines, and what the bspline properties make of other people's."""

import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from scipy.interpolate import BSpline

from besovcheck import InputError, Verdict, takes
from besovcheck.engine import PROFILES, check
from besovcheck.importing import import_source
from besovcheck.reference import bspline, bspline_basis, local_basis, tensor_bspline
from besovcheck_properties.catalogue import catalogue
from besovcheck_properties.oracles.truncated_powers import cardinal_bspline

EXAMPLES = Path(__file__).parent.parent / "examples"
PROPERTIES = {prop.id: prop for prop in catalogue() if prop.family == "bspline"}


@pytest.mark.parametrize(
    ("degree", "x", "value"), [(3, "1", "1/6"), (3, "2", "2/3"), (3, "9/10", "243/2000"), (6, "7/2", "5887/11520")]
)
def test_known_values_in_each_kind_of_number(degree, x, value):
    x, value = Fraction(x), Fraction(value)
    assert bspline(degree, x) == bspline(degree, str(x)) == value
    assert bspline(degree, float(x)) == pytest.approx(float(value), rel=1e-15)
    with mpmath.workprec(300):
        found = bspline(degree, mpmath.mpf(x.numerator) / x.denominator)
        assert abs(found * value.denominator - value.numerator) < 2**-280


@pytest.mark.parametrize("degree", [7, 30, 100])
def test_floats_keep_their_relative_accuracy_in_the_tails(degree):
    x = np.array([0.3, 1.1, degree / 2, degree + 0.7])
    wanted = [float(cardinal_bspline(degree, Fraction(point))) for point in x]
    np.testing.assert_allclose(bspline(degree, x), wanted, rtol=degree * 2**-51)


def test_integers_odd_shapes_and_values_that_are_not_finite():
    assert bspline(1, np.arange(4).reshape(2, 2)).tolist() == [[0, 1], [0, 0]]
    assert bspline(3, []).shape == (0,)
    np.testing.assert_equal(bspline(2, [np.nan, np.inf, -np.inf, 1e300]), [np.nan, 0, 0, 0])
    assert bspline_basis(0, 1, [[0, 1]]).tolist() == [[[1, 0], [0, 1]]]
    assert tensor_bspline(1, 1, (0, 0), [[0.5, 0.25], [7, 0.5]]).tolist() == [0.5, 0]


def test_local_basis_is_scipys_design_matrix():
    x = np.append(np.random.default_rng(0).random(20_000), [0, 0.5, 1])
    matrix = BSpline.design_matrix(x, np.arange(-3, 36) / 32, 3)
    first, values = local_basis(3, 5, x)
    np.testing.assert_array_equal(first, matrix.indices[::4])
    np.testing.assert_allclose(values.ravel(), matrix.data, atol=1e-15)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bspline(-1, [0]), "degree must be at least 0"),
        (lambda: bspline(2.5, [0]), "degree must be an integer"),
        (lambda: bspline(2, [None]), "x must be a real number"),
        (lambda: bspline(2, [1j]), "x must be a real number"),
        (lambda: bspline_basis(2, 1, [[1.5]]), r"in \[0, 1\], got 1.5"),
        (lambda: bspline_basis(2, 1, [[np.nan]]), "got nan"),
        (lambda: bspline_basis(2, 40, [[0.5]]), "use local_basis"),
        (lambda: tensor_bspline(2, 1, (0, 0), [0.5]), "must have 2 entries"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def cox_de_boor(m, x):
    rows = [((x >= j) & (x < j + 1)).astype(x.dtype) for j in range(m + 1)]
    for n in range(1, m + 1):
        rows = [((x - j) * rows[j] + (j + n + 1 - x) * rows[j + 1]) / n for j in range(m + 1 - n)]
    return rows[0]


def basis_from(function):
    return lambda m, k, x: function(m, 2**k * x[..., None] - np.arange(-m, 2**k, dtype=x.dtype))


def truncated_powers(m, x):
    terms = ((-1) ** j * math.comb(m + 1, j) * (x >= j) * np.maximum(x - j, 0) ** m for j in range(m + 2))
    return sum(terms) / math.factorial(m)


def folded_truncated_powers(m, x):
    return truncated_powers(m, np.minimum(x, m + 1 - x))


def scaled_basis_element(m, x):
    return np.nan_to_num(BSpline.basis_element(np.linspace(0, 1, m + 2), extrapolate=False)(x / (m + 1)))


def spline_transformer(extrapolation):
    from sklearn.preprocessing import SplineTransformer

    def basis(m, k, x):
        transformer = SplineTransformer(n_knots=2**k + 1, degree=m, extrapolation=extrapolation)
        return transformer.fit([[0] * x.shape[1], [1] * x.shape[1]]).transform(x).reshape(*x.shape, -1)

    return takes(degree=(1, 12))(basis)


def patsy_basis(m, k, x):
    """patsy repeats its end knots, so the uniform ones are given as inner knots, and their columns picked."""
    from patsy import bs

    options = {"degree": m, "include_intercept": True, "lower_bound": -m - 1, "upper_bound": m + 2}
    knots = np.arange(-m, 2**k + m + 1) / 2**k
    return np.stack([bs(column, knots=knots, **options)[:, m + 1 : -m - 1] for column in x.T], axis=1)


FLOAT32 = takes(dtype="float32")
CORRECT = {
    "Cox–de Boor": lambda: {"bspline": cox_de_boor, "bspline_basis": basis_from(cox_de_boor)},
    "Cox–de Boor, float32": lambda: {
        "bspline": FLOAT32(cox_de_boor),
        "bspline_basis": FLOAT32(basis_from(cox_de_boor)),
    },
    "folded truncated powers": lambda: {"bspline": folded_truncated_powers},
    "basis_element on [0,1]": lambda: {"bspline": scaled_basis_element},
    "a declared domain": lambda: {"bspline": takes(domain=(0, 2), degree=(1, 3))(truncated_powers)},
    "design_matrix": lambda: vars(import_source(EXAMPLES / "scipy_design_matrix.py")),
    "SplineTransformer": lambda: {"bspline_basis": spline_transformer("constant")},
    "patsy": lambda: pytest.importorskip("patsy") and {"bspline_basis": patsy_basis},
}


@pytest.mark.parametrize("name", CORRECT)
def test_correct_float_code_raises_no_alarm(name):
    functions = SimpleNamespace(**CORRECT[name]())
    results = [check(prop, functions, 1, PROFILES["quick"]) for prop in PROPERTIES.values()]
    assert {result.verdict for result in results} - {Verdict.SKIPPED} == {Verdict.PASSED}, results


FAULTY = {
    "SplineTransformer": lambda: ("bspline.basis", {"bspline_basis": spline_transformer("linear")}),
    "basis_element": lambda: ("bspline.support", vars(import_source(EXAMPLES / "scipy_basis_element.py"))),
    "truncated powers, masked": lambda: (
        "bspline.values",
        {"bspline": lambda m, x: np.where(x < m + 1, truncated_powers(m, x), 0)},
    ),
    "truncated powers, float32": lambda: ("bspline.support", {"bspline": FLOAT32(truncated_powers)}),
    "truncated powers, float32, on the support": lambda: (
        "bspline.values",
        {"bspline": takes(dtype="float32", domain=(0, 8), degree=(7, 7))(truncated_powers)},
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_published_faults_are_found_by_pinned_cases_alone(name):
    id, functions = FAULTY[name]()
    without_sampling = replace(PROPERTIES[id], given=None)
    result = check(without_sampling, SimpleNamespace(**functions), 0, PROFILES["quick"])
    assert result.verdict is Verdict.REFUTED
    assert " raised " not in result.message
