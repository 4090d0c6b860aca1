"""Exact piecewise-linear arithmetic, entry by entry, with numpy's broadcasting.

An entry is a constant, an `Affine` form, or `OTHER_ROW`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from besovcheck.loaders.lowering.circuit import Affine, combination, rational, require_short
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.wires import in_pairs

Tensor = NDArray[Any]

OTHER_ROW = object()
"""Stands for whatever depends on another row of the batch. Arithmetic spreads it as it spreads NaN."""
MAX_ENTRIES = 2**23
"""The most entries in a tensor that is computed with exactly."""
ROOT_BITS = 128
ROUNDED_ROOT = (
    f"Batch normalisation divides by an irrational square root, which was rounded to {ROOT_BITS} bits; "
    "the bounds on the error allow for that."
)


def require_entries(shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_ENTRIES:
        raise InputError(f"a value of shape {tuple(shape)} is past the limit of {MAX_ENTRIES} entries")


def is_variable(entry: object) -> bool:
    return entry is OTHER_ROW or isinstance(entry, Affine)


def varies(tensor: Tensor) -> bool:
    """Whether any entry depends on the input."""
    return tensor.dtype == object and any(map(is_variable, tensor.flat))


def _entrywise(function: Callable[..., Any]) -> Callable[..., Tensor]:
    def guarded(*entries: Any) -> Any:
        return OTHER_ROW if any(entry is OTHER_ROW for entry in entries) else function(*entries)

    def apply(*operands: Any) -> Tensor:
        arrays = [np.asarray(operand) for operand in operands]
        require_entries(np.broadcast_shapes(*(array.shape for array in arrays)))
        with np.errstate(all="ignore"):
            return np.asarray(np.frompyfunc(guarded, len(arrays), 1)(*arrays), dtype=object)

    return apply


def weighted_sum(parts: Sequence[tuple[fmpq, Any]]) -> Any:
    """Σ factor · entry."""
    forms = [(factor, entry) for factor, entry in parts if isinstance(entry, Affine)]
    constant = sum((factor * rational(entry) for factor, entry in parts if not isinstance(entry, Affine)), fmpq())
    return combination(forms).plus(constant) if forms else require_short(constant)


def _add(a: Any, b: Any) -> Any:
    if isinstance(a, Affine) != isinstance(b, Affine):
        form, constant = (a, b) if isinstance(a, Affine) else (b, a)
        return form.plus(constant if isinstance(constant, float) else rational(constant))
    return weighted_sum([(fmpq(1), a), (fmpq(1), b)])


def _subtract(a: Any, b: Any) -> Any:
    return _add(a, _multiply(b, -1))


def _multiply(a: Any, b: Any) -> Any:
    entry, factor = (b, a) if isinstance(b, Affine) else (a, b)
    if isinstance(factor, Affine):
        raise InputError("it multiplies two values that depend on the input, which is not piecewise linear")
    return entry if factor == 1 else weighted_sum([(rational(factor), entry)])


def _divide(a: Any, b: Any) -> Any:
    if isinstance(b, Affine):
        raise InputError("it divides by a value that depends on the input, which is not piecewise linear")
    if b == 0:
        raise InputError("it divides by zero")
    return _multiply(a, 1 / rational(b))


def _relu(a: Any, sign: int = 1) -> Any:
    return a.relu(sign) if isinstance(a, Affine) else max(sign * rational(a), fmpq())


def _leaky_relu(a: Any, slope: Any) -> Any:
    return _relu(a) if slope == 0 else _subtract(_relu(a), _multiply(_relu(a, -1), slope))


def _is(entry: Any, infinity: float) -> bool:
    return isinstance(entry, float) and entry == infinity


def _extreme(a: Any, b: Any, sign: int) -> Any:
    """max(a, b) = b + η(a − b), and min(a, b) = b − η(b − a). The one carried past the ReLU is b."""
    if _is(a, -sign * math.inf) or (isinstance(b, Affine) and not isinstance(a, Affine)):
        a, b = b, a
    if _is(b, -sign * math.inf):
        return a
    return _add(b, _multiply(_relu(_subtract(a, b), sign), sign))


def _clip(a: Any, low: Any, high: Any) -> Any:
    are_finite = all(not isinstance(end, Affine) and abs(end) != math.inf for end in (low, high))
    if are_finite and rational(low) <= rational(high):
        return _add(_subtract(_relu(_subtract(a, low)), _relu(_subtract(a, high))), low)
    return _extreme(_extreme(a, low, 1), high, -1)


def _power(a: Any, exponent: Any) -> Any:
    if exponent == 1:
        return a
    if isinstance(a, Affine) or isinstance(exponent, Affine):
        raise InputError("it takes a power of a value that depends on the input, which is not piecewise linear")
    if (whole := rational(exponent)).q != 1 or abs(whole) > 1024 or (whole < 0 and a == 0):
        raise InputError(f"it takes the power {exponent} of a constant, which cannot be read exactly")
    return require_short(require_short(rational(a)) ** int(whole.p))


def _inverse_root(variance: Any, epsilon: Any) -> fmpq:
    if isinstance(variance, Affine) or (square := rational(variance) + rational(epsilon)) <= 0:
        raise InputError("the variance of a batch normalisation must be a positive constant")
    top, bottom = int(square.p), int(square.q)
    if math.isqrt(top * bottom) ** 2 == top * bottom:
        return fmpq(math.isqrt(top * bottom), top)
    shift = max(0, ROOT_BITS + top.bit_length() - bottom.bit_length() // 2)
    return fmpq(math.isqrt((bottom << 2 * shift) // top), 1 << shift)


add, subtract, multiply, divide = map(_entrywise, (_add, _subtract, _multiply, _divide))
relu, leaky_relu, clip, power = _entrywise(_relu), _entrywise(_leaky_relu), _entrywise(_clip), _entrywise(_power)
maximum = _entrywise(lambda a, b: _extreme(a, b, 1))
minimum = _entrywise(lambda a, b: _extreme(a, b, -1))


def absolute(tensor: Tensor) -> Tensor:
    return leaky_relu(tensor, -1)


def batch_norm(tensor: Tensor, scale: Any, shift: Any, mean: Tensor, variance: Tensor, epsilon: float) -> Tensor:
    """With stored statistics, along axis 1."""
    scale, shift, mean, variance = (
        np.reshape(part, (-1,) + (1,) * (tensor.ndim - 2)) for part in (scale, shift, mean, variance)
    )
    roots = _entrywise(_inverse_root)(variance, epsilon)
    # With s = root²·(variance + epsilon) ≤ 1, the true factor is root/√s, and 1/√s − 1 ≤ 1/s − 1.
    shares = subtract(divide(1, multiply(multiply(roots, roots), add(variance, epsilon))), 1)
    return add(_entrywise(_blurred)(multiply(subtract(tensor, mean), multiply(roots, scale)), shares), shift)


def _blurred(entry: Any, share: fmpq) -> Any:
    if not share or entry == 0:
        return entry
    if not isinstance(entry, Affine):
        raise InputError("it divides a constant by an irrational square root, which cannot be read exactly")
    entry.circuit.notes[ROUNDED_ROOT] = None
    # A power of two keeps the slack's digits few.
    return entry.blurred(fmpq(2) ** (share.p.bit_length() - share.q.bit_length() + 1))


_REDUCTIONS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": lambda entries: weighted_sum([(fmpq(1), entry) for entry in entries]),
    "mean": lambda entries: weighted_sum([(fmpq(1, len(entries)), entry) for entry in entries]),
    "max": lambda entries: in_pairs(entries, lambda a, b: _extreme(a, b, 1)),
    "min": lambda entries: in_pairs(entries, lambda a, b: _extreme(a, b, -1)),
}


def reduce(kind: str, tensor: Tensor, axes: Sequence[int] | None, keep: bool) -> Tensor:
    """The sum, mean, max or min over some axes, or over all if none is given."""
    require_entries(tensor.shape)
    axes = np.lib.array_utils.normalize_axis_tuple(axes or range(tensor.ndim), tensor.ndim) if tensor.ndim else ()
    moved = np.moveaxis(tensor, axes, range(-len(axes), 0))
    result = np.empty(moved.shape[: tensor.ndim - len(axes)], object)
    if tensor.size == 0 and kind != "sum":
        raise ValueError(f"the {kind} of no values")
    for place in np.ndindex(result.shape):
        entries = moved[(*place, ...)].ravel().tolist()
        result[place] = OTHER_ROW if any(entry is OTHER_ROW for entry in entries) else _REDUCTIONS[kind](entries)
    return np.expand_dims(result, axes) if keep else result
