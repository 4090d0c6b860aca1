"""patsy's bs. `besovcheck run examples/patsy_bs.py` passes."""

import numpy as np
from patsy import bs


def bspline_basis(m, k, x):
    # patsy repeats its end knots. They go outside [0,1], and the columns that they touch are dropped.
    knots = np.arange(-m - 1, 2**k + m + 2) / 2**k
    ends = {"lower_bound": knots[0], "upper_bound": knots[-1]}
    matrix = np.asarray(bs(x.ravel(), knots=knots[1:-1], degree=m, include_intercept=True, **ends))
    return matrix[:, m + 1 : 2 * m + 1 + 2**k].reshape(*x.shape, 2**k + m)
