"""Reading someone's sparse grids as sets of points, whatever their nodes, domain and family."""

import reprlib
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from besovcheck_properties.implementation import Implementation, MisbehaviourError, OutOfRangeError
from besovcheck_properties.oracles.grid_counts import combined_count
from besovcheck_properties.strategies.numbers import integer_range

FUNCTION = "sparse_grid_points"
TOLERANCE = "coordinates are the same if they differ by at most roundoff^(2/3) of the largest on their axis"

_LEVELS = 6
_ENOUGH_POINTS = 500
FAMILIES = {
    "midpoint first (Tasmanian, chaospy)": (1, 3, 5, 9, 17, 33, 65),
    "interior points (SG++, Gauss–Patterson)": (1, 3, 7, 15, 31, 63, 127),
    "end points at level 0": (2, 3, 5, 9, 17, 33, 65),
    "SG++ with boundary": (3, 5, 9, 17, 33, 65, 129),
    "one more point a level (Leja)": (1, 2, 3, 4, 5, 6, 7),
    "periodic, doubling": (1, 2, 4, 8, 16, 32, 64),
}
"""The number of nodes on one axis, level by level."""


@dataclass(frozen=True)
class PointSets:
    """The grids of one dimension at successive levels."""

    dim: int
    points: dict[int, NDArray[np.float64]]
    labels: dict[int, NDArray[np.int64]]
    """The points, with each coordinate replaced by the number of its node on that axis."""

    @classmethod
    def read(cls, implementation: Implementation, dim: int) -> Self:
        takes = implementation.takes(FUNCTION)
        points = {}
        for level in integer_range(takes, "level", 0, _LEVELS):
            points[level] = _points(implementation, dim, level)
            if len(points[level]) > _ENOUGH_POINTS and level >= 2:
                break
        every = np.concatenate(list(points.values()))
        if not len(every):
            raise MisbehaviourError(f"{FUNCTION}({dim}, level) returned no point at any level")
        closeness = max(float(takes.roundoff), 2**-53) ** (2 / 3)
        labels = np.stack([_label(axis, closeness * np.abs(axis).max()) for axis in every.T], axis=1)
        parts = np.split(labels, np.cumsum([len(grid) for grid in points.values()])[:-1])
        return cls(dim, points, dict(zip(points, parts, strict=True)))

    def rows(self, level: int) -> list[tuple[int, ...]]:
        return list(map(tuple, self.labels[level].tolist()))

    def node_counts(self, level: int) -> list[int]:
        return [len(np.unique(axis)) for axis in self.labels[level].T]

    @property
    def start(self) -> int:
        """The level at which the rule begins, with a full product of its first nodes."""
        first, *later = self.points
        # SG++ lists the corners alone at level 0, and gives level 1 all of {0, ½, 1}^d.
        corners = (
            later
            and self.dim > 1
            and [len(self.points[k]) for k in (first, later[0])] == [2**self.dim, 3**self.dim]
        )
        if first == 0 and later and (corners or not len(self.points[0])):
            return 1
        if first > 0 and len(set(self.rows(first))) < np.prod(self.node_counts(first)):
            raise OutOfRangeError("needs the grid's first level, which is not declared")
        return first

    @property
    def levels(self) -> list[int]:
        start = self.start
        return [level for level in self.points if level >= start]

    def costs(self, level: int) -> NDArray[np.int64]:
        """For each point, the sum over its coordinates of the level that first has it, counted from `start`."""
        first_seen = np.zeros((self.dim, max(labels.max(initial=0) for labels in self.labels.values()) + 1), int)
        axes, levels = np.arange(self.dim), self.levels
        for earlier in reversed(levels):
            first_seen[axes, self.labels[earlier]] = earlier - levels[0]
        costs: NDArray[np.int64] = first_seen[axes, self.labels[level]].sum(axis=1)
        return costs

    def rule_count(self, level: int) -> int:
        """The size of the sparse grid that the nodes on the axes make, if they are nested."""
        counts = [self.node_counts(earlier) for earlier in self.levels if earlier <= level]
        added = ([after - before for before, after in pairwise((0, *axis))] for axis in zip(*counts, strict=True))
        return combined_count(added, len(counts) - 1)

    def family(self, axis: int) -> str | None:
        """The family whose first four levels have as many nodes as this axis."""
        counts = tuple(self.node_counts(level)[axis] for level in self.levels[:4])
        names = [name for name, sizes in FAMILIES.items() if sizes[: len(counts)] == counts]
        return names[0] if len(counts) == 4 and names else None


def _points(implementation: Implementation, dim: int, level: int) -> NDArray[np.float64]:
    call, result = f"{FUNCTION}({dim}, {level})", implementation.call(FUNCTION, dim, level)
    required = f"required finite points of the shape (n, {dim}) or ({dim}, n)"
    try:
        listed = result.tolist() if hasattr(result, "detach") else result
        points = np.array(list(listed) if isinstance(listed, set | frozenset) else listed, np.float64)
    except (TypeError, ValueError):
        raise MisbehaviourError(f"{call} returned {' '.join(reprlib.repr(result).split())}; {required}") from None
    if not points.size or (dim == 1 and points.ndim == 1):
        points = points.reshape(-1, dim)
    if points.ndim != 2 or dim not in points.shape:
        raise MisbehaviourError(f"{call} returned the shape {points.shape}; {required}")
    if not np.isfinite(points).all():
        raise MisbehaviourError(f"{call} returned NaN or an infinity; {required}")
    return points if points.shape[1] == dim else points.T


def _label(coordinates: NDArray[np.float64], tolerance: float) -> NDArray[np.int64]:
    values, places = np.unique(coordinates, return_inverse=True)
    return np.cumsum(np.diff(values, prepend=values[0]) > tolerance, dtype=np.int64)[places]
