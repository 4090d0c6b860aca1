"""Exact evaluation of one point, with nothing to prepare. Only the weights of units that are on are touched."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from besovcheck_reference.exact import exact, to_fmpq
from besovcheck_reference.networks.layer import Layer


def points_worth_it(layers: Sequence[Layer]) -> int:
    """How many points cost less this way than preparing an `IntegerProgram` does, where that would be felt."""
    weights, distinct = sum(len(layer.codes) for layer in layers), sum(len(layer.values) for layer in layers)
    return weights // (weights // 16 + distinct + 20 * len(layers)) if weights > 50_000 else 0


def evaluate_point(layers: Sequence[Layer], point: Sequence[Fraction]) -> list[Fraction]:
    values = np.array([to_fmpq(coordinate) for coordinate in point], object)
    on = values != 0
    for layer in layers:
        palette = np.array([to_fmpq(value) for value in layer.values], object)
        live = np.flatnonzero(on[layer.columns])
        rows, terms = layer.rows[live], palette[layer.codes[live]] * values[layer.columns[live]]
        values, on = palette[layer.bias_codes], (palette > 0)[layer.bias_codes]
        if live.size:
            starts = np.flatnonzero(np.diff(rows, prepend=-1))
            values[rows[starts]] += np.add.reduceat(terms, starts)
            on[rows[starts]] = values[rows[starts]] > 0
    return [exact(value) for value in values]
