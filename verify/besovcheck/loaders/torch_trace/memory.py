"""What each cell of torch's memory holds, as a function of the input."""

from typing import Any

import torch
from numpy.lib.stride_tricks import as_strided

from besovcheck.loaders.arrays import as_numbers
from besovcheck.loaders.lowering.tensors import Tensor, require_entries
from besovcheck_reference.errors import InputError


def _address(tensor: torch.Tensor) -> int | None:
    return int(tensor.untyped_storage()._cdata) if tensor.layout == torch.strided else None


class Memory:
    """Entries beside each storage that depends on the input, so that views and in-place writes carry over."""

    def __init__(self) -> None:
        self._shadows: dict[int | None, Tensor] = {}
        # Holding each storage keeps its address from being used again.
        self._made: dict[int | None, torch.UntypedStorage] = {}

    def varies(self, tensor: torch.Tensor) -> bool:
        return _address(tensor) in self._shadows

    def is_temporary(self, tensor: torch.Tensor) -> bool:
        """Made during this run, and so no part of the module."""
        return _address(tensor) in self._made

    def record(self, tensor: torch.Tensor, operands: list[torch.Tensor]) -> None:
        if (address := _address(tensor)) is not None and address not in map(_address, operands):
            self._made[address] = tensor.untyped_storage()

    def read(self, tensor: torch.Tensor) -> Any:
        if not self.varies(tensor):
            return as_numbers(tensor)
        if not tensor.is_floating_point():
            raise InputError("it uses an index that depends on the input")
        return self._cells(tensor).copy()

    def write(self, tensor: torch.Tensor, entries: Any) -> None:
        if not self.varies(tensor):
            require_entries(size := (tensor.untyped_storage().nbytes() // tensor.element_size(),))
            self._shadows[_address(tensor)] = as_numbers(tensor.as_strided(size, (1,), 0)).astype(object)
        self._cells(tensor)[...] = entries

    def _cells(self, tensor: torch.Tensor) -> Tensor:
        shadow = self._shadows[_address(tensor)]
        # numpy does not check strides, and `resize_` or `out=` can outgrow the shadow.
        if shadow.size * tensor.element_size() != tensor.untyped_storage().nbytes():
            raise InputError("it resizes a tensor that depends on the input")
        strides = [stride * shadow.itemsize for stride in tensor.stride()]
        cells: Tensor = as_strided(shadow[tensor.storage_offset() :], tuple(tensor.shape), strides)
        return cells
