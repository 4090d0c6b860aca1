"""Every atom of a full or sparse grid, and how well each would explain a residual."""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from besovcheck_reference.counting.sparse_grid import layer_levels
from besovcheck_reference.errors import InputError
from besovcheck_reference.estimation.atoms import CONSTANT, Atoms
from besovcheck_reference.estimation.regressor import Floats, Integers
from besovcheck_reference.splines.cardinal import batches, bspline, local_basis

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_ATOMS = 2**24
MAX_OVERLAP = 2**20
"""The most atoms that may be non-zero at one point. A pass over the data costs that much for each sample."""

_DEFAULT_OVERLAP = 2**16
_SAMPLES_IN_A_CELL = 2
_STORED_VALUES = 2**24
_SPARSE_COST = 16
"""How many dense multiplications a sparse one is worth."""

Level = tuple[int, ...]


class Dictionary:
    """The atoms of rank 0 … top, where rank 0 is the constant.

    On a full grid the rank of level (k, …, k) is k + 1. On a sparse grid it is the sum of k_i + 1 over the factors
    that are not constant. Either way an atom is a left factor times a right one, each on its own axes, so the
    inner products of all atoms with a vector are a few matrix products, and no atom is ever formed.
    """

    def __init__(self, x: Floats, degree: int, sparse: bool, level: int | None) -> None:
        count, dim = x.shape
        top = _top_rank(count, dim, degree, sparse, level)
        self._x, self._degree, self._cut = x, degree, (dim + 1) // 2 if sparse else dim
        self._halves = [
            [_levels(axes, rank, sparse) for rank in range(top + 1 if axes else 1)]
            for axes in (self._cut, dim - self._cut)
        ]
        left, right = self._factors = [[_atoms(levels, degree) for levels in half] for half in self._halves]
        self._pairs = [
            [(rank - part, part) for part in range(min(rank + 1, len(right)))] for rank in range(top + 1)
        ]
        self.sizes = [sum(len(left[a]) * len(right[b]) for a, b in pairs) for pairs in self._pairs]
        """The number of atoms of each rank."""
        stored = sum(_overlap(axes, degree, top, sparse) for axes in (self._cut, dim - self._cut))
        self._runs = batches(count, max(1, _STORED_VALUES // stored))
        self._held = self._designs(self._runs[0]) if len(self._runs) == 1 else None
        # An atom that barely touches the data could take any coefficient.
        self._norms = [np.where(norms >= 1, norms, np.inf) for norms in self._sums(np.ones(count), squared=True)]

    def shortlist(self, residual: Floats, quotas: Integers) -> tuple[Atoms, Integers]:
        """The atoms of each rank that alone would lower |residual|² most, and their ranks."""
        atoms, ranks = [], []
        for rank, (sums, norms, quota) in enumerate(zip(self._sums(residual), self._norms, quotas, strict=True)):
            gains = sums**2 / norms
            best = np.sort(np.argpartition(-gains, min(quota, len(gains)) - 1)[:quota])
            best = best[gains[best] > 0]
            for a, b in self._pairs[rank]:
                left, right = self._factors[0][a], self._factors[1][b]
                rows, columns = np.divmod(best[best < (size := len(left) * len(right))], len(right))
                atoms.append(np.concatenate([left[rows], right[columns]], axis=1))
                ranks.append(np.full(len(rows), rank))
                best = best[len(rows) :] - size
        return np.concatenate(atoms), np.concatenate(ranks)

    def _sums(self, weights: Floats, squared: bool = False) -> list[Floats]:
        """For each rank, the weighted sum over the samples of each atom, or of its square."""
        totals = [np.zeros(size) for size in self.sizes]
        for run in self._runs:
            halves = self._held or self._designs(run)
            left, right = ([design.power(2) for design in half] for half in halves) if squared else halves
            for total, pairs in zip(totals, self._pairs, strict=True):
                total += np.concatenate([_product(left[a], weights[run], right[b]).ravel() for a, b in pairs])
        return totals

    def _designs(self, run: slice) -> list[list["csr_array"]]:
        parts = self._x[run, : self._cut], self._x[run, self._cut :]
        return [_half_designs(x, half, self._degree) for x, half in zip(parts, self._halves, strict=True)]


def _top_rank(count: int, dim: int, degree: int, sparse: bool, level: int | None) -> int:
    if level is None:
        top = 1 + int(math.log2(max(count / _SAMPLES_IN_A_CELL, 1))) // (1 if sparse else dim)
        while top > 1 and _overlap(dim, degree, top, sparse) > _DEFAULT_OVERLAP:
            top -= 1
    else:
        top = level + 1
    if _overlap(dim, degree, top, sparse) > MAX_OVERLAP or _atom_count(dim, degree, top, sparse) > MAX_ATOMS:
        raise InputError(
            f"the {'sparse' if sparse else 'full'} grid of level {top - 1} and degree {degree} in {dim} "
            f"dimensions is too large; lower level or degree{'' if sparse else ', or take the sparse grid'}"
        )
    return top


def _overlap(axes: int, degree: int, top: int, sparse: bool) -> int:
    if not sparse:
        return int(1 + top * (degree + 1) ** axes)
    return sum(math.comb(axes, used) * math.comb(top, used) * (degree + 1) ** used for used in range(top + 1))


def _atom_count(dim: int, degree: int, top: int, sparse: bool) -> int:
    sides = np.array([1, *(2**k + degree for k in range(top))], object)
    counts = sides if sparse else sides**dim
    for _ in range(dim - 1 if sparse else 0):
        counts = np.convolve(counts, sides)[: top + 1]
    return int(counts.sum())


def _levels(axes: int, rank: int, sparse: bool) -> list[Level]:
    if sparse and axes:
        return [tuple(part - 1 for part in parts) for parts in layer_levels(axes, rank)]
    return [(rank - 1,) * axes]


def _positions(level: int, degree: int) -> Integers:
    return np.zeros(1, np.intp) if level == CONSTANT else np.arange(-degree, 2**level)


def _atoms(levels: list[Level], degree: int) -> Atoms:
    blocks = []
    for level in levels:
        block = np.zeros((1, 0, 2), np.intp)
        for part in level:
            positions = _positions(part, degree)
            factors = np.column_stack([np.full(len(positions), part), positions])[:, None]
            block = np.hstack([block.repeat(len(factors), axis=0), np.tile(factors, (len(block), 1, 1))])
        blocks.append(block)
    return np.concatenate(blocks)


def _half_designs(x: Floats, half: list[list[Level]], degree: int) -> list["csr_array"]:
    """For each rank, the values of its factors at x, each scaled to peak at 1 on the cube."""
    from scipy.sparse import csr_array

    @cache
    def on_axis(axis: int, level: int) -> tuple[Integers, Floats, int]:
        first, values = local_basis(degree, level, x[:, axis])
        positions, columns = _positions(level, degree), first[:, None] + np.arange(degree + 1)
        peaks = bspline(degree, np.clip((degree + 1) / 2, -positions, 2**level - positions))
        return columns, values / peaks[columns], len(positions)

    def windows(level: Level) -> Iterator[tuple[Integers, Floats, int]]:
        return (on_axis(axis, part) for axis, part in enumerate(level) if part != CONSTANT)

    designs = []
    for levels in half:
        products = [tensor_rows(windows(level), len(x)) for level in levels]
        offsets = [0, *itertools.accumulate(width for _, _, width in products)]
        columns = np.hstack([part + offset for (part, _, _), offset in zip(products, offsets, strict=False)])
        values, starts = np.hstack([part for _, part, _ in products]), np.arange(len(x) + 1) * columns.shape[1]
        parts = values.ravel(), columns.astype(np.int32).ravel(), starts.astype(np.int32)
        designs.append(csr_array(parts, shape=(len(x), offsets[-1])))
    return designs


def tensor_rows(windows: Iterator[tuple[Integers, Floats, int]], count: int) -> tuple[Integers, Floats, int]:
    """The row-by-row tensor product of sparse matrices, each given as its columns, values and width."""
    columns, values, width = next(windows, (np.zeros((count, 1), np.intp), np.ones((count, 1)), 1))
    for more_columns, more_values, side in windows:
        columns = (columns[:, :, None] * side + more_columns[:, None]).reshape(count, -1)
        values, width = (values[:, :, None] * more_values[:, None]).reshape(count, -1), width * side
    return columns, values, width


def _product(left: "csr_array", weights: Floats, right: "csr_array") -> Floats:
    """leftᵀ·diag(weights)·right, with the narrower side held densely if it is full enough."""
    if left.shape[1] < right.shape[1]:
        return _product(right, weights, left).T
    if math.prod(right.shape) > _SPARSE_COST * right.nnz:
        return np.asarray((left.T @ right.multiply(weights[:, None]).tocsr()).toarray())
    return np.asarray(left.T @ (right.toarray() * weights[:, None]))
