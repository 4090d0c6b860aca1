"""B-spline bases and one-dimensional expansions at a million points, beside SciPy."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline
from timing import best_seconds, print_table

from besovcheck.reference import Expansion, local_basis

RANDOM = np.random.default_rng(0)
POINTS = {"random": RANDOM.random(10**6), "sorted": np.linspace(0, 1, 10**6)}
HEADER = ("points", "ours, ms", "SciPy, ms", "ratio")


def knots(degree, level):
    return np.arange(-degree, 2**level + degree + 1) / 2**level


def race(ours, theirs):
    mine, peer = best_seconds(ours), best_seconds(theirs, repeats=2)
    return 1e3 * mine, 1e3 * peer, peer / mine


def bases():
    for degree, level in ((1, 3), (3, 3), (3, 8), (7, 5)):
        for name, x in POINTS.items():
            # SciPy is twice as fast when it may extrapolate, since it then skips a check of the range.
            theirs = partial(BSpline.design_matrix, x, knots(degree, level), degree, extrapolate=True)
            yield degree, level, name, *race(partial(local_basis, degree, level, x), theirs)


def one_level(degree, level):
    coefficients = RANDOM.normal(size=2**level + degree)
    return Expansion.from_arrays(degree, {level: coefficients}), knots(degree, level)


def around_a_point(degree, finest):
    """A full level 5, then eight terms a level around x = 0.3."""
    positions = {level: int(0.3 * 2**level) + np.arange(-5, 3) for level in range(6, finest + 1)}
    positions[5] = np.arange(-degree, 2**5)
    terms = {level: (j[:, None], RANDOM.normal(size=len(j))) for level, j in positions.items()}
    own = [(j[:, None] + np.arange(degree + 2)).ravel() / 2**level for level, j in positions.items()]
    return Expansion.from_terms(1, degree, terms), np.unique(np.concatenate(own))


def as_scipy(expansion, knots):
    """The same spline, by interpolation at the knots' running means."""
    degree = expansion.degree
    knots = np.concatenate([[0] * degree, knots[(knots >= 0) & (knots <= 1)], [1] * degree])
    sites = np.lib.stride_tricks.sliding_window_view(knots[1:-1], degree).mean(axis=1)
    return make_interp_spline(sites, expansion(sites), degree, knots)


def expansions():
    for name, (expansion, own_knots) in {
        "linear, level 4": one_level(1, 4),
        "cubic, level 4": one_level(3, 4),
        "cubic, level 9": one_level(3, 9),
        "cubic, adaptive to level 30": around_a_point(3, 30),
    }.items():
        spline = as_scipy(expansion, own_knots)
        for order, x in POINTS.items():
            np.testing.assert_allclose(expansion(x), spline(x), atol=1e-6)
            # A fresh expansion each time, so that its tables are paid for.
            yield name, order, *race(lambda f=expansion, x=x: replace(f)(x), partial(spline, x))


if __name__ == "__main__":
    print_table(("degree", "level", *HEADER), bases())
    print_table(("expansion", *HEADER), expansions())
