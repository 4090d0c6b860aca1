"""The sparse grid of level K: every (k, j) with ‖k‖₁ ≤ K and j_i = −m … 2^{k_i} − 1."""

import itertools
import math
import operator
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer

MAX_DIM = 10_000
MAX_LEVEL = 100_000

Index = tuple[tuple[int, ...], tuple[int, ...]]
"""A level k and a position j."""


def layer_levels(dim: int, total: int) -> Iterator[tuple[int, ...]]:
    """Every k ∈ ℕ₀^d with ‖k‖₁ = total, in lexicographic order.

    >>> list(layer_levels(2, 2))
    [(0, 2), (1, 1), (2, 0)]
    """
    for cuts in itertools.combinations_with_replacement(range(total + 1), dim - 1):
        yield tuple(map(operator.sub, (*cuts, total), (0, *cuts)))


def sparse_grid_sizes(dim: int, degree: int) -> Iterator[int]:
    """T(d,m,0), T(d,m,1), … without end, in a few integer operations each.

    The generating function F = (1/(1−2z) + m/(1−z))^d/(1−z) = (a−bz)^d (1−2z)^−d (1−z)^−(d+1), with a = m+1 and
    b = 2m+1, solves QF′ = RF for Q = (a−bz)(1−2z)(1−z) and a quadratic R. Comparing coefficients gives the step.
    """
    a, b = degree + 1, 2 * degree + 1
    q1, q2, q3 = -3 * a - b, 2 * a + 3 * b, -2 * b
    r0, r1, r2 = (3 * dim + 1) * a - dim * b, -(4 * dim + 2) * a - b, 2 * (dim + 1) * b
    size, previous, earlier = a**dim, 0, 0
    for n in itertools.count():
        yield size
        scaled = (r0 - q1 * n) * size + (r1 - q2 * (n - 1)) * previous + (r2 - q3 * (n - 2)) * earlier
        size, previous, earlier = scaled // (a * (n + 1)), size, previous


@takes("exact")
def sparse_grid_size(dim: int, degree: int, level: int) -> int:
    """T(d,m,K) = Σ_{‖k‖₁≤K} Π_i (2^{k_i} + m), exactly and without enumeration.

    >>> sparse_grid_size(2, 2, 3), sparse_grid_size(5, 4, 10)
    (193, 184054779)
    """
    return SparseGrid(dim, degree, level).size


@takes("exact")
def sparse_grid_indices(dim: int, degree: int, level: int) -> "SparseGrid":
    """The pairs (k, j) of the sparse grid, as a lazy sequence."""
    return SparseGrid(dim, degree, level)


@takes("exact")
def indices_by_rank(dim: int, degree: int, level: int) -> list[Index]:
    """The same pairs by membership, rank and look-up, so that the properties check those too."""
    grid, around = SparseGrid(dim, degree, level), SparseGrid(dim, degree, level + 1)
    # Just outside the grid: the next layer of levels, and one position past each end.
    beside = ((k, (*j[:-1], last)) for k, j in grid for last in (-degree - 1, 2 ** k[-1]))
    return [grid[grid.index(pair)] for pair in itertools.chain(around, beside) if pair in grid]


@takes("exact")
def dimension_factor(level: int, dim: int) -> Fraction:
    """D_{K,d} = (1 + (d−1)/K)^K (1 + K/(d−1))^{d−1}, and its limit 1 where d = 1 or K = 0.

    >>> dimension_factor(3, 2)
    Fraction(256, 27)
    """
    level, others = require_integer("level", level, 0, MAX_LEVEL), require_integer("dim", dim, 1, MAX_DIM) - 1
    return Fraction((level + others) ** (level + others), level**level * others**others)


@dataclass(frozen=True)
class SparseGrid:
    """The index set, which is never stored. It is ordered by ‖k‖₁, so each grid begins with the one before it.

    >>> grid = SparseGrid(dim=2, degree=1, level=300)
    >>> grid[4], grid.index(((0, 1), (-1, -1))), ((150, 150), (0, 2**150)) in grid
    (((0, 1), (-1, -1)), 4, False)
    """

    dim: int
    degree: int
    level: int

    def __post_init__(self) -> None:
        for name, low, high in (("dim", 1, MAX_DIM), ("degree", 0, None), ("level", 0, MAX_LEVEL)):
            # Stored as ints, because numpy's would overflow.
            object.__setattr__(self, name, require_integer(name, getattr(self, name), low, high))

    @cached_property
    def size(self) -> int:
        """The number of pairs. `len` gives it too, up to 2^63."""
        return deque(self._sizes(self.dim), maxlen=1)[0]

    def __len__(self) -> int:
        return self.size

    def levels(self) -> Iterator[tuple[int, ...]]:
        for total in range(self.level + 1):
            yield from layer_levels(self.dim, total)

    def __iter__(self) -> Iterator[Index]:
        for level in self.levels():
            positions = itertools.product(*(range(-self.degree, 2**part) for part in level))
            yield from zip(itertools.repeat(level), positions)

    def __contains__(self, pair: Index) -> bool:
        level, position = ([operator.index(part) for part in parts] for parts in pair)
        return (
            len(level) == len(position) == self.dim
            and 0 <= min(level) <= sum(level) <= self.level
            and all(-self.degree <= j < 2**k for k, j in zip(level, position, strict=True))
        )

    def __getitem__(self, rank: int) -> Index:
        if not -self.size <= (rank := operator.index(rank)) < self.size:
            raise IndexError("sparse grid index out of range")
        total, rank = locate_rank(iter(self._layers[self.dim]), rank % self.size)
        level: list[int] = []
        while len(level) < self.dim:
            part, rank = locate_rank(self._blocks(level, total), rank)
            level.append(part)
        position = []
        for part in reversed(level):
            rank, place = divmod(rank, 2**part + self.degree)
            position.append(place - self.degree)
        return tuple(level), tuple(reversed(position))

    def index(self, pair: Index) -> int:
        """The rank of (k, j) in the grid's order."""
        if pair not in self:
            raise InputError(f"{pair} is not in {self}")
        level, position = (list(map(int, parts)) for parts in pair)
        total, place = sum(level), 0
        for part, j in zip(level, position, strict=True):
            place = place * (2**part + self.degree) + j + self.degree
        before = (sum(itertools.islice(self._blocks(level[:axis], total), k)) for axis, k in enumerate(level))
        return sum(self._layers[self.dim][:total]) + sum(before) + place

    def _blocks(self, start: list[int], total: int) -> Iterator[int]:
        """How many pairs with ‖k‖₁ = total have a k that continues `start` with 0, with 1, and so on."""
        positions, left = math.prod(2**part + self.degree for part in start), total - sum(start)
        rest = self._layers[self.dim - len(start) - 1]
        return (positions * (2**part + self.degree) * rest[left - part] for part in range(left + 1))

    @cached_property
    def _layers(self) -> list[list[int]]:
        """For each number of axes, the number of pairs with ‖k‖₁ = 0 … K."""
        totals = (itertools.pairwise([0, *self._sizes(axes)]) for axes in range(self.dim + 1))
        return [[after - before for before, after in pairs] for pairs in totals]

    def _sizes(self, axes: int) -> Iterator[int]:
        return itertools.islice(sparse_grid_sizes(axes, self.degree), self.level + 1)


def locate_rank(blocks: Iterator[int], rank: int) -> tuple[int, int]:
    """The block that holds a rank, and the rank within it."""
    number = 0
    while rank >= (block := next(blocks)):
        number, rank = number + 1, rank - block
    return number, rank
