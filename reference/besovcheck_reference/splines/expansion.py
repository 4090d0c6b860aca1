"""A sparse multilevel sum of tensor B-splines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.splines.arithmetic import Array, Integers, as_numbers, require_unit_cube
from besovcheck_reference.splines.cardinal import MAX_DEGREE
from besovcheck_reference.splines.evaluation import Evaluator
from besovcheck_reference.splines.levels import Level, Terms, as_level, axis_levels, level_shape


@dataclass(frozen=True, eq=False, repr=False)
class Expansion:
    """Σ_k Σ_j α_{k,j} M_{k,j} on [0,1]^d. Only the non-zero α are stored, and `len` counts them.

    >>> f = Expansion.from_arrays(1, {0: [1, 1], 2: [0, 0, 8, 0, 0]})
    >>> len(f), f([0.375, 1]).tolist(), f(["1/3"]).tolist()
    (3, [5.0, 1.0], [Fraction(11, 3)])
    """

    dim: int
    degree: int
    levels: Mapping[Level, Terms]

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", {key: terms for key, terms in self.levels.items() if len(terms.keys)})

    @classmethod
    def from_arrays(cls, degree: int, coefficients: Mapping[Any, Any]) -> Self:
        """From a dict of d-dimensional arrays, with 2^k + m entries along each axis, for j = −m … 2^k − 1."""
        degree = require_integer("degree", degree, 0, MAX_DEGREE)
        if not coefficients:
            raise InputError("the coefficients need at least one level")
        arrays = {level: _finite(array) for level, array in coefficients.items()}
        dim = require_integer("the number of axes", next(iter(arrays.values())).ndim, 1)
        for level, array in arrays.items():
            if array.shape != (shape := level_shape(as_level(level, dim), dim, degree)):
                raise InputError(f"level {level} at degree {degree} needs the shape {shape}, got {array.shape}")
        return cls(dim, degree, {as_level(level, dim): Terms.from_array(array) for level, array in arrays.items()})

    @classmethod
    def from_terms(cls, dim: int, degree: int, terms: Mapping[Any, tuple[Any, Any]]) -> Self:
        """From a dict of pairs: positions j of shape (n, d), and their n coefficients. Repeats add up."""
        dim, degree = require_integer("dim", dim, 1), require_integer("degree", degree, 0, MAX_DEGREE)
        levels = {}
        for given, (positions, coefficients) in terms.items():
            level, values, places = as_level(given, dim), _finite(coefficients), np.asarray(positions)
            if not values.size and not places.size:
                continue
            if places.dtype.kind not in "iu" or values.ndim != 1 or places.shape != (len(values), dim):
                raise InputError(f"level {level} needs n coefficients and integer positions of shape (n, {dim})")
            indices, shape = places.astype(np.int64) + degree, level_shape(level, dim, degree)
            if ((indices < 0) | (indices >= shape)).any():
                raise InputError(f"each position at level {level} must be from −{degree} to 2^k − 1")
            levels[level] = Terms.from_indices(shape, indices, values)
        return cls(dim, degree, levels)

    def arrays(self) -> dict[Level, Array]:
        """The coefficients as `from_arrays` takes them."""
        return {level: terms.dense() for level, terms in self.levels.items()}

    def terms(self) -> Iterator[tuple[tuple[int, ...], Integers, Array]]:
        """For each level: its k along each axis, the positions j of shape (n, d), and the n coefficients."""
        for level, terms in self.levels.items():
            yield axis_levels(level, self.dim), terms.indices - self.degree, terms.values

    def __len__(self) -> int:
        return sum(len(terms.keys) for terms in self.levels.values())

    def __call__(self, x: Any) -> Array:
        """The values at points of shape (n, d), or (n,) in one dimension, in the points' kind of number."""
        points = as_numbers(x, "x")
        points = points[:, None] if points.ndim == self.dim == 1 else points
        if points.ndim != 2 or points.shape[1] != self.dim:
            raise InputError(f"points must have the shape (n, {self.dim}), got {points.shape}")
        require_unit_cube(points)
        return self._evaluator(points)

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.degree, [(axis_levels(key, self.dim), terms) for key, terms in self.levels.items()])

    def __repr__(self) -> str:
        return f"<Expansion dim={self.dim} degree={self.degree}, {len(self)} terms on {len(self.levels)} levels>"


@takes("exact")
def expansion_values(coefficients: Mapping[Any, Any], m: int, x: Any) -> Array:
    """Σ_k Σ_j α_{k,j} M_{k,j} at each row of x, which has the shape (n, d) and lies in [0,1].

    >>> expansion_values({1: [0, 4, 0]}, 1, [[0.125]]).tolist()
    [1.0]
    """
    return Expansion.from_arrays(m, coefficients)(x)


def _finite(coefficients: Any) -> Array:
    array = as_numbers(coefficients, "a coefficient")
    if array.dtype != object and not np.isfinite(array).all():
        raise InputError("a coefficient is NaN or infinite")
    return array
