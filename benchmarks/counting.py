"""Counts of sparse grids, point sets and norms, each beside what one would otherwise use."""

import importlib.util
import math
from functools import partial

import mpmath
import numpy as np
from flint import fmpz_poly
from timing import best_seconds, print_table

from besovcheck import reference


def size_by_series(dim, degree, level):
    return int(fmpz_poly([2**k + degree for k in range(level + 1)]).pow_trunc(dim, level + 1)(1))


def norm_by_numpy(coefficients, s, p, q):
    terms = [
        2 ** (k * (s - array.ndim / p)) * np.linalg.norm(array.ravel(), p) for k, array in coefficients.items()
    ]
    return np.linalg.norm(terms, q)


def points_by_chaospy(dim, level):
    import chaospy

    cube = chaospy.Iid(chaospy.Uniform(0, 1), dim)
    return chaospy.generate_quadrature(level, cube, rule="clenshaw_curtis", sparse=True, growth=True)[0].T


def lp_norm_by_quadrature(degree, coefficients, p):
    from scipy.integrate import quad
    from scipy.interpolate import BSpline

    [(level, array)] = coefficients.items()
    spline = BSpline(np.arange(-degree, 2**level + degree + 1) / 2**level, array, degree)
    cells = ((cell / 2**level, (cell + 1) / 2**level) for cell in range(2**level))
    return sum(quad(lambda x: abs(spline(x)) ** p, *cell, epsabs=0, epsrel=1e-5)[0] for cell in cells) ** (1 / p)


def log_bound_by_mpmath(depth, width, nonzeros, magnitude, radius):
    total = 0
    for layers in range(1, depth + 1):
        count = (width + 1) * (1 + (layers - 1) * width)
        cells = mpmath.ceil(layers * mpmath.mpf(magnitude * (width + 1)) ** layers / radius)
        total += mpmath.binomial(count, min(count, nonzeros)) * cells ** min(count, nonzeros)
    return float(mpmath.log(total))


def row(job, ours, peer, theirs, arguments, agree=math.isclose):
    assert agree(ours(*arguments), theirs(*arguments)), job
    mine, other = (best_seconds(partial(function, *arguments), 3) for function in (ours, theirs))
    return job, 1e3 * mine, peer, 1e3 * other, other / mine


def rows():
    for grid in [(5, 4, 10), (10, 3, 300), (100, 3, 2000)]:
        yield row(f"T{grid}", reference.sparse_grid_size, "FLINT series", size_by_series, grid, int.__eq__)
    if importlib.util.find_spec("chaospy"):
        for grid in [(2, 8), (5, 5), (10, 4)]:
            job, same = f"points, (d, level) = {grid}", lambda a, b: a.shape == b.shape
            yield row(job, reference.sparse_grid_points, "chaospy, with weights", points_by_chaospy, grid, same)
    size = (120, 10**4, 10**7, 128, 1e-6)
    yield row("log covering bound, L = 120", reference.log_covering_bound, "mpmath", log_bound_by_mpmath, size)
    coefficients = reference.ball_coefficients(2, 3, 1.5, 2, 2, 11)
    for p in (0.5, 1, 1.5, 2, math.inf):
        job = f"sequence norm, 5.6 million entries, p = {p}"
        yield row(job, reference.sequence_norm, "numpy.linalg.norm", norm_by_numpy, (coefficients, 1.5, p, 2))
    spline = {10: np.random.default_rng(0).standard_normal(2**10 + 3)}
    for p in (0.5, 1.5):
        job, inside = (
            f"L^{p} enclosure, 1024 cubic pieces",
            lambda ends, value: math.isclose(ends[0], value, rel_tol=1e-4),
        )
        yield row(
            job, reference.spline_lp_norm, "SciPy quad, no bound", lp_norm_by_quadrature, (3, spline, p), inside
        )


if __name__ == "__main__":
    print_table(["job", "ours, ms", "peer", "peer, ms", "peer / ours"], rows())
