"""Holding an estimate to [−F, F]."""

from fractions import Fraction

import numpy as np

from besovcheck_reference.estimation.regressor import Floats, positive_float
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network


def response_bound(bound: float | None, y: Floats) -> float:
    """F: as given, or the largest |y|. Theorems 2 and 3 take F ≥ 1."""
    return max(1.0, float(np.abs(y).max())) if bound is None else positive_float("bound", bound)


def clipped(network: Network, bound: Fraction) -> Network:
    """η(f + F) − η(f − F) − F, which is f held to [−F, F]. It costs one layer.

    >>> clipped(Network.from_arrays([([[1]], [0])]), Fraction(2)).exact([[-3], [1], [3]])
    [[Fraction(-2, 1)], [Fraction(1, 1)], [Fraction(2, 1)]]
    """
    *hidden, last = network.layers
    [(terms, bias)] = last.units(Fraction)
    entries = [(row, column, weight) for row in range(2) for column, weight in terms]
    shifted = Layer.from_entries((2, last.shape[1]), entries, [bias + bound, bias - bound])
    return Network((*hidden, shifted, Layer.from_dense([[1, -1]], [-bound])))
