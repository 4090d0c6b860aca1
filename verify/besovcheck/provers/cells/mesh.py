"""Convex cells on which one layer's values are affine, held as those values at the cells' vertices."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, permutations
from typing import Self

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, TINY, Arithmetic, Array, Floats, Rationals
from besovcheck.provers.problem import Problem, Sides

PIECE, SIZE, VERTICES = 0, 1, slice(2, None)
"""The rows of `Mesh.cells`."""
_FLOATS_AT_ONCE = 2**19
_RATIONALS_AT_ONCE = 2**15


@dataclass(frozen=True)
class Mesh:
    """Cells are polygons in two dimensions, and simplices in any other.

    At the convex combination λ of a cell's true vertices, each unit of layer `depth` is within its entry of
    `errors` of Σ λ·values before the ReLU, and each coordinate is within `drift` of Σ λ·places.
    """

    depth: int
    places: Array
    """One column for each vertex: the free coordinates, then a weight that is 0 for a direction to infinity."""
    values: Array
    cells: Array
    """One column for each cell: its piece, its number of vertices, and those in order, the last repeated."""
    errors: Array
    drift: Array
    share: float = 1
    """The part of the whole work that this mesh stands for."""

    @classmethod
    def of(cls, problem: Problem, pieces: Sequence[Sides], arithmetic: Arithmetic) -> Self:
        numbers: dict[tuple[Fraction, ...], int] = {}
        cells = [
            [piece, len(cell), *(numbers.setdefault(vertex, len(numbers)) for vertex in cell)]
            for piece, sides in enumerate(pieces)
            for cell in _first_cells(sides)
        ]
        longest = max(map(len, cells))
        table = np.array([cell + cell[-1:] * (longest - len(cell)) for cell in cells]).T
        places = arithmetic.array(x for vertex in numbers for x in vertex).reshape(len(numbers), -1).T
        inputs = problem.inputs(places[:-1], places[-1])
        if isinstance(arithmetic, Rationals):
            return cls(0, places, arithmetic.apply(0, inputs, places[-1]), table, np.zeros(0), np.zeros(0))
        sizes = abs(inputs).max(axis=1)
        errors = arithmetic.layers[0].error_after(sizes, ROUNDING * sizes + TINY)
        drift = ROUNDING * abs(places).max(axis=1) + TINY
        return cls(0, places, arithmetic.apply(0, inputs), table, errors, drift)

    @property
    def is_exact(self) -> bool:
        return bool(self.values.dtype == object)

    @property
    def room(self) -> int:
        """The most vertices that a mesh of this width should have."""
        return max(64, (_RATIONALS_AT_ONCE if self.is_exact else _FLOATS_AT_ONCE) // (len(self.values) + 12))

    def advanced(self, arithmetic: Arithmetic) -> Self:
        """The next layer, once no unit changes sign within a cell."""
        depth, values = self.depth + 1, np.maximum(self.values, arithmetic.zero)
        if isinstance(arithmetic, Floats):
            errors = arithmetic.layers[depth].error_after(values.max(axis=1), self.errors)
            return replace(self, depth=depth, values=arithmetic.apply(depth, values), errors=errors)
        return replace(self, depth=depth, values=arithmetic.apply(depth, values, self.places[-1]))

    def only(self, chosen: Array) -> Self:
        """Some of the cells, by their numbers, without the vertices that they do not use."""
        cells = self.cells.take(chosen, axis=1)
        is_used = np.zeros(self.places.shape[1], bool)
        is_used[cells[VERTICES]] = True
        cells[VERTICES] = (np.cumsum(is_used) - 1)[cells[VERTICES]]
        used = np.flatnonzero(is_used)
        share = self.share * len(chosen) / self.cells.shape[1]
        places, values = self.places.take(used, axis=1), self.values.take(used, axis=1)
        return replace(self, places=places, values=values, cells=cells, share=share)

    def halves(self) -> list[Self]:
        """Neighbours stay together, since they share vertices and the signs of most units."""
        middle = self.cells.shape[1] // 2
        places = self.places[:-1].take(self.cells[VERTICES][0], axis=1)
        order = np.argpartition(places[np.argmax(places.max(axis=1) - places.min(axis=1))], middle)
        return [self.only(order[middle:]), self.only(order[:middle])]

    def simplices(self) -> tuple[Array, Array]:
        """The vertices and the piece of simplices that cover the cells."""
        if len(self.places) != 3:
            return self.cells[VERTICES], self.cells[PIECE]
        vertices = self.cells[VERTICES]
        second, cell = np.nonzero(np.arange(3, len(vertices) + 1)[:, None] <= self.cells[SIZE])
        fans = np.stack([vertices[0, cell], vertices[second + 1, cell], vertices[second + 2, cell]])
        return fans, self.cells[PIECE, cell]


def count_first_cells(sides: Sides) -> int:
    return math.factorial(sum(map(_is_finite, sides)))


def _is_finite(side: tuple[Fraction | float, Fraction | float]) -> bool:
    return all(isinstance(end, Fraction) for end in side)


def _first_cells(sides: Sides) -> Iterator[list[tuple[Fraction, ...]]]:
    """A rectangle as it is. Any other box as Kuhn's simplices, each joined with the box's directions."""
    one, zero = Fraction(1), Fraction(0)
    corner = (*(Fraction(low if isinstance(low, Fraction) else high) for low, high in sides), one)
    finite = [axis for axis, side in enumerate(sides) if _is_finite(side)]

    def raised(vertex: tuple[Fraction, ...], axis: int) -> tuple[Fraction, ...]:
        return (*vertex[:axis], Fraction(sides[axis][1]), *vertex[axis + 1 :])

    if len(finite) == len(sides) == 2:
        yield [*accumulate(finite, raised, initial=corner), raised(corner, 1)]
        return
    directions = [
        (*[zero] * axis, one if side[1] == math.inf else -one, *[zero] * (len(sides) - axis))
        for axis, side in enumerate(sides)
        if axis not in finite
    ]
    for order in permutations(finite):
        yield [*accumulate(order, raised, initial=corner), *directions]
