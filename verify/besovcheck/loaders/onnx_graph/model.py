"""Opening an ONNX model, and telling its batch from its inputs."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from besovcheck.loaders.lowering.batches import Input, MixedRowsError, ShapeError, lower
from besovcheck.loaders.onnx_graph.interpreter import STANDARD_DOMAINS, Interpreter
from besovcheck.loaders.onnx_graph.operators import FLOAT_TYPES
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network

MIN_OPSET = 7  # before it, broadcasting followed other rules
_ROWS_COMPARED = 8

Sides = list[int | None]


def read_model(path: Path) -> Network:
    graph = _interpreter(path)
    if not graph.inputs:
        raise InputError("the graph has no inputs")
    shapes = [_sides(given) for given in graph.inputs]
    network = _with_open_batch(graph, shapes) if any(None in sides for sides in shapes) else _fixed(graph, shapes)
    if len(shapes) > 1:
        names = ", ".join(repr(given.name) for given in graph.inputs)
        return _noted(network, f"The inputs {names} were joined in that order.")
    return network


def _interpreter(path: Path) -> Interpreter:
    try:
        model = onnx.ModelProto.FromString(path.read_bytes())
    except DecodeError:
        raise InputError("it is not an ONNX model, or it is cut short") from None
    opsets = [entry.version for entry in model.opset_import if entry.domain in STANDARD_DOMAINS]
    if not opsets or not model.graph.output:
        raise InputError("it has no opset or no outputs: it is not an ONNX model, or it is cut short")
    newest = onnx.defs.onnx_opset_version()
    if not MIN_OPSET <= opsets[0] <= newest:
        raise InputError(f"its opset is {opsets[0]}; with this onnx, opsets {MIN_OPSET} to {newest} can be read")
    if model.functions:
        from onnx.inliner import inline_local_functions

        try:
            model = inline_local_functions(model)
        except (RuntimeError, ValueError, onnx.checker.ValidationError) as error:
            raise InputError(f"its local functions cannot be inlined: {error}") from None
    return Interpreter(model.graph, opsets[0], path.parent)


def _sides(given: onnx.ValueInfoProto) -> Sides:
    """The input's shape, with None for a side that is left open."""
    kind = given.type.tensor_type
    if kind.elem_type not in FLOAT_TYPES:
        raise InputError(f"the input {given.name!r} is not a tensor of floats")
    if not kind.HasField("shape"):
        raise InputError(f"the input {given.name!r} has no shape; export the model with one")
    sides: Sides = [side.dim_value if side.dim_value > 0 else None for side in kind.shape.dim]
    if len(sides) > 1 and sides.count(None) > 1 and sides[-1] is None:
        raise InputError(f"the shape of the input {given.name!r} leaves its number of features open; fix it")
    return sides


def _with_open_batch(graph: Interpreter, shapes: list[Sides]) -> Network:
    """An input's first open side is the batch, and any other is read as 1."""

    def inputs(rows: int) -> list[Input]:
        axes = [sides.index(None) if None in sides else None for sides in shapes]
        return [
            Input(tuple(rows if at == axis else side or 1 for at, side in enumerate(sides)), axis)
            for sides, axis in zip(shapes, axes, strict=True)
        ]

    try:
        network = lower(graph, inputs(2))
    except ShapeError:
        network = _noted(lower(graph, inputs(1)), "The graph takes no batch, so its open side was read as 1.")
    else:
        if graph.reads_shapes and lower(graph, inputs(3)) != network:
            raise InputError("an output depends on the size of the batch, so it is no function of one point")
    if any(sides.count(None) > 1 for sides in shapes):
        return _noted(network, "Open sides of the input other than the batch were read as 1.")
    return network


def _fixed(graph: Interpreter, shapes: list[Sides]) -> Network:
    """An export keeps the batch size of its example, unless it is told otherwise."""
    sizes = [tuple(filter(None, sides)) for sides in shapes]
    rows, *others = {shape[0] if len(shape) > 1 else 1 for shape in sizes}
    if rows > 1 and not others:
        with suppress(ShapeError, MixedRowsError):
            read_row = partial(lower, graph, [Input(shape, 0) for shape in sizes])
            first, compared = read_row(0), range(1, rows) if rows <= _ROWS_COMPARED else [rows - 1]
            if all(read_row(row) == first for row in compared):
                return _noted(first, f"The first axis was read as a batch of {rows}; this is its first row.")
    return lower(graph, [Input(shape) for shape in sizes])


def _noted(network: Network, note: str) -> Network:
    return replace(network, notes=(*network.notes, note))
