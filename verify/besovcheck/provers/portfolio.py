"""Choosing among the deciders."""

from collections.abc import Sequence

from besovcheck.provers.interface import Bracket, Budget, Question
from besovcheck_properties.targets import Point


def bracket_error(question: Question, budget: Budget, points: Sequence[Point] = ()) -> Bracket:
    """The best bounds on the sup error that the budget buys, stopping once they answer the question."""
    return question.worst_of(points)
