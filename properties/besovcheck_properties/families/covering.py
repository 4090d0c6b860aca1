"""Covering numbers of Φ(L,W,S,B) in the sup norm on [0,1]^d, d ≤ W."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from flint import arb

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Holds, WithinSize
from besovcheck_properties.implementation import Implementation, MisbehaviourError
from besovcheck_properties.oracles.dense_networks import Dense, dense_of, evaluate, parameters_of, to_arrays
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.classes import classes, perturbed_pairs, rounding_cases, separated_cases
from besovcheck_properties.targets import Point
from besovcheck_reference.counting.separated import separated_family
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import Extended, brief, extended
from besovcheck_reference.networks.network import Network, Size

LOG_TOLERANCE = "64 roundoffs of the logarithm's size, and of 1"
X1_CLASS: Case = {"depth": 1, "width": 1, "nonzeros": 1, "magnitude": Fraction(5), "radius": Fraction(1)}

_LISTED_MEMBERS = 40


@states(
    "covering.lipschitz",
    source="the proof of Lemma 3",
    needs=["lipschitz_constant"],
    given=lambda _: perturbed_pairs(),
    tolerance="a relative 8L roundoffs",
)
def lipschitz(
    implementation: Implementation, width: int, magnitude: Fraction, first: Dense, second: Dense, x: Point
) -> Iterator[Claim]:
    """Two networks of one shape whose parameters differ by at most t differ by at most tΛ."""
    constant = implementation.number("lipschitz_constant", len(first), width, magnitude)
    moved = max(abs(a - b) for a, b in zip(parameters_of(first), parameters_of(second), strict=True))
    allowance = 8 * len(first) * implementation.takes("lipschitz_constant").roundoff
    yield AtMost(
        "|f(x) − g(x)|", abs(evaluate(first, x) - evaluate(second, x)), moved * constant * (1 + allowance)
    )


@states(
    "covering.rounding",
    source="the proof of Lemma 3, corrected",
    needs=["round_to_cover"],
    given=lambda implementation: rounding_cases(implementation.takes("round_to_cover")),
    tolerance="16 roundoffs of B on each parameter",
)
def rounding(
    implementation: Implementation,
    network: Dense,
    width: int,
    nonzeros: int,
    magnitude: Fraction,
    radius: Fraction,
    x: Point,
) -> Iterator[Claim]:
    """Rounding takes a network to one with at most S non-zero parameters, each the middle of one of ⌈BΛ/t⌉ equal
    cells of [−B,B], and moves it by at most t on the whole cube."""
    arguments = to_arrays(network), width, nonzeros, magnitude, radius
    rounded, depth = implementation.network("round_to_cover", *arguments, inputs=len(x)), len(network)
    slack = 16 * implementation.takes("round_to_cover").roundoff * magnitude
    yield WithinSize("the rounded network's size", rounded, Size(depth, width, nonzeros, magnitude + slack))
    constant = depth * max(magnitude, Fraction(1)) ** (depth - 1) * (width + 1) ** depth
    step, centre = 2 * magnitude / math.ceil(magnitude * constant / radius), dense_of(rounded)
    misses = (abs((value + magnitude) % step - step / 2) for value in parameters_of(centre) if value)
    yield AtMost("a parameter's distance from the middle of its cell", max(misses, default=0), 0, slack)
    for point in (x, (Fraction(1),) * len(x)):
        distance = abs(evaluate(network, point) - evaluate(centre, point))
        yield AtMost("the distance to the rounded network", distance, radius, slack * constant, at={"x": point})
    # By the Lipschitz bound, this carries the claim from those points to the whole cube.
    yield Holds("the rounded network's depth", len(centre) == depth, str(len(centre)), str(depth))
    yield AtMost("the largest move of a parameter", _largest_move(network, centre), radius / constant, slack)


def _largest_move(first: Dense, second: Dense) -> Fraction:
    """Between networks of one depth, either of which may be padded with units that the other lacks."""
    before, after = (
        {
            (number, row, column): value
            for number, (weight, bias) in enumerate(network)
            for row, entries in enumerate(weight)
            for column, value in enumerate((bias[row], *entries))
        }
        for network in (first, second)
    )
    return max(abs(before.get(place, Fraction(0)) - after.get(place, Fraction(0))) for place in before | after)


@states("covering.separated", source="Lemma 3", needs=["separated_family"], given=lambda _: separated_cases())
def separated(implementation: Implementation, places: tuple[Fraction, ...], **case: Any) -> Iterator[Claim]:
    """The members of a separated family lie in Φ(L,W,S,B), and are more than 2t apart."""
    *size, radius = class_arguments(**case)
    family = implementation.call("separated_family", *size, radius)
    try:
        count, points = family.size, family.points
        chosen = {0, count - 1} | {math.floor(place * count) + step for place in places for step in (0, 1)}
        members = {rank: family[rank] for rank in sorted(chosen) if rank < count}
    except Exception as error:
        raise MisbehaviourError(f"reading the separated family raised {type(error).__name__}: {error}") from error
    for rank, member in members.items():
        yield WithinSize(f"the size of member {rank}", member, Size(*size))
    yield from _apart(members, points, radius)


def _apart(members: dict[int, Network], points: Sequence[Point], radius: Fraction) -> Iterator[Claim]:
    values = {rank: [evaluate(dense_of(member), x) for x in points] for rank, member in members.items()}
    for one, other in combinations(values, 2):
        distance = max(abs(a - b) for a, b in zip(values[one], values[other], strict=True))
        what = f"the distance between members {one} and {other}"
        yield Holds(what, distance > 2 * radius, brief(distance), f"more than {brief(2 * radius)}")


def class_arguments(
    depth: int, width: int, nonzeros: int, magnitude: Fraction, radius: Fraction
) -> tuple[Any, ...]:
    return depth, width, nonzeros, magnitude, radius


def _pinned(implementation: Implementation) -> list[Case]:
    low, high = implementation.takes("log_covering_bound").span("eps")
    return [X1_CLASS] if low <= X1_CLASS["radius"] <= high else []


@states(
    "covering.bound",
    source="Lemma 3",
    needs=["log_covering_bound"],
    given=lambda implementation: classes(implementation.takes("log_covering_bound")),
    pinned=_pinned,
    tolerance=LOG_TOLERANCE,
)
def bound(implementation: Implementation, **case: Any) -> Iterator[Claim]:
    """No family of networks that are more than 2t apart outnumbers the bound on the covering number."""
    yield outnumbered_by_none(implementation, "log_covering_bound", **case)


def log_allowance(implementation: Implementation, function: str, found: Fraction) -> Fraction:
    """A logarithm is irrational, so a function of exact numbers rounds it too."""
    return 64 * (implementation.takes(function).roundoff or Fraction(1, 2**53)) * (1 + abs(found))


def outnumbered_by_none(implementation: Implementation, function: str, **case: Any) -> Claim:
    """The claim that the function's bound is at least the logarithm of a separated family's size."""
    arguments = class_arguments(**case)
    call = f"{function}({', '.join(map(brief, arguments))})"
    try:
        found: Extended = extended(implementation.call(function, *arguments), "the result")
    except InputError as error:
        raise MisbehaviourError(f"{call}: {error}") from error
    if isinstance(found, float):
        return Holds(call, found > 0, brief(found), "at least 0")
    family = separated_family(*arguments)
    allowance = log_allowance(implementation, function, found)
    count, witness = family.size, {}
    if found < math.log(count) + 1:
        if found < math.log(_LISTED_MEMBERS - 2):
            # The fewest members that are too many, unless rounding leaves it in doubt.
            count = min(count, math.floor(math.exp(max(found + 2 * allowance, Fraction(-1))) * (1 + 2**-40)) + 1)
        members = tuple(dense_of(family[rank]) for rank in range(min(count, _LISTED_MEMBERS)))
        witness = {"family_size": count, "family": members}
    what = (
        f"{brief(count)} networks are more than {brief(2 * case['radius'])} apart and need a ball each, but {call}"
    )
    return AtLeast(what, found, lambda: arb(count).log(), allowance, at=witness)
