"""A network as a torch module."""

from collections.abc import Sequence

import numpy as np
import torch

from besovcheck_reference.networks.float_evaluation import is_worth_storing_sparse
from besovcheck_reference.networks.layer import Layer

_MAX_DENSE_CELLS = 2**22


class SparseLinear(torch.nn.Module):
    """Like `torch.nn.Linear`, for a matrix that is too large to hold densely."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(weight)
        self.bias = torch.nn.Parameter(bias)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        columns = x.reshape(-1, x.shape[-1]).T
        outputs: torch.Tensor = torch.sparse.mm(self.weight, columns).T + self.bias
        return outputs.reshape(*x.shape[:-1], len(self.bias))


def sequential(layers: Sequence[Layer], dtype: torch.dtype | None) -> torch.nn.Sequential:
    modules = [module for layer in layers for module in (_affine(layer), torch.nn.ReLU())]
    return torch.nn.Sequential(*modules[:-1]).to(dtype or torch.float64)


def _affine(layer: Layer) -> torch.nn.Module:
    outputs, inputs = layer.shape
    if outputs * inputs > _MAX_DENSE_CELLS and is_worth_storing_sparse(layer):
        weights, bias = map(torch.from_numpy, layer.floats())
        places = torch.from_numpy(np.stack([layer.rows, layer.columns]).astype(np.int64))
        matrix = torch.sparse_coo_tensor(places, weights, layer.shape, check_invariants=True, is_coalesced=True)
        return SparseLinear(matrix, bias)
    # On the meta device nothing is initialised, so the caller's random state is left alone.
    linear = torch.nn.Linear(inputs, outputs, device="meta")
    linear.weight, linear.bias = (torch.nn.Parameter(torch.from_numpy(part)) for part in layer.dense())
    return linear
