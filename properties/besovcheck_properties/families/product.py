"""The product network."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, WithinError, WithinSize
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.network_claims import DTYPES, stays_in_unit_range, torch_agrees, vanishes
from besovcheck_properties.oracles.rounding import DERIVATION
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.accuracies import accuracies, declared_cases
from besovcheck_properties.strategies.numbers import parameters, reals
from besovcheck_properties.targets import Box, Point, Polynomial
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.networks.bounds import product_size

_SOURCE = "Appendix A (Schmidt-Hieber)"
_FACTORS = reals(Declaration("exact"), 0, 1, aims=[Fraction(1, 2), Fraction(1, 4), Fraction(3, 4)])


def _cases(
    implementation: Implementation,
    function: str = "product_network",
    most: int = 6,
    **more: st.SearchStrategy[object],
) -> st.SearchStrategy[Case]:
    takes = implementation.takes(function)

    def of_dim(dim: int) -> st.SearchStrategy[Case]:
        eps = accuracies(takes, 48, step=Fraction(3**dim))
        return st.fixed_dictionaries({"dim": st.just(dim), "eps": eps, "x": st.tuples(*[_FACTORS] * dim), **more})

    return parameters(takes, "dim", 2, most).flatmap(of_dim)


def _pinned(implementation: Implementation, function: str = "product_network") -> list[Case]:
    fixed: list[dict[str, int | str]] = [
        {"dim": 2, "eps": "1e-3"},
        {"dim": 3, "eps": "1e-6"},
        {"dim": 8, "eps": "1e-9"},
    ]
    cases = declared_cases(implementation.takes(function), fixed)
    return [{**case, "x": (Fraction(2, 3),) * int(case["dim"])} for case in cases]


_strict_cases = partial(_cases, function="strict_product_network")


@states("product.error", source=_SOURCE, needs=["product_network"], given=_cases, pinned=_pinned)
def error(implementation: Implementation, dim: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The product network is within ε of x_1 ⋯ x_d on [0,1]^d."""
    network = implementation.network("product_network", dim, eps, inputs=dim)
    yield WithinSize("size", network, None)
    # Errors are damped by the other factors, so they are largest where those are near 1.
    near_one = tuple(1 - factor / (4 * dim) for factor in x)
    yield WithinError("error", network, Polynomial.product(dim), eps, Box.cube(dim), [x, near_one])


@states("product.zero", source=_SOURCE, needs=["strict_product_network"], given=_strict_cases)
def zero(implementation: Implementation, dim: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The product network is exactly 0 where a factor is 0."""
    network = implementation.network("strict_product_network", dim, eps, inputs=dim)
    for axis in range(dim):
        face = Box.cube(dim).with_side(axis, Fraction(0), Fraction(0))
        yield vanishes(network, face, [(*x[:axis], Fraction(0), *x[axis + 1 :])])


@states("product.range", source=_SOURCE, needs=["strict_product_network"], given=_strict_cases)
def unit_range(implementation: Implementation, dim: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The product network stays in [0,1] on [0,1]^d."""
    network = implementation.network("strict_product_network", dim, eps, inputs=dim)
    yield stays_in_unit_range(network, Box.cube(dim), [x])


@states(
    "product.size",
    source=_SOURCE,
    needs=["paper_product_network"],
    given=partial(_cases, function="paper_product_network", most=12),
    pinned=partial(_pinned, function="paper_product_network"),
)
def size(implementation: Implementation, dim: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The paper's product network has L ≤ ⌈log₂(3^d/ε) + 5⌉⌈log₂ d⌉, W ≤ 6d, S ≤ LW² and B ≤ 1."""
    network = implementation.network("paper_product_network", dim, eps, inputs=dim)
    yield WithinSize("size", network, product_size(dim, eps))


@states(
    "product.torch",
    source=_SOURCE,
    needs=["product_network", "torch_module"],
    given=partial(_cases, dtype=DTYPES),
    tolerance=DERIVATION,
)
def torch(implementation: Implementation, dim: int, eps: Fraction, x: Point, dtype: str) -> Iterator[Claim]:
    """The torch module agrees with the exact product network, up to rounding."""
    yield from torch_agrees(
        implementation, implementation.network("product_network", dim, eps, inputs=dim), x, dtype
    )
