"""One code path for three kinds of number: float64 arrays, and object arrays of Fractions or of mpmath numbers."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact, exact_array

Array = NDArray[Any]
Integers = NDArray[np.int64]
Kind = Literal["float", "exact", "mpmath"]


def kind_of(array: Array) -> Kind:
    if array.dtype != object:
        return "float"
    return "mpmath" if any(hasattr(entry, "_mpf_") for entry in array.flat) else "exact"


def as_numbers(values: Any, name: str) -> Array:
    """Machine numbers as float64. Fractions, typed numbers and mpmath numbers keep their precision."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must be an array with rows of one length") from None
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    # Read again, because numpy turns the floats in a list with strings into strings.
    array = np.asarray(values, dtype=object)
    return as_kind(array, kind_of(array), name)


def as_kind(array: Array, kind: Kind, name: str = "an entry") -> Array:
    """The same numbers in another kind. mpmath rounds to its working precision."""
    if kind == "float":
        return array.astype(np.float64, copy=False)
    if kind == "exact":
        return exact_array(array, name)
    import mpmath

    def convert(entry: Any) -> Any:
        if hasattr(entry, "_mpf_"):
            return entry
        ratio = exact(entry, name)
        return mpmath.mpf(ratio.numerator) / ratio.denominator

    return np.fromiter(map(convert, array.astype(object).flat), object, array.size).reshape(array.shape)


def zeros(shape: int | tuple[int, ...], kind: Kind) -> Array:
    return np.zeros(shape) if kind == "float" else np.full(shape, as_kind(np.zeros(1, object), kind)[0])


def require_unit_cube(x: Array) -> None:
    if x.size and not (x.min() >= 0 and x.max() <= 1):
        raise InputError(f"each coordinate must lie in [0, 1], got {x[~((x >= 0) & (x <= 1))][0]}")
