"""The coefficients of one level: their shape, their sparse storage, and rewriting them at a finer level."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np

from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.splines.arithmetic import Array, Integers, kind_of, zeros
from besovcheck_reference.splines.cardinal import MAX_DENSE_ENTRIES, MAX_LEVEL

Level = int | tuple[int, ...]
"""An int is a Besov level, the same along every axis. A tuple is a mixed level."""

MAX_KEYS = 2**62


def as_level(level: object, dim: int) -> Level:
    if not isinstance(level, tuple | list):
        return require_integer("a level", level, 0, MAX_LEVEL)
    if len(level) != dim:
        raise InputError(f"the level {level} must have {dim} entries, one for each axis")
    return tuple(require_integer("a level", entry, 0, MAX_LEVEL) for entry in level)


def axis_levels(level: Level, dim: int) -> tuple[int, ...]:
    return level if isinstance(level, tuple) else (level,) * dim


def weight_of(level: Level) -> int:
    """k for a Besov level, and ‖k‖₁ for a mixed one."""
    return sum(level) if isinstance(level, tuple) else level


def level_shape(level: Level, dim: int, degree: int) -> tuple[int, ...]:
    """Entry i along an axis belongs to the position j = i − m."""
    return tuple(2**k + degree for k in axis_levels(level, dim))


class Terms(NamedTuple):
    """The non-zero entries of an array, by their increasing places in its flattened form."""

    shape: tuple[int, ...]
    keys: Integers
    values: Array

    @classmethod
    def from_array(cls, array: Array, above: Any = 0) -> Self:
        keys = np.flatnonzero(np.abs(array) > above if above else array)
        return cls(array.shape, keys, array.ravel()[keys])

    @classmethod
    def from_indices(cls, shape: tuple[int, ...], indices: Integers, values: Array) -> Self:
        """From one row of array indices for each value, in any order. Repeats add up."""
        if math.prod(shape) > MAX_KEYS:
            raise InputError(f"a level of the shape {shape} has more than 2^62 positions")
        keys, inverse = np.unique(np.ravel_multi_index(tuple(indices.T), shape), return_inverse=True)
        sums = zeros(len(keys), kind_of(values))
        np.add.at(sums, inverse, values)
        return cls(shape, keys, sums).select(np.flatnonzero(sums))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def indices(self) -> Integers:
        return np.stack(np.unravel_index(self.keys, self.shape), axis=-1)

    def select(self, chosen: Array) -> Self:
        return self._replace(keys=self.keys[chosen], values=self.values[chosen])

    def largest(self, count: int) -> Self:
        """The `count` entries of the largest size. Of equal ones, the first."""
        if count >= len(self.keys):
            return self
        return self.select(np.sort(np.argsort(-np.abs(self.values), kind="stable")[:count]))

    def dense(self) -> Array:
        if self.size > MAX_DENSE_ENTRIES:
            raise InputError(f"a level of the shape {self.shape} has {self.size} entries, past the limit of 2^28")
        array = zeros(self.size, kind_of(self.values))
        array[self.keys] = self.values
        return array.reshape(self.shape)


Block = tuple[tuple[int, ...], Terms]
"""A level along each axis, and its terms. A block that lists every key may hold zeros."""


def corner_offsets(shape: tuple[int, ...], degree: int) -> Integers:
    """The flat places of the (m+1)^d entries nearest to an array's first."""
    corner = np.indices((degree + 1,) * len(shape)).reshape(len(shape), -1)
    return np.asarray(np.ravel_multi_index(tuple(corner), shape), np.int64)


def refine(array: Array, degree: int, steps: Sequence[int]) -> Array:
    """The same spline, steps[axis] levels finer, by N_m(x) = 2^−m Σ_i C(m+1,i) N_m(2x − i).

    >>> refine(np.array([0.0, 4.0]), 1, [2]).tolist()
    [0.0, 1.0, 2.0, 3.0, 4.0]
    """
    for axis, count in enumerate(steps):
        for _ in range(count):
            # Doubling each entry and averaging neighbours m times gives the binomial weights.
            fine = np.repeat(array.swapaxes(0, axis), 2, axis=0)
            for _ in range(degree):
                fine = fine[1:] + fine[:-1]
            array = (fine / 2**degree).swapaxes(0, axis)
    return array


Band = Callable[[Integers], tuple[Integers, Array]]
"""A banded map along one axis. For n outputs it gives their sources (n, r) and their weights (n, r, b), where each
source holds b numbers."""


def reach(
    indices: Integers, shape: tuple[int, ...], bands: Sequence[Band | None]
) -> tuple[Integers, list[tuple[Integers, Array]]]:
    """The rows that some outputs of a tensor product of banded maps depend on, and each axis's way back."""
    passes = []
    for axis, band in enumerate(bands):
        if band is not None:
            sources, weights = band(indices[:, axis])
            moves = (sources - indices[:, axis, None]) * math.prod(shape[axis + 1 :])
            keys, inverse = np.unique(
                np.ravel_multi_index(tuple(indices.T), shape)[:, None] + moves, return_inverse=True
            )
            indices = np.stack(np.unravel_index(keys, shape), axis=-1)
            passes.append((inverse.reshape(sources.shape), weights))
    return indices, passes


def pull(
    indices: Integers, shape: tuple[int, ...], bands: Sequence[Band | None], source: Callable[[Integers], Array]
) -> Array:
    """A tensor product of banded maps at some rows of indices, asking `source` once for just the rows needed."""
    needed, passes = reach(indices, shape, bands)
    values = source(needed)
    for inverse, weights in reversed(passes):
        values = values.reshape(len(values), -1, weights.shape[2])
        values = reduce(np.add, (values[rows] @ weights[:, at, :, None] for at, rows in enumerate(inverse.T)))
    return values.ravel()
