"""Allowing for irrational weights that a loader rounded, so that a verdict is about the source's own function."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from besovcheck.loaders.inexact import slack_of
from besovcheck.provers.interface import Bracket, Question
from besovcheck_properties.targets import OtherNetwork
from besovcheck_reference.exact import Extended


def narrowed(question: Question) -> Question:
    """The question to ask of the rounded weights."""
    margin = _margin(question, _ends(question))
    if not margin:
        return question
    eps = question.eps - margin if margin <= question.eps else question.eps
    return replace(question, eps=eps, width=question.width and question.width * Fraction(99, 100))


def widened(question: Question, bracket: Bracket) -> Bracket:
    """Bounds on the source's error, from bounds on that of the rounded weights."""
    margin = _margin(question, _ends(question))
    if margin == 0:
        return bracket
    lower = max(bracket.lower - (_margin(question, bracket.witness or ()) or 0), Fraction(0))
    if margin is None or bracket.upper is None:
        return Bracket(lower, witness=bracket.witness)
    return replace(bracket, lower=lower, upper=bracket.upper + margin)


def _ends(question: Question) -> Iterable[Extended]:
    return (end for side in question.box.sides for end in side)


def _margin(question: Question, coordinates: Iterable[Extended]) -> Fraction | None:
    """The most that the rounding moves the error at points no larger than these coordinates, if finite."""
    target = question.target
    slack = slack_of(question.network) + (slack_of(target.network) if isinstance(target, OtherNetwork) else 0)
    if not slack:
        return slack
    reach = max([Fraction(0), *(max(x, -x) for x in coordinates)])
    return None if isinstance(reach, float) else slack * (1 + reach)
