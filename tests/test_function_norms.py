import math
import os
from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest

from besovcheck import InputError, reference
from besovcheck.engine import PROFILES, check
from besovcheck.reference import Expansion, Sampled, ball_coefficients, gallery
from besovcheck.report import Verdict
from besovcheck_properties.catalogue import catalogue
from besovcheck_properties.oracles.piecewise import Piecewise
from besovcheck_reference.exact import exact_array

LINE, HAT, STEP = {0: [0, 1]}, {1: [0, 1, 0]}, {1: [0, 1]}
SEEDS = range(200 if os.environ.get("BESOVCHECK_LONG") else 16)


def holds(enclosure, value, width):
    return enclosure.lower <= value <= enclosure.upper <= (1 + width) * enclosure.lower


def quadrature(function, p):
    """‖f‖_p by mpmath, between the breaks and the roots."""
    total = 0
    for piece, ends in zip(function.pieces, pairwise(function.breaks), strict=True):
        coefficients, (start, stop) = [float(c) for c in reversed(piece.coeffs())], map(float, ends)
        roots = sorted(root.real for root in np.roots(coefficients) if start < root.real < stop)
        total += mpmath.fp.quad(lambda x, c=coefficients: abs(np.polyval(c, x)) ** p, [start, *roots, stop])
    return total ** (1 / p)


@pytest.mark.parametrize("p", [1 / 16, 0.5, 1, 1.5, 7.25, 64])
def test_lp_norms_of_a_line_and_of_a_product(p):
    assert holds(reference.spline_lp_norm(1, {0: [-1, 1]}, p), (p + 1) ** (-1 / p), 1e-4)
    plane = {
        (1, 0): np.outer([0, 1, 0], [-1, 1]) / 2,
        (0, 2): np.zeros((2, 5)),
        (2, 0): np.outer([0, 1, 2, 1, 0], [-1, 1]) / 4,
    }
    assert holds(reference.spline_lp_norm(1, plane, p), (p + 1) ** (-2 / p), 0.03)


@pytest.mark.parametrize("seed", SEEDS)
def test_enclosures_hold_quadratures_in_every_regime(seed):
    rng = np.random.default_rng(seed)
    degree, order, p = seed % 4, int(rng.integers(1, 5)), [0.5, 1.5, 0.75, 3][seed // 4 % 4]
    coefficients = ball_coefficients(1, degree, 0.5, 2, 2, int(rng.integers(1, 3)), per_level=2, seed=seed)
    spline = Piecewise.spline(degree, {k: exact_array(array) for k, array in coefficients.items()})
    assert holds(reference.spline_lp_norm(degree, coefficients, p, width=1e-3), quadrature(spline, p), 2e-3)
    t = Fraction(int(rng.integers(1, 100)), int(rng.choice([300, 30000])))
    lower, upper = reference.spline_modulus(degree, coefficients, order, t, p, width=0.2)
    sizes = [quadrature(spline.difference(order, t * share / 8), p) for share in range(1, 9)]
    assert max(sizes) <= upper * (1 + 1e-6)
    assert lower <= 1.1 * max(sizes)


@pytest.mark.parametrize(
    ("degree", "coefficients", "s", "p", "q", "value"),
    [
        (1, LINE, "1/2", "inf", 1, 4),
        (1, LINE, "99/100", "inf", 2, (50 + 50 / 99) ** 0.5),
        (1, LINE, "1/2", 1, "inf", 2 / 3**1.5),
        (1, HAT, 1, "inf", "inf", 4),
        (1, HAT, 2, 1, "inf", 6),
        (0, STEP, "1/2", 2, "inf", 1),
        (0, STEP, "1/4", 2, 1, 8 / 2**0.25),
        (0, STEP, "1/2", "1/2", 1, (2 / 3 + 2) / 2**1.5),
    ],
)
def test_besov_seminorms_worked_by_hand(degree, coefficients, s, p, q, value):
    assert holds(reference.spline_besov_seminorm(degree, coefficients, s, p, q, width=0.02), value, 0.02)


def test_finiteness_is_decided_exactly():
    barely = {0: [0, 1], 1: [0, Fraction(1, 2**3000), 0]}
    assert reference.spline_besov_seminorm(1, barely, 2, 1, 1) == (math.inf, math.inf)
    assert reference.spline_besov_seminorm(1, {2: [0, 1, 2, 3, 4]}, 9, 1, 1) == (0, 0)
    assert (
        reference.spline_sobolev_norm(1, HAT, 2, 1)
        == reference.spline_holder_norm(0, STEP, 0.1)
        == (math.inf,) * 2
    )
    assert reference.spline_besov_norm(2, {0: [0, 0, 0]}, 1, 1, 1) == (0, 0)


def test_a_large_polynomial_part_costs_no_width():
    bump = {2: [0, 0, 0, 1, 0, 0, 0]}
    alone, raised = (
        reference.spline_besov_seminorm(3, c, 2.5, 2, 2) for c in (bump, {0: [1e15, 3e15, 5e15, 7e15], **bump})
    )
    assert raised == pytest.approx(alone)


@pytest.mark.parametrize(
    "size", [Fraction(1, 10**400), Fraction(1, 10**300), Fraction(10**300), Fraction(10**400)]
)
def test_ends_round_outward_past_the_range_of_floats(size):
    lower, upper = reference.spline_lp_norm(0, {0: [size]}, 2)
    assert lower <= size <= upper and lower < math.inf


def test_other_norms_of_a_hat():
    assert holds(reference.spline_total_variation(1, HAT), 2, 1e-5)
    assert holds(reference.spline_total_variation(0, {2: [1, -1, 0, 3]}), 6, 1e-5)
    assert holds(reference.spline_sobolev_norm(1, HAT, 1, 2), (1 / 3 + 4) ** 0.5, 1e-5)
    assert holds(reference.spline_holder_norm(1, HAT, "1/2"), 1 + 2**0.5, 0.05)
    assert holds(reference.spline_modulus(1, HAT, 1, "1e-30", "inf"), 2e-30, 0.05)
    assert holds(reference.spline_modulus(1, HAT, 2, 100, "inf"), 2, 0.05)


def test_estimates_agree_with_enclosures():
    coefficients = ball_coefficients(1, 3, 1, 2, 2, 3)
    sampled = Sampled(Expansion.from_arrays(3, coefficients), 1)
    for name, arguments in [
        ("lp_norm", [0.5]),
        ("modulus", [2, 0.1, 1]),
        ("besov_norm", [1.5, 2, 2]),
        ("sobolev_norm", [2, 3]),
        ("holder_norm", [1.5]),
        ("total_variation", []),
    ]:
        lower, upper = getattr(reference, f"spline_{name}")(3, coefficients, *arguments)
        assert 0.97 * lower <= getattr(sampled, name)(*arguments).value <= 1.03 * upper, name


def test_the_mixed_norm_of_a_tensor_is_the_product_of_norms():
    parts = gallery.cusp(), gallery.heavisine()
    factors = [Sampled(part, 1, 128).besov_norm(0.4, 2, 1).value for part in parts]
    whole = Sampled(gallery.tensor(*parts), 2, 128**2).mixed_besov_norm(0.4, 2, 1)
    assert whole.value == pytest.approx(math.prod(factors))
    assert "estimate" in str(whole)


def test_estimates_of_a_plane():
    sampled = Sampled(lambda x: 3 * x[:, 0] - 4 * x[:, 1], 2)
    assert sampled.total_variation().value == pytest.approx(5, rel=0.01)
    assert sampled.modulus(1, 0.25, "inf").value == pytest.approx(5 / 4, rel=0.03)
    assert sampled.mixed_modulus(1, (0.25, 0), "inf").value == pytest.approx(3 / 4)
    assert sampled.mixed_modulus(1, (0.25, 0.25), "inf").value == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        (1e9, Verdict.SKIPPED),
        ((0, 1e99), Verdict.REFUTED),
        ((0, math.inf), Verdict.REFUTED),
        ((2, 1), Verdict.REFUTED),
        ((math.nan, 1), Verdict.REFUTED),
        (None, Verdict.REFUTED),
    ],
)
def test_an_estimate_refutes_nothing_and_a_useless_enclosure_does_not_pass(result, verdict):
    [prop] = [prop for prop in catalogue() if prop.id == "embedding.lp_value"]
    assert check(prop, SimpleNamespace(spline_lp_norm=lambda *_: result), 0, PROFILES["quick"]).verdict is verdict


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: reference.spline_modulus(0, {0: [[1]]}, 1, 1, 1), "one variable only"),
        (lambda: reference.spline_lp_norm(2, HAT, 1), "needs the shape"),
        (lambda: reference.spline_lp_norm(1, HAT, 1000), "from 1/16 to 64"),
        (lambda: reference.spline_holder_norm(1, HAT, 1), "must not be an integer"),
        (lambda: reference.spline_modulus(0, {15: np.ones(2**15)}, 1, 1, 1), "up to level 14"),
        (lambda: Sampled(gallery.jump(), 1, 100).modulus(1, 1e-3, 1), "below the grid's spacing"),
        (lambda: Sampled(gallery.jump(dim=9), 9).besov_norm(3, 1, 1), "need at least"),
        (lambda: Sampled(lambda x: np.log(x - 0.5), 1), "returned nan at"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
