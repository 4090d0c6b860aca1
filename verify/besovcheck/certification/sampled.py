"""The error that a network shows when it runs in floats. It is observed at some points, and proves nothing."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck.provers.interface import Budget, Question
from besovcheck.provers.problem import Problem
from besovcheck.provers.search.landscape import Landscape
from besovcheck_properties.targets import OtherNetwork, Point, Polynomial
from besovcheck_reference.exact import nearest_float

_MOST_POINTS, _FEWEST_POINTS = 2048, 64
_STEPS = 10_000


def sampled_errors(question: Question, witness: Point | None, budget: Budget) -> dict[str, Any]:
    """The largest error seen in each dtype, against the exact target, at inputs that the dtype holds exactly."""
    target = question.target
    alone = (
        replace(question, target=Polynomial.constant(target.dim)) if isinstance(target, OtherNetwork) else question
    )
    problem = Problem.on(alone, question.network)
    inputs = np.array([[nearest_float(x)] for x in witness or problem.point([0] * problem.dim)])
    if problem.dim:
        land = Landscape(problem, budget)
        count = int(np.clip(_STEPS / (land.column_cost + len(problem.terms) / 50), _FEWEST_POINTS, _MOST_POINTS))
        inputs = np.hstack([inputs, problem.inputs(land.samples(count))])
    errors: dict[str, Any] = {"points": inputs.shape[1]}
    for dtype in ("float32", "float64"):
        budget.spend(0)
        held = inputs.astype(dtype).astype(float)
        outputs = question.network.evaluate(held.T, dtype)[:, 0].astype(float)
        wanted = (
            target.network.evaluate(held.T)[:, 0]
            if isinstance(target, OtherNetwork)
            else problem.target_at(held[list(problem.axes)])
        )
        order = np.argsort(-np.nan_to_num(abs(outputs - wanted), nan=np.inf))
        errors[dtype] = _largest(question, held.T[order], outputs[order])
    return errors


def _largest(question: Question, inputs: Any, outputs: Any) -> float | None:
    """The exact error of the first output whose input, once rounded, is still in the box."""
    for row, output in zip(inputs, outputs.tolist(), strict=True):
        if np.isfinite(row).all() and (point := tuple(map(Fraction, row.tolist()))) in question.box:
            if not math.isfinite(output):
                return math.inf
            return nearest_float(abs(Fraction(output) - question.target.exact([point])[0]))
    return None
