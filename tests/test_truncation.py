"""Schedules, adaptive refinement and the estimate of the error."""

import math
from fractions import Fraction
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest

from besovcheck import InputError, Verdict, reference
from besovcheck.engine import PROFILES, check
from besovcheck.reference import (
    Expansion,
    adaptive_truncation,
    approximating_expansion,
    decompose,
    decompose_mixed,
    estimate_distance,
    truncation_schedule,
)
from besovcheck_properties.catalogue import catalogue
from besovcheck_reference.approximation import refinement


def cusp(x):
    return np.sqrt(np.linalg.norm(x - 0.3137, axis=1))


def test_the_bounds_admit_the_network_of_no_terms():
    bounds = reference.expansion_network_bounds(1, 2, 64, 1, 2, 2, False, 0, "1/8", 1)
    assert not reference.expansion_network({0: [0, 0, 0]}, 2, "1/8").size.excess_over(bounds)


def test_refinement_that_runs_short_of_samples_keeps_its_largest_leads(monkeypatch):
    options = {"dim": 2, "degree": 1, "smoothness": "0.8", "p": "1.2", "terms": 400}
    for name in ("SURVEY_SAMPLES", "_SAMPLES_A_LEAD"):
        monkeypatch.setattr(refinement, name, 0)

    def samples_and_tip():
        counts = []
        expansion = approximating_expansion(lambda x: counts.append(len(x)) or cusp(x), **options)
        return sum(counts), expansion([[0.3137, 0.3137]])

    many, tip = samples_and_tip()
    monkeypatch.setattr(refinement, "_LEVEL_SAMPLES", 300)
    few, rougher = samples_and_tip()
    assert few < many
    assert rougher == pytest.approx(tip, abs=0.01)


def test_schedules_by_hand():
    assert truncation_schedule(1, 1, 100, 1, 1, 2, False) == (4, [14, 10, 7, 5, 3, 2, 1, 1])
    assert truncation_schedule(2, 3, 200, 1, 2, 2, False) == (2, [])
    # T(2,1,2) = 45, and the two later layers keep 4·2 + 5·1 terms.
    assert truncation_schedule(2, 1, 58, "3/2", 1, 2, True) == (2, [2, 1])
    assert truncation_schedule(2, 1, 57, "3/2", 1, 2, True) == (1, [1])
    assert truncation_schedule(1, 1, 100, 1, 2 - Fraction(1, 10**30), 2, False) == (4, [49])


def float_schedule(d, m, N, s, p, r, mixed):
    delta = (1 if mixed else d) * max(1 / p - 1 / r, 0)
    nu = (s - delta) / (2 * delta) if delta else math.inf
    if not mixed:
        K = max(K for K in range(64) if sum((2**k + m) ** d for k in range(K + 1)) <= N / 2)
        quotas = [int(N / 2 * (1 - 2**-nu) * 2 ** (-nu * i)) for i in range(400)] if delta else []
        return K, [quota for quota in quotas if quota]
    for K in reversed(range(N.bit_length())):
        quotas = [math.ceil(2 ** (K - nu * i)) for i in range(1, math.ceil(K / nu) + 1)]
        later = sum(n * math.comb(w + d - 1, w) for w, n in enumerate(quotas, K + 1))
        if reference.sparse_grid_size(d, m, K) + later <= N:
            return K, quotas
    raise AssertionError


def test_plain_float_code_raises_no_alarm():
    functions = SimpleNamespace(
        truncation_schedule=float_schedule,
        adaptive_truncation=lambda *arguments: adaptive_truncation(*arguments),
        linear_truncation=lambda *arguments: reference.linear_truncation(*arguments),
        expansion_network=lambda *arguments: reference.expansion_network(*arguments).rounded("float64"),
    )
    served = (p for p in catalogue() if p.family == "approximation" and {*p.needs} <= vars(functions).keys())
    results = [check(p, functions, 3, PROFILES["quick"]) for p in served]
    assert {result.verdict for result in results} == {Verdict.PASSED}, results


@pytest.mark.parametrize(
    ("dim", "smoothness", "terms", "mixed", "last"),
    [(1, "3/2", 100, False, 11), (2, "9/4", 200, False, 8), (2, "3/2", 400, True, 6)],
)
def test_refinement_finds_what_the_whole_decomposition_would_keep(
    dim, smoothness, terms, mixed, last, monkeypatch
):
    monkeypatch.setattr(refinement, "SURVEY_SAMPLES", 0)

    def f(x):
        return cusp(x) * (1 + x[:, 0])

    found = approximating_expansion(f, dim=dim, degree=3, smoothness=smoothness, p=1, terms=terms, mixed=mixed)
    levels = (decompose_mixed if mixed else decompose)(f, dim, 3, last, window=4)
    wanted = adaptive_truncation(levels, 3, terms, smoothness, 1, 2)
    assert len(wanted) > 4
    for level, array in wanted.items():
        np.testing.assert_allclose(found.levels[level].dense(), array, atol=1e-9)


def test_fine_levels_cost_no_more_than_coarse_ones():
    calls = []
    expansion = approximating_expansion(
        lambda x: calls.append(len(x)) or cusp(x), dim=2, degree=3, smoothness=2, p=1, terms=10_000
    )
    assert max(expansion.levels) > 25
    assert sum(calls) < 2 * 10**6


@pytest.mark.parametrize("degree", [2, 3])
def test_adaptive_beats_linear_on_a_cusp_by_the_predicted_rate(degree):
    budgets, slopes = (32, 128, 512, 2048), []
    for linear in (False, True):
        options = {"dim": 1, "degree": degree, "smoothness": "3/2", "p": 1, "linear": linear}
        errors = [estimate_distance(cusp, approximating_expansion(cusp, terms=n, **options)) for n in budgets]
        slopes.append(np.polyfit(np.log(budgets), np.log(errors), 1)[0])
    assert slopes[0] < -1.5
    assert slopes[1] == pytest.approx(-1, abs=0.2)


def test_the_same_code_refines_in_exact_numbers_and_in_mpmath(monkeypatch):
    monkeypatch.setattr(refinement, "_SLOW_SURVEY_SAMPLES", 0)
    options = {"dim": 1, "degree": 2, "smoothness": "3/2", "p": 1, "terms": 30}
    x = [Fraction(3, 10), Fraction(1, 3), Fraction(9, 10)]
    exact = approximating_expansion(lambda x: abs(3 * x - 1), numbers="exact", **options)(x)
    floats = approximating_expansion(lambda x: abs(3 * x - 1), **options)(np.array(x, float))
    np.testing.assert_allclose(floats, exact.astype(float), atol=1e-13)
    with mpmath.workprec(200):
        precise = approximating_expansion(lambda x: abs(3 * x - 1), numbers="mpmath", **options)(x)
    assert np.abs(precise - exact).max() < 2**-180


@pytest.mark.parametrize("r", [Fraction(1, 2), 1, 2, math.inf])
def test_the_estimate_sees_an_error_that_uniform_points_would_miss(r):
    needle = Expansion.from_terms(2, 1, {20: ([[5, 70000]], [3.0]), 0: ([[0, 0]], [1e-40])})
    wanted = 3 if r == math.inf else 3 * (2.0**-20 * 2 / (r + 1)) ** (2 / r)
    assert estimate_distance(lambda x: 0 * x[:, 0], needle, r) == pytest.approx(wanted, rel=0.03)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"smoothness": "1/2", "p": 1, "dim": 2}, r"s > d\(1/p − 1/r\)₊ .* above 1, or p above 4/3"),
        ({"smoothness": 2}, r"m − 1 \+ 1/p\), which is 3/2, got s = 2; take degree 3, or a smoothness below 3/2"),
        ({"degree": 0}, "take degree 2$"),
        ({"p": "1/2", "r": "1/2"}, r"s > d\(1/p − 1\)₊ .* above 1, or p above 1/2"),
        ({"terms": 5}, r"at least 2\(m\+1\)\^d = 6 terms, got 5"),
        ({"terms": 8, "dim": 2, "mixed": True}, r"at least \(m\+1\)\^d = 9 terms"),
        ({"degree": 10, "dim": 2, "terms": 300}, "would swamp the function; take a lower degree"),
        ({"p": 0}, "p must be positive"),
        ({"smoothness": "inf"}, "smoothness is infinite"),
        ({"dim": 9, "terms": 10**8}, "GB, past the limit"),
    ],
)
def test_parameters_outside_the_theorems_are_refused_with_a_way_out(changes, message):
    with pytest.raises(InputError, match=message):
        approximating_expansion(cusp, **{"dim": 1, "degree": 2, "smoothness": 1, "terms": 100, **changes})
