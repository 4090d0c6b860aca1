"""Aiming at what sampling misses: the places where units change sign, and units that no sample has switched.

A narrow spike is made of units whose kinks meet at its centre, or of one unit that is on only there.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, Array, Rationals
from besovcheck.provers.search.landscape import Landscape
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import exact, nearest_float

_ENTRIES_AT_ONCE = 2**19
_MOST_ENTRIES = 2**25
_LAYERS_BACK = 4
_NARROW = 2.0**-36
"""Kinks that pass this close to one place, for its size, are resolved in exact arithmetic."""


class _Aim(NamedTuple):
    depth: int
    units: tuple[int, ...]


class _Quiet(NamedTuple):
    """A unit that had one sign at every sample."""

    is_tight: bool
    """Whether it came near to switching, as the units that guard the range of a construction do."""
    ancestors: int
    depth: int
    unit: int
    direction: int
    nearest: int
    """The sample at which it came closest to switching."""


class Aimer:
    def __init__(self, land: Landscape, samples: Array) -> None:
        self._land, self._samples = land, samples
        layers = land.problem.network.layers
        self._parents: list[list[list[int]]] = []
        self._switching: list[list[bool]] = []
        self._quiet: list[_Quiet] = []
        ancestry, numbered = [0] * layers[0].shape[1], 0
        values = land.problem.inputs(samples)
        noise = np.zeros_like(values)
        for depth, (layer, floats) in enumerate(zip(layers[:-1], land.problem.floats.layers, strict=False)):
            land.budget.spend(60 + 2 * layer.shape[0] + len(layer.codes) / 4 + 4 * floats.cost * samples.shape[1])
            # Where large terms cancel, rounding alone can make a unit seem to switch.
            noise = floats.sizes @ (noise + 4 * ROUNDING * abs(values))
            unbiased = floats.matrix @ values
            sums = unbiased + floats.bias[:, None]
            values, noise = np.maximum(sums, 0), noise * (sums > -noise)
            starts = np.searchsorted(layer.rows, np.arange(len(sums) + 1)).tolist()
            columns = layer.columns.tolist()
            self._parents.append([columns[starts[unit] : starts[unit + 1]] for unit in range(len(sums))])
            below, ancestry = ancestry, []
            for unit, parents in enumerate(self._parents[-1]):
                ancestry.append(1 << numbered + unit)
                for parent in parents:
                    ancestry[-1] |= below[parent]
            numbered += len(sums)
            was_on, was_off = (sums > noise).any(axis=1), (sums < -noise).any(axis=1)
            weights, bias = layer.floats()
            can_fall = (np.bincount(layer.rows, weights < 0, len(sums)) > 0) | (bias < 0) | (depth == 0)
            self._switching.append(np.asarray(was_off | ~was_on).tolist())
            typical = abs(np.partition(sums, sums.shape[1] // 2, axis=1)[:, sums.shape[1] // 2])
            is_tight = (abs(sums).min(axis=1) <= typical / 16) & (noise.min(axis=1) <= typical / 16)
            for direction, quiet in ((1, ~was_on), (-1, ~was_off & was_on & can_fall)):
                for unit in np.flatnonzero(quiet).tolist():
                    nearest, ancestors = int(np.argmax(direction * unbiased[unit])), ancestry[unit].bit_count()
                    self._quiet.append(_Quiet(bool(is_tight[unit]), ancestors, depth, unit, direction, nearest))
        # A unit that reads little of the network is the cheapest to aim at, and the likeliest to be a stray.
        self._quiet.sort()
        widest = max(max(layer.shape) for layer in layers)
        entries = widest * (land.problem.dim + 1)
        self._at_once = int(np.clip(_ENTRIES_AT_ONCE / entries, 1, 64)) if entries <= _MOST_ENTRIES else 0

    def rounds(self, start: Array) -> Iterator[Array]:
        """Batches of places worth evaluating, the most promising first. `start` is the highest place known."""
        if not self._at_once:
            return
        done: set[_Aim] = set()
        kinks = [
            _Aim(depth, (unit,))
            for depth, switching in enumerate(self._switching)
            for unit in np.flatnonzero(switching).tolist()
        ]
        size = self._at_once
        for at in range(0, max(len(self._quiet), len(kinks)), size):
            quiet = self._quiet[at : at + size]
            aims = {aim: self._samples[:, one.nearest] for one in quiet for aim in self._aims_for(one)}
            aims |= dict.fromkeys(kinks[at : at + size], start)
            fresh = [aim for aim in aims if aim not in done]
            done.update(fresh)
            for first in range(0, len(fresh), size):
                batch = fresh[first : first + size]
                yield self._meetings(batch, np.column_stack([aims[aim] for aim in batch]))
            if deep := [one for one in quiet if one.depth]:
                yield from self._switched(deep)

    def _aims_for(self, quiet: _Quiet) -> Iterator[_Aim]:
        """The unit itself, and its ancestors in each of the nearest and the first layers."""
        units = {quiet.unit}
        for depth in range(quiet.depth, -1, -1):
            kinked = tuple(sorted(unit for unit in units if self._switching[depth][unit]))
            if kinked and (quiet.depth - depth <= _LAYERS_BACK or depth < 2):
                yield _Aim(depth, kinked)
            units = {parent for unit in units for parent in self._parents[depth][unit]}
            self._land.budget.spend(2 + len(units) / 2)

    def _planes(self, aims: list[_Aim], places: Array) -> list[Array]:
        """For each aim, one row for each of its units: the value at the aim's place, then the gradient."""
        problem, count = self._land.problem, len(aims)
        jets = np.zeros((problem.network.inputs, count, problem.dim + 1))
        jets[:, :, 0] = problem.inputs(places)
        jets[list(problem.axes), :, np.arange(1, problem.dim + 1)] = 1
        planes: dict[int, Array] = {}
        for depth, layer in enumerate(problem.floats.layers[: max(aim.depth for aim in aims) + 1]):
            self._land.budget.spend(12 + 2 * layer.cost * jets[0].size)
            jets = (layer.matrix @ jets.reshape(len(jets), -1)).reshape(-1, *jets.shape[1:])
            jets[:, :, 0] += layer.bias[:, None]
            planes |= {at: jets[list(aim.units), at] for at, aim in enumerate(aims) if aim.depth == depth}
            jets *= jets[:, :, :1] > 0
        return [planes[at] for at in range(count)]

    def _meetings(self, aims: list[_Aim], places: Array) -> Array:
        """Where each aim's kinks meet, or come closest to it, by Newton's method; and places just beside."""
        land = self._land
        for _ in range(2 if max(aim.depth for aim in aims) == 0 else 4):
            planes = self._planes(aims, places)
            land.budget.spend(sum(35 + plane.size / 5 for plane in planes))
            moves = np.column_stack([_newton(plane[:, 1:], plane[:, 0]) for plane in planes])
            places = land.held(places + moves)
        points = [
            point
            for aim, plane, place in zip(aims, planes, places.T, strict=True)
            if self._is_too_fine(aim, plane, place)
            for point in self._exact_meeting(aim, plane[:, 1:], place)
        ]
        land.confirm(points)
        normals = np.column_stack([_newton(plane[:1, 1:], None) for plane in planes])
        reach = np.maximum(land.span, abs(places)).max(axis=0)
        return land.held(np.hstack([places + side * reach * normals for side in (0, 1, -1, 2**-20, -(2**-20))]))

    def _is_too_fine(self, aim: _Aim, plane: Array, place: Array) -> bool:
        """Whether the kinks all pass within rounding of the place, in a part of the network cheap to redo."""
        scale = abs(plane[:, 1:]) @ np.maximum(abs(place), self._land.span[:, 0])
        is_cheap = aim.depth < _LAYERS_BACK or len(aim.units) > 1
        return bool(is_cheap and scale.any() and (abs(plane[:, 0]) <= _NARROW * scale).all())

    def _exact_meeting(self, aim: _Aim, gradients: Array, place: Array) -> list[Point]:
        """Newton's method with exact residuals, which gains some fifty bits a step."""
        problem = self._land.problem
        coordinates = [Fraction(x) for x in place.tolist()]
        for _ in range(4):
            values = problem.inputs(Rationals.array(coordinates)[:, None])
            for depth in range(aim.depth + 1):
                self._land.budget.spend(20 + 8 * problem.rationals.cost_of(depth))
                values = problem.rationals.apply(depth, np.maximum(values, Rationals.zero) if depth else values)
            move = _newton(gradients, np.array([nearest_float(exact(values[unit, 0])) for unit in aim.units]))
            coordinates = [x + Fraction(step) for x, step in zip(coordinates, move.tolist(), strict=True)]
            if not move.any():
                break
        return [problem.point(coordinates)]

    def _switched(self, quiet: list[_Quiet]) -> Iterator[Array]:
        """Places that switch the units, found by solving each one's latest few linear pieces together."""
        land, aims = self._land, [_Aim(one.depth, (one.unit,)) for one in quiet]
        directions = np.array([one.direction for one in quiet])
        places = self._samples[:, [one.nearest for one in quiet]]
        best, records = places.copy(), np.full(len(quiet), -np.inf)
        memory = min(land.problem.dim, 16)
        history: list[tuple[Array, Array, Array]] = []
        stalled = 0
        for _ in range(3 * memory + 12):
            planes = np.nan_to_num(np.vstack(self._planes(aims, places)) * directions[:, None], posinf=0, neginf=0)
            is_better = planes[:, 0] > records
            best[:, is_better], records[is_better] = places[:, is_better], planes[is_better, 0]
            if (stalled := 0 if is_better.any() else stalled + 1) > memory:
                break
            history = [*history, (planes[:, 0], planes[:, 1:], places.T)][-memory:]
            values, gradients, anchors = (np.stack(part, axis=1) for part in zip(*history, strict=True))
            level = np.where(records > 0, 1.5 * records, -records / 256)
            gaps = level[:, None] - values - (gradients * (places.T[:, None] - anchors)).sum(axis=2)
            land.budget.spend(100 + len(quiet) * (3 + gradients[0].size / 4))
            moves = np.linalg.pinv(gradients, rcond=1e-10) @ gaps[:, :, None]
            places = land.held(places + np.nan_to_num(moves[:, :, 0].T))
            yield best[:, :0]
        yield best[:, records > 0]


def _newton(gradients: Array, values: Array | None) -> Array:
    """The shortest move that brings the planes nearest to 0. Without values, one that crosses them by a unit."""
    lengths = abs(gradients).max(axis=1)
    distances = np.ones(len(lengths)) if values is None else -values / lengths
    usable = (lengths > 0) & np.isfinite(lengths) & np.isfinite(distances)
    rows, distances = gradients[usable] / lengths[usable, None], distances[usable]
    move = (
        rows[0] * distances / (rows[0] @ rows[0]) if len(rows) == 1 else np.linalg.lstsq(rows, distances, 1e-10)[0]
    )
    return np.where(np.isfinite(move), move, 0)
