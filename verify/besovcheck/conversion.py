"""Turning a property's exact arguments into the numbers that a function takes."""

import itertools
import reprlib
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck_reference.declaration import MPMATH_BITS, Declaration
from besovcheck_reference.errors import import_extra
from besovcheck_reference.exact import brief

_SHOWN_ENTRIES = 6


def precision(takes: Declaration) -> AbstractContextManager[object]:
    if takes.numbers != "mpmath":
        return nullcontext()
    import mpmath

    scope: AbstractContextManager[object] = mpmath.workprec(MPMATH_BITS)
    return scope


def convert(argument: Any, takes: Declaration) -> Any:
    """A fresh copy of the argument, in the numbers that the function takes."""
    if isinstance(argument, dict):
        return {key: convert(member, takes) for key, member in argument.items()}
    if isinstance(argument, list):
        return [convert(member, takes) for member in argument]
    if isinstance(argument, np.ndarray):
        return _convert_array(argument, takes)
    if not isinstance(argument, Fraction) or takes.numbers == "exact":
        return argument
    if takes.in_floats:
        return float(argument)
    import mpmath

    return mpmath.mpf(argument.numerator) / argument.denominator


def _convert_array(array: np.ndarray[Any, Any], takes: Declaration) -> Any:
    if array.dtype != object or takes.numbers == "exact":
        fresh = array.copy()
    elif takes.in_floats:
        fresh = array.astype(takes.dtype)
    else:
        fresh = np.frompyfunc(lambda entry: convert(entry, takes), 1, 1)(array)
    return import_extra("torch", "torch").from_numpy(fresh) if takes.numbers == "torch" else fresh


def mapped_position(arguments: tuple[Any, ...], takes: Declaration) -> int | None:
    """Which argument a function of scalars is given entry by entry: its only array."""
    arrays = [position for position, argument in enumerate(arguments) if isinstance(argument, np.ndarray)]
    return arrays[0] if takes.numbers == "scalars" and len(arrays) == 1 else None


def snapshot(argument: Any) -> Any:
    """A copy that `==` compares, to tell whether the argument was changed in place."""
    if isinstance(argument, dict):
        return {key: snapshot(member) for key, member in argument.items()}
    if isinstance(argument, list):
        return [snapshot(member) for member in argument]
    return argument.tolist() if hasattr(argument, "tolist") else argument


def describe(value: Any) -> str:
    """Short enough for a message.

    >>> describe({"x": (Fraction(1, 3), 2, "besov")})
    '{x: [1/3, 2, besov]}'
    """
    if isinstance(value, np.ndarray):
        return describe(list(value[: _SHOWN_ENTRIES + 1]) if value.ndim else value.item())
    if isinstance(value, dict):
        members = (f"{describe(key)}: {describe(member)}" for key, member in value.items())
        return "{" + _first(members, len(value)) + "}"
    if isinstance(value, tuple | list):
        return f"[{_first(map(describe, value), len(value))}]"
    if isinstance(value, Fraction | int | float) and not isinstance(value, bool):
        return brief(value)
    if isinstance(value, str):
        return value
    return getattr(value, "__name__", "a function") if callable(value) else reprlib.repr(value)


def _first(texts: Any, count: int) -> str:
    return ", ".join(itertools.islice(texts, _SHOWN_ENTRIES)) + ", …" * (count > _SHOWN_ENTRIES)
