"""Lemma 1: the network for a tensor B-spline."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import mpmath
from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, WithinError, WithinSize
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.network_claims import DTYPES, stays_in_unit_range, torch_agrees, vanishes
from besovcheck_properties.oracles.rounding import DERIVATION
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.accuracies import accuracies, declared_cases
from besovcheck_properties.strategies.numbers import integer_range, reals
from besovcheck_properties.targets import Box, Point, TensorBSpline
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import exact
from besovcheck_reference.networks.bounds import lemma1_size
from besovcheck_reference.networks.network import Network

_NEEDS = ["bspline_network"]
_EXACT = Declaration("exact")
_FAR = (Fraction(1, 2**200), Fraction(1, 3), Fraction(10**6), Fraction(10**30))
"""Distances past the support."""


def _depth_step(dim: int, degree: int) -> Fraction:
    """3^max(d,m)/c, at whose halvings L₀ steps."""
    with mpmath.workprec(300):
        inverse_c = 1 + 2 * dim * mpmath.e * (2 * mpmath.e) ** degree / mpmath.sqrt(degree)
        return exact(3 ** max(dim, degree) * inverse_c)


def _cases(
    implementation: Implementation, effort: int = 40, **more: st.SearchStrategy[object]
) -> st.SearchStrategy[Case]:
    """A network has about d·m² products, so large d and large m are each tried with the other small."""
    takes = implementation.takes("bspline_network")
    dims, degrees = integer_range(takes, "dim", 1, 6), integer_range(takes, "degree", 1, 6)
    shapes = sorted(((dim, degree) for dim in dims for degree in degrees), key=lambda pair: pair[0] * pair[1] ** 2)

    def of_shape(shape: tuple[int, int]) -> st.SearchStrategy[Case]:
        dim, degree = shape
        eps = accuracies(takes, 32, step=_depth_step(dim, degree))
        x = st.tuples(*[reals(_EXACT, 0, degree + 1, aims=range(1, degree + 1))] * dim)
        return st.fixed_dictionaries({"dim": st.just(dim), "degree": st.just(degree), "eps": eps, "x": x, **more})

    affordable = [(dim, degree) for dim, degree in shapes if dim * degree**2 <= effort]
    return st.sampled_from(affordable or shapes[:1]).flatmap(of_shape)


def _pinned(implementation: Implementation) -> list[Case]:
    fixed = [(1, 1, "1"), (2, 1, "1e-2"), (1, 2, "1e-2"), (1, 3, "1e-3"), (2, 3, "1e-4"), (3, 2, "1e-6")]
    # From degree 5 a polynomial piece takes a third round of products.
    fixed.append((1, 5, "1e-4"))
    cases = declared_cases(
        implementation.takes("bspline_network"), [{"dim": dim, "degree": m, "eps": eps} for dim, m, eps in fixed]
    )
    return [{**case, "x": (Fraction(9, 10),) * int(case["dim"])} for case in cases]


def _network(implementation: Implementation, dim: int, degree: int, eps: Fraction) -> Network:
    return implementation.network("bspline_network", dim, degree, eps, inputs=dim)


def _outside(x: Point, degree: int) -> list[Point]:
    """x with one coordinate moved to an end of the support, or past it."""
    places = [place for distance in (Fraction(0), *_FAR) for place in (-distance, degree + 1 + distance)]
    return [(*x[:axis], place, *x[axis + 1 :]) for axis in range(len(x)) for place in places]


@states("lemma1.error", source="Lemma 1", needs=_NEEDS, given=_cases, pinned=_pinned)
def error(implementation: Implementation, dim: int, degree: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The network is within ε of N_m(x_1) ⋯ N_m(x_d) on all of ℝ^d."""
    network = _network(implementation, dim, degree, eps)
    # Errors are damped by the other factors, so they are largest where those are at their peak.
    at_peak = (x[0], *[Fraction(degree + 1, 2)] * (dim - 1))
    points = [x, at_peak, *_outside(x, degree)]
    yield WithinError("error", network, TensorBSpline(dim, degree), eps, Box.everywhere(dim), points)


@states("lemma1.support", source="Lemma 1", needs=_NEEDS, given=_cases, pinned=_pinned)
def support(implementation: Implementation, dim: int, degree: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The network is exactly 0 outside [0, m+1]^d."""
    network, points = _network(implementation, dim, degree, eps), _outside(x, degree)
    for half_space in TensorBSpline(dim, degree).outside:
        yield vanishes(network, half_space, points)


@states("lemma1.range", source="Lemma 1, proof", needs=_NEEDS, given=_cases)
def unit_range(implementation: Implementation, dim: int, degree: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The network stays in [0,1] on all of ℝ^d."""
    network = _network(implementation, dim, degree, eps)
    yield stays_in_unit_range(network, Box.everywhere(dim), [x, *_outside(x, degree)])


@states("lemma1.size", source="Lemma 1", needs=_NEEDS, given=_cases, pinned=_pinned)
def size(implementation: Implementation, dim: int, degree: int, eps: Fraction, x: Point) -> Iterator[Claim]:
    """The network is in Φ(L₀, W₀, S₀, B₀), as measured from its weights."""
    yield WithinSize("size", _network(implementation, dim, degree, eps), lemma1_size(dim, degree, eps))


@states(
    "lemma1.torch",
    source="Lemma 1",
    needs=[*_NEEDS, "torch_module"],
    given=partial(_cases, effort=18, dtype=DTYPES),
    tolerance=DERIVATION,
)
def torch(
    implementation: Implementation, dim: int, degree: int, eps: Fraction, x: Point, dtype: str
) -> Iterator[Claim]:
    """The torch module agrees with the exact network, up to rounding."""
    yield from torch_agrees(implementation, _network(implementation, dim, degree, eps), x, dtype)
