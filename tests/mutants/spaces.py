import math

import numpy as np

from besovcheck import reference
from plain_norms import lp, norm_with


def in_single_precision(values, p):
    return float(np.float32(lp(values, p)))


def sum_for_infinity(values, p):
    return lp(values, 1 if p == math.inf else p)


def mean_for_sum(values, p):
    return lp(values, p) / np.size(values) ** (1 / p)


def no_root_below_one(values, p):
    return lp(values, p) ** min(p, 1)


def signed_maximum(values, p):
    return max(np.max(values), 0) if p == math.inf else lp(values, p)


def exponent_halved_up_to_one(values, p):
    return lp(values, p / 2 if p <= 1 else p)


def scaled(function, factor):
    """The reference's enclosure, times a factor that depends on the arguments after the coefficients."""
    return lambda m, coefficients, *rest: np.multiply(function(m, coefficients, *rest), factor(m, *rest))


def lp_norm_at_midpoints(m, coefficients, p):
    value = reference.Sampled(reference.Expansion.from_arrays(m, coefficients), 1, 256).lp_norm(p).value
    return value * (1 - 1e-9), value * (1 + 1e-9)


def lp_norm_over_cells_of_length_one(m, coefficients, p):
    cells = 2 ** max(int(np.sum(level)) for level in coefficients)
    return np.multiply(reference.spline_lp_norm(m, coefficients, p), cells ** (1 / p))


def derivative_of_an_order_too_high(m, coefficients, order, p):
    return reference.spline_derivative_norm(m, coefficients, min(order + 1, m), p)


def modulus_with_steps_of_a_whole_cell(m, coefficients, order, t, p):
    cells = 2 ** max(coefficients)
    return reference.spline_modulus(m, coefficients, order, math.ceil(t * cells) / cells, p)


def seminorm_with_its_weight_twice(m, coefficients, s, p, q):
    return np.multiply(reference.spline_besov_seminorm(m, coefficients, s, p, q), 2 ** (max(coefficients) * s))


def sobolev_norm_as_a_plain_sum(m, coefficients, order, p):
    return np.sum([reference.spline_derivative_norm(m, coefficients, j, p) for j in range(order + 1)], axis=0)


def variation_in_the_mean_square(m, coefficients):
    if m == 0:
        return reference.spline_total_variation(m, coefficients)
    return reference.spline_derivative_norm(m, coefficients, 1, 2)


def modulus_that_takes_p_as_at_least_one(m, coefficients, order, t, p):
    return reference.spline_modulus(m, coefficients, order, t, max(p, 1))


def seminorm_that_is_always_finite(m, coefficients, s, p, q):
    lower, upper = reference.spline_besov_seminorm(m, coefficients, s, p, q)
    return (lower, upper) if upper < math.inf else (2**40, 2**40)


MUTANTS = [
    ("embedding.lp_value", {"spline_lp_norm": lp_norm_at_midpoints}),
    (
        "embedding.derivative_value",
        {"spline_derivative_norm": scaled(reference.spline_derivative_norm, lambda *_: 1.001)},
    ),
    (
        "embedding.modulus_value",
        {"spline_modulus": lambda m, c, r, t, p: reference.spline_modulus(m, c, r, t / r, p)},
    ),
    (
        "embedding.besov_value",
        {
            "spline_besov_seminorm": scaled(
                reference.spline_besov_seminorm, lambda m, s, p, q: math.log(2) ** (-1 / q)
            )
        },
    ),
    ("embedding.level_norm", {"spline_lp_norm": scaled(reference.spline_lp_norm, lambda *_: 1 + 1e-4)}),
    ("embedding.lebesgue", {"spline_lp_norm": lp_norm_over_cells_of_length_one}),
    ("embedding.sobolev", {"spline_derivative_norm": derivative_of_an_order_too_high}),
    ("embedding.modulus", {"spline_modulus": scaled(reference.spline_modulus, lambda m, r, t, p: r)}),
    ("embedding.bernstein", {"spline_modulus": modulus_with_steps_of_a_whole_cell}),
    ("embedding.holder", {"spline_holder_seminorm": scaled(reference.spline_holder_seminorm, lambda m, s: 2**s)}),
    ("embedding.equivalence", {"spline_besov_seminorm": seminorm_with_its_weight_twice}),
    ("embedding.sobolev_value", {"spline_sobolev_norm": sobolev_norm_as_a_plain_sum}),
    ("embedding.variation_value", {"spline_total_variation": variation_in_the_mean_square}),
    ("embedding.power_modulus", {"spline_modulus": modulus_that_takes_p_as_at_least_one}),
    ("embedding.jump_seminorm", {"spline_besov_seminorm": seminorm_that_is_always_finite}),
    ("embedding.whole_norms", {"spline_holder_norm": reference.spline_holder_seminorm}),
    ("erratum.x7", {"spline_besov_norm": lambda m, c, s, p, q: reference.spline_besov_norm(m, c, s, 1, q)}),
]
MUTANTS += [
    (id, {"sequence_norm": norm_with(**change)})
    for id, change in [
        ("embedding.norm", {"inner": in_single_precision}),
        ("embedding.larger_q", {"outer": sum_for_infinity}),
        ("embedding.larger_p", {"weight": lambda s, w, n, p: 2 ** (s * w - w / p)}),
        ("embedding.smaller_p", {"inner": mean_for_sum}),
        ("embedding.smaller_s", {"outer": exponent_halved_up_to_one}),
        ("embedding.coefficient", {"inner": signed_maximum}),
        ("embedding.triangle", {"inner": exponent_halved_up_to_one}),
        ("embedding.tail", {"inner": no_root_below_one}),
        ("embedding.tensor", {"depth": max}),
    ]
]
