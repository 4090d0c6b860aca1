"""Running the nodes that the outputs need."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper

from besovcheck.loaders.lowering.batches import ShapeError
from besovcheck.loaders.lowering.tensors import Tensor
from besovcheck.loaders.onnx_graph.operators import FLOAT_TYPES, OPERATORS, Node
from besovcheck.loaders.onnx_graph.storage import stored_array
from besovcheck_reference.errors import InputError

STANDARD_DOMAINS = ("", "ai.onnx")


class Interpreter:
    def __init__(self, graph: onnx.GraphProto, opset: int, folder: Path) -> None:
        self._graph, self._folder = graph, folder
        self._nodes, needed = _needed_nodes(graph)
        for node in self._nodes:
            _require_known(node, opset)
        self.reads_shapes = any(node.op_type in ("Shape", "Size") for node in self._nodes)
        stored: dict[str, Any] = {tensor.name: tensor for tensor in graph.initializer}
        stored |= {tensor.values.name: tensor for tensor in graph.sparse_initializer}
        if len(stored) < len(graph.initializer) + len(graph.sparse_initializer):
            raise InputError("two stored tensors have the same name")
        self.inputs = [given for given in graph.input if given.name not in stored]
        self._constants = {name: stored_array(tensor, folder) for name, tensor in stored.items() if name in needed}
        self._types = {name: _type_of(tensor) for name, tensor in stored.items()}
        self._types |= {given.name: given.type.tensor_type.elem_type for given in self.inputs}

    def __call__(self, inputs: list[Tensor]) -> list[Tensor]:
        values = self._constants | {given.name: tensor for given, tensor in zip(self.inputs, inputs, strict=True)}
        for node in self._nodes:
            try:
                self._run(node, values)
            except InputError as error:
                raise InputError(f"{_title(node)}: {error}") from None
            except (ValueError, IndexError) as error:
                raise ShapeError(f"{_title(node)}: {error}") from None
            except (TypeError, KeyError, AttributeError, OverflowError) as error:
                raise InputError(f"{_title(node)} is malformed: {error}") from None
        return [_defined(output.name, values) for output in self._graph.output]

    def _run(self, node: onnx.NodeProto, values: dict[str, Tensor]) -> None:
        operands = [_defined(name, values) if name else None for name in node.input]
        types = [self._types.get(name, 0) for name in node.input]
        given = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        stored = {name: value for name, value in given.items() if hasattr(value, "dims")}
        attributes: dict[str, Any] = given | {name: stored_array(stored[name], self._folder) for name in stored}
        names = list(node.output)
        while not names[-1]:
            names.pop()
        result = OPERATORS[node.op_type](Node(operands, types, attributes, len(names)))
        for name, output in zip(names, result if isinstance(result, list) else [result], strict=True):
            if name in values:
                raise InputError(f"the value {name!r} is defined twice")
            values[name] = array = np.asarray(output)
            if node.op_type in ("Cast", "CastLike"):
                kind = attributes["to"] if node.op_type == "Cast" else types[1]
            elif stored:
                kind = _type_of(*stored.values())
            elif array.dtype.kind in "biu" or node.op_type.startswith("Constant"):
                kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            else:
                kind = types[1 if node.op_type == "Where" else 0]
            if array.dtype == object and kind not in FLOAT_TYPES:
                raise InputError("it is supported only for floats")
            self._types[name] = kind


def _type_of(tensor: Any) -> int:
    return int((tensor.values if isinstance(tensor, onnx.SparseTensorProto) else tensor).data_type)


def _title(node: onnx.NodeProto) -> str:
    operator = node.op_type if node.domain in STANDARD_DOMAINS else f"{node.domain}.{node.op_type}"
    return f"{operator} at node {node.name!r}" if node.name else f"{operator} with the output {node.output[0]!r}"


def _defined(name: str, values: dict[str, Tensor]) -> Tensor:
    if name not in values:
        raise InputError(f"the value {name!r} is used before it is defined")
    return values[name]


def _needed_nodes(graph: onnx.GraphProto) -> tuple[list[onnx.NodeProto], set[str]]:
    nodes, needed = [], {output.name for output in graph.output}
    for node in reversed(graph.node):
        if needed.intersection(filter(None, node.output)):
            nodes.append(node)
            needed.update(node.input)
    return nodes[::-1], needed


def _require_known(node: onnx.NodeProto, opset: int) -> None:
    if node.domain not in STANDARD_DOMAINS or node.op_type not in OPERATORS:
        raise InputError(
            f"the operator {_title(node)} is not piecewise linear, or not among those that can be read"
        )
    # An attribute or operand that this opset does not define would be ignored, or read by another opset's rule.
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, dict.fromkeys(STANDARD_DOMAINS, opset)
    try:
        bare = onnx.NodeProto(op_type=node.op_type, input=node.input, output=node.output)
        bare.attribute.extend(_without_tensor(attribute) for attribute in node.attribute)
        onnx.checker.check_node(bare, context)
    except (onnx.checker.ValidationError, ValueError) as error:
        raise InputError(f"{_title(node)} is malformed: {str(error).splitlines()[0]}") from None


def _without_tensor(attribute: onnx.AttributeProto) -> onnx.AttributeProto:
    """The checker would look for a tensor's external data in the working folder."""
    if attribute.type != onnx.AttributeProto.TENSOR:
        return attribute
    return helper.make_attribute(attribute.name, helper.make_tensor("", onnx.TensorProto.FLOAT, [], [0]))
