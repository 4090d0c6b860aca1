"""Bounding the error on simplices, on each of which the network is affine and the target one polynomial."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, TINY, Array, require_finite
from besovcheck.provers.cells.cutting import INTERPOLATION
from besovcheck.provers.cells.mesh import Mesh
from besovcheck.provers.problem import Problem
from besovcheck.provers.taylor import expand, rounding_of_target


@dataclass(frozen=True)
class Simplices:
    corners: Array
    """Indexed by (free coordinates, then the output), vertex and simplex."""
    pieces: Array
    errors: Array
    """For each row of `corners`, as in a Mesh. Empty in exact arithmetic."""
    halvings: int = 0

    @classmethod
    def of(cls, mesh: Mesh) -> Self:
        vertices, pieces = mesh.simplices()
        corners = np.vstack([mesh.places[:-1], mesh.values]).take(vertices, axis=1)
        return cls(corners, pieces, np.concatenate([mesh.drift[:-1], mesh.errors]))

    def __len__(self) -> int:
        return len(self.pieces)

    @property
    def edges(self) -> Array:
        return np.array(list(combinations(range(len(self.corners)), 2))).T

    def only(self, chosen: Array) -> Self:
        return replace(self, corners=self.corners.take(chosen, axis=2), pieces=self.pieces[chosen])

    def halved(self) -> Self:
        """Each simplex cut at the middle of its longest edge."""
        first, second = self.edges
        moves = self.corners[:-1, first] - self.corners[:-1, second]
        longest, each = (moves * moves).sum(axis=0).argmax(axis=0), np.arange(len(self))
        first, second = first[longest], second[longest]
        middles = (self.corners[:, first, each] + self.corners[:, second, each]) / 2
        corners = np.concatenate([self.corners, self.corners], axis=2)
        corners[:, first, each] = corners[:, second, each + len(self)] = middles
        errors = self.errors
        if errors.size:
            errors = errors + INTERPOLATION * (abs(self.corners).max(axis=(1, 2)) + errors) + TINY
        return replace(
            self, corners=corners, pieces=np.tile(self.pieces, 2), errors=errors, halvings=self.halvings + 1
        )


class Peaks(NamedTuple):
    bounds: Array
    """The error on each simplex is at most its bound plus `rounding`."""
    reached: Array
    """What the error on each reaches at least, but for `rounding`."""
    rounding: Any
    summit: Array
    """The place at which the most is reached."""


def peaks(problem: Problem, simplices: Simplices, rows: Array) -> Peaks:
    """With Q the target's quadratic, network − Q is Σ λ_a·misses[a] + Σ λ_a·λ_b·bumps[a, b] at the point λ."""
    places, outputs = simplices.corners[:-1], simplices.corners[-1]
    is_exact, dim = outputs.dtype == object, len(places)
    lows, highs = places.min(axis=1), places.max(axis=1)
    centres = (lows + highs) / 2
    radii = np.maximum(highs - centres, centres - lows)
    rows = rows.take(simplices.pieces, axis=1)
    model = expand(problem, centres, radii, rows)
    first, second = simplices.edges
    misses = outputs - model.at(places - centres[:, None])
    bumps = model.bend(places[:, first] - places[:, second])
    rounding: Any = 0
    if not is_exact:
        rounding = rounding_of_target(problem, centres, radii, rows, simplices.errors[:-1])
        rounding += simplices.errors[-1] + 32 * ROUNDING * (abs(outputs).max() + simplices.errors[-1]) + TINY

    # Along an edge, the error has the sign of its bump wherever it is larger than at both ends.
    sizes, ends = abs(bumps), abs(misses).max(axis=0)
    here, there = (np.where(bumps < 0, -misses[end], misses[end]) for end in (first, second))
    lead = np.maximum(sizes - abs(here - there), 0 * sizes)
    ratios = lead / np.where(lead > 0, sizes, sizes + 1)
    tops = np.maximum(here, there) + lead * ratios / 4
    on_edges = np.maximum(tops.max(axis=0), ends)
    if dim == 1:
        inside = on_edges
    elif dim == 2:
        inside = on_edges + _interior_excess(bumps, is_exact)
    else:
        inside = np.maximum(on_edges, ends + sizes.max(axis=0) * dim / (2 * dim + 2))
    bounds, reached = inside + model.rest, on_edges - model.rest
    if not is_exact:
        require_finite(bounds + rounding)

    best = reached.argmax()
    edge, summit = tops[:, best].argmax(), places[:, abs(misses[:, best]).argmax(), best]
    if tops[edge, best] > ends[best]:
        near, far = (first, second) if here[edge, best] > there[edge, best] else (second, first)
        start, stop = places[:, near[edge], best], places[:, far[edge], best]
        summit = start + (stop - start) * ratios[edge, best] / 2
    return Peaks(bounds, reached, rounding, summit)


def _interior_excess(bumps: Array, is_exact: bool) -> Array:
    """How far the error inside each triangle can pass its largest value on the edges.

    Every point lies on a chord parallel to the edge with the least bump. A saddle has no extreme inside.
    """
    sizes = abs(bumps)
    largest = sizes.max(axis=0)
    a, b, c = bumps / np.where(largest > 0, largest, largest + 1)
    is_saddle = (a + b - c) ** 2 - 4 * a * b >= (0 if is_exact else 64 * ROUNDING)
    excess: Array = np.where(is_saddle, 0 * largest, sizes.min(axis=0) / 4)
    return excess
