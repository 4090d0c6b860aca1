"""SplineTransformer with linear extrapolation, which `besovcheck run` refutes in scikit-learn 1.9.1.

Inside [0,1] the option should change nothing. But at degree 1 with 3 knots and x = 0.25, the second feature gets
(0, 1.5, 0) where (0.5, 0.5, 0) is right.
"""

from sklearn.preprocessing import SplineTransformer

import besovcheck


@besovcheck.takes(degree=(1, 12))  # at degree 0 it raises an IndexError
def bspline_basis(m, k, x):
    corners = [[0.0] * x.shape[1], [1.0] * x.shape[1]]
    transformer = SplineTransformer(n_knots=2**k + 1, degree=m, extrapolation="linear").fit(corners)
    return transformer.transform(x).reshape(*x.shape, 2**k + m)
