"""How far a network run in floats can be from the same network run exactly."""

from fractions import Fraction

import numpy as np

from besovcheck_properties.targets import Point
from besovcheck_reference.networks.network import Network

DERIVATION = (
    "A unit with n weights is off by at most γ(n+2)·(|A||x| + |b|), γ(k) = ku/(1−ku), in any order of summation "
    "and with its weights rounded. These errors are carried to the output in affine arithmetic."
)


def rounding_bound(network: Network, point: Point, dtype: str) -> Fraction:
    """A bound on |float output − exact output| at a point that the dtype holds.

    Both runs are enclosed around a third, made here in float64. Each rounding is a symbol in [−1, 1] that
    keeps its sign through the layers; with plain intervals the bound would grow sixfold at every tooth.
    """
    # The second term covers the run made here, and the rounding of the bound itself.
    roundoff = (float(np.finfo(dtype).eps) + 3 * float(np.finfo(np.float64).eps)) / 2
    underflow = float(np.finfo(dtype).smallest_normal)
    centre = np.array(point, dtype=float)
    symbols, radius = np.zeros((len(centre), 0)), np.zeros(len(centre))
    for depth, layer in enumerate(network.layers, start=1):
        matrix, bias = layer.dense()
        roundings = np.count_nonzero(matrix, axis=1) + 2
        sizes = np.abs(centre) + radius
        fresh = (np.abs(matrix) @ sizes + np.abs(bias)) * roundings * roundoff / (1 - roundings * roundoff)
        fresh += underflow * (roundings + sizes.sum())
        centre, symbols = matrix @ centre + bias, matrix @ symbols
        radius = np.abs(symbols).sum(axis=1) + fresh
        if depth < len(network.layers):
            # Where a unit may be on or off, its slope is 1/2 give or take 1/2.
            unsure = np.abs(centre) < radius
            slope = np.where(unsure, 0.5, centre > 0)
            fresh = slope * fresh + unsure * radius / 2
            centre, symbols, radius = np.maximum(centre, 0), slope[:, None] * symbols, radius * (slope > 0)
            symbols = np.hstack([symbols, np.diag(fresh)[:, slope > 0]])
    return 2 * Fraction(float(radius[0]))
