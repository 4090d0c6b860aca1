"""Saying what is known about an error."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from besovcheck.provers.interface import Bracket, Question
from besovcheck.report import Result, Verdict
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import brief

_SHOWN_COORDINATES = 8
_READABLE_BITS, _KEPT_BITS = 14_000, 256


def at(point: Point) -> str:
    shown = [*map(brief, point[:_SHOWN_COORDINATES]), *"…" * (len(point) > _SHOWN_COORDINATES)]
    return f"net({', '.join(shown)})"


def between(bracket: Bracket) -> str:
    """The bounds, rounded outwards.

    >>> between(Bracket(Fraction(1, 3), Fraction(2, 3))), between(Bracket(Fraction(1, 64), Fraction(1, 64)))
    ('between 0.33333 and 0.66667', 'exactly 1/64')
    """
    if bracket.is_endless:
        return "infinite"
    if bracket.upper == bracket.lower and not (value := brief(bracket.lower)).startswith("≈"):
        return f"exactly {value}"
    lower = _directed(bracket.lower, ROUND_FLOOR)
    if bracket.upper is None:
        return f"at least {lower}"
    return f"between {lower} and {_directed(bracket.upper, ROUND_CEILING)}"


def _directed(value: Fraction, rounding: str) -> str:
    context = Context(5, rounding, -(10**9), 10**9)
    return f"{context.divide(Decimal(value.numerator), Decimal(value.denominator)):g}"


def _readable(bracket: Bracket, question: Question) -> Bracket:
    """Python's `Fraction` reads 4300 digits. Longer bounds are rounded outwards, where that changes no answer."""

    def shortened(value: Fraction, direction: Callable[[Fraction], int]) -> Fraction:
        top, bottom = value.numerator.bit_length(), value.denominator.bit_length()
        unit = Fraction(2) ** (top - bottom - _KEPT_BITS)
        return direction(value / unit) * unit if max(top, bottom) > _READABLE_BITS else value

    def answers(bounds: Bracket) -> tuple[bool, ...]:
        return bounds.proves(question.eps), bounds.refutes(question.eps), question.is_answered_by(bounds)

    upper = bracket.upper and shortened(bracket.upper, math.ceil)
    short = replace(bracket, lower=shortened(bracket.lower, math.floor), upper=upper)
    return short if answers(short) == answers(bracket) else bracket


def error_result(question: Question, bracket: Bracket, name: str, has_eps: bool, why: str) -> Result:
    """`why` says what stopped the provers, if they were stopped."""
    bracket = _readable(bracket, question)
    known, eps, point = f"the sup error is {between(bracket)}", question.eps, bracket.witness
    details: dict[str, Any] = {"method": bracket.method, "worst": point}
    claim = f"within {brief(eps)} of {name} on {question.box}" if has_eps else f"against {name} on {question.box}"
    if (has_eps or bracket.is_endless) and point is not None and bracket.refutes(eps):
        found = f"{at(point)} = {brief(question.network(*point))}, off by {brief(bracket.lower)}"
        message = f"{found}; required {claim if has_eps else f'a finite error {claim}'}"
        message += f"; {known}" * (bracket.upper is not None or bracket.is_endless)
        return Result("error", Verdict.REFUTED, message, {"x": point}, bracket.lower, bracket.upper, details)
    if question.is_answered_by(bracket):
        verdict, message = Verdict.PROVED, f"{claim}: {known} ({bracket.method} proof)"
    else:
        wanted = [claim] * (has_eps and not bracket.proves(eps))
        wanted += [f"a bracket of relative width {brief(question.width)}"] if question.width else []
        verdict, message = Verdict.UNDECIDED, f"{why}: {known}; required {', and '.join(wanted)}"
    return Result("error", verdict, message, None, bracket.lower, bracket.upper, details)


def sampled_note(errors: dict[str, Any]) -> str:
    seen = (f"{errors[dtype]:.3g} in {dtype}" for dtype in ("float32", "float64") if errors[dtype] is not None)
    return (
        f"sampled, not proved: run in floats at {errors['points']} points, the error reached {' and '.join(seen)}"
    )
