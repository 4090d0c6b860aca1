"""Evaluation in numpy floats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.networks.layer import Layer

_VALUES_AT_ONCE = 2**18


def is_worth_storing_sparse(layer: Layer) -> bool:
    cells = layer.shape[0] * layer.shape[1]
    return cells > 2**16 and cells > 16 * layer.nonzeros


class FloatProgram:
    def __init__(self, layers: Sequence[Layer], dtype: np.dtype[Any]) -> None:
        self._maps = [affine_map(layer, dtype) for layer in layers]
        self._batch = max(8, _VALUES_AT_ONCE // max(layer.shape[0] for layer in layers))

    def run(self, points: NDArray[Any]) -> NDArray[Any]:
        outputs = np.empty((len(points), len(self._maps[-1][1])), points.dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, len(points), self._batch):
                values = points[start : start + self._batch].T
                for depth, (matrix, bias) in enumerate(self._maps):
                    values = matrix @ (np.maximum(values, 0, out=values) if depth else values)
                    values += bias[:, None]
                outputs[start : start + self._batch] = values.T
        return outputs


def affine_map(layer: Layer, dtype: np.dtype[Any]) -> tuple[Any, NDArray[Any]]:
    if not is_worth_storing_sparse(layer):
        return layer.dense(dtype)
    from scipy.sparse import csr_array

    weights, bias = layer.floats(dtype)
    return csr_array((weights, (layer.rows, layer.columns)), shape=layer.shape), bias
