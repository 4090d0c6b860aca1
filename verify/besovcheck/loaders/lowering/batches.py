"""Running a graph on one row of a batch, to find the network that it applies to each row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from besovcheck.loaders.lowering.circuit import Affine, Circuit
from besovcheck.loaders.lowering.tensors import OTHER_ROW, Tensor, require_entries
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network

Graph = Callable[[list[Tensor]], Sequence[Tensor]]


class ShapeError(InputError):
    """The graph does not take inputs of this shape. It may take others."""


class MixedRowsError(InputError):
    pass


class Input(NamedTuple):
    shape: tuple[int, ...]
    batch_axis: int | None = None


def lower(graph: Graph, inputs: Sequence[Input], row: int = 0) -> Network:
    """The network from all the inputs' entries, in C order, to all the outputs' entries.

    Where there is a batch, only `row` holds variables. Its outputs are shown to depend on no other row.
    """
    for shape, _ in inputs:
        require_entries(shape)
    rows = max((shape[axis] for shape, axis in inputs if axis is not None), default=1)
    tensors = [np.full(shape, OTHER_ROW, object) for shape, _ in inputs]
    places = [
        tensor if axis is None else np.moveaxis(tensor, axis, 0)[row, ...]
        for tensor, (_, axis) in zip(tensors, inputs, strict=True)
    ]
    circuit = Circuit(sum(place.size for place in places))
    variables = iter(circuit.units[0])
    for place in places:
        place[...] = np.fromiter(variables, object, place.size).reshape(place.shape)
    return circuit.network([entry for output in graph(tensors) for entry in _one_row(output, row, rows)])


def _one_row(output: Tensor, row: int, rows: int) -> list[object]:
    require_entries(output.shape)
    if rows == 1:
        return list(output.ravel().tolist())
    axes = [axis for axis, side in enumerate(output.shape) if side % rows == 0]
    for axis in axes:
        parts = [part.ravel().tolist() for part in np.split(output, rows, axis)]
        own = parts.pop(row)
        pattern = [isinstance(entry, Affine) for entry in own]
        if OTHER_ROW not in own and all([entry is OTHER_ROW for entry in part] == pattern for part in parts):
            return list(own)
    if axes and output.size:
        raise MixedRowsError("an output depends on other rows of the batch, so it is no function of one point")
    raise ShapeError(f"a batch of {rows} rows gives an output of shape {output.shape}")
