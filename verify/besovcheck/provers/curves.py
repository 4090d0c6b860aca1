"""The error along one axis, for a report to draw."""

import random
import sys
from fractions import Fraction
from typing import Any

from besovcheck.provers.interface import Question
from besovcheck.provers.problem import Problem
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import nearest_float, rounded

_MOST_POINTS, _FEWEST_POINTS = 400, 24
_STEPS = 100_000


def error_curve(question: Question, witness: Point | None) -> dict[str, Any]:
    """network − target on a line through the witness, or through the middle of the box if there is none.

    Each error is exact before it is rounded to a float.
    """
    problem = Problem.on(question, question.network)
    through = tuple(witness or problem.point((low + high) / 2 for low, high in problem.core))
    lines = [(axis, *side) for axis, side in zip(problem.axes, problem.core, strict=True)]
    strays = [(axis, low, high) for axis, low, high in lines if not low <= through[axis] <= high]
    axis, low, high = (strays or lines or [(0, through[0], through[0])])[0]
    low, high = min(low, through[axis]), max(high, through[axis])
    if problem.spline_degree is not None:
        margin, side = (high - low) / 8, question.box.sides[axis]
        low, high = Fraction(max(side[0], low - margin)), Fraction(min(side[1], high + margin))
    count = int(min(_MOST_POINTS, max(_FEWEST_POINTS, _MOST_POINTS * _STEPS / question.exact_cost(_MOST_POINTS))))
    # Evenly spaced places would all be knots of a chain of teeth, and hide its error.
    draws, fineness = random.Random(0), 3**20
    shares = (Fraction(step * fineness + draws.randrange(fineness), count * fineness) for step in range(count))
    places = sorted({low, high, through[axis], *(low + (high - low) * share for share in shares)})
    points = [(*through[:axis], place, *through[axis + 1 :]) for place in places]
    pairs = zip(question.network.exact(points), question.target.exact(points), strict=True)
    xs, errors = [_finite(place) for place in places], [_finite(found - wanted) for (found,), wanted in pairs]
    marked = places.index(through[axis])
    others = [f"x{other + 1} = {rounded(x)}" for other, x in enumerate(through) if other != axis]
    return {
        "label": f"x{axis + 1}" + (f", at {', '.join(others[:3])}{', …' * (len(others) > 3)}" if others else ""),
        "x": xs,
        "error": errors,
        "eps": _finite(question.eps),
        "witness": {"x": xs[marked], "error": errors[marked]} if witness else None,
    }


def _finite(value: Fraction) -> float:
    return min(max(nearest_float(value), -sys.float_info.max), sys.float_info.max)
