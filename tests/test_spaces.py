import math
import os
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from flint import arb, ctx

import plain_norms
from besovcheck import InputError, reference, takes
from besovcheck.engine import PROFILES, check
from besovcheck.reference import Sampled, ball_coefficients, gallery, sequence_norm
from besovcheck.report import Verdict
from besovcheck_properties.catalogue import catalogue
from besovcheck_properties.oracles.sequence_norms import norm
from besovcheck_reference.spaces.exponents import power

LONG = os.environ.get("BESOVCHECK_LONG")
OF_COEFFICIENTS = [prop for prop in catalogue() if prop.needs == ("sequence_norm",)]


@takes(dtype="float32")
def norm_in_float32(coefficients, s, p, q):
    value = plain_norms.sequence_norm(coefficients, *map(np.float32, (s, p, q)))
    assert value.dtype == np.float32
    return value


@takes(dim=(2, 2), degree=(2, 3), level=(1, 2), exponent=(1, 2), coefficient=("1/8", 8))
def norm_of_a_narrow_range(coefficients, s, p, q):
    assert all(1 <= exponent <= 2 or exponent == math.inf for exponent in (p, q))
    for array in coefficients.values():
        assert ((array == 0) | ((abs(array) >= 1 / 8) & (abs(array) <= 8))).all()
    return plain_norms.sequence_norm(coefficients, s, p, q)


@pytest.mark.parametrize(
    "implementation",
    [plain_norms, *(SimpleNamespace(sequence_norm=f) for f in (norm_in_float32, norm_of_a_narrow_range))],
    ids=["float64", "float32", "narrow"],
)
def test_plain_correct_code_raises_no_alarm(implementation):
    for prop in catalogue():
        if all(hasattr(implementation, name) for name in prop.needs):
            result = check(prop, implementation, 1, PROFILES["thorough" if LONG else "quick"])
            assert result.verdict in (Verdict.PASSED, Verdict.SKIPPED), result


@pytest.mark.parametrize(
    "change",
    [
        {"inner": lambda a, p: plain_norms.lp(a, max(p, 1))},
        {"outer": lambda a, q: plain_norms.lp(a, max(q, 1))},
        {"outer": lambda a, q: plain_norms.lp(a, min(q, 20))},
        {"weight": lambda s, w, n, p: 2 ** (s * w - w / p)},
        {"depth": max},
    ],
)
def test_a_fault_in_one_regime_is_found_whatever_the_seed(change):
    [prop] = [prop for prop in OF_COEFFICIENTS if prop.id == "embedding.norm"]
    functions = SimpleNamespace(sequence_norm=plain_norms.norm_with(**change))
    assert all(check(prop, functions, seed, PROFILES["quick"]).failed for seed in range(3))


@pytest.mark.parametrize("size", [1e-320, 1e-200, 1.0, 1e200, 1e308])
@pytest.mark.parametrize("p", ["1/50", "1", "3/2", "500", "inf"])
def test_nothing_overflows_on_the_way(size, p):
    coefficients = {3: np.array([size, -size / 2, 0, size / 4] * 2)}
    exact = {3: np.array([Fraction(entry) for entry in coefficients[3]])}
    with ctx.workprec(128):
        wanted = float(norm(exact, Fraction(0), math.inf if p == "inf" else Fraction(p), math.inf))
    assert sequence_norm(coefficients, 0, p, "1/3") == pytest.approx(wanted, rel=1e-13, abs=1e-322)


def test_kinds_of_array_agree():
    entries = [[-128, 3], [0, 4]]
    kinds = [entries, np.array(entries, np.int8), np.array(entries, np.float32).T, [["-128", "3"], ["0", "4"]]]
    assert {sequence_norm({0: kind}, 1, 1, 1) for kind in kinds} == {135.0}
    assert sequence_norm({}, 1, 1, 1) == sequence_norm({2: np.zeros(4)}, 1, 0.5, 0.5) == 0


@pytest.mark.parametrize(
    ("coefficients", "p", "message"),
    [
        ({0: [1.0]}, 0, "p must be positive"),
        ({0: [math.nan, 1]}, 1, "NaN"),
        ({0: [1, math.inf]}, 1, "infinite"),
        ({0: [1j]}, 1, "real number"),
        ({-1: [1]}, 1, "a level must be at least 0"),
        ({0: [1], (1,): [1]}, 1, "got both"),
        ({(0, 0): [1]}, 1, "one dimension"),
        ({0: [[1], [1, 2]]}, 1, "rows of one length"),
        ([1, 2], 1, "must be a dict"),
    ],
)
def test_bad_coefficients_are_named(coefficients, p, message):
    with pytest.raises(InputError, match=message):
        sequence_norm(coefficients, 1, p, 1)


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize(("p", "q", "per_level"), [(2, 2, None), (0.5, "inf", 1), ("inf", 0.5, 3)])
def test_draws_lie_on_the_sphere(mixed, p, q, per_level):
    draw = ball_coefficients(2, 2, 1.5, p, q, 3, mixed=mixed, per_level=per_level, radius=3, seed=5)
    assert sequence_norm(draw, 1.5, p, q) == pytest.approx(3)
    assert all(np.count_nonzero(array) == (per_level or array.size) for array in draw.values())


def test_the_power_of_a_ball_around_zero_holds_its_values():
    assert power(arb(0, 4), Fraction(3, 2)).contains(arb(0).union(arb(8)))


def test_a_spike_has_a_coefficient_of_norm_one():
    coefficients = reference.quasi_interpolant(gallery.spike(3, 2, 1.5, 0.5, dim=2), 2, 2, 3)
    assert sequence_norm({3: coefficients.round(9)}, 1.5, 0.5, 1) == pytest.approx(1)


@pytest.mark.parametrize(
    "function",
    [
        gallery.cusp(),
        gallery.cusp(1),
        gallery.jump(),
        gallery.spike(2, 1, 1, 1),
        gallery.blocks(),
        gallery.bumps(),
        gallery.heavisine(),
    ],
    ids=repr,
)
@pytest.mark.parametrize("p", [1, 2])
def test_moduli_fall_at_the_stated_smoothness(function, p):
    sampled = Sampled(function, 1, 2**18)
    coarse, fine = (sampled.modulus(3, 2.0**-octave, p).value for octave in (13, 14))
    assert math.log2(coarse / fine) == pytest.approx(function.smoothness(p), abs=0.1)


def test_the_signals_of_donoho_and_johnstone_have_their_printed_form():
    places = np.array([10, 13, 15, 23, 25, 40, 44, 65, 76, 78, 81]) / 100
    steps = np.array([40, -50, 30, -40, 50, -42, 21, 43, -31, 21, -42]) / 10
    heights = np.array([40, 50, 30, 40, 50, 42, 21, 43, 31, 51, 42]) / 10
    widths = np.array([5, 5, 6, 10, 10, 30, 10, 10, 5, 8, 5]) / 1000
    x = np.arange(201) / 200
    assert gallery.blocks()(x) == pytest.approx((1 + np.sign(x[:, None] - places)) / 2 @ steps)
    assert gallery.bumps()(x) == pytest.approx((1 + abs(x[:, None] - places) / widths) ** -4 @ heights)
    assert gallery.heavisine()([1 / 8, 3 / 8, 7 / 8]) == pytest.approx([4, -6, -4])
    assert gallery.doppler()([0.55]) == pytest.approx([-math.sqrt(0.55 * 0.45)])


@pytest.mark.parametrize(("mixed", "wanted"), [(False, (2, 1, "1/2")), (True, (2, "3/2", "3/2"))])
def test_a_draw_loses_smoothness_past_its_own_p(mixed, wanted):
    draw = gallery.ball_draw(2, 3, 2, 1, 1, 2, mixed=mixed)
    assert (draw.smoothness(1), draw.smoothness(2), draw.mixed_smoothness(2)) == tuple(map(Fraction, wanted))


def test_a_cusp_is_smoother_in_more_dimensions():
    assert (gallery.cusp(dim=3).smoothness(2), gallery.cusp(dim=3).mixed_smoothness(2)) == (2, Fraction(2, 3))


def test_doppler_is_roughest_at_its_ends():
    x = np.array([1e-7, 2e-7])
    for end in (x, 1 - x):
        near, far = gallery.doppler()(end)
        assert math.log2(far / near) == pytest.approx(gallery.doppler().smoothness("inf"), abs=1e-3)


@pytest.mark.parametrize(
    "function", [gallery.cusp(dim=2), gallery.tensor(gallery.jump(), gallery.jump("2/3"))], ids=repr
)
def test_mixed_moduli_fall_at_the_stated_smoothness(function):
    sampled = Sampled(function, 2, 2**18)
    coarse, fine = (sampled.mixed_modulus(2, [2.0**-octave] * 2, 2).value for octave in (5, 6))
    assert math.log2(coarse / fine) / 2 == pytest.approx(function.mixed_smoothness(2), abs=0.1)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gallery.cusp(centre=1), "strictly between"),
        (lambda: gallery.additive(gallery.jump(dim=2)), "of one variable"),
        (lambda: gallery.jump(dim=2)([0.5, 0.5]), r"shape \(n, 2\)"),
        (lambda: gallery.ball_draw(3, 1, 1, 1, 1, 20), "past the limit"),
    ],
)
def test_bad_gallery_input_is_named(build, message):
    with pytest.raises(InputError, match=message):
        build()
