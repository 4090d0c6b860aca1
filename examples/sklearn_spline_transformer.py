"""scikit-learn's SplineTransformer. `besovcheck run examples/sklearn_spline_transformer.py` passes."""

from sklearn.preprocessing import SplineTransformer


def bspline_basis(m, k, x):
    corners = [[0.0] * x.shape[1], [1.0] * x.shape[1]]
    transformer = SplineTransformer(n_knots=2**k + 1, degree=m).fit(corners)
    return transformer.transform(x).reshape(*x.shape, 2**k + m)
