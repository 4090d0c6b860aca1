"""SciPy's B-spline design matrix. `besovcheck run examples/scipy_design_matrix.py` passes."""

import numpy as np
from scipy.interpolate import BSpline


def bspline_basis(m, k, x):
    knots = np.arange(-m, 2**k + m + 1) / 2**k
    return BSpline.design_matrix(x.ravel(), knots, m).toarray().reshape(*x.shape, 2**k + m)


def bspline(m, x):
    # On the knots −m … 2m+1 the design matrix covers [0, m+1], and N_m is its column m.
    inside = (x >= 0) & (x < m + 1)
    matrix = BSpline.design_matrix(np.where(inside, x, 0), np.arange(-m, 2 * m + 2.0), m)
    return np.where(inside, matrix.toarray()[:, m], 0)
