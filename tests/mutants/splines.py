from fractions import Fraction

import numpy as np

from besovcheck import reference, takes
from besovcheck_reference.splines.levels import refine

TINY = Fraction(1, 2**200)


def altered(change):
    return {"bspline": takes("exact")(lambda m, x: change(m, x, reference.bspline(m, x)))}


def basis_without_the_last_point(m, k, x):
    return reference.bspline_basis(m, k, x) * (x < 1)[..., None]


def basis_that_repeats_the_first_feature(m, k, x):
    return reference.bspline_basis(m, k, np.repeat(x[:, :1], x.shape[1], axis=1))


@takes("exact")
def expansion_that_is_open_on_the_right(coefficients, m, x):
    return reference.expansion_values(coefficients, m, x) * (x < 1).all(axis=1)


@takes("exact")
def tensor_with_its_positions_reversed(m, k, j, x):
    return reference.tensor_bspline(m, k, j[::-1], x)


MUTANTS = [
    ("bspline.values", {"bspline": lambda m, x: reference.bspline(m, x).astype(np.float32)}),
    ("bspline.support", altered(lambda m, x, values: values + TINY * (x > m + 1))),
    ("bspline.range", altered(lambda m, x, values: values * (1 + TINY))),
    ("bspline.symmetry", altered(lambda m, x, values: values * (1 + TINY * x))),
    ("bspline.partition_of_unity", altered(lambda m, x, values: values * (1 - TINY))),
    ("bspline.two_scale", altered(lambda m, x, values: values + TINY * values**2)),
    ("bspline.basis", {"bspline_basis": basis_that_repeats_the_first_feature}),
    ("bspline.basis_partition_of_unity", {"bspline_basis": basis_without_the_last_point}),
    ("bspline.expansion", {"expansion_values": expansion_that_is_open_on_the_right}),
    ("bspline.tensor", {"tensor_bspline": tensor_with_its_positions_reversed}),
]


def nodes_to_three_decimals(f, d, m, k):
    return reference.quasi_interpolant(lambda x: f(np.round(x, 3)), d, m, k)


def clipped_to_the_range(f, d, m, k):
    return reference.quasi_interpolant(f, d, m, k).clip(-(8**d), 8**d)


def global_least_squares(f, d, m, k):
    lines = [(np.arange((m + 1) << level) + 0.5) / ((m + 1) << level) for level in k]
    array = f(np.stack(np.meshgrid(*lines, indexing="ij"), -1).reshape(-1, d)).reshape(list(map(len, lines)))
    for level, line in zip(k, lines, strict=True):
        array = np.tensordot(array, np.linalg.pinv(reference.bspline_basis(m, level, line)), (0, 1))
    return array


def differences_with_level_0(f, d, m, K):
    first = reference.quasi_interpolant(f, d, m, 0)
    return {0: first} | {
        k: reference.quasi_interpolant(f, d, m, k) - refine(first, m, [k] * d) for k in range(1, K + 1)
    }


def without_interactions(f, d, m, K):
    return {k: g for k, g in reference.decompose_mixed(f, d, m, K).items() if np.count_nonzero(k) < 2}


MUTANTS += [
    ("decomposition.reproduces", {"quasi_interpolant": nodes_to_three_decimals}),
    ("decomposition.linear", {"quasi_interpolant": clipped_to_the_range}),
    ("decomposition.local", {"quasi_interpolant": global_least_squares}),
    ("decomposition.telescopes", {"decompose": differences_with_level_0}),
    ("decomposition.mixed_telescopes", {"decompose_mixed": without_interactions}),
]
