"""The squaring network."""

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
from besovcheck_properties.strategies.numbers import reals
from besovcheck_properties.targets import Box, Polynomial
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.networks.bounds import teeth_for

_SOURCE = "Appendix A (Yarotsky)"
_INPUTS = reals(Declaration("exact"), 0, 1, aims=[Fraction(1, 2), Fraction(1, 4), Fraction(3, 8)])


def _cases(
    implementation: Implementation, function: str = "square_network", **more: st.SearchStrategy[object]
) -> st.SearchStrategy[Case]:
    return st.fixed_dictionaries({"eps": accuracies(implementation.takes(function), 120), "x": _INPUTS, **more})


def _pinned(implementation: Implementation) -> list[Case]:
    cases = declared_cases(
        implementation.takes("square_network"), [{"eps": eps} for eps in ("1e-2", "1/64", "1e-9")]
    )
    return [{**case, "x": Fraction(1, 3)} for case in cases]


_strict_cases = partial(_cases, function="strict_square_network")


@states("square.error", source=_SOURCE, needs=["square_network"], given=_cases, pinned=_pinned)
def error(implementation: Implementation, eps: Fraction, x: Fraction) -> Iterator[Claim]:
    """The square network is within ε of x² on [0,1]."""
    network = implementation.network("square_network", eps, inputs=1)
    yield WithinSize("size", network, None)
    # An interpolant is farthest from x² midway between its knots.
    middles = [(Fraction(1, 2**teeth),) for teeth in range(teeth_for(eps) + 3)[-4:]]
    yield WithinError("error", network, Polynomial.square(), eps, Box.cube(1), [(x,), *middles])


@states("square.zero", source=_SOURCE, needs=["strict_square_network"], given=_strict_cases)
def zero(implementation: Implementation, eps: Fraction, x: Fraction) -> Iterator[Claim]:
    """The square network is exactly 0 at 0."""
    network = implementation.network("strict_square_network", eps, inputs=1)
    yield vanishes(network, Box.cube(1, Fraction(0), Fraction(0)), [(0 * x,)])


@states("square.range", source=_SOURCE, needs=["strict_square_network"], given=_strict_cases)
def unit_range(implementation: Implementation, eps: Fraction, x: Fraction) -> Iterator[Claim]:
    """The square network stays in [0,1] on [0,1]."""
    yield stays_in_unit_range(implementation.network("strict_square_network", eps, inputs=1), Box.cube(1), [(x,)])


@states(
    "square.torch",
    source=_SOURCE,
    needs=["square_network", "torch_module"],
    given=partial(_cases, dtype=DTYPES),
    tolerance=DERIVATION,
)
def torch(implementation: Implementation, eps: Fraction, x: Fraction, dtype: str) -> Iterator[Claim]:
    """The torch module agrees with the exact square network, up to rounding."""
    yield from torch_agrees(implementation, implementation.network("square_network", eps, inputs=1), (x,), dtype)
