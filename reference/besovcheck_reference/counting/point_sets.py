"""Sparse grids as sets of dyadic points, in the conventions that libraries use."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError, require_integer

Family = Literal["midpoint", "interior", "ends", "boundary"]
MAX_COORDINATES = 2**27


def sparse_grid_points(dim: int, level: int, family: Family = "midpoint") -> NDArray[np.float64]:
    """The points whose coordinates' levels add up to at most `level`, as an array (n, d). Yours may be (d, n).

    >>> [[len(sparse_grid_points(2, level, family)) for level in range(4)] for family in get_args(Family)]
    [[1, 5, 13, 29], [1, 5, 17, 49], [4, 8, 17, 37], [4, 9, 21, 49]]
    """
    dim, level = require_integer("dim", dim, 1, 10_000), require_integer("level", level, 0, 25)
    if family not in get_args(Family):
        raise InputError(f"family must be one of {', '.join(get_args(Family))}; got {family!r}")
    nodes = _new_nodes(family, level)
    # below[i][c]: the number of points in i coordinates whose levels add up to at most c.
    below = [[1] * len(nodes)]
    for _ in range(dim):
        below.append([sum(len(nodes[k]) * below[-1][c - k] for k in range(c + 1)) for c in range(len(nodes))])
        if below[-1][-1] * dim > MAX_COORDINATES:
            raise InputError(f"the grid has at least {below[-1][-1] * dim} coordinates, past the limit of 2^27")
    values, sizes = np.concatenate(nodes), [len(new) for new in nodes]
    costs, affordable, counts = np.repeat(np.arange(len(nodes)), sizes), np.cumsum(sizes), np.array(below)
    columns, left = np.empty((dim, below[-1][-1])), np.array([len(nodes) - 1])
    for axis in range(dim):
        # Each start of a point goes on with every node that its unspent levels afford.
        choices = affordable[left]
        chosen = np.arange(choices.sum()) - np.repeat(np.cumsum(choices) - choices, choices)
        left = np.repeat(left, choices) - costs[chosen]
        columns[axis] = np.repeat(values[chosen], counts[dim - 1 - axis, left])
    return columns.T


def _new_nodes(family: Family, level: int) -> list[NDArray[np.float64]]:
    """The nodes that each unit of cost adds on one axis."""
    ends = np.array([0.0, 1.0])
    middle, *finer = (np.arange(1, 2**k, 2) / 2**k for k in range(1, level + 2))
    if family == "boundary" and level:
        return [np.concatenate([ends, middle]), *finer][:level]
    start = {"midpoint": [middle, ends], "interior": [middle]}.get(family, [ends, middle])
    return [*start, *finer][: level + 1]
