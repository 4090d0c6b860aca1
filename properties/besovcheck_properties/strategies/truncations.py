"""Regimes (s, p, q, r) with s > δ, budgets of terms, and coefficients to truncate or compile."""

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from hypothesis import strategies as st

from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_properties.oracles.spline_sums import along_axes
from besovcheck_properties.oracles.truncation_bounds import Regime, inverse
from besovcheck_properties.property import Case
from besovcheck_properties.strategies.coefficients import Sizes, Space, exponents, sketches, smoothnesses
from besovcheck_properties.strategies.numbers import clamp, integer_range, reals, representable
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import Extended

_BOXES: dict[int, list[tuple[int, ...]]] = {1: [(7,)], 2: [(4, 4), (6, 1), (2, 5)], 3: [(2, 2, 2), (0, 4, 1)]}
"""The finest level along each axis. Norms are taken on its cells, so they are few."""


def least_budget(dim: int, degree: int, mixed: bool) -> int:
    return (1 if mixed else 2) * int((degree + 1) ** dim)


def regimes(
    takes: Declaration, dim: int, mixed: bool, least_nu: Fraction = Fraction(1, 4), adaptive: bool = False
) -> st.SearchStrategy[dict[str, Any]]:
    """s, p, q and r. Where p < r, s follows from a ν between `least_nu` and 4."""
    exponent = exponents(takes, Fraction(1, 4))
    nus = st.sampled_from([Fraction(1), Fraction(2), least_nu]) | reals(takes, least_nu, 4)

    def regime(pair: Sequence[Any], ordered: bool, q: Any, nu: Fraction, s: Fraction) -> dict[str, Any]:
        p, r = sorted(pair) if ordered or adaptive else pair
        if adaptive and inverse(p) - inverse(r) < Fraction(1, 8):
            p, r = min(p, max(Fraction(2), takes.span("exponent")[0])), math.inf
        delta = (1 if mixed else dim) * (inverse(p) - inverse(r))
        # Beside p = r, a fixed ν would take s so near 0 that floats lose s − δ.
        s = representable(takes, delta * (1 + 2 * nu)) if delta > Fraction(1, 2**10) else s
        return {"s": s, "p": p, "q": q, "r": r}

    return st.builds(regime, st.tuples(exponent, exponent), st.booleans(), exponent, nus, smoothnesses(takes))


def large_budgets(takes: Declaration, least: int, fewest_bits: int = 0) -> st.SearchStrategy[int]:
    """Over the orders of magnitude, at and beside powers of two. Floats count exactly up to their precision."""
    most_bits = {"float64": 44, "float32": 20}[takes.dtype] if takes.in_floats else 70

    def budget(bits: int, share: int, nudge: int) -> int:
        return max(least, 2**bits + (share << bits) // 256 + nudge)

    bits = st.integers(min(fewest_bits, most_bits), most_bits)
    return st.builds(budget, bits, st.just(0) | st.integers(0, 255), st.integers(-1, 1))


def schedule_cases(takes: Declaration, mixed: bool | None = None) -> st.SearchStrategy[Case]:
    @cache
    def of_shape(shape: tuple[int, int, bool]) -> st.SearchStrategy[Case]:
        fixed = dict(zip(("dim", "degree", "mixed"), shape, strict=True))
        budgets = large_budgets(takes, least_budget(*shape))
        return st.builds(
            lambda regime, terms: {**fixed, **regime, "terms": terms}, regimes(takes, shape[0], shape[2]), budgets
        )

    dims, degrees = integer_range(takes, "dim", 1, 5), integer_range(takes, "degree", 0, 5)
    spaces = st.booleans() if mixed is None else st.just(mixed)
    return st.tuples(st.sampled_from(dims), st.sampled_from(degrees), spaces).flatmap(of_shape)


def small_spaces(takes: Declaration, degrees: tuple[int, int], dims: tuple[int, int] = (1, 3)) -> list[Space]:
    taken, found = integer_range(takes, "level", 0, 7), []
    for dim in integer_range(takes, "dim", *dims):
        for degree, box in itertools.product(integer_range(takes, "degree", *degrees), _BOXES[dim]):
            tuples = [k for k in itertools.product(*(range(top + 1) for top in box)) if sum(k) in taken]
            besov = [k for k in taken if k <= min(_BOXES[dim][0])]
            if dim < 3 or degree < 3:
                found += [Space(dim, degree, levels) for levels in (besov, sorted(tuples, key=sum)) if levels]
    if not found:
        raise OutOfRangeError("the declared ranges leave no coefficient arrays that are small enough")
    return found


def truncation_cases(
    takes: Declaration, spaces: Sequence[Space], most_extra: int = 100, **options: Any
) -> st.SearchStrategy[Case]:
    """Coefficients, a regime, and a budget that is too small to keep them all."""

    @cache
    def in_space(place: int) -> st.SearchStrategy[Case]:
        space = spaces[place]
        mixed = isinstance(space.levels[0], tuple)
        least = least_budget(space.dim, space.degree, mixed)
        return st.builds(
            lambda regime, terms, sketch: space.case(mixed=mixed, **regime, terms=terms, sketch=sketch),
            regimes(takes, space.dim, mixed, **options),
            st.integers(least, least + most_extra),
            sketches(space, Sizes.of(takes).values()),
        )

    return st.integers(0, len(spaces) - 1).flatmap(in_space)


def pinned_truncations(takes: Declaration) -> list[Case]:
    """Each regime in each space, on one large negative entry among small positive ones; and a step function."""
    one, inf = Fraction(1), math.inf
    exponent_triples = [
        (one, one, 2 * one),
        (one, inf, inf),
        (2 * one, 2 * one, one),
        (one / 4, one / 2, one / 2),
        (inf,) * 3,
    ]
    shapes: list[tuple[int, Any, int]] = [(1, 5, 64), (2, 3, 120), (2, (3, 1), 140)]
    cases: list[dict[str, Any]] = []
    for (p, q, r), (dim, level, terms) in itertools.product(exponent_triples, shapes):
        mixed = isinstance(level, tuple)
        s = 3 * Regime(dim, 1, mixed, one, p, r).theta * (1 if mixed else dim) or one
        sketch = ((level, one / 16, ((12, -16 * one),)),)
        cases.append(
            {
                "dim": dim,
                "degree": 1,
                "mixed": mixed,
                "s": s,
                "p": p,
                "q": q,
                "r": r,
                "terms": terms,
                "sketch": sketch,
            }
        )
    # The indicator of [0, 1/3) has one cell at each even level. It is discontinuous, and s < d/p.
    step = tuple((level, 0 * one, ((2**level // 3 - 1, one),)) for level in (2, 4, 6))
    for degree, terms in itertools.product((0, 1), (4, 16)):
        regime = {"s": 3 * one / 4, "p": one, "q": inf, "r": 2 * one}
        cases.append({"dim": 1, "degree": degree, "mixed": False, **regime, "terms": terms, "sketch": step})
    return [case for case in cases if _is_taken(takes, case)]


def pinned_fine_term(takes: Declaration) -> list[Case]:
    """A term of small norm that is far too fine for the budget, and would take large weights if it were kept."""
    quarter = Fraction(1, 4)
    regime = {"dim": 1, "degree": 1, "mixed": False, "s": quarter, "p": math.inf, "q": math.inf, "r": math.inf}
    case = {**regime, "terms": 4, "sketch": ((0, quarter, ()), (6, Fraction(0), ((9, quarter),)))}
    return [case] if _is_taken(takes, case) else []


def _is_taken(takes: Declaration, case: Case) -> bool:
    def within(parameter: str, values: Iterable[Any]) -> bool:
        low, high = takes.span(parameter)
        return all(low <= value <= high for value in values if value != math.inf)

    sizes = [abs(value) for _, fill, others in case["sketch"] for value in (fill, *dict(others).values()) if value]
    return (
        all(within(name, [case[name]]) for name in ("dim", "degree"))
        and within("exponent", [case[name] for name in "pqr"])
        and within("level", [max(along_axes(level, 1)) for level, _, _ in case["sketch"]])
        and within("coefficient", sizes)
    )


def spike_cases(takes: Declaration) -> st.SearchStrategy[Case]:
    """A flat level with one spike 2^(kd/p) times as high, and a budget that stops just short of that level.

    With ν from 1/2 to 2 and at least 100 terms, Lemma 2 keeps a term of that level.
    """
    sizes = Sizes.of(takes)
    low, high = clamp(takes, "exponent", 1, 8)
    shapes = [
        (dim, degree, level, p)
        for dim, level in ((1, 7), (1, 6), (2, 4))
        for degree in integer_range(takes, "degree", 0, 3)
        for p in map(Fraction, (2, 1, 4))
        if dim in integer_range(takes, "dim", 1, 2) and level in integer_range(takes, "level", 0, 7)
        if low <= p <= high and sizes.low * 2 ** math.ceil(dim * level / p) <= sizes.high
        if sum((2**k + degree) ** dim for k in range(level + 1)) > 100
    ]
    if not shapes:
        raise OutOfRangeError("the declared ranges leave no room for a spike")

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        dim, degree, level, p = draw(st.sampled_from(shapes))
        larger: list[Extended] = [math.inf, *(r for r in (2 * p, 4 * p) if r <= high)]
        r = draw(st.sampled_from(larger))
        s = dim * (1 / p - inverse(r)) * draw(st.integers(2, 5))
        counts = [(2**k + degree) ** dim for k in range(level + 1)]
        terms = draw(st.integers(max(100, sum(counts[:-1])), sum(counts) - 1))
        # A position whose whole support lies in the cube.
        indices = [draw(st.integers(degree, 2**level - 1)) for _ in range(dim)]
        place = sum(index * (2**level + degree) ** axis for axis, index in enumerate(indices))
        sketch = ((level, sizes.low, ((place, sizes.low * 2 ** math.ceil(dim * level / p)),)),)
        return {
            "dim": dim,
            "degree": degree,
            "mixed": False,
            "s": s,
            "p": p,
            "r": r,
            "terms": terms,
            "sketch": sketch,
        }

    return cases()
