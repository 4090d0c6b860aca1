"""Public names: splines."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from besovcheck_reference.declaration import Numbers, takes
from besovcheck_reference.splines.cardinal import bspline, bspline_basis, local_basis, tensor_bspline
from besovcheck_reference.splines.decomposition import decompose, decompose_mixed, quasi_interpolant
from besovcheck_reference.splines.expansion import Expansion, expansion_values
from besovcheck_reference.splines.other_routes import (
    values_by_the_loop,
    windowed_decomposition,
    windowed_quasi_interpolant,
)

__all__ = [
    "Expansion",
    "bspline",
    "bspline_basis",
    "decompose",
    "decompose_mixed",
    "expansion_values",
    "local_basis",
    "quasi_interpolant",
    "tensor_bspline",
]

_BASES: tuple[Callable[..., Any], ...] = (bspline, bspline_basis)
_OPERATORS: tuple[Callable[..., Any], ...] = (quasi_interpolant, decompose, decompose_mixed)


def _operators_in(numbers: Numbers) -> dict[str, Callable[..., Any]]:
    return {
        operator.__name__: takes(numbers)(update_wrapper(partial(operator, numbers=numbers), operator))
        for operator in _OPERATORS
    }


VARIANT_FUNCTIONS = {
    "float64": {basis.__name__: takes("numpy", degree=(0, 24))(basis) for basis in _BASES}
    | {"expansion_values": takes("numpy")(expansion_values)},
    "mpmath": {basis.__name__: takes("mpmath")(basis) for basis in _BASES} | _operators_in("mpmath"),
    "exact": _operators_in("exact"),
    "loop": {"expansion_values": values_by_the_loop},
    "windowed": {
        "quasi_interpolant": windowed_quasi_interpolant,
        "decompose": partial(windowed_decomposition, mixed=False),
        "decompose_mixed": partial(windowed_decomposition, mixed=True),
    },
}
