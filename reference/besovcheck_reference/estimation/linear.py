"""The linear rivals: at fixed tuning, a prediction is a sum of y with weights that depend on x alone."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from besovcheck_reference.errors import InputError, import_extra, require_integer
from besovcheck_reference.estimation.dictionary import tensor_rows
from besovcheck_reference.estimation.regressor import Floats, Integers, Regressor, positive_float
from besovcheck_reference.splines.cardinal import local_basis, locate

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_DENSE_SAMPLES = 12_000
"""scikit-learn holds three copies of the kernel matrix, which is 3.5 GB at this size."""
MAX_FEATURES = 2**22
MAX_BAND_ENTRIES = 2**27

_REACH = 9
_KERNEL_VALUES_AT_ONCE = 2**22
_PRIOR_WEIGHT = 1e-4
"""The weight of the mean of y in Nadaraya–Watson, where a sample at distance 0 has 1. It fills the gaps."""
_SIEVE_RIDGE = 1e-8


@dataclass(eq=False)
class KernelRidge(Regressor):
    """Kernel ridge regression with the kernel exp(−|x − x′|²/(2·bandwidth²)).

    For d ≥ 2 this is scikit-learn's. At d = 1 the same estimator is found from a banded system, in linear time.

    >>> KernelRidge(bandwidth=0.1, alpha=1).fit([0.5], [3]).predict([0.5]).round(6)
    array([1.5])
    """

    bandwidth: float = 0.1
    alpha: float = 1.0

    def _fit(self, x: Floats, y: Floats) -> None:
        self._bandwidth, alpha = positive_float("bandwidth", self.bandwidth), positive_float("alpha", self.alpha)
        if x.shape[1] == 1:
            self._weights = _banded_ridge(_gaussian_features(x, self._bandwidth), y, alpha)
            return
        if len(x) > MAX_DENSE_SAMPLES:
            raise InputError(f"kernel ridge takes at most {MAX_DENSE_SAMPLES} samples for d ≥ 2, got {len(x)}")
        library = import_extra("sklearn.kernel_ridge", "rates")
        self._dense = library.KernelRidge(alpha=alpha, kernel="rbf", gamma=0.5 / self._bandwidth**2).fit(x, y)

    def _predict(self, x: Floats) -> Floats:
        if x.shape[1] == 1:
            return np.asarray(_gaussian_features(x, self._bandwidth) @ self._weights)
        return np.concatenate([self._dense.predict(rows) for rows in _batches(x, len(self._dense.X_fit_))])


@dataclass(eq=False)
class NadarayaWatson(Regressor):
    """The mean of y, weighted by the kernel exp(−|x − x′|²/(2·bandwidth²)). Far from all samples, the plain mean.

    >>> NadarayaWatson(bandwidth=0.1).fit([0.4, 0.6], [1, 3]).predict([0.5]).round(6)
    array([2.])
    """

    bandwidth: float = 0.05

    def _fit(self, x: Floats, y: Floats) -> None:
        self._bandwidth, self._mean = positive_float("bandwidth", self.bandwidth), y.mean()
        self._x, self._sums = x.copy(), np.column_stack([y, np.ones_like(y)])
        if x.shape[1] == 1:
            self._sums = _gaussian_features(x, self._bandwidth).T @ self._sums

    def _predict(self, x: Floats) -> Floats:
        if x.shape[1] == 1:
            sums = _gaussian_features(x, self._bandwidth) @ self._sums
        else:
            from scipy.spatial.distance import cdist

            distances = (cdist(rows, self._x, "sqeuclidean") for rows in _batches(x, len(self._x)))
            sums = np.vstack([np.exp(part * (-0.5 / self._bandwidth**2)) @ self._sums for part in distances])
        return np.asarray((sums[:, 0] + _PRIOR_WEIGHT * self._mean) / (sums[:, 1] + _PRIOR_WEIGHT))


@dataclass(eq=False)
class SplineSieve(Regressor):
    """Least squares over all tensor B-splines on a uniform grid, with a ridge `alpha` for cells without data.

    >>> SplineSieve(cells=1, degree=1).fit([0, 0.5, 1], [1, 2, 3]).predict([0.25]).round(6)
    array([1.5])
    """

    cells: int = 8
    degree: int = 3
    alpha: float = _SIEVE_RIDGE

    def _fit(self, x: Floats, y: Floats) -> None:
        cells, degree = require_integer("cells", self.cells, 1), require_integer("degree", self.degree, 0, 12)
        if (count := (cells + degree) ** x.shape[1]) > MAX_FEATURES:
            raise InputError(
                f"the sieve would have {count} splines, past the limit of {MAX_FEATURES}; lower cells"
            )
        self._cells, self._degree = cells, degree
        self._weights = _banded_ridge(self._features(x), y, positive_float("alpha", self.alpha))

    def _predict(self, x: Floats) -> Floats:
        return np.asarray(self._features(x) @ self._weights)

    def _features(self, x: Floats) -> "csr_array":
        """SciPy's design matrices search the knots one by one, which makes a fine grid cost n·cells."""
        from scipy.sparse import csr_array

        def on_axis(places: Floats) -> tuple[Integers, Floats, int]:
            first, offsets = locate(places * self._cells, self._cells)
            columns = first[:, None] + np.arange(self._degree + 1)
            return columns, local_basis(self._degree, 0, offsets)[1], self._cells + self._degree

        columns, values, width = tensor_rows(map(on_axis, x.T), len(x))
        starts = np.arange(len(x) + 1) * values.shape[1]
        return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(x), width))


def _gaussian_features(x: Floats, bandwidth: float) -> "csr_array":
    """Local features whose inner products are the Gaussian kernel, to within 2·10⁻⁸.

    A Gaussian is the convolution of two narrower ones. The trapezoid rule with the step bandwidth/2 turns that
    integral into a sum, with the relative error 2·exp(−2π²); terms past the reach are below exp(−20).
    """
    from scipy.sparse import csr_array

    if (cells := 2 / bandwidth) > MAX_FEATURES:
        raise InputError(f"bandwidth must be at least {2 / MAX_FEATURES:.2g}, got {bandwidth:g}")
    places, steps = x * cells, np.arange(2 * _REACH)
    first = places.astype(np.intp)
    values = (places - first + _REACH - 1) - steps
    values *= values
    values *= -0.25
    values -= math.log(2 * math.pi) / 4
    starts = np.arange(len(x) + 1) * len(steps)
    parts = np.exp(values, out=values).ravel(), (first + steps).ravel(), starts
    return csr_array(parts, shape=(len(x), int(cells) + len(steps)))


def _banded_ridge(features: "csr_array", y: Floats, alpha: float) -> Floats:
    """The minimiser of |Fw − y|² + α|w|²."""
    from scipy.linalg import LinAlgError, solveh_banded

    gram = (features.T @ features).tocoo()
    lower = gram.row >= gram.col
    diagonals, columns = (gram.row - gram.col)[lower], gram.col[lower]
    shape = int(diagonals.max()) + 1, features.shape[1]
    if math.prod(shape) > MAX_BAND_ENTRIES:
        raise InputError(f"a system of {shape[1]} unknowns and {shape[0]} bands is too large; use a coarser grid")
    bands = np.zeros(shape)
    bands[diagonals, columns] = gram.data[lower]
    bands[0] += alpha
    try:
        return np.asarray(solveh_banded(bands, features.T @ y, lower=True))
    except LinAlgError:
        raise InputError(f"alpha = {alpha:g} leaves the system singular in floats; raise it") from None


def _batches(x: Floats, samples: int) -> list[Floats]:
    return np.array_split(x, min(len(x), 1 + len(x) * samples // _KERNEL_VALUES_AT_ONCE))
