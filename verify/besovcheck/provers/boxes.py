"""Branch and bound over boxes, for more dimensions than cells can cover (docs/soundness-boxes.md)."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, TINY, Array, OutOfFloatsError, float_below, require_finite
from besovcheck.provers.cells.unbounded import bounded
from besovcheck.provers.cells.walk import TooManyCellsError
from besovcheck.provers.interface import Bracket, Budget
from besovcheck.provers.problem import Problem
from besovcheck.provers.taylor import expand, operations, rounding_of_target
from besovcheck_reference.exact import nearest_float

_MOST_PIECES = 5**6
_MOST_WAITING = 2**24
"""Coordinates of boxes not yet settled. Past this the prover gives up."""
_MOST_KINKS = 1024
"""Units of all layers that may change sign in a box and are followed one by one. The rest are lumped."""
_MOST_OPERATIONS = 500_000
_ENTRIES_AT_ONCE, _MOST_ENTRIES = 2**18, 2**22
_ROUND = 2**14
"""The most boxes halved between two looks at which are the worst."""


def prove_by_boxes(problem: Problem, budget: Budget) -> Iterator[Bracket]:
    """Halve the boxes with the highest bounds first, so that there is an upper bound whenever time runs out."""
    with suppress(TooManyCellsError, OutOfFloatsError):
        inner = yield from bounded(problem, budget)
        if inner is not None and inner.dim and (inner.question.eps or inner.question.width):
            yield from _branch(inner, budget)


def _branch(problem: Problem, budget: Budget) -> Iterator[Bracket]:
    widest, units = _widest(problem), sum(layer.shape[0] for layer in problem.network.layers)
    at_once = _ENTRIES_AT_ONCE // (widest * (problem.dim + min(_MOST_KINKS, units // 3)))
    is_too_large = problem.dim * widest > _MOST_ENTRIES or operations(problem) > _MOST_OPERATIONS
    if is_too_large or not (pieces := problem.pieces(_MOST_PIECES)):
        return
    budget.spend(10 * len(pieces) * problem.dim)
    question, at_once = problem.question, max(1, at_once)
    lows = np.array([[float_below(Fraction(low)) for low, _ in piece] for piece in pieces]).T
    highs = np.array([[-float_below(-Fraction(high)) for _, high in piece] for piece in pieces]).T
    # A box is a column: its lows, its highs, its rows of the spline's table, its bound, the axis to halve.
    fresh = np.vstack([lows, highs, problem.rows(pieces), np.full((2, len(pieces)), np.inf)])
    waiting, best, settled = fresh[:, :0], Bracket(), 0.0
    while fresh.size and waiting.size < _MOST_WAITING:
        for start in range(0, fresh.shape[1], at_once):
            summit, height = _bound(problem, fresh[:, start : start + at_once], budget)
            if height > 1.001 * nearest_float(best.lower) or best.witness is None:
                best = best.tightened(question.confirmed([problem.point(summit)], budget))
            yield best
        waiting = np.hstack([waiting, fresh])
        budget.spend(30 + waiting.size / 100)
        is_open = waiting[-2] > float_below(max(question.goal(best.lower), best.lower))
        is_open &= waiting[-1] >= 0
        upper = max(settled, waiting[-2].max())
        settled = waiting[-2].max(where=~is_open, initial=settled)
        yield best.tightened(Bracket(upper=Fraction(upper), method="box"))
        waiting = waiting[:, is_open]
        count = min(waiting.shape[1], max(at_once // 2, min(_ROUND, waiting.shape[1] // 2), 1))
        if waiting.shape[1] * _cost(problem) > budget.steps:
            return
        order = np.argpartition(-waiting[-2], count - 1) if count else np.arange(0)
        fresh, waiting = _halved(waiting[:, order[:count]], problem.dim), waiting[:, order[count:]]


def _widest(problem: Problem) -> int:
    return max(max(layer.shape) for layer in problem.network.layers)


def _cost(problem: Problem) -> float:
    """The least that the two halves of a box cost."""
    return 8 * (problem.dim + 4) * sum(layer.cost for layer in problem.floats.layers)


def _halved(boxes: Array, dim: int) -> Array:
    axes, each = boxes[-1].astype(int), np.arange(boxes.shape[1])
    halves = np.hstack([boxes, boxes])
    middles = (boxes[axes, each] + boxes[dim + axes, each]) / 2
    halves[dim + axes, each] = halves[axes, each + len(each)] = middles
    return halves


def _bound(problem: Problem, boxes: Array, budget: Budget) -> tuple[Array, float]:
    """Write each box's bound and axis, which is −1 where halving cannot help. Returns a likely witness."""
    dim = problem.dim
    lows, highs, rows = boxes[:dim], boxes[dim : 2 * dim], boxes[2 * dim : 3 * dim].astype(int)
    centres = (lows + highs) / 2
    radii = np.maximum(highs - centres, centres - lows) * (1 + 2 * ROUNDING) + TINY
    budget.spend(200 + operations(problem) * (1.5 + boxes.shape[1] / 1000))
    model = expand(problem, centres, radii, rows)
    value, terms, rest, blame = _enclose(problem, centres, radii, budget)
    size = abs(value) + abs(terms).sum(axis=0) + rest
    rounding = (
        rounding_of_target(problem, centres, radii, rows, np.zeros(dim)) + (len(terms) + 8) * ROUNDING * size
    )
    for axis, slope in model.slopes.items():
        terms[axis] -= slope * radii[axis]
    value, spread = value - model.value, model.rest + rest
    for (i, j), bend in model.bends.items():
        # A square of a move lies in [0, r²], and any other product in [−r·r′, r·r′].
        height = bend * radii[i] * radii[j] / (2 if i == j else 1)
        value, spread = value - height * (i == j), spread + abs(height)
        blame[i] += abs(height)
        blame[j] += abs(height)
    spread = spread + abs(terms).sum(axis=0)
    bounds = (abs(value) + spread + rounding + TINY) * (1 + 4 * ROUNDING)
    require_finite(bounds)
    # The target's remainder is charged to the longest side.
    blame += abs(terms[:dim]) / 4 + model.rest * (radii == radii.max(axis=0))
    blame[(centres <= lows) | (centres >= highs)] = -1
    can_improve = (blame.max(axis=0) > rounding / 64) & (spread > rounding)
    boxes[-2], boxes[-1] = np.minimum(boxes[-2], bounds), np.where(can_improve, blame.argmax(axis=0), -1)
    places = np.hstack([centres, np.where(terms[:dim] * value > 0, highs, lows)])
    heights = problem.estimates(places, budget)
    return places[:, heights.argmax()], float(heights.max())


def _enclose(problem: Problem, centres: Array, radii: Array, budget: Budget) -> tuple[Array, Array, Array, Array]:
    """The output on each box as value + Σ terms[g]·ξ_g ± rest with |ξ_g| ≤ 1, and each axis's part in the slack.

    The first ξ are the scaled coordinates. Each later one stands for the gap between one ReLU and its chord.
    """
    dim, count = centres.shape
    values = problem.inputs(centres)
    terms = np.zeros((len(values), dim, count))
    terms[list(problem.axes), np.arange(dim)] = radii
    rests = ROUNDING * abs(values) + TINY
    sizes = (abs(values) + terms.sum(axis=1)) * (1 + ROUNDING)
    sources = np.zeros((dim, 0, count))  # for each later ξ, how much each axis moves its unit
    most_followed = min(_MOST_KINKS, _MOST_ENTRIES // _widest(problem)) // max(1, len(problem.floats.layers) - 1)
    for depth, layer in enumerate(problem.floats.layers):
        budget.spend(100 + (layer.cost + len(layer.bias) / 400) * (terms.shape[1] + 25) * count)
        rests = layer.error_after(sizes, rests) + terms.shape[1] * TINY
        values = problem.floats.apply(depth, values)
        terms = (layer.matrix @ terms.reshape(len(terms), -1)).reshape(len(values), -1, count)
        if depth == len(problem.floats.layers) - 1:
            break
        slack = (terms.shape[1] + 8) * ROUNDING
        reach = (abs(terms).sum(axis=1) + rests) * (1 + slack)
        lows, highs = values - reach, values + reach
        is_kinked = (lows < 0) & (highs > 0)
        # For any slope s in [0,1], 0 ≤ η(z) − s·z ≤ max(−s·low, (1 − s)·high) on [low, high].
        slopes = np.where(is_kinked, highs / (highs - lows), highs > 0)
        gaps = np.where(is_kinked, np.maximum(-slopes * lows, (1 - slopes) * highs) / 2, 0)
        sizes = (slopes * (abs(values) + reach) + 2 * gaps) * (1 + slack)
        rests = slopes * rests + np.where(is_kinked, 8 * ROUNDING * sizes + terms.shape[1] * TINY, 0)
        values = slopes * values + gaps
        followed = min(int(is_kinked.sum(axis=0).max()), most_followed)
        units, each = np.argsort(-gaps, axis=0, kind="stable")[:followed], np.arange(count)
        moves = abs(terms[units, :dim, each]).transpose(2, 0, 1)
        sources = np.concatenate([sources, moves / (moves.sum(axis=0) + TINY)], axis=1)
        widened = np.zeros((len(values), terms.shape[1] + followed, count))
        np.multiply(terms, slopes[:, None], out=widened[:, : terms.shape[1]])
        widened[units, terms.shape[1] + np.arange(followed)[:, None], each] = gaps[units, each]
        gaps[units, each] = 0
        terms, rests = widened, (rests + gaps) * (1 + 2 * ROUNDING)
    blame = (sources * abs(terms[0, dim:])).sum(axis=1) + rests[0] * (radii / radii.sum(axis=0)) * (
        len(sources[0]) > 0
    )
    return values[0], terms[0], rests[0], blame
