"""Cases for the inequalities between coefficient norms. Where `sharp` is set, the case is one of equality."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from besovcheck_properties.implementation import Implementation
from besovcheck_properties.measured_norms import FUNCTION
from besovcheck_properties.oracles.sequence_norms import weights
from besovcheck_properties.property import Case, Strategy
from besovcheck_properties.strategies.coefficients import (
    Sizes,
    Sketch,
    Space,
    exponents,
    sketches,
    smoothnesses,
    spaces,
)
from besovcheck_properties.strategies.numbers import integer_range
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import Extended
from besovcheck_reference.splines.levels import Level, level_shape


@dataclass(frozen=True)
class Kit:
    """The strategies that a declaration allows, built once for all the cases."""

    takes: Declaration
    sizes: Sizes
    spaces: st.SearchStrategy[Space]
    values: st.SearchStrategy[Fraction]
    exponents: st.SearchStrategy[Extended]
    smoothnesses: st.SearchStrategy[Fraction]

    def orders(self, draw: st.DrawFn) -> dict[str, Any]:
        return {"s": draw(self.smoothnesses), "p": draw(self.exponents), "q": draw(self.exponents)}


def _strategy(factors: int = 1, **ranges: Any) -> Callable[[Callable[[st.DrawFn, Kit], Case]], Strategy]:
    def define(case: Callable[[st.DrawFn, Kit], Case]) -> Strategy:
        def given(implementation: Implementation) -> st.SearchStrategy[Case]:
            takes = implementation.takes(FUNCTION)
            sizes = Sizes.of(takes, factors)
            kit = Kit(takes, sizes, spaces(takes, **ranges), sizes.values(), exponents(takes), smoothnesses(takes))
            return st.composite(case)(kit)

        return given

    return define


def _two(draw: st.DrawFn, kit: Kit) -> list[Extended]:
    return sorted([draw(kit.exponents), draw(kit.exponents)])


def every_regime(implementation: Implementation) -> list[Case]:
    """Both spaces, with p and q each below 1, above 1 and infinite, on entries of both signs."""
    takes = implementation.takes(FUNCTION)
    dims, levels = integer_range(takes, "dim", 1, 3), integer_range(takes, "level", 0, 7)[:3]
    degree, sizes, s = integer_range(takes, "degree", 0, 12)[:2][-1], Sizes.of(takes), Fraction(3, 2)
    one, two, three = (sizes.nearest(Fraction(size)) for size in (1, 2, 3))
    low, high = takes.span("exponent")
    taken = [p for p in (Fraction(2), Fraction(1, 2), Fraction(3)) if low <= p <= high]
    return [
        {"dim": dim, "degree": degree, "alpha": alpha, "s": s, "p": p, "q": q}
        for dim in dims[:2]
        for keys in (levels, [tuple((k + axis) // dim for axis in range(dim)) for k in levels])
        for alpha in [tuple((key, (one, Fraction(0), two)[n], ((0, -three),)) for n, key in enumerate(keys))]
        for p, q in itertools.product([*taken, math.inf], repeat=2)
    ]


def regimes_of_q(implementation: Implementation) -> list[Case]:
    cases = every_regime(implementation)
    return [{**case, "r": case["p"], "sharp": False} for case in cases if case["q"] < case["p"]]


def regimes_of_entries(implementation: Implementation) -> list[Case]:
    return [{**case, "sharp": False} for case in every_regime(implementation) if case["p"] == case["q"]]


def regimes_of_s(implementation: Implementation) -> list[Case]:
    """The entries of each level are evened out, which brings the inequality near to equality."""
    sizes = Sizes.of(implementation.takes(FUNCTION))
    return [
        {**case, "alpha": _balanced(sizes, case["dim"], levels, case["s"], case["p"]), "t": case["s"] / 4}
        for case in every_regime(implementation)
        for levels in [[level for level, *_ in case["alpha"]]]
        if case["p"] == math.inf
    ]


def regimes_of_pairs(implementation: Implementation) -> list[Case]:
    """Equal entries in different places, which is where a quasi-norm is farthest from convex."""
    return [
        {
            **case,
            "alpha": ((level, 0 * value, ((0, value),)),),
            "beta": ((level, 0 * value, ((1, value),)),),
            "sharp": False,
        }
        for case in every_regime(implementation)
        for level, _, [(_, value)] in case["alpha"][-1:]
        if case["p"] == case["q"] and math.prod(level_shape(level, case["dim"], case["degree"])) > 1
    ]


def _balanced(sizes: Sizes, dim: int, levels: Sequence[Level], s: Fraction, p: Extended) -> Sketch:
    """One entry a level, each with the norm 1."""
    octaves = (cells / p - s * weight for weight, cells in (weights(level, dim) for level in levels))
    values = (sizes.nearest(Fraction(2 ** float(octave))) for octave in octaves)
    return tuple((level, Fraction(0), ((0, value),)) for level, value in zip(levels, values, strict=True))


@_strategy()
def any_coefficients(draw: st.DrawFn, kit: Kit) -> Case:
    space = draw(kit.spaces)
    return space.case(alpha=draw(sketches(space, kit.values)), **kit.orders(draw))


@_strategy()
def larger_q(draw: st.DrawFn, kit: Kit) -> Case:
    space, sharp, (q, r) = draw(kit.spaces), draw(st.booleans()), _two(draw, kit)
    alpha = draw(sketches(space, kit.values, most_levels=1 if sharp else 3))
    return space.case(alpha=alpha, s=draw(kit.smoothnesses), p=draw(kit.exponents), q=q, r=r, sharp=sharp)


@_strategy()
def larger_p(draw: st.DrawFn, kit: Kit) -> Case:
    space, sharp, (p, r) = draw(kit.spaces), draw(st.booleans()), _two(draw, kit)
    alpha = draw(sketches(space, kit.values, single=sharp))
    return space.case(alpha=alpha, t=draw(kit.smoothnesses), p=p, r=r, q=draw(kit.exponents), sharp=sharp)


@_strategy()
def smaller_p(draw: st.DrawFn, kit: Kit) -> Case:
    space, (r, p) = draw(kit.spaces), _two(draw, kit)
    sharp = draw(st.booleans()) and space.levels[0] in (0, (0,) * space.dim)
    alpha = ((space.levels[0], draw(kit.values), ()),) if sharp else draw(sketches(space, kit.values))
    return space.case(alpha=alpha, s=draw(kit.smoothnesses), p=p, r=r, q=draw(kit.exponents), sharp=sharp)


@_strategy(degrees=(0, 3))
def smaller_s(draw: st.DrawFn, kit: Kit) -> Case:
    """Equality is only a limit, which levels of equal weighted size approach."""
    space, orders = draw(kit.spaces), kit.orders(draw)
    s, p = orders["s"], orders["p"]
    alpha = _balanced(kit.sizes, space.dim, space.levels[:15], s, p)
    alpha = alpha if draw(st.booleans()) else draw(sketches(space, kit.values))
    return space.case(alpha=alpha, t=Fraction(math.ceil(s * draw(st.integers(1, 7)) * 16), 128), **orders)


@_strategy()
def one_coefficient(draw: st.DrawFn, kit: Kit) -> Case:
    space, sharp = draw(kit.spaces), draw(st.booleans())
    alpha = draw(sketches(space, kit.values, most_levels=1 if sharp else 3, single=sharp))
    return space.case(alpha=alpha, **kit.orders(draw), sharp=sharp)


@_strategy()
def pairs(draw: st.DrawFn, kit: Kit) -> Case:
    """β is 0, or α, or α with its entries moved along, or anything."""
    space, kind = draw(kit.spaces), draw(st.integers(0, 4))
    alpha = draw(sketches(space, kit.values))
    moved = tuple(
        (k, fill, tuple(((place + 1) % space.size(k), value) for place, value in others))
        for k, fill, others in alpha
    )
    beta = (tuple((k, Fraction(0), ()) for k, *_ in alpha), alpha, moved)[kind] if kind < 3 else None
    return space.case(
        alpha=alpha, beta=beta or draw(sketches(space, kit.values)), **kit.orders(draw), sharp=not kind
    )


@_strategy(dims=(1, 2), levels=(0, 0))
def tails(draw: st.DrawFn, kit: Kit) -> Case:
    space, sharp, (p, r) = draw(kit.spaces), draw(st.booleans()), _two(draw, kit)
    [level] = space.levels
    dropped = draw(st.integers(0, min(space.size(level) - 1, 6)))
    alpha = draw(sketches(space, kit.values))
    if sharp:
        value, r = draw(kit.values), math.inf
        alpha = ((level, Fraction(0), tuple((place, value) for place in range(dropped + 1))),)
    return space.case(alpha=alpha, dropped=dropped, p=p, r=r, sharp=sharp)


@_strategy(factors=2, mixed=[True], dims=(1, 1), degrees=(0, 3), levels=(0, 3))
def factors(draw: st.DrawFn, kit: Kit) -> Case:
    space = draw(kit.spaces)
    alpha, beta = (draw(sketches(space, kit.values, most_levels=2)) for _ in range(2))
    return {"degree": space.degree, "alpha": alpha, "beta": beta, **kit.orders(draw)}
