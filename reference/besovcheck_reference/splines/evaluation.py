"""Evaluating an expansion by the (m+1)^d bases a level that can be non-zero at a point."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from besovcheck_reference.splines.arithmetic import Array, Kind, as_kind, kind_of, zeros
from besovcheck_reference.splines.cardinal import batches, local_basis, locate, piece_polynomials
from besovcheck_reference.splines.kernel import evaluate
from besovcheck_reference.splines.levels import Block, Terms, corner_offsets, refine

_MAX_ROOM = 2**22
_GATHERED_AT_ONCE = 2**16
_WORTH_COMPILING = 2**24
"""Below this many products, numpy finishes before numba is imported."""
_MASK_LEVEL = 14


class Evaluator:
    def __init__(self, degree: int, blocks: Sequence[Block]) -> None:
        self._degree, self._blocks = degree, sorted(blocks, key=lambda block: block[1].size)
        self._plan: _Plan | None = None

    def __call__(self, points: Array) -> Array:
        if (kind := kind_of(points)) != "float":
            return _gathered(self._degree, [_converted(block, kind) for block in self._blocks], points)
        # The entries that are worth filling in for this many points. A plan for more points serves too.
        room = min(_MAX_ROOM, len(points) * (self._degree + 1) ** (points.shape[1] - 1) // 4)
        if self._plan is None or self._plan.room < room // 2:
            self._plan = _Plan(self._degree, [_converted(block, kind) for block in self._blocks], room)
        return self._plan.run(points)


class _Plan:
    """Small and well-filled levels merged into as few full ones as possible, and the rest left sparse."""

    def __init__(self, degree: int, blocks: Sequence[Block], room: int) -> None:
        self.room, self._degree = room, degree
        self._sparse: list[Block] = []
        arrays: dict[tuple[int, ...], Array] = {}
        for levels, terms in blocks:
            room -= terms.size
            if room >= 0 or terms.size <= 4 * len(terms.keys):
                arrays[levels] = arrays.get(levels, 0) + terms.dense()
            else:
                self._sparse.append((levels, terms))
        self._full = _merged(degree, arrays)

    def run(self, points: Array) -> Array:
        if points.shape[1] == 1 and self._full:
            values = _horner(self._taylor_table, points[:, 0])
        else:
            values = _in_floats(self._degree, self._full, points)
        if self._sparse:
            near = np.arange(len(points))
            for axis, mask in enumerate(self._masks):
                along = points[near, axis] if axis else points[:, 0]
                near = near[mask.take((along * 2**_MASK_LEVEL).astype(np.int64))]
            values[near] += _in_floats(self._degree, self._sparse, points[near])
        return values

    @cached_property
    def _taylor_table(self) -> Array:
        """In one dimension, each cell's polynomial in powers of the offset. Its a-th coefficient is at most
        2^a/a! times the largest α, so little cancels."""
        [(_, terms)] = self._full
        windows = np.lib.stride_tricks.sliding_window_view(terms.values, self._degree + 1)
        table: Array = np.ascontiguousarray(windows) @ piece_polynomials(self._degree).astype(np.float64)
        return table

    @cached_property
    def _masks(self) -> list[Array]:
        """For each axis, the cells of one fine level that the support of a sparse term touches."""
        cells = 2**_MASK_LEVEL
        scaled = [(terms.indices, cells / np.exp2(levels)) for levels, terms in self._sparse]
        starts = np.concatenate([(indices - self._degree) * scale for indices, scale in scaled]).clip(0, cells)
        stops = np.concatenate([(indices + 1) * scale + 1 for indices, scale in scaled]).clip(0, cells + 1)
        return [
            np.cumsum(np.bincount(start, minlength=cells + 2) - np.bincount(stop, minlength=cells + 2)) > 0
            for start, stop in zip(starts.T.astype(np.int64), stops.T.astype(np.int64), strict=True)
        ]


def _converted(block: Block, kind: Kind) -> Block:
    levels, terms = block
    return levels, terms._replace(values=as_kind(terms.values, kind))


def _merged(degree: int, arrays: dict[tuple[int, ...], Array]) -> list[Block]:
    """Each level is rewritten at, and added to, the smallest one that is at least as fine along every axis."""
    levels, blocks = list(arrays), []
    table = np.array(levels)
    for place, level in enumerate(levels):
        array = arrays.pop(level)
        finer = np.flatnonzero((table[place + 1 :] >= level).all(axis=1)) + place + 1
        if finer.size:
            arrays[levels[finer[0]]] += refine(array, degree, table[finer[0]] - level)
        else:
            blocks.append((level, Terms(array.shape, np.arange(array.size), array.ravel())))
    return blocks


def _horner(table: Array, x: Array) -> Array:
    values = np.empty(len(x))
    for part in batches(len(x)):
        cells, offsets = locate(x[part] * len(table), len(table))
        rows, total = table.take(cells, axis=0).T, values[part]
        total[:] = rows[-1]
        for row in rows[-2::-1]:
            total *= offsets
            total += row
    return values


def _in_floats(degree: int, blocks: Sequence[Block], points: Array) -> Array:
    if len(points) * len(blocks) * ((degree + 1) ** points.shape[1] + 8) < _WORTH_COMPILING:
        return _gathered(degree, blocks, points)
    return evaluate(degree, blocks, points)


def _gathered(degree: int, blocks: Sequence[Block], points: Array) -> Array:
    values = zeros(len(points), kind_of(points))
    offsets = [corner_offsets(terms.shape, degree) for _, terms in blocks]
    needed = {pair for levels, _ in blocks for pair in enumerate(levels)}
    for part in batches(len(points), 1 + _GATHERED_AT_ONCE // (degree + 1) ** points.shape[1]):
        bases = {(axis, level): local_basis(degree, level, points[part, axis]) for axis, level in needed}
        for (levels, terms), corner in zip(blocks, offsets, strict=True):
            firsts, factors = zip(*(bases[pair] for pair in enumerate(levels)), strict=True)
            keys = np.ravel_multi_index(firsts, terms.shape)[:, None] + corner
            if len(terms.keys) == terms.size:
                total = terms.values.take(keys)
            else:
                places = np.searchsorted(terms.keys[:-1], keys)
                total = np.where(terms.keys[places] == keys, terms.values[places], 0)
            for factor in factors:
                total = np.einsum("nir,ni->nr", total.reshape(len(keys), degree + 1, -1), factor)
            values[part] += total[:, 0]
    return values
