"""The sparse grid's index set and its size T(d,m,K)."""

import itertools
import math
import reprlib
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from hypothesis import strategies as st

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, Holds
from besovcheck_properties.implementation import Implementation, MisbehaviourError
from besovcheck_properties.oracles.grid_counts import grid_count, grid_levels, grid_pairs
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.grids import declared_grids, grids
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_reference.exact import brief, exact, to_fmpq

_SOURCE = "the sparse grid of Theorems 1 and 5"
_SIZE = "sparse_grid_size"


def _size(implementation: Implementation, dim: int, degree: int, level: int) -> tuple[str, Fraction]:
    return f"T({dim}, {degree}, {level})", implementation.number(_SIZE, dim, degree, level)


def _small(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes(_SIZE)
    return grids(takes, (1, 8), (0, 12), (0, 12), lambda dim, _, level: math.comb(level + dim, dim) <= 500)


def _large(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes(_SIZE)
    return grids(takes, (1, 48), (0, 20), (0, 300), lambda dim, _, level: dim * level <= 3000)


@states(
    "sparse_grid.count",
    source=_SOURCE,
    needs=[_SIZE],
    given=_small,
    pinned=lambda implementation: declared_grids(implementation.takes(_SIZE), [(1, 1, 0), (2, 2, 3), (5, 3, 4)]),
)
def count(implementation: Implementation, dim: int, degree: int, level: int) -> Iterator[Claim]:
    """T(d,m,K) is the number of pairs (k, j) with ‖k‖₁ ≤ K and j_i = −m … 2^{k_i} − 1, counted level by level."""
    listed = sum(math.prod(len(range(-degree, 2**part)) for part in k) for k in grid_levels(dim, level))
    yield Equal(*_size(implementation, dim, degree, level), listed)


@states(
    "sparse_grid.large_count",
    source=_SOURCE,
    needs=[_SIZE],
    given=_large,
    pinned=lambda implementation: declared_grids(
        implementation.takes(_SIZE), [(14, 12, 1), (20, 12, 0), (2, 3, 70), (100, 3, 200)]
    ),
)
def large_count(implementation: Implementation, dim: int, degree: int, level: int) -> Iterator[Claim]:
    """T(d,m,K) is the coefficient of z^K in (1/(1−2z) + m/(1−z))^d/(1−z), exactly, far past 2^53 and 2^64."""
    yield Equal(*_size(implementation, dim, degree, level), grid_count(dim, degree, level))


@states("sparse_grid.bounds", source=_SOURCE, needs=[_SIZE], given=_large)
def bounds(implementation: Implementation, dim: int, degree: int, level: int) -> Iterator[Claim]:
    """2^K H ≤ T < 2^{K+1}(m+1)^d H, where K^{d−1}/(d−1)! ≤ H = C(K+d−1, d−1) ≤ (K+1)^{d−1}."""
    (name, size), layer = _size(implementation, dim, degree, level), math.comb(level + dim - 1, dim - 1)
    yield AtLeast(name, size, 2**level * layer)
    yield AtMost(name, size, 2 ** (level + 1) * (degree + 1) ** dim * layer - 1)
    yield AtLeast("H", layer, Fraction(level ** (dim - 1), math.factorial(dim - 1)))
    yield AtMost("H", layer, (level + 1) ** (dim - 1))


@states(
    "sparse_grid.limit",
    source=_SOURCE,
    needs=[_SIZE],
    given=lambda implementation: grids(implementation.takes(_SIZE), (1, 5), (0, 4), (1000, 2500)),
)
def limit(implementation: Implementation, dim: int, degree: int, level: int) -> Iterator[Claim]:
    """T/(2^K K^{d−1}) tends to 2/(d−1)!: with x = (d−1)/K, it is that times a factor from 1 − x − 2^{−K−1} to
    (1+x)^{d−1}(1+2mx)^d, up to a term of order K·2^−K."""
    name, size = _size(implementation, dim, degree, level)
    leading, x = Fraction(2 ** (level + 1) * level ** (dim - 1), math.factorial(dim - 1)), Fraction(dim - 1, level)
    what, rest = f"{name} over its leading term", degree**dim * math.comb(level + dim, dim) / leading
    yield AtLeast(what, size / leading, 1 - x - Fraction(1, 2 ** (level + 1)))
    yield AtMost(what, size / leading, (1 + x) ** (dim - 1) * (1 + 2 * degree * x) ** dim + rest)


def _factor_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes("dimension_factor")
    return st.fixed_dictionaries(
        {"dim": parameters(takes, "dim", 1, 40), "level": parameters(takes, "level", 0, 60)}
    )


@states(
    "sparse_grid.factor",
    source="D_{K,d} of Theorem 1",
    needs=["dimension_factor"],
    given=_factor_cases,
    tolerance="a relative 8(K + d) roundoffs, as each power multiplies its base's error by its exponent",
)
def factor(implementation: Implementation, dim: int, level: int) -> Iterator[Claim]:
    """D_{K,d} = (1 + (d−1)/K)^K (1 + K/(d−1))^{d−1}, or 1 where d = 1 or K = 0, and H ≤ D_{K,d} ≤ e^{K+d−1}."""
    name, found = f"D({level}, {dim})", implementation.number("dimension_factor", level, dim)
    wanted = math.prod((1 + Fraction(a, b)) ** b for a, b in ((dim - 1, level), (level, dim - 1)) if b)
    allowance = 8 * (level + dim) * implementation.takes("dimension_factor").roundoff
    yield Equal(f"{name} over its value ({brief(found)} / {brief(wanted)})", found / wanted, 1, allowance)
    yield AtLeast(name, found, math.comb(level + dim - 1, dim - 1) * (1 - allowance))
    yield AtMost(name, found, lambda: arb(level + dim - 1).exp() * to_fmpq(1 + allowance))


def _listable(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes("sparse_grid_indices")
    return grids(takes, (1, 4), (0, 12), (0, 7), lambda *grid: grid_count(*grid) <= 700)


@states("sparse_grid.indices", source=_SOURCE, needs=["sparse_grid_indices"], given=_listable)
def indices(implementation: Implementation, dim: int, degree: int, level: int) -> Iterator[Claim]:
    """The index set holds each (k, j) with ‖k‖₁ ≤ K whose B-spline is not 0 on the cube once, and no other."""
    call = f"sparse_grid_indices({dim}, {degree}, {level})"
    wanted = set(grid_pairs(dim, degree, level))
    result = implementation.call("sparse_grid_indices", dim, degree, level)
    try:
        # One more than there should be shows a fault, so an endless generator is not followed.
        found = Counter(_pair(entry, dim) for entry in itertools.islice(result, len(wanted) + 1))
    except Exception as error:
        raise MisbehaviourError(f"{call} does not list pairs (k, j) of {dim} integers each: {error}") from error
    for fault, pairs in (
        ("holds", found.keys() - wanted),
        ("repeats", [pair for pair, times in found.items() if times > 1]),
        ("lacks", wanted - found.keys()),
    ):
        k, j = min(pairs, default=((), ()))
        required = f"each of the {len(wanted)} active pairs once"
        yield Holds(call, not pairs, f"a list that {fault} k = {k}, j = {j}", required, at={"k": k, "j": j})


def _pair(entry: Any, dim: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    parts = np.asarray(entry, dtype=object).ravel().tolist()
    numbers = [part if type(part) is int else exact(part) for part in parts]
    if len(numbers) != 2 * dim or any(number.denominator != 1 for number in numbers):
        raise ValueError(f"it holds {reprlib.repr(entry)}")
    return tuple(map(int, numbers[:dim])), tuple(map(int, numbers[dim:]))
