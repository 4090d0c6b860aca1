"""A network's layers in two arithmetics: floats that carry a bound on their rounding, and exact rationals.

Values are arrays with one row for each unit and one column for each point.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from besovcheck_reference.exact import nearest_float, to_fmpq
from besovcheck_reference.networks.float_evaluation import affine_map as affine_map
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

Array = NDArray[Any]

ROUNDING = 2.0**-52
"""Twice the relative error of one operation. The spare half pays for second-order terms."""
TINY = 2.0**-960
"""More than underflow can lose in any one sum, even where subnormal numbers are flushed to zero."""
_HUGE = 2.0**900


class OutOfFloatsError(ArithmeticError):
    """A value came near to overflowing."""


def require_finite(values: Any) -> None:
    if not np.max(values) < _HUGE:
        raise OutOfFloatsError


def float_below(value: Fraction) -> float:
    nearest = nearest_float(value)
    return nearest if nearest <= value else math.nextafter(nearest, -math.inf)


class FloatLayer:
    def __init__(self, layer: Layer) -> None:
        self.matrix, self.bias = affine_map(layer, np.dtype(float))
        self.sizes, self._bias_sizes = abs(self.matrix), abs(self.bias)
        # Adding a zero is exact, so only a row's non-zero entries count.
        self._rounding = (np.bincount(layer.rows, minlength=layer.shape[0]) + 4) * ROUNDING
        self.cost = layer.shape[0] / 1000 + self.matrix.size / (
            25_000 if type(self.matrix) is np.ndarray else 2000
        )
        """Steps for each column of values."""

    def error_after(self, sizes: Array, errors: Array) -> Array:
        """How far the computed outputs can be from the true ones, for inputs of at most these sizes and errors."""
        reach = (self.sizes @ sizes).T + self._bias_sizes
        carried = (self.sizes @ errors).T
        underflow = TINY * (1 + (sizes + errors).sum(axis=0))
        require_finite(reach + carried)
        bound: Array = (carried + self._rounding * (reach + carried)).T + underflow
        return bound


class Floats:
    is_exact = False
    zero: Any = 0.0
    cost = 0.001
    """Steps for one operation on one entry of an array."""

    def __init__(self, network: Network) -> None:
        self.layers = [FloatLayer(layer) for layer in network.layers]

    @staticmethod
    def array(numbers: Iterable[Fraction]) -> Array:
        return np.array([nearest_float(number) for number in numbers])

    def apply(self, depth: int, values: Array) -> Array:
        layer = self.layers[depth]
        result: Array = layer.matrix @ values
        result += layer.bias[:, None]
        return result

    def cost_of(self, depth: int) -> float:
        return float(self.layers[depth].cost)


class Rationals:
    is_exact = True
    zero: Any = fmpq(0)
    cost = 0.12

    def __init__(self, network: Network) -> None:
        self._layers: Sequence[Layer] = network.layers
        self._units: dict[int, list[tuple[list[tuple[int, fmpq]], fmpq]]] = {}

    @staticmethod
    def array(numbers: Iterable[Fraction]) -> Array:
        return np.fromiter(map(to_fmpq, numbers), object)

    def apply(self, depth: int, values: Array, weights: Array | None = None) -> Array:
        """A column whose weight is 0 is a direction, which takes no bias. Without weights all are points."""
        if depth not in self._units:
            self._units[depth] = self._layers[depth].units(to_fmpq)
        result = np.empty((len(self._units[depth]), values.shape[1]), object)
        alive = [any(row) for row in values]
        for row, (terms, bias) in zip(result, self._units[depth], strict=True):
            row[:] = bias if weights is None else weights * bias
            for at, weight in terms:
                if alive[at]:
                    row += values[at] if weight == 1 else values[at] * weight
        return result

    def cost_of(self, depth: int) -> float:
        return 2 * self.cost * self._layers[depth].nonzeros


Arithmetic = Floats | Rationals
