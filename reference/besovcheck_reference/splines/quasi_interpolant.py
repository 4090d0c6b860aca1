"""The quasi-interpolant P_k: each B-spline coefficient from a local L² projection."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, get_args

import numpy as np
from flint import fmpq, fmpq_mat

from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import exact_array, to_fmpq
from besovcheck_reference.splines.arithmetic import Array, Integers, Kind, as_kind
from besovcheck_reference.splines.cardinal import piece_polynomials
from besovcheck_reference.splines.levels import Band, level_shape, pull, reach
from besovcheck_reference.splines.sampling import Function, require_samples, sample

MAX_NODES = 24
_NODE_BITS = 12
FINEST_LEVEL = 52 - _NODE_BITS
"""Up to this level float64 holds every sample point exactly."""


@dataclass(frozen=True)
class QuasiInterpolant:
    """Coefficient j is that of the L² projection onto the splines on `window` cells in the middle of its support.

    On each cell the function is read through the polynomial that interpolates it at `nodes` rational points. So
    the integrals are exact for a function that is a polynomial of a lower degree than `nodes` on each cell.
    """

    function: Function
    dim: int
    degree: int
    numbers: Kind = "float"
    window: int = 1
    nodes: int | None = None
    """m + 1 unless given."""

    def __post_init__(self) -> None:
        require_integer("dim", self.dim, 1, 30)
        require_integer("degree", self.degree, 0, MAX_NODES - 1)
        require_integer("window", self.window, 1, self.degree + 1)
        require_integer("nodes", self._nodes, self.degree + 1, MAX_NODES)
        if self.numbers not in get_args(Kind):
            raise InputError(f"numbers must be one of {', '.join(get_args(Kind))}; got {self.numbers!r}")

    def samples(self, levels: Sequence[int]) -> int:
        """How many values of the function a whole level takes."""
        return math.prod(self._nodes << level for level in levels)

    def samples_at(self, levels: Sequence[int], indices: Integers) -> int:
        """How many values of the function `at` takes."""
        shape = level_shape(tuple(levels), self.dim, self.degree)
        cells, _ = reach(indices, shape, [self._band(level) for level in levels])
        return len(cells) * int(self._nodes**self.dim)

    def whole(self, levels: Sequence[int]) -> Array:
        """Every coefficient of P_k f."""
        require_samples(self.samples(levels), f"level {tuple(levels)}")
        lines = [self._coordinates(level, np.arange(2**level)).ravel() for level in levels]
        array = sample(self.function, np.meshgrid(*lines, indexing="ij", sparse=True, copy=False))
        # Each pass turns the first axis from samples into coefficients, and moves it to the end.
        for level in levels:
            array = self._along_first_axis(level, array.reshape(2**level, self._nodes, -1))
        return array.reshape(level_shape(tuple(levels), self.dim, self.degree))

    def at(self, levels: Sequence[int], indices: Integers) -> Array:
        """The coefficients of P_k f at some rows of array indices, from the cells that they need alone."""

        def on_cells(cells: Integers) -> Array:
            require_samples(len(cells) * self._nodes**self.dim, f"refining level {tuple(levels)}")
            shapes = 1 + (self._nodes - 1) * np.eye(self.dim, dtype=int)
            lines = [self._coordinates(level, along) for level, along in zip(levels, cells.T, strict=True)]
            return sample(self.function, [x.reshape(-1, *shape) for x, shape in zip(lines, shapes, strict=True)])

        shape = level_shape(tuple(levels), self.dim, self.degree)
        return pull(indices, shape, [self._band(level) for level in levels], on_cells)

    @property
    def _nodes(self) -> int:
        return self.degree + 1 if self.nodes is None else self.nodes

    def _in_kind(self, table: Callable[..., Array], *arguments: int) -> Array:
        if self.numbers == "float":
            return _in_floats(table, *arguments)
        return as_kind(table(*arguments), self.numbers)

    def _coordinates(self, level: int, cells: Integers) -> Array:
        coordinates: Array = (cells[:, None] + self._in_kind(_offsets, self._nodes)) / 2**level
        return coordinates

    def _stencil(self, level: int) -> tuple[Array, int]:
        """The weights, and which of their rows serves every position whose window is not held back by an end."""
        window = min(self.window, 2**level)
        middle = self.degree - (self.degree + 1 - window) // 2
        return self._in_kind(_projection, self.degree, window, self._nodes), middle

    def _band(self, level: int) -> Band:
        weights, middle = self._stencil(level)
        window = weights.shape[1]

        def band(index: Integers) -> tuple[Integers, Array]:
            start = (index - middle).clip(0, 2**level - window)
            return start[:, None] + np.arange(window), weights[index - start]

        return band

    def _along_first_axis(self, level: int, samples: Array) -> Array:
        weights, middle = self._stencil(level)
        window, rest = weights.shape[1], samples.shape[2]
        rows, starts = weights.reshape(len(weights), -1), 2**level - window + 1
        out = np.empty((rest, 2**level + self.degree), samples.dtype)
        out[:, : middle + 1] = samples[:window].reshape(-1, rest).T @ rows[: middle + 1].T
        out[:, middle + starts :] = samples[-window:].reshape(-1, rest).T @ rows[middle + 1 :].T
        if starts > 1:
            windows = np.lib.stride_tricks.sliding_window_view(samples.reshape(-1, rest), rows.shape[1], axis=0)
            out[:, middle + 1 : middle + starts] = (windows[self._nodes :: self._nodes] @ rows[middle]).T
        return out


@cache
def _in_floats(table: Callable[..., Array], *arguments: int) -> Array:
    return table(*arguments).astype(np.float64)


@cache
def _offsets(nodes: int) -> Array:
    """Gauss's nodes on [0,1], moved to odd multiples of 2^−12, which miss the points where people put poles."""
    gauss = (np.polynomial.legendre.leggauss(nodes)[0] + 1) / 2
    return np.array([Fraction(round(node * 2**_NODE_BITS) | 1, 2**_NODE_BITS) for node in gauss], object)


@cache
def _projection(degree: int, window: int, nodes: int) -> Array:
    """weights[i, cell, node]: what each sample adds to the projection's i-th coefficient on the window."""
    pieces = _matrix(piece_polynomials(degree))
    powers = np.arange(nodes).astype(object)
    moments = pieces * _matrix(Fraction(1) / (powers[: degree + 1, None] + powers + 1))
    vandermonde = _matrix(_offsets(nodes)[:, None] ** powers)
    cell_loads = _array(moments * vandermonde.inv())
    cell_gram = _array(moments)[:, : degree + 1] @ piece_polynomials(degree).T
    gram, loads = np.zeros((window + degree,) * 2, object), np.zeros((window + degree, window, nodes), object)
    for cell in range(window):
        own = slice(cell, cell + degree + 1)
        gram[own, own] += cell_gram
        loads[own, cell] = cell_loads
    return _array(_matrix(gram).solve(_matrix(loads.reshape(len(loads), -1)))).reshape(loads.shape)


def _matrix(array: Array) -> fmpq_mat:
    entries: list[fmpq] = [to_fmpq(entry) for entry in array.flat]
    return fmpq_mat(array.shape[0], array.shape[1], entries)


def _array(matrix: Any) -> Array:
    return exact_array(matrix.tolist())
