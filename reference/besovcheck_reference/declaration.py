"""How a function declares what it takes."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Literal, TypeVar, cast, get_args

import numpy as np

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import Extended, brief, extended, text

Numbers = Literal["numpy", "torch", "scalars", "exact", "mpmath"]
Dtype = Literal["float64", "float32"]
Span = tuple[Extended, Extended]
_Function = TypeVar("_Function", bound=Callable[..., Any])

MPMATH_BITS = 256
"""The working precision under which `mpmath` functions are called."""

# Where plain float code can be right.
_FLOAT_SPANS: dict[str, Span] = {
    "degree": (Fraction(0), Fraction(12)),
    "level": (Fraction(0), Fraction(6)),
    "eps": (Fraction(1, 2**40), Fraction(1)),
    "exponent": (Fraction(1, 4), Fraction(8)),
    "coefficient": (Fraction(1, 2**20), Fraction(2**20)),
}
_DEFAULT_SPANS: dict[Dtype, dict[str, Span]] = {
    "float64": _FLOAT_SPANS,
    # Weights carry 24 bits, and the eighth power of a weighted coefficient must stay below 2^128.
    "float32": {
        **_FLOAT_SPANS,
        "eps": (Fraction(1, 2**14), Fraction(1)),
        "coefficient": (Fraction(1, 2**4), Fraction(2**4)),
    },
}


@dataclass(frozen=True)
class Declaration:
    """The kind of numbers that a function takes, and the closed range of each parameter."""

    numbers: Numbers = "numpy"
    dtype: Dtype = "float64"
    domain: Span | None = None
    dim: Span | None = None
    degree: Span | None = None
    level: Span | None = None
    eps: Span | None = None
    exponent: Span | None = None
    """Finite p and q. Infinity is always generated."""
    coefficient: Span | None = None
    """The size of a non-zero coefficient."""

    @property
    def in_floats(self) -> bool:
        return self.numbers not in ("exact", "mpmath")

    @property
    def roundoff(self) -> Fraction:
        """The largest relative error of one rounding: 0 in exact arithmetic."""
        if self.in_floats:
            return Fraction(float(np.finfo(self.dtype).eps)) / 2
        return Fraction(1, 2**MPMATH_BITS) if self.numbers == "mpmath" else Fraction(0)

    def span(self, parameter: str) -> Span:
        """The declared range of a parameter, or the default for this kind of numbers."""
        declared: Span | None = getattr(self, parameter)
        default = _DEFAULT_SPANS[self.dtype].get(parameter) if self.in_floats else None
        return declared or default or (-math.inf, math.inf)

    @property
    def declared_spans(self) -> dict[str, Span]:
        return {name: span for name, span in vars(self).items() if isinstance(span, tuple)}

    def __str__(self) -> str:
        spans = (f"{name} {brief(low)} to {brief(high)}" for name, (low, high) in self.declared_spans.items())
        return ", ".join([f"{self.numbers} {self.dtype}" if self.in_floats else self.numbers, *spans])

    def as_source(self) -> str:
        """
        >>> print(Declaration("torch", degree=(Fraction(1), math.inf)).as_source())
        takes('torch', dtype='float64', degree=('1', 'inf'))
        """
        spans = (f"{name}={(text(low), text(high))}" for name, (low, high) in self.declared_spans.items())
        return f"takes({', '.join([repr(self.numbers), f'dtype={self.dtype!r}', *spans])})"


def takes(
    numbers: Numbers = "numpy", *, dtype: object = "float64", **spans: tuple[object, object] | int
) -> Callable[[_Function], _Function]:
    """Declare what a function takes. Cases outside the declared ranges are not generated.

    >>> @takes("torch", dtype="float32", degree=(1, 3), domain=(0, "inf"))
    ... def bspline(m, x): ...
    >>> print(declaration_of(bspline))
    torch float32, domain 0 to inf, degree 1 to 3
    """
    if callable(numbers):
        raise InputError('takes needs arguments, as in @takes("torch", dtype="float32")')
    dtype = getattr(dtype, "__name__", str(dtype).removeprefix("torch."))
    for name, value, kind in (("numbers", numbers, Numbers), ("dtype", dtype, Dtype)):
        if value not in get_args(kind):
            raise InputError(f"takes: {name} must be one of {', '.join(get_args(kind))}; got {value!r}")
    ranges = {name: _span(name, ends) for name, ends in spans.items()}
    declaration = Declaration(numbers, cast(Dtype, dtype), **ranges)

    def declare(function: _Function) -> _Function:
        # A wrapper, because the function may be a library's, or be declared again for another variant.
        @functools.wraps(function)
        def declared(*arguments: Any, **keywords: Any) -> Any:
            return function(*arguments, **keywords)

        declared.__dict__["besovcheck_declaration"] = declaration
        return cast(_Function, declared)

    return declare


def _span(name: str, ends: object) -> Span:
    known = [field.name for field in fields(Declaration) if field.default is None]
    if name not in known:
        raise InputError(f"takes: {name} is not a parameter; choose from {', '.join(known)}")
    ends = (ends, ends) if isinstance(ends, int) else ends
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise InputError(f"takes: {name} must be an integer or a pair (lowest, highest), got {ends!r}")
    low, high = (extended(end, f"takes: {name}") for end in ends)
    if low > high:
        raise InputError(f"takes: {name} needs lowest <= highest, got {text(low)} and {text(high)}")
    return low, high


def declaration_of(function: object) -> Declaration:
    declaration: Declaration = getattr(function, "besovcheck_declaration", Declaration())
    return declaration
