"""Cutting cells where a unit changes sign.

A new vertex is a convex combination of two old ones. Whatever its ratio, the two parts cover the cell, so the
rounding of the ratio never opens a gap.
"""

from dataclasses import replace

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, TINY, Arithmetic, Array
from besovcheck.provers.cells.mesh import PIECE, SIZE, VERTICES, Mesh
from besovcheck.provers.interface import Budget

_GROUP = 31
"""Units cut at a time: their signs at a vertex fit one integer."""
_BITS = 1 << np.arange(_GROUP, dtype=np.int64)
INTERPOLATION = 3 * ROUNDING
"""What a + t·(b − a) loses in floats for 0 ≤ t ≤ 1, as a share of the larger of |a| and |b|."""


def cut(mesh: Mesh, arithmetic: Arithmetic, budget: Budget) -> tuple[Mesh, bool]:
    """The mesh with finer cells, and whether each unit now has one sign on each. It stops when out of room."""
    lows, highs = mesh.values.min(axis=1), mesh.values.max(axis=1)
    if arithmetic.is_exact:
        noise = np.zeros(len(lows), object)
    else:
        sizes = np.maximum(highs, -lows)
        noise = mesh.errors / 32 + 2 * ROUNDING * sizes
    overlaps = np.minimum(highs, -lows)
    is_mixed = overlaps > noise
    budget.spend(40 + 5 * arithmetic.cost * mesh.values.size)
    cutter = _Cutter(mesh, noise, arithmetic, budget)
    # Units often come sorted by their kinks. Out of order, each cut about halves a cell.
    units = np.flatnonzero(is_mixed)
    units = units[np.argsort(units * 0.6180339887 % 1)]
    is_done = all(cutter.cut(units[at : at + _GROUP]) for at in range(0, len(units), _GROUP))
    finer = cutter.mesh()
    if arithmetic.is_exact:
        return finer, is_done
    lost = cutter.rounds * (INTERPOLATION * sizes + TINY)
    errors = mesh.errors + cutter.snapped + lost
    if is_done:
        # A unit that barely changes sign is not cut. Its ReLU is then that far from affine.
        errors += np.where(is_mixed | (overlaps <= 0), 0, overlaps + lost)
        errors[highs <= -mesh.errors] = 0
    drift = mesh.drift + cutter.rounds * (INTERPOLATION * abs(mesh.places).max(axis=1) + TINY)
    return replace(finer, errors=errors * (1 + 4 * ROUNDING), drift=drift), is_done


class _Cutter:
    def __init__(self, mesh: Mesh, noise: Array, arithmetic: Arithmetic, budget: Budget) -> None:
        self._mesh, self._noise, self._arithmetic, self._budget = mesh, noise, arithmetic, budget
        self._offset, self._count = mesh.places.shape
        self._table = self._signs = np.empty((0, 0))
        self._cells = mesh.cells
        self.rounds = 0
        self.snapped = np.zeros(len(noise))
        """How far each unit's values have been moved to make them 0."""

    def mesh(self) -> Mesh:
        if not self._table.size:
            return self._mesh
        table = self._table[:, : self._count]
        return replace(self._mesh, places=table[: self._offset], values=table[self._offset :], cells=self._cells)

    def cut(self, units: Array) -> bool:
        """Cut each cell by the first of these units that crosses it, until none does."""
        if not self._table.size:
            self._table = np.empty(
                (self._offset + len(self._noise), 2 * self._count + 16), self._mesh.values.dtype
            )
            self._table[: self._offset, : self._count] = self._mesh.places
            self._table[self._offset :, : self._count] = self._mesh.values
        self._signs = self._signs_from(0, units)
        cells = self._cells
        settled: list[Array] = []
        while True:
            self._budget.spend(15 + cells.size / 200)
            signs = np.bitwise_or.reduce(self._signs.take(cells[VERTICES]), axis=0)
            crossing = signs & (signs >> _GROUP)
            crossed = np.flatnonzero(crossing)
            if not crossed.size or (self._count > self._mesh.room and self.rounds):
                self._cells = _joined([*settled, cells])
                return not crossed.size
            settled.append(cells.compress(crossing == 0, axis=1))
            crossing, cells = crossing[crossed], cells.take(crossed, axis=1)
            rows = (units + self._offset)[np.bitwise_count((crossing & -crossing) - 1)]
            values = self._table.take(cells[VERTICES] + rows * self._table.shape[1])
            count = self._count
            cells = (self._cut_polygons if self._offset == 3 else self._cut_simplices)(cells, rows, values)
            self._signs = np.concatenate([self._signs, self._signs_from(count, units)])
            self._budget.spend(
                60 + cells.size / 70 + 7 * self._arithmetic.cost * (self._count - count) * len(self._table)
            )
            self.rounds += 1

    def _signs_from(self, start: int, units: Array) -> Array:
        """For each vertex from `start` on, a bit for each positive unit, then one for each negative unit."""
        block = units + self._offset, slice(start, self._count)
        values, zero = self._table[block], self._arithmetic.zero
        if not self._arithmetic.is_exact:
            sizes = abs(values)
            sizes *= sizes <= self._noise[units, None]
            if sizes.any():
                self.snapped[units] += sizes.max(axis=1) * (1 + 64 * ROUNDING)
                values[sizes > 0] = 0
                self._table[block] = values
        self._budget.spend(6 * self._arithmetic.cost * values.size)
        bits = _BITS[: len(units)].astype(float)
        signs: Array = (bits @ (values > zero)).astype(np.int64) | (bits @ (values < zero)).astype(
            np.int64
        ) << _GROUP
        return signs

    def _crossings(self, first: Array, second: Array, rows: Array) -> Array:
        """New vertices, where the unit of each row is 0 between two vertices at which it has opposite signs."""
        start, stop = self._count, self._count + len(rows)
        if stop > self._table.shape[1]:
            table = np.empty((len(self._table), 2 * stop), self._table.dtype)
            table[:, :start] = self._table[:, :start]
            self._table = table
        here, moves, each = self._table.take(first, axis=1), self._table.take(second, axis=1), np.arange(len(rows))
        moves -= here
        moves *= -here[rows, each] / moves[rows, each]
        np.add(here, moves, out=self._table[:, start:stop])
        self._table[rows, start + each] = self._arithmetic.zero
        self._count = stop
        return np.arange(start, stop)

    def _cut_simplices(self, cells: Array, rows: Array, values: Array) -> Array:
        each = np.arange(len(rows))
        top, bottom = values.argmax(axis=0) + VERTICES.start, values.argmin(axis=0) + VERTICES.start
        middle = self._crossings(cells[top, each], cells[bottom, each], rows)
        parts = np.hstack([cells, cells])
        parts[top, each] = parts[bottom, each + len(rows)] = middle
        return parts

    def _cut_polygons(self, cells: Array, rows: Array, values: Array) -> Array:
        """Cut off one run of positive vertices from each polygon, along a chord."""
        count, sizes, vertices, zero = len(rows), cells[SIZE], cells[VERTICES], self._arithmetic.zero
        each, places = np.arange(count), np.arange(len(vertices))[:, None]
        is_positive = values > zero
        starts = is_positive & ~is_positive[places[:, 0] - 1]
        first = np.where(starts, places, len(vertices)).min(axis=0)
        # The run's length is the distance round the polygon to the next vertex that is not positive.
        ahead = np.where(places < first, places + sizes, places) - first
        length = np.where(is_positive | (places >= sizes), sizes, ahead).min(axis=0)
        before, last, after = (first - 1) % sizes, (first + length - 1) % sizes, (first + length) % sizes
        twice = np.concatenate([each, each])
        inner, outer = np.concatenate([first, last]), np.concatenate([before, after])
        chord = vertices[outer, twice]
        is_new = values[outer, twice] < zero
        new = np.flatnonzero(is_new)
        chord[new] = self._crossings(vertices[inner[new], twice[new]], chord[new], rows[twice[new]])
        # The other part keeps the remaining vertices, but for those that the chord ends at.
        skipped = ~is_new[count:]
        origins = np.concatenate([first, after + skipped])
        lengths = np.concatenate([length, sizes - length - skipped - ~is_new[:count]])
        runs = origins + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)
        sizes = sizes[twice]
        runs -= sizes * (runs >= sizes)
        parts = np.empty((len(runs) + 4, 2 * count), np.intp)
        parts[PIECE], parts[SIZE] = cells[PIECE, twice], lengths + 2
        parts[2, :count], parts[2, count:], parts[3] = chord[count:], chord[:count], chord
        parts[4:] = np.ascontiguousarray(vertices).take(runs * count + twice)
        return parts


def _joined(groups: list[Array]) -> Array:
    if len(groups) == 1:
        return groups[0]
    joined = np.empty((max(map(len, groups)), sum(group.shape[1] for group in groups)), np.intp)
    start = 0
    for group in groups:
        block = joined[:, start : start + group.shape[1]]
        block[: len(group)], block[len(group) :] = group, group[-1]
        start += group.shape[1]
    return joined[: VERTICES.start + joined[SIZE].max()]
