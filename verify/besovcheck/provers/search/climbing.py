"""Climbing the error from the best of some places."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from besovcheck.provers.arithmetic import Array
from besovcheck.provers.search.landscape import Landscape
from besovcheck_reference.exact import nearest_float

_PARENTS = 6
_GAIN = 0.002
"""A generation that adds less than this share to the error has stalled."""


def climb(land: Landscape, places: Array, patience: int) -> Iterator[None]:
    """Keep the highest places and vary them, until so many generations in a row have stalled."""
    heights = land.heights(places)
    stalled, record = 0, -np.inf
    for generation in count():
        kept = np.argsort(-heights, kind="stable")[:_PARENTS]
        places, heights = places[:, kept], heights[kept]
        bar = record * (1 + _GAIN) if land.floats_suffice else record + _GAIN
        stalled = 0 if heights[0] > bar else stalled + 1
        is_last = stalled >= patience or generation >= 16 * patience
        looks_refuted = stalled == 0 and land.best.lower <= land.problem.question.eps < float(heights[0])
        if land.floats_suffice and (is_last or looks_refuted or record == -np.inf):
            [size] = land.confirm_places(places[:, :1])
            if not abs(nearest_float(size) - heights[0]) < heights[0] / 16:
                land.floats_suffice = False
                yield from climb(land, np.hstack([places, land.samples(24)]), patience)
                return
        record = max(record, heights[0])
        yield
        if is_last:
            return
        children = land.mutated(places, brood_size(land))
        places, heights = np.hstack([places, children]), np.concatenate([heights, land.heights(children)])


def brood_size(land: Landscape) -> int:
    """As many places as cost about what a pass through the layers costs anyway."""
    if not land.floats_suffice:
        return 32
    return int(np.clip(40 * len(land.problem.network.layers) / land.column_cost, 64, 512))
