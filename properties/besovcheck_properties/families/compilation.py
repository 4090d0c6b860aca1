"""An expansion compiled into one network of Lemma 1 blocks (Proposition 1 and Theorem 1)."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from hypothesis import strategies as st

from besovcheck_properties.claims import AtMost, Claim, WithinSize
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.sequence_norms import norm
from besovcheck_properties.oracles.spline_sums import Levels, along_axes, peak, value_at
from besovcheck_properties.oracles.truncation_bounds import Regime, inverse, raised
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.accuracies import accuracies
from besovcheck_properties.strategies.coefficients import Sizes, Sketch, Space, arrays, sketches
from besovcheck_properties.strategies.numbers import clamp, reals, representable
from besovcheck_properties.strategies.truncations import pinned_fine_term, small_spaces, truncation_cases
from besovcheck_properties.targets import Point
from besovcheck_properties.truncation_calls import ADAPTIVE, truncated
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import brief, to_fmpq
from besovcheck_reference.networks.bounds import lemma1_size
from besovcheck_reference.networks.network import Network, Size

_COMPILE = "expansion_network"
_SOURCE = "Proposition 1 and Theorem 1"


def _spaces(takes: Declaration) -> list[Space]:
    """A block has about d·m² products, so two dimensions are tried at low degrees."""
    spaces = small_spaces(takes, degrees=(1, 3), dims=(1, 2))
    return [space for space in spaces if space.dim * space.degree <= 3] or spaces[:1]


def _cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes(_COMPILE)
    share = reals(Declaration("exact"), 0, 1)

    def in_space(space: Space) -> st.SearchStrategy[Case]:
        sketch = sketches(space, Sizes.of(takes).values(), single=True)
        drawn = {"sketch": sketch, "eps": accuracies(takes, 12), "shares": st.tuples(*[share] * space.dim)}
        return st.fixed_dictionaries(drawn).map(lambda case: space.case(**case))

    return st.one_of([in_space(space) for space in _spaces(takes)])


def _network(
    implementation: Implementation, coefficients: Levels, dim: int, degree: int, eps: Fraction
) -> Network:
    return implementation.network(_COMPILE, dict(coefficients), degree, eps, inputs=dim)


@states("approximation.network_error", source=_SOURCE, needs=[_COMPILE], given=_cases)
def network_error(
    implementation: Implementation, dim: int, degree: int, sketch: Sketch, eps: Fraction, shares: Point
) -> Iterator[Claim]:
    """The compiled network is within ε(m+1)^d Σ_k max_j |α_{k,j}| of the expansion, at any point of ℝ^d."""
    coefficients = arrays(dim, degree, sketch)
    network = _network(implementation, coefficients, dim, degree, eps)
    # The same place in the cube, in each term's support, and outside the cube.
    points = [shares, tuple(6 * share - 3 for share in shares)]
    for level, array in coefficients.items():
        for indices in np.argwhere(array).tolist():
            axes = zip(indices, shares, along_axes(level, dim), strict=True)
            points.append(tuple((index - degree + share * (degree + 1)) / 2**k for index, share, k in axes))
    allowed = eps * (degree + 1) ** dim * sum(map(peak, coefficients.values()))
    for point, (found,) in zip(points, network.exact(points), strict=True):
        distance = abs(found - value_at(coefficients, degree, point))
        yield AtMost(
            f"|network − expansion| at ({', '.join(map(brief, point))})", distance, allowed, at={"x": point}
        )


@states("approximation.network_size", source=_SOURCE, needs=[_COMPILE], given=_cases)
def network_size(
    implementation: Implementation, dim: int, degree: int, sketch: Sketch, eps: Fraction, shares: Point
) -> Iterator[Claim]:
    """With N terms, L ≤ L₀, W ≤ N·W₀, S ≤ ((L₀−1)W₀² + 1)N and B ≤ B₀·max(1 + d·max(2^k, m), max|α|), where k is
    the finest level.
    """
    coefficients, block = arrays(dim, degree, sketch), lemma1_size(dim, degree, eps)
    terms = sum(int(np.count_nonzero(array)) for array in coefficients.values())
    finest = max(max(along_axes(level, dim)) for level in coefficients)
    magnitude = block.magnitude * max(
        Fraction(1 + dim * max(2**finest, degree)), *map(peak, coefficients.values())
    )
    bound = Size(block.depth, terms * block.width, ((block.depth - 1) * block.width**2 + 1) * terms, magnitude)
    yield WithinSize("size", _network(implementation, coefficients, dim, degree, eps), bound)


def _truncated_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    spaces = _spaces(implementation.takes(_COMPILE))
    return truncation_cases(implementation.takes(ADAPTIVE), spaces, most_extra=24, least_nu=Fraction(1))


@states(
    "approximation.network_magnitude",
    source=_SOURCE,
    needs=[_COMPILE, ADAPTIVE],
    given=_truncated_cases,
    pinned=lambda implementation: pinned_fine_term(implementation.takes(_COMPILE)),
)
def network_magnitude(implementation: Implementation, terms: int, sketch: Sketch, **case: Any) -> Iterator[Claim]:
    """For a budget of N terms, B ≤ B₀·max(1 + d·max(2, m), 2^e‖α‖)·N^{(1/ν + 1/d)·max(1, e)}, with e = (d/p − s)₊.
    In the mixed space d is read as 1 in the exponents.
    """
    regime, takes = Regime(**case), implementation.takes(_COMPILE)
    # The bound is the same for every ε, so a coarse one is used.
    eps = representable(takes, clamp(takes, "eps", 0, Fraction(1, 2))[1])
    dim, degree, coefficients = regime.dim, regime.degree, arrays(regime.dim, regime.degree, sketch)
    kept = truncated(implementation, ADAPTIVE, regime, coefficients, terms)
    growth = max(regime.scale * inverse(regime.p) - regime.s, Fraction(0))

    def bound() -> arb:
        constant = (raised(2, growth) * norm(coefficients, regime.s, regime.p, regime.q)).max(
            1 + dim * max(2, degree)
        )
        order = raised(terms, (regime.inverse_nu + Fraction(1, regime.scale)) * max(Fraction(1), growth))
        return to_fmpq(lemma1_size(dim, degree, eps).magnitude) * constant * order

    if any(array.any() for array in kept.values()):
        yield AtMost("B", _network(implementation, kept, dim, degree, eps).size.magnitude, bound)
