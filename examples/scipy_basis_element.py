"""SciPy's single B-spline. `besovcheck run examples/scipy_basis_element.py` refutes it.

By default `basis_element` continues its end pieces past the support, so the cubic gives −1/6 at x = −1.
With `extrapolate=False`, and NaN read as 0, it passes.
"""

import numpy as np
from scipy.interpolate import BSpline


def bspline(m, x):
    return BSpline.basis_element(np.arange(m + 2))(x)
