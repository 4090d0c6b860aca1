"""Matrix products in which one factor is constant."""

from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq_mat

from besovcheck.loaders.arrays import Sparse, sparse_of
from besovcheck.loaders.lowering.circuit import Affine, combination, rational
from besovcheck.loaders.lowering.tensors import OTHER_ROW, Tensor, require_entries, varies, weighted_sum
from besovcheck_reference.errors import InputError

_DENSE_SPEEDUP = 16  # of flint's matrix product over a Python loop, at the least


def matmul(left: Tensor | Sparse, right: Tensor | Sparse) -> Tensor:
    """As `numpy.matmul`."""
    if not (left.shape and right.shape) or left.shape[-1] != right.shape[max(-2, -len(right.shape))]:
        raise ValueError(f"the shapes {left.shape} and {right.shape} cannot be multiplied")
    if isinstance(left, Sparse) or isinstance(right, Sparse):
        return _matrix_product(left, right)
    if left.ndim == 1:
        return matmul(left[None], right)[(..., 0, slice(None)) if right.ndim > 1 else (0, ...)]
    if right.ndim == 1:
        return matmul(left, right[:, None])[..., 0]
    stack = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    require_entries(shape := (*stack, left.shape[-2], right.shape[-1]))
    lefts, rights = (np.broadcast_to(side, (*stack, *side.shape[-2:])) for side in (left, right))
    result = np.empty(shape, object)
    for place in np.ndindex(stack):
        result[place] = _matrix_product(lefts[place], rights[place])
    return result


def _matrix_product(left: Any, right: Any) -> Tensor:
    if isinstance(right, Sparse) or not varies(right):
        return _apply(right.T, left)
    if isinstance(left, Sparse) or not varies(left):
        return _apply(left, right.T).T
    raise InputError("it multiplies two values that depend on the input, which is not piecewise linear")


def _apply(weight: Tensor | Sparse, vectors: Tensor) -> Tensor:
    """weight · vector, for each row of `vectors`."""
    require_entries(vectors.shape)
    require_entries(shape := (len(vectors), weight.shape[0]))
    result = np.full(shape, OTHER_ROW, object)
    matrix = None
    for place, vector in enumerate(vectors.tolist()):
        if not any(entry is OTHER_ROW for entry in vector):
            matrix = matrix or sparse_of(weight)
            result[place] = np.fromiter(_image(matrix, vector), object, shape[1])
    return result


def _image(matrix: Sparse, vector: list[Any]) -> list[Any]:
    spans = list(pairwise(np.searchsorted(matrix.rows, np.arange(matrix.shape[0] + 1)).tolist()))
    forms = [entry for entry in vector if isinstance(entry, Affine)]
    if not forms:
        require_entries(matrix.weights.shape)
        return [weighted_sum(_row(matrix, vector, *span)) for span in spans]
    circuit, depth = forms[0].circuit, max(form.depth for form in forms)
    vector = [
        entry.at_depth(depth) if isinstance(entry, Affine) else Affine(circuit, depth, {}, rational(entry))
        for entry in vector
    ]
    units = [form.unit for form in vector]
    if matrix.weights.dtype.kind == "f" and None not in units and len(set(units)) == len(units):
        columns, origin = np.array(units, np.int32)[matrix.columns], object()
        rows = [Affine(circuit, depth, (columns[a:b], matrix.weights[a:b]), origin=origin) for a, b in spans]
        return _with_slack(rows, matrix, vector, spans)
    steps = int(np.array([len(form.terms) for form in vector])[matrix.columns].sum())
    inputs = len(circuit.units[depth])
    if (cells := matrix.shape[0] * len(vector) + (matrix.shape[0] + len(vector)) * inputs) * 4 < steps:
        circuit.spend(cells + steps // _DENSE_SPEEDUP)
        return _with_slack(_dense_image(matrix, vector, inputs), matrix, vector, spans)
    circuit.require_room(steps + len(matrix.weights))
    return [combination(_row(matrix, vector, a, b)) if a < b else Affine(circuit, depth, {}) for a, b in spans]


def _with_slack(
    rows: list[Affine], matrix: Sparse, vector: list[Affine], spans: list[tuple[int, int]]
) -> list[Affine]:
    if any(form.slack for form in vector):
        for row, span in zip(rows, spans, strict=True):
            row.slack = sum((abs(weight) * form.slack for weight, form in _row(matrix, vector, *span)), row.slack)
    return rows


def _row(matrix: Sparse, vector: list[Any], start: int, stop: int) -> list[tuple[Any, Any]]:
    entries = zip(matrix.weights[start:stop].tolist(), matrix.columns[start:stop].tolist(), strict=True)
    return [(rational(weight), vector[column]) for weight, column in entries]


def _dense_image(matrix: Sparse, forms: list[Affine], inputs: int) -> list[Affine]:
    """Two dense maps with no ReLU between them, merged into one."""
    outer, inner = fmpq_mat(*matrix.shape), fmpq_mat(len(forms), inputs + 1)
    entries = zip(matrix.rows.tolist(), matrix.columns.tolist(), matrix.weights.tolist(), strict=True)
    for row, column, weight in entries:
        outer[row, column] = rational(weight)
    for row, form in enumerate(forms):
        for column, weight in (*form.terms.items(), (inputs, rational(form.constant))):
            inner[row, column] = weight
    return [
        Affine(forms[0].circuit, forms[0].depth, {at: weight for at, weight in enumerate(row) if weight}, constant)
        for *row, constant in (outer * inner).tolist()
    ]
