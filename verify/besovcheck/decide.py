"""Deciding claims."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeVar

from flint import ctx

from besovcheck.provers.interface import Budget, Question
from besovcheck.provers.portfolio import bracket_error
from besovcheck.report import Verdict
from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, Holds, Noted, Real, WithinError, WithinSize
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import Extended, brief, ends, nearest_float

_Item = TypeVar("_Item")
_PRECISIONS = (64, 320, 1280)
_RECORDED_WIDTH = Fraction(1, 16)
_RECORDED_BITS = 20
TIE_BITS = 1024
"""Two sides that may be equal pass when they agree to this many bits."""


@dataclass(frozen=True)
class Decision:
    """`proved` is kept for a claim about a whole box. One that holds at the inputs tried is `passed`."""

    verdict: Verdict
    message: str = ""
    witness: Mapping[str, Any] = field(default_factory=dict)
    strain: float | None = None
    """How near the claim came to failing, with 1 at the limit. The search for cases steers up this."""
    tied: bool = False
    measured: Mapping[str, Any] = field(default_factory=dict)
    worst: Point | None = None
    """Where a network's error was largest."""


def decide_all(claims: Iterable[Claim], budget: Budget) -> Iterator[tuple[Claim, Decision]]:
    """Decide the claims of one case. Those about a box come last, and share the budget.

    Each has an equal share of what is left, so a hard one cannot starve the others. One that its share did
    not settle tries again if the easy ones left it much more.
    """
    on_boxes = []
    for claim in claims:
        if isinstance(claim, WithinError):
            on_boxes.append(claim)
        else:
            yield claim, decide(claim, budget)
    unsettled = []
    for claim, share in _shares(on_boxes, budget):
        granted = share.steps
        decision = decide(claim, share)
        if decision.verdict is Verdict.PASSED:
            unsettled.append((claim, decision, granted))
        else:
            yield claim, decision
    for (claim, decision, granted), share in _shares(unsettled, budget):
        yield claim, decide(claim, share) if share.steps > 2 * granted else decision


def _shares(items: list[_Item], budget: Budget) -> Iterator[tuple[_Item, Budget]]:
    for position, item in enumerate(items):
        granted = budget.steps / (len(items) - position)
        share = Budget(granted, budget.deadline)
        yield item, share
        budget.steps -= granted - max(share.steps, 0)


def decide(claim: Claim, budget: Budget) -> Decision:
    match claim:
        case Noted():
            return Decision(Verdict.PASSED)
        case Holds():
            return Decision(Verdict.PASSED) if claim.holds else _refuted(claim, claim.found, claim.required)
        case WithinSize():
            return _decide_size(claim)
        case WithinError():
            return _decide_error(claim, budget)
        case _:
            return _compare(claim)


def _refuted(claim: Claim, found: str, required: str) -> Decision:
    return Decision(Verdict.REFUTED, f"{claim.what} = {found}; required {required}", claim.at)


def _decide_size(claim: WithinSize) -> Decision:
    size, bound = claim.network.size, claim.bound
    if bound and (excess := size.excess_over(bound)):
        return _refuted(claim, str(size), f"at most {bound} ({' and '.join(excess)} too large)")
    return Decision(Verdict.PASSED, measured={"size": size.as_json(), "bound": bound and bound.as_json()})


def _decide_error(claim: WithinError, budget: Budget) -> Decision:
    bracket = bracket_error(Question(claim.network, claim.target, claim.box, claim.eps), budget, claim.points)
    measured = {"eps": claim.eps, "lower": bracket.lower, "upper": bracket.upper}
    if (point := bracket.witness) is not None and bracket.refutes(claim.eps):
        wanted = brief(claim.target.exact([point])[0])
        required = f"within {brief(claim.eps)} of {wanted}" if claim.eps else f"exactly {wanted}"
        found = f"net({', '.join(map(brief, point))}) = {brief(claim.network(*point))}"
        message = f"{claim.what}: {found}, off by {brief(bracket.lower)}; required {required} on {claim.box}"
        return Decision(Verdict.REFUTED, message, {**claim.at, "x": point}, measured=measured, worst=point)
    verdict = Verdict.PROVED if bracket.proves(claim.eps) else Verdict.PASSED
    return Decision(verdict, strain=_ratio(bracket.lower, claim.eps), measured=measured, worst=point)


def recorded(claim: Claim | None, decision: Decision, budget: Budget) -> Mapping[str, Any]:
    """What a baseline keeps. A proof stops below ε, so its bracket is narrowed to show smaller changes."""
    if not isinstance(claim, WithinError):
        return decision.measured
    lower, upper = decision.measured["lower"], decision.measured["upper"]
    if decision.verdict is Verdict.PROVED and upper > lower * (1 + _RECORDED_WIDTH):
        question = Question(claim.network, claim.target, claim.box, claim.eps, _RECORDED_WIDTH)
        narrow = bracket_error(question, budget, claim.points)
        lower, upper = max(lower, narrow.lower), upper if narrow.upper is None else min(upper, narrow.upper)
    if upper is not None:
        upper = (
            min(_shortened(upper, math.ceil), claim.eps) if upper <= claim.eps else _shortened(upper, math.ceil)
        )
    return {"eps": claim.eps, "lower": _shortened(lower, math.floor), "upper": upper}


def _shortened(bound: Fraction, rounding: Callable[[Fraction], int]) -> Fraction:
    """
    >>> _shortened(Fraction(1, 3), math.ceil), _shortened(Fraction(1, 3) + Fraction(1, 7**30), math.ceil)
    (Fraction(1, 3), Fraction(699051, 2097152))
    """
    if bound.numerator.bit_length() <= _RECORDED_BITS:
        return bound
    step = Fraction(2) ** (bound.numerator.bit_length() - bound.denominator.bit_length() - _RECORDED_BITS)
    return rounding(bound / step) * step


def _compare(claim: AtMost | AtLeast | Equal) -> Decision:
    other = claim.wanted if isinstance(claim, Equal) else claim.bound
    if isinstance(claim, Equal) and claim.found == other:
        return Decision(Verdict.PASSED)
    for bits in _PRECISIONS:
        (found_low, found_high), (other_low, other_high) = _enclose(claim.found, bits), _enclose(other, bits)
        if not all(isinstance(end, Fraction | int) for end in (found_low, other_low)):
            continue
        # Bounds on the amount by which the claim is missed, before the tolerance.
        least, most = found_low - other_high, found_high - other_low
        if isinstance(claim, AtLeast):
            least, most = -most, -least
        elif isinstance(claim, Equal):
            least, most = max(least, -most), max(most, -least)
        if least > claim.tolerance:
            found, required = _show(claim.found, found_low), _requirement(claim, _show(other, other_low))
            return _refuted(claim, found, f"{required} (missed by {brief(least)})")
        if most <= claim.tolerance:
            return Decision(Verdict.PASSED, strain=_strain(claim, found_high, other_low))
        may_tie = isinstance(claim, Equal) or claim.may_tie
        if may_tie and (most - least) * 2**TIE_BITS <= (max(found_high, -found_low, other_high) or 1):
            return Decision(Verdict.PASSED, strain=1.0, tied=True)
    return Decision(Verdict.UNDECIDED, f"{claim.what}: {_PRECISIONS[-1]} bits do not decide it", claim.at)


def _enclose(value: Real, bits: int) -> tuple[Extended, Extended]:
    if not callable(value):
        return value, value
    with ctx.workprec(bits):
        return ends(value())


def _show(value: Real, nearby: Extended) -> str:
    return brief(value) if not callable(value) else "≈" + brief(nearby).lstrip("≈")


def _requirement(claim: AtMost | AtLeast | Equal, other: str) -> str:
    relation = {AtMost: "at most ", AtLeast: "at least ", Equal: "" if claim.tolerance else "exactly "}
    allowance = f" within the rounding tolerance {brief(claim.tolerance)}" if claim.tolerance else ""
    return f"{relation[type(claim)]}{other}{allowance}"


def _strain(claim: AtMost | AtLeast | Equal, found: Extended, other: Extended) -> float | None:
    if isinstance(claim, Equal):
        return _ratio(max(found - other, other - found), claim.tolerance)
    return _ratio(found, other) if isinstance(claim, AtMost) else _ratio(other, found)


def _ratio(part: Extended, whole: Extended) -> float | None:
    ratio = nearest_float(Fraction(part) / Fraction(whole)) if whole > 0 else math.nan
    return ratio if math.isfinite(ratio) else None
