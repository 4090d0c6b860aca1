"""Choosing among the deciders."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from besovcheck.provers.interface import Bracket, Budget, BudgetSpentError, Question
from besovcheck.provers.problem import Problem
from besovcheck.provers.search import search
from besovcheck_properties.targets import Point


def bracket_error(question: Question, budget: Budget, points: Sequence[Point] = ()) -> Bracket:
    """The best bounds on the sup error that the budget buys, stopping once they answer the question."""
    best = question.worst_of(points)
    with suppress(BudgetSpentError), np.errstate(all="ignore"):
        problem = Problem.of(question, budget)
        if not problem.dim:
            found = question.worst_of([problem.point([])])
            return Bracket(found.lower, found.lower, found.witness, "evaluation")
        for found in search(problem, budget):
            best = best.tightened(found)
            if question.is_answered_by(best) or budget.spent > 10_000:
                break
    return best
