"""The compiled loop that evaluates large expansions in floats."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from besovcheck_reference.splines.arithmetic import Array
from besovcheck_reference.splines.cardinal import float_piece_weights
from besovcheck_reference.splines.levels import Block, corner_offsets

_LANES = 64
"""Points taken together, so that a level's coefficients and layout stay in the cache."""


def evaluate(degree: int, blocks: Sequence[Block], points: Array, compiled: bool = True) -> Array:
    """Uncompiled it is slow, but needs no numba, and an index out of bounds raises."""
    pairs = {pair: None for levels, _ in blocks for pair in enumerate(levels)}
    slot = {pair: place for place, pair in enumerate(pairs)}
    values = np.zeros(len(points))
    (_compiled() if compiled else _add_blocks)(
        np.ascontiguousarray(points),
        float_piece_weights(degree),
        np.array(list(pairs)),
        np.array([[slot[pair] for pair in enumerate(levels)] for levels, _ in blocks]),
        np.array([terms.shape for _, terms in blocks]),
        np.array([corner_offsets(terms.shape, degree)[:: degree + 1] for _, terms in blocks]),
        np.cumsum([0, *(len(terms.keys) for _, terms in blocks)]),
        np.concatenate([terms.keys for _, terms in blocks]),
        np.concatenate([terms.values for _, terms in blocks]),
        (0,) * (degree + 1),
        values,
    )
    return values


def _add_blocks(
    points: Array,
    weights: Array,
    pairs: Array,
    slots: Array,
    shapes: Array,
    row_offsets: Array,
    starts: Array,
    keys: Array,
    coefficients: Array,
    row: tuple[int, ...],
    values: Array,
) -> None:
    """A row is m+1 neighbouring entries along the last axis. Its length comes as a tuple's, to be a constant."""
    order, dim, rows = len(row), points.shape[1], row_offsets.shape[1]
    firsts, bases = np.empty((len(pairs), _LANES), np.int64), np.empty((len(pairs), _LANES, order))
    products, sums = np.empty(order), np.empty(rows)
    for start in range(0, len(points), _LANES):
        lanes = min(_LANES, len(points) - start)
        for pair in range(len(pairs)):
            cells = 1 << pairs[pair, 1]
            for lane in range(lanes):
                scaled = points[start + lane, pairs[pair, 0]] * cells
                firsts[pair, lane] = min(int(scaled), cells - 1)
                t = scaled - firsts[pair, lane]
                rising, falling = 1.0, 1.0
                for a in range(order):
                    products[a] = rising
                    rising *= t
                for a in range(order):
                    products[order - 1 - a] *= falling
                    falling *= 1 - t
                for i in range(order):
                    total = 0.0
                    for a in range(order):
                        total += weights[i, a] * products[a]
                    bases[pair, lane, i] = total
        for block in range(len(slots)):
            low, high, last = starts[block], starts[block + 1], slots[block, dim - 1]
            is_full = high - low == shapes[block].prod()
            for lane in range(lanes):
                corner = 0
                for axis in range(dim):
                    corner = corner * shapes[block, axis] + firsts[slots[block, axis], lane]
                if is_full:
                    for at in range(rows):
                        place, total = low + corner + row_offsets[block, at], 0.0
                        for i in range(order):
                            total += coefficients[np.uint64(place + i)] * bases[last, lane, i]
                        sums[at] = total
                else:
                    if corner > keys[high - 1] or corner + row_offsets[block, rows - 1] + order <= keys[low]:
                        continue
                    place = low
                    for at in range(rows):
                        key, total = corner + row_offsets[block, at], 0.0
                        if place < high and keys[place] < key:
                            place += np.searchsorted(keys[place:high], key)
                        while place < high and keys[place] < key + order:
                            total += coefficients[place] * bases[last, lane, keys[place] - key]
                            place += 1
                        sums[at] = total
                left = rows
                for axis in range(dim - 2, -1, -1):
                    left //= order
                    slot = slots[block, axis]
                    for at in range(left):
                        total = 0.0
                        for i in range(order):
                            total += sums[np.uint64(at * order + i)] * bases[slot, lane, i]
                        sums[at] = total
                values[start + lane] += sums[0]


@cache
def _compiled() -> Callable[..., None]:
    import numba

    loop: Callable[..., None]
    try:
        loop = numba.njit(cache=True, fastmath={"contract"})(_add_blocks)
    except RuntimeError:  # no folder can be written to
        loop = numba.njit(fastmath={"contract"})(_add_blocks)
    return loop
