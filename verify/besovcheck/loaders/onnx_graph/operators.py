"""The ONNX operators that are piecewise linear, or only move entries about. One line or function each."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto
from onnx.helper import tensor_dtype_to_np_dtype

from besovcheck.loaders.arrays import require_cells
from besovcheck.loaders.lowering import tensors
from besovcheck.loaders.lowering.matrices import matmul
from besovcheck.loaders.lowering.tensors import Tensor
from besovcheck_reference.errors import InputError

_LARGEST: dict[int, float] = {
    TensorProto.FLOAT16: 65504.0,
    TensorProto.BFLOAT16: float.fromhex("0x1.fep127"),
    TensorProto.FLOAT: float(np.finfo(np.float32).max),
    TensorProto.DOUBLE: float(np.finfo(np.float64).max),
}
FLOAT_TYPES = frozenset(_LARGEST)


@dataclass(frozen=True)
class Node:
    operands: list[Any]
    """Tensors, with None for an operand that is left out."""
    types: list[int]
    attributes: dict[str, Any]
    outputs: int

    def __getitem__(self, place: int) -> Tensor:
        if (operand := self.optional(place)) is None:
            raise InputError(f"its input {place} is missing")
        return operand

    def optional(self, place: int) -> Tensor | None:
        return self.operands[place] if place < len(self.operands) else None

    def number(self, name: str, default: float) -> float:
        # Attributes are float32, and so are their defaults.
        return float(self.attributes.get(name, np.float32(default)))

    def integers(self, place: int, name: str = "") -> Any:
        """A list that older opsets give as an attribute and newer ones as an operand, or None."""
        if (given := self.attributes.get(name, self.optional(place))) is None:
            return None
        return _indices(np.asarray(given)).ravel().tolist()


def _indices(array: Tensor) -> Tensor:
    if array.size and array.dtype.kind not in "iu":
        raise InputError("a shape or an index depends on the input, or is not an integer")
    return array.astype(np.int64)


def _arithmetic(exact: Callable[..., Tensor], integer: Callable[..., Any]) -> Callable[[Node], Tensor]:
    """Integers, which compute shapes and indices, stay integers."""

    def apply(node: Node) -> Tensor:
        operands = [node[place] for place in range(max(1, len(node.operands)))]
        tensors.require_entries(np.broadcast_shapes(*(operand.shape for operand in operands)))
        are_integers = all(operand.dtype.kind in "iu" for operand in operands)
        return functools.reduce(integer if are_integers else exact, operands)

    return apply


def _truncated_quotient(top: Tensor, bottom: Tensor) -> Any:
    if not bottom.all():
        raise InputError("it divides by zero")
    return np.sign(top) * np.sign(bottom) * (abs(top) // abs(bottom))


def _gemm(node: Node) -> Tensor:
    if node[0].ndim != 2 or node[1].ndim != 2:
        raise ValueError(f"it needs two matrices, got the shapes {node[0].shape} and {node[1].shape}")
    left, right = (
        node[at].T if node.attributes.get(flag) else node[at] for at, flag in enumerate(("transA", "transB"))
    )
    product = tensors.multiply(matmul(left, right), node.number("alpha", 1))
    if node.optional(2) is None:
        return product
    return tensors.add(product, np.broadcast_to(tensors.multiply(node[2], node.number("beta", 1)), product.shape))


def _clip(node: Node) -> Tensor:
    ends = []
    for place, name, sign in ((1, "min", -1), (2, "max", 1)):
        end = np.asarray(
            node.attributes.get(name, sign * math.inf) if node.optional(place) is None else node[place]
        )
        # The largest float is how ONNX says "no bound".
        largest = _LARGEST.get(node.types[place] if node.optional(place) is not None else TensorProto.FLOAT)
        is_open = end.dtype.kind == "f" and end.item() * sign == largest
        ends.append(sign * math.inf if is_open else end.reshape(()))
    return tensors.clip(node[0], *ends)


def _cast(node: Node, to: int) -> Tensor:
    value, source = node[0], node.types[0]
    if value.dtype != object:
        with np.errstate(all="ignore"):
            cast = value.astype(tensor_dtype_to_np_dtype(to))
        if to not in FLOAT_TYPES and cast.dtype.kind not in "biu":
            raise InputError(f"a cast to {TensorProto.DataType.Name(to)} is not supported")
        return cast.astype(np.float32) if to == TensorProto.BFLOAT16 else cast
    if to not in (source, TensorProto.DOUBLE) and not (to == TensorProto.FLOAT and source != TensorProto.DOUBLE):
        names = " to ".join(TensorProto.DataType.Name(kind).lower() for kind in (source, to))
        raise InputError(f"a cast from {names} rounds a computed value, which is not piecewise linear")
    return value


def _reshape(node: Node) -> Tensor:
    shape = node.integers(1)
    if not node.attributes.get("allowzero"):
        shape = [node[0].shape[axis] if side == 0 else side for axis, side in enumerate(shape)]
    return node[0].reshape(shape)


def _flatten(node: Node) -> Tensor:
    shape, axis = node[0].shape, node.attributes.get("axis", 1)
    return node[0].reshape(math.prod(shape[:axis]), math.prod(shape[axis:]))


def _slice(node: Node) -> Tensor:
    starts, ends = node.integers(1, "starts"), node.integers(2, "ends")
    axes, steps = node.integers(3, "axes") or range(len(starts)), node.integers(4) or [1] * len(starts)
    slices = [slice(None)] * node[0].ndim
    for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
        # Going backwards from before the first entry, ONNX starts at that entry where numpy takes none.
        slices[axis] = slice(max(start, -node[0].shape[axis]), end, step)
    return node[0][tuple(slices)]


def _split(node: Node) -> list[Tensor]:
    axis = node.attributes.get("axis", 0)
    side = node[0].shape[axis]
    if not (sizes := node.integers(1, "split")):
        sizes = [-(-side // node.outputs)] * (node.outputs - 1)
        sizes.append(side - sum(sizes))
    if sum(sizes) != side or min(sizes) < 0:
        raise ValueError(f"a side of {side} cannot be split into {sizes}")
    return np.split(node[0], np.cumsum(sizes)[:-1], axis)


def _gather(node: Node) -> Tensor:
    axis, indices = node.attributes.get("axis", 0), _indices(node[1])
    _require_room(node[0], (node[0].size // max(1, node[0].shape[axis]), indices.size))
    return np.asarray(np.take(node[0], indices, axis), node[0].dtype)


def _concat(node: Node) -> Tensor:
    for operand in node.operands:
        _require_room(operand, (sum(part.size for part in node.operands),))
    return np.concatenate(node.operands, node.attributes["axis"])


def _expand(value: Tensor, shape: list[int]) -> Tensor:
    _require_room(value, full := np.broadcast_shapes(value.shape, tuple(shape)))
    return np.broadcast_to(value, full)


def _tile(node: Node) -> Tensor:
    _require_room(node[0], (node[0].size, *node.integers(1)))
    return np.tile(node[0], node.integers(1))


def _require_room(value: Tensor, shape: tuple[int, ...]) -> None:
    (tensors.require_entries if value.dtype == object else require_cells)(shape)


def _reduce(kind: str, prepare: Callable[[Tensor], Tensor] = lambda value: value) -> Callable[[Node], Tensor]:
    def apply(node: Node) -> Tensor:
        value, axes = prepare(node[0]), node.integers(1, "axes")
        if not axes and node.attributes.get("noop_with_empty_axes"):
            return value
        return tensors.reduce(kind, value, axes, bool(node.attributes.get("keepdims", 1)))

    return apply


def _batch_normalization(node: Node) -> Tensor:
    if node.attributes.get("training_mode") or node.outputs > 1 or not node.attributes.get("spatial", 1):
        raise InputError("it is in training mode, or not spatial; call .eval() before the export")
    return tensors.batch_norm(node[0], node[1], node[2], node[3], node[4], node.number("epsilon", 1e-5))


def _dropout(node: Node) -> list[Tensor]:
    if node.optional(2) is not None and node[2].any():
        raise InputError("it is in training mode; call .eval() before the export")
    return [node[0], np.ones(node[0].shape, bool)][: node.outputs]


def _constant(node: Node) -> Tensor:
    [(name, value)] = node.attributes.items()
    if "string" in name:
        raise InputError("it holds text, not numbers")
    return np.asarray(value, np.float32 if "float" in name else None)


def _equal(node: Node) -> Tensor:
    if object in (node[0].dtype, node[1].dtype):
        raise InputError("it compares computed values, which is not piecewise linear")
    tensors.require_entries(np.broadcast_shapes(node[0].shape, node[1].shape))
    return np.asarray(node[0] == node[1])


def _where(node: Node) -> Tensor:
    tensors.require_entries(np.broadcast_shapes(*(node[place].shape for place in range(3))))
    if node[0].dtype != bool:
        raise InputError("its condition is not a constant tensor of booleans")
    return np.where(node[0], node[1], node[2])


def _pad(node: Node) -> Tensor:
    value, pads = node[0], node.integers(1, "pads")
    if node.attributes.get("mode", b"constant") != b"constant" or min(pads, default=0) < 0:
        raise InputError("only padding with a constant can be read")
    axes = node.integers(3) or range(value.ndim)
    before, shape = [0] * value.ndim, list(value.shape)
    for axis, first, last in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        before[axis], shape[axis] = first, first + value.shape[axis] + last
    _require_room(value, tuple(shape))
    fill = np.float32(node.number("value", 0)) if node.optional(2) is None else node[2]
    padded = np.full(shape, fill.item(), value.dtype)
    padded[tuple(slice(start, start + side) for start, side in zip(before, value.shape, strict=True))] = value
    return padded


def _hard_sigmoid(node: Node) -> Tensor:
    line = tensors.add(tensors.multiply(node[0], node.number("alpha", 0.2)), node.number("beta", 0.5))
    return tensors.clip(line, 0, 1)


_sum = _arithmetic(tensors.add, np.add)

OPERATORS: dict[str, Callable[[Node], Tensor | list[Tensor]]] = {
    "Abs": lambda node: tensors.absolute(node[0]),
    "Add": _sum,
    "BatchNormalization": _batch_normalization,
    "Cast": lambda node: _cast(node, node.attributes["to"]),
    "CastLike": lambda node: _cast(node, node.types[1]),
    "Clip": _clip,
    "Concat": _concat,
    "Constant": _constant,
    "ConstantOfShape": lambda node: _expand(
        node.attributes.get("value", np.zeros(1, np.float32)).reshape(()), node.integers(0)
    ),
    "Div": _arithmetic(tensors.divide, _truncated_quotient),
    "Dropout": _dropout,
    "Equal": _equal,
    "Expand": lambda node: _expand(node[0], node.integers(1)),
    "Flatten": _flatten,
    "Gather": _gather,
    "Gemm": _gemm,
    "HardSigmoid": _hard_sigmoid,
    "Identity": lambda node: node[0],
    "LeakyRelu": lambda node: tensors.leaky_relu(node[0], node.number("alpha", 0.01)),
    "MatMul": lambda node: matmul(node[0], node[1]),
    "Max": _arithmetic(tensors.maximum, np.maximum),
    "Mean": lambda node: tensors.divide(_sum(node), len(node.operands)),
    "Min": _arithmetic(tensors.minimum, np.minimum),
    "Mul": _arithmetic(tensors.multiply, np.multiply),
    "Neg": lambda node: tensors.multiply(node[0], -1) if node[0].dtype == object else -node[0],
    "PRelu": lambda node: tensors.leaky_relu(node[0], np.broadcast_to(node[1], node[0].shape)),
    "Pad": _pad,
    "Pow": lambda node: tensors.power(node[0], node[1]),
    "ReduceL1": _reduce("sum", tensors.absolute),
    "ReduceMax": _reduce("max"),
    "ReduceMean": _reduce("mean"),
    "ReduceMin": _reduce("min"),
    "ReduceSum": _reduce("sum"),
    "Relu": lambda node: tensors.relu(node[0]),
    "Reshape": _reshape,
    "Shape": lambda node: np.array(
        node[0].shape[node.attributes.get("start") : node.attributes.get("end")], np.int64
    ),
    "Size": lambda node: np.array(node[0].size, np.int64),
    "Slice": _slice,
    "Split": _split,
    "Squeeze": lambda node: np.squeeze(node[0], tuple(node.integers(1, "axes") or ()) or None),
    "Sub": _arithmetic(tensors.subtract, np.subtract),
    "Sum": _sum,
    "Tile": _tile,
    "Transpose": lambda node: node[0].transpose(node.attributes.get("perm")),
    "Unsqueeze": lambda node: np.expand_dims(node[0], node.integers(1, "axes")),
    "Where": _where,
}
