"""The routes that only large inputs take, as functions that the properties can check on small ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from besovcheck_reference.splines import kernel
from besovcheck_reference.splines.arithmetic import Array
from besovcheck_reference.splines.decomposition import details_at, layer, quasi_interpolant
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import Level, axis_levels, level_shape
from besovcheck_reference.splines.quasi_interpolant import QuasiInterpolant
from besovcheck_reference.splines.sampling import Function


def values_by_the_loop(coefficients: Mapping[Any, Any], m: int, x: Array) -> Array:
    """`expansion_values`, by the loop that numba compiles."""
    expansion = Expansion.from_arrays(m, coefficients)
    blocks = [(axis_levels(level, expansion.dim), terms) for level, terms in expansion.levels.items()]
    return kernel.evaluate(m, blocks, x, compiled=False)


def windowed_quasi_interpolant(f: Function, d: int, m: int, k: Level) -> Array:
    """With projections on whole supports, as `approximating_expansion` makes them."""
    return quasi_interpolant(f, d, m, k, window=m + 1)


def windowed_decomposition(f: Function, d: int, m: int, K: int, mixed: bool) -> dict[Level, Array]:
    """Position by position, as `approximating_expansion` computes its fine levels."""
    operator = QuasiInterpolant(f, d, m, window=m + 1)
    shapes = {level: level_shape(level, d, m) for weight in range(K + 1) for level in layer(d, weight, mixed)}
    return {
        level: details_at(operator, level, np.argwhere(np.ones(shape))).reshape(shape)
        for level, shape in shapes.items()
    }
