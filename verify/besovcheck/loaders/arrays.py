"""Other libraries' tensors as numpy arrays or sparse matrices, without rounding."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.layer import Layer

MAX_CELLS = 2**29
"""The most numbers, zeros included, in one dense tensor."""


class Sparse(NamedTuple):
    """A matrix by its non-zero entries."""

    shape: tuple[int, int]
    rows: NDArray[Any]
    columns: NDArray[Any]
    weights: NDArray[Any]

    @property
    def T(self) -> "Sparse":
        return Sparse((self.shape[1], self.shape[0]), self.columns, self.rows, self.weights)


def sparse_of(matrix: NDArray[Any] | Sparse) -> Sparse:
    """The non-zero entries, sorted by row."""
    if not isinstance(matrix, Sparse):
        # Scanning a flat mask in memory order is several times as fast as `np.nonzero` on the matrix.
        is_transposed = matrix.flags.f_contiguous and not matrix.flags.c_contiguous
        stored = matrix.T if is_transposed else matrix
        places = np.flatnonzero(stored != 0)
        found = Sparse(stored.shape, *np.divmod(places, max(1, stored.shape[1])), stored.ravel()[places])
        matrix = found.T if is_transposed else found
    order = np.argsort(matrix.rows, kind="stable")
    return Sparse(matrix.shape, matrix.rows[order], matrix.columns[order], matrix.weights[order])


def require_cells(shape: Any) -> None:
    if math.prod(map(int, shape)) > MAX_CELLS:
        raise InputError(f"a tensor of shape {tuple(shape)} is past the limit of {MAX_CELLS} numbers")


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """Short floats that numpy does not have, such as bfloat16, as float32, which holds each of them."""
    return array.astype(np.float32) if array.dtype.name.startswith(("bfloat", "float8", "float4")) else array


def as_numbers(tensor: Any) -> Any:
    """A numpy array or `Sparse` for a torch or SciPy tensor; anything else as it is."""
    if hasattr(tensor, "detach"):
        return _from_torch(tensor)
    if hasattr(tensor, "tocoo") and tensor.ndim == 2:
        matrix = tensor.tocoo(copy=True)
        matrix.sum_duplicates()
        return Sparse(matrix.shape, matrix.row, matrix.col, matrix.data)
    if isinstance(tensor, np.ma.MaskedArray):
        raise InputError("a masked array has no value where it is masked; pass array.filled(0)")
    return widened(np.asarray(tensor)) if hasattr(tensor, "__array__") else tensor


def layer_of(weight: Any, bias: Any) -> Layer:
    weight, bias = as_numbers(weight), as_numbers(bias)
    return Layer.from_coordinates(*weight, bias) if isinstance(weight, Sparse) else Layer.from_dense(weight, bias)


def _from_torch(tensor: Any) -> Any:
    import torch

    if tensor.is_meta or torch.nn.parameter.is_lazy(tensor):
        raise InputError("a tensor has no values yet: it is lazy or on the meta device")
    if tensor.is_quantized or tensor.is_complex() or tensor.is_nested:
        raise InputError(f"cannot read a quantised, complex or nested tensor ({tensor.dtype})")
    tensor = tensor.detach().cpu()
    if tensor.layout == torch.strided:
        require_cells(tensor.shape)
        is_short = tensor.is_floating_point() and tensor.element_size() < 4
        return (tensor.float() if is_short else tensor).numpy(force=True)
    if tensor.ndim != 2 or tensor.dense_dim():
        require_cells(tensor.shape)
        return _from_torch(tensor.to_dense())
    matrix = tensor.to_sparse_coo().coalesce()
    rows, columns = matrix.indices().numpy()
    return Sparse(tuple(matrix.shape), rows, columns, _from_torch(matrix.values()))
