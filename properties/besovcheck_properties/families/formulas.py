"""The formulas that other claims are held to. A slip in one would loosen a check, or an erratum, unseen."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb
from hypothesis import strategies as st

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal
from besovcheck_properties.families.covering import LOG_TOLERANCE, class_arguments, log_allowance
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles import size_bounds
from besovcheck_properties.oracles.truncation_bounds import Regime, inverse, raised
from besovcheck_properties.property import Case, states
from besovcheck_properties.size_results import read_size, same_size
from besovcheck_properties.strategies.accuracies import accuracies, declared_cases
from besovcheck_properties.strategies.classes import classes
from besovcheck_properties.strategies.coefficients import exponents
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_properties.strategies.regression import sample_sizes
from besovcheck_properties.strategies.truncations import schedule_cases
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import Extended, to_fmpq

_ROUNDINGS = "16 roundoffs of the result's size, and of 1"


def _slack(implementation: Implementation, function: str, size: Fraction) -> Fraction:
    return 16 * implementation.takes(function).roundoff * (1 + size)


def _blocks(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes("lemma1_bounds")
    shape = {"dim": parameters(takes, "dim", 1, 9), "degree": parameters(takes, "degree", 1, 9)}
    # In floats a logarithm cannot tell a step of the ceiling from the numbers beside it.
    octaves = st.sampled_from(range(1, 14)).map(lambda bits: Fraction(1, 2**bits))
    return st.fixed_dictionaries({**shape, "eps": octaves if takes.in_floats else accuracies(takes, 64)})


@states(
    "lemma1.bounds",
    source="Lemma 1 and Appendix A",
    needs=["lemma1_bounds", "product_bounds"],
    given=_blocks,
    pinned=lambda implementation: declared_cases(
        implementation.takes("lemma1_bounds"),
        [{"dim": 2, "degree": 3, "eps": "1e-2"}, {"dim": 5, "degree": 2, "eps": "1e-3"}],
    ),
)
def lemma1_bounds(implementation: Implementation, dim: int, degree: int, eps: Fraction) -> Iterator[Claim]:
    """The sizes allowed to Lemma 1's network, and to a product, are those of the paper's formulas."""
    found = read_size(implementation.call("lemma1_bounds", dim, degree, eps))
    yield from same_size("Lemma 1's", found, size_bounds.lemma1(dim, degree, eps))
    if dim > 1:
        found = read_size(implementation.call("product_bounds", dim, eps))
        yield from same_size("the product's", found, size_bounds.product(dim, eps))


@states(
    "approximation.network_bounds",
    source="Proposition 1 and Theorem 1",
    needs=["expansion_network_bounds"],
    given=lambda implementation: st.builds(
        lambda case, kept, norm: {**case, "kept": min(kept, case["terms"]), "norm": Fraction(2) ** norm},
        schedule_cases(implementation.takes("expansion_network_bounds")).filter(lambda case: case["degree"]),
        st.sampled_from([3, 1, 50]),
        st.sampled_from([0, 20, -3]),
    ),
    tolerance="a relative 2^−20 on B",
)
def network_bounds(
    implementation: Implementation, terms: int, kept: int, norm: Fraction, **case: Any
) -> Iterator[Claim]:
    """A network of n terms out of N is allowed L₀, n·W₀, ((L₀−1)W₀² + 1)n and B₀·max(1 + d·max(G, m), G^e‖α‖),
    with G = 2N^{1/ν + 1/d} and e = (d/p − s)₊. In the mixed space d is read as 1 in the exponents."""
    regime, eps = Regime(**case), Fraction(1, 64)
    setting = regime.dim, regime.degree, terms, regime.s, regime.p, regime.r, regime.mixed
    found = read_size(implementation.call("expansion_network_bounds", *setting, kept, eps, norm))
    wanted = size_bounds.side_by_side(kept, regime.dim, regime.degree, eps)
    yield from same_size("the allowed", found, wanted, "LWS")

    def magnitude() -> arb:
        finest = 2 * raised(terms, regime.inverse_nu + Fraction(1, regime.scale))
        last = raised(finest, max(regime.scale * inverse(regime.p) - regime.s, Fraction(0))) * to_fmpq(norm)
        return to_fmpq(wanted.magnitude) * last.max(1 + regime.dim * finest.max(regime.degree))

    yield Equal("the allowed B", found.magnitude, magnitude, 1 + found.magnitude / 2**20)


def _three_exponents(implementation: Implementation) -> st.SearchStrategy[Case]:
    return st.fixed_dictionaries(dict.fromkeys("pqr", exponents(implementation.takes("mixed_rate_exponent"))))


def _each_regime(implementation: Implementation) -> list[Case]:
    low, high = implementation.takes("mixed_rate_exponent").span("exponent")
    taken: list[Extended] = [*(p for p in (Fraction(1, 2), Fraction(2)) if low <= p <= high), math.inf]
    return [{"p": p, "q": q, "r": r} for p in taken for q in taken for r in taken]


@states(
    "approximation.rate_exponent",
    source="Theorem 5",
    needs=["mixed_rate_exponent", "printed_mixed_rate_exponent"],
    given=_three_exponents,
    pinned=_each_regime,
    tolerance=_ROUNDINGS,
)
def rate_exponent(implementation: Implementation, p: Extended, q: Extended, r: Extended) -> Iterator[Claim]:
    """The power of D_{K,d} is (1/min(1,r) − 1/q)₊. The paper prints that, but for (1/r − 1/q)₊ at p < r < ∞."""
    true = max(inverse(r), Fraction(1))
    printed = inverse(r) if p < r < math.inf else true
    for function, first in (("mixed_rate_exponent", true), ("printed_mixed_rate_exponent", printed)):
        found, slack = (
            implementation.number(function, p, q, r),
            _slack(implementation, function, first + inverse(q)),
        )
        yield Equal(function, found, max(first - inverse(q), Fraction(0)), slack)


def _cells(depth: int, width: int, magnitude: Fraction, radius: Fraction) -> Fraction:
    """BΛ/t."""
    return magnitude * depth * max(magnitude, Fraction(1)) ** (depth - 1) * Fraction(width + 1) ** depth / radius


@states(
    "covering.count",
    source="the proof of Lemma 3, corrected",
    needs=["covering_bound", "log_covering_bound", "round_to_cover"],
    given=lambda _: classes(Declaration("numpy", dtype="float32")),
    pinned=lambda _: [
        {"depth": depth, "width": 3, "nonzeros": nonzeros, "magnitude": magnitude, "radius": Fraction(1, 2**14)}
        for depth, nonzeros, magnitude in ((2, 20, Fraction(3, 4)), (4, 2, Fraction(2**14)))
    ],
    tolerance=f"{LOG_TOLERANCE}; in floats, one cell more or fewer",
)
def count(implementation: Implementation, **case: Any) -> Iterator[Claim]:
    """The covering bound counts the networks that rounding can give: C(P,S′)·⌈BΛ/t⌉^{S′} of each depth up to L,
    with P parameters and S′ = min(S,P)."""
    depth, width, nonzeros, magnitude, radius = arguments = class_arguments(**case)

    def centres(nudge: Fraction) -> int:
        total = 0
        for layers in range(1, depth + 1):
            places = sum((width + 1) * outputs for outputs in [*[width] * (layers - 1), 1])
            used, cells = min(nonzeros, places), _cells(layers, width, magnitude, radius)
            total += math.comb(places, used) * math.ceil(cells * (1 + nudge)) ** used
        return total

    for function in ("covering_bound", "log_covering_bound"):
        found, nudge = implementation.number(function, *arguments), 64 * implementation.takes(function).roundoff
        if function == "covering_bound":
            yield AtLeast(function, found, centres(-nudge), found * nudge * nonzeros)
            yield AtMost(function, found, centres(nudge), found * nudge * nonzeros)
        else:
            allowance = log_allowance(implementation, function, found)
            yield AtLeast(function, found, partial(arb.log, arb(centres(-nudge))), allowance)
            yield AtMost(function, found, partial(arb.log, arb(centres(nudge))), allowance)


@states(
    "covering.printed",
    source="Lemma 3",
    needs=["printed_log_covering_bound"],
    given=lambda implementation: classes(implementation.takes("printed_log_covering_bound")),
    tolerance=LOG_TOLERANCE,
)
def printed_covering(implementation: Implementation, **case: Any) -> Iterator[Claim]:
    """The bound that erratum X1 refutes is the printed one, S log(Λ(W+1)^L/t)."""
    function = "printed_log_covering_bound"
    depth, width, nonzeros, magnitude, radius = arguments = class_arguments(**case)
    found = implementation.number(function, *arguments)
    spread = _cells(depth, width, magnitude, radius) / magnitude * (width + 1) ** depth
    allowance = log_allowance(implementation, function, found)
    yield Equal(function, found, lambda: nonzeros * arb(to_fmpq(spread)).log(), allowance)


def _printed_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes("printed_theorem1_terms")
    return st.fixed_dictionaries(
        {
            "dim": parameters(takes, "dim", 1, 6),
            "level": parameters(takes, "level", 0, 6),
            "terms": sample_sizes(12) | st.integers(0, 12).map(lambda bits: 2**bits),
            "constant": st.integers(1, 8).map(lambda quarters: Fraction(quarters, 4)),
        }
    )


@states(
    "approximation.printed",
    source="Theorem 1 and Lemma 2",
    needs=["printed_theorem1_terms", "printed_lemma2_level"],
    given=_printed_cases,
    tolerance="a relative 16(K + d) roundoffs on N, and 16 on the quotient that K rounds up",
)
def printed_counts(
    implementation: Implementation, dim: int, level: int, terms: int, constant: Fraction
) -> Iterator[Claim]:
    """The counts that errata X2 and X3 refute are the printed ones: N = 3·2^K D_{K,d} and K = ⌈C₁ log₂N/d⌉."""
    found = implementation.number("printed_theorem1_terms", dim, level)
    factor = Fraction((level + dim - 1) ** (level + dim - 1), level**level * (dim - 1) ** (dim - 1))
    slack = (level + dim) * _slack(implementation, "printed_theorem1_terms", found)
    yield Equal("N", found, 3 * 2**level * factor, slack)

    def quotient() -> arb:
        return arb(terms).log_base(2) * to_fmpq(constant / dim)

    whole = implementation.number("printed_lemma2_level", dim, terms, constant)
    slack = _slack(implementation, "printed_lemma2_level", whole)
    yield AtLeast("K", whole, quotient, slack, may_tie=True)
    yield AtMost("K − 1", whole - 1 + Fraction(1, 2**64), quotient, slack)
