from fractions import Fraction

import numpy as np

from besovcheck import reference, takes

TINY = Fraction(1, 2**200)


def altered(change):
    return {"bspline": takes("exact")(lambda m, x: change(m, x, reference.bspline(m, x)))}


def basis_without_the_last_point(m, k, x):
    return reference.bspline_basis(m, k, x) * (x < 1)[..., None]


def basis_that_repeats_the_first_feature(m, k, x):
    return reference.bspline_basis(m, k, np.repeat(x[:, :1], x.shape[1], axis=1))


MUTANTS = [
    ("bspline.values", {"bspline": lambda m, x: reference.bspline(m, x).astype(np.float32)}),
    ("bspline.support", altered(lambda m, x, values: values + TINY * (x > m + 1))),
    ("bspline.range", altered(lambda m, x, values: values * (1 + TINY))),
    ("bspline.symmetry", altered(lambda m, x, values: values * (1 + TINY * x))),
    ("bspline.partition_of_unity", altered(lambda m, x, values: values * (1 - TINY))),
    ("bspline.two_scale", altered(lambda m, x, values: values + TINY * values**2)),
    ("bspline.basis", {"bspline_basis": basis_that_repeats_the_first_feature}),
    ("bspline.basis_partition_of_unity", {"bspline_basis": basis_without_the_last_point}),
]
