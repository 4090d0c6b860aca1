"""The estimators as plain functions at a fixed tuning, which is how the properties call an implementation's."""

from numpy.typing import ArrayLike

from besovcheck_reference.estimation.adaptive import AdaptiveSplines
from besovcheck_reference.estimation.linear import KernelRidge, NadarayaWatson, SplineSieve
from besovcheck_reference.estimation.regressor import Floats
from besovcheck_reference.estimation.trained import TrainedNetwork
from besovcheck_reference.networks.network import Network


def kernel_ridge_fit(x: ArrayLike, y: ArrayLike, points: ArrayLike) -> Floats:
    """Kernel ridge predictions at the points. x is (n, 1), y is (n,), and the tuning does not depend on y."""
    return KernelRidge().fit(x, y).predict(points)


def nadaraya_watson_fit(x: ArrayLike, y: ArrayLike, points: ArrayLike) -> Floats:
    """Nadaraya–Watson predictions at the points. x is (n, 1), y is (n,), and the tuning does not depend on y."""
    return NadarayaWatson().fit(x, y).predict(points)


def spline_sieve_fit(x: ArrayLike, y: ArrayLike, points: ArrayLike) -> Floats:
    """A spline sieve's predictions at the points. x is (n, 1), y is (n,), and the tuning does not depend on y."""
    return SplineSieve().fit(x, y).predict(points)


def adaptive_fit(x: ArrayLike, y: ArrayLike, points: ArrayLike, bound: float) -> Floats:
    """An adaptive estimator's predictions at the points, clipped to [−bound, bound]. x is (n, d), y is (n,)."""
    return AdaptiveSplines(degree=1, bound=bound).fit(x, y).predict(points)


def least_squares_fit(x: ArrayLike, y: ArrayLike) -> Floats:
    """The values at x of the least-squares fit over B-splines that are chosen from the data, before clipping."""
    return AdaptiveSplines(degree=1).fit(x, y).expansion()(x)


def adaptive_network(x: ArrayLike, y: ArrayLike, bound: float, eps: float) -> Network:
    """The estimate of `adaptive_fit` as a network, within ε of it and clipped to [−bound, bound]."""
    return AdaptiveSplines(degree=1, bound=bound).fit(x, y).network(eps)


def trained_network(
    x: ArrayLike, y: ArrayLike, depth: int, width: int, nonzeros: int, magnitude: float
) -> Network:
    """A network in Φ(depth, width, nonzeros, magnitude), trained on the data for a few steps, before clipping."""
    return TrainedNetwork(depth, width, nonzeros, magnitude, steps=8, learning_rate=0.25).fit(x, y).network_
