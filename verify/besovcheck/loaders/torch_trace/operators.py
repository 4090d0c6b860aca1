"""The ATen operators that are piecewise linear. Each takes its arguments by the names in torch's schema."""

import math
from collections.abc import Callable
from types import SimpleNamespace as Call
from typing import Any

import numpy as np

from besovcheck.loaders.lowering import tensors
from besovcheck.loaders.lowering.matrices import matmul
from besovcheck.loaders.lowering.tensors import Tensor, add, clip, multiply, subtract
from besovcheck_reference.errors import InputError

VIEWS = frozenset(
    "_reshape_alias _unsafe_view alias as_strided detach detach_ diagonal expand lift_fresh permute select slice "  # noqa: SIM905
    "split split_with_sizes squeeze squeeze_ t t_ transpose transpose_ unbind unfold unsafe_split unsqueeze "
    "unsqueeze_ view".split()
)
"""These share their argument's memory, and so its entries."""

MOVES = frozenset(
    "_to_copy cat clone constant_pad_nd copy diag_embed fill flip gather index index_put index_select "  # noqa: SIM905
    "masked_fill repeat roll select_scatter slice_scatter stack tril triu where zero".split()
)
"""These only copy entries, so torch itself is asked where each one goes."""

SHAPE_ONLY = frozenset(
    "empty_like full_like new_empty new_empty_strided new_full new_ones new_zeros ones_like zeros_like".split()  # noqa: SIM905
)


def _affine(call: Call, left: Any, right: Any) -> Tensor:
    product = multiply(matmul(left, right), call.alpha)
    return add(product, multiply(call.self, call.beta)) if call.beta else product


def _divide(call: Call) -> Tensor:
    if getattr(call, "rounding_mode", None):
        raise InputError("it rounds a quotient, which is not piecewise linear")
    return tensors.divide(call.self, call.other)


def _clamp(call: Call) -> Tensor:
    low, high = getattr(call, "min", None), getattr(call, "max", None)
    return clip(call.self, -math.inf if low is None else low, math.inf if high is None else high)


def _threshold(call: Call) -> Tensor:
    if call.threshold != call.value:
        raise InputError("it jumps at its threshold, which no ReLU network does")
    return tensors.maximum(call.self, call.value)


def _softshrink(call: Call) -> Tensor:
    return subtract(tensors.relu(subtract(call.self, call.lambd)), tensors.relu(subtract(-call.lambd, call.self)))


def _reduce(kind: str) -> Callable[[Call], Tensor]:
    def apply(call: Call) -> Tensor:
        axes = getattr(call, "dim", None)
        return tensors.reduce(
            kind, call.self, [axes] if isinstance(axes, int) else axes, vars(call).get("keepdim", 0)
        )

    return apply


def _cumsum(call: Call) -> Tensor:
    slices = list(np.moveaxis(call.self, call.dim, 0)[:, None])
    for place in range(1, len(slices)):
        slices[place] = add(slices[place - 1], slices[place])
    return np.moveaxis(np.concatenate(slices), 0, call.dim)


def _batch_norm(call: Call) -> Tensor:
    if getattr(call, "training", False):
        raise InputError("it normalises by the batch's own statistics; call .eval(), with track_running_stats on")
    scale, shift = 1 if call.weight is None else call.weight, 0 if call.bias is None else call.bias
    return tensors.batch_norm(call.input, scale, shift, call.running_mean, call.running_var, call.eps)


OPERATORS: dict[str, Callable[[Call], Tensor]] = {
    "_native_batch_norm_legit_no_training": _batch_norm,
    "_prelu_kernel": lambda call: tensors.leaky_relu(call.self, call.weight),
    "_sparse_addmm": lambda call: _affine(call, call.mat1, call.mat2),
    "abs": lambda call: tensors.absolute(call.self),
    "add": lambda call: add(call.self, multiply(call.other, call.alpha)),
    "addmm": lambda call: _affine(call, call.mat1, call.mat2),
    "addmv": lambda call: _affine(call, call.mat, call.vec),
    "amax": _reduce("max"),
    "amin": _reduce("min"),
    "baddbmm": lambda call: _affine(call, call.batch1, call.batch2),
    "bmm": lambda call: matmul(call.self, call.mat2),
    "clamp": _clamp,
    "clamp_max": _clamp,
    "clamp_min": _clamp,
    "cumsum": _cumsum,
    "div": _divide,
    "dot": lambda call: matmul(call.self, call.tensor),
    "fmax": lambda call: tensors.maximum(call.self, call.other),
    "fmin": lambda call: tensors.minimum(call.self, call.other),
    "hardsigmoid": lambda call: tensors.divide(clip(add(call.self, 3), 0, 6), 6),
    "hardtanh": lambda call: clip(call.self, call.min_val, call.max_val),
    "leaky_relu": lambda call: tensors.leaky_relu(call.self, call.negative_slope),
    "max": _reduce("max"),
    "maximum": lambda call: tensors.maximum(call.self, call.other),
    "mean": _reduce("mean"),
    "min": _reduce("min"),
    "minimum": lambda call: tensors.minimum(call.self, call.other),
    "mm": lambda call: matmul(call.self, call.mat2),
    "mul": lambda call: multiply(call.self, call.other),
    "mv": lambda call: matmul(call.self, call.vec),
    "native_batch_norm": _batch_norm,
    "neg": lambda call: multiply(call.self, -1),
    "pow": lambda call: tensors.power(call.self, call.exponent),
    "relu": lambda call: tensors.relu(call.self),
    "rsub": lambda call: subtract(call.other, multiply(call.self, call.alpha)),
    "softshrink": _softshrink,
    "sub": lambda call: subtract(call.self, multiply(call.other, call.alpha)),
    "sum": _reduce("sum"),
    "threshold": _threshold,
}
