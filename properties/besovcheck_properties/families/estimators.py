"""What the estimators guarantee on every sample. Their risk is random, and is left to `besovcheck rates`."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, WithinSize
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.property import Case, Property, states
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_properties.strategies.regression import uniform_array
from besovcheck_reference.exact import ExactArray
from besovcheck_reference.networks.network import Size

_SEEDS = st.integers(0, 2**32)
_POINTS = 6
_TOLERANCE = "A fit solves a linear system, and may lose half of its dtype's digits, relative to the largest |y|."


def _slack(implementation: Implementation, function: str, *responses: ExactArray) -> Fraction:
    largest: Fraction = max(np.abs(y).max() for y in responses)
    return Fraction(math.sqrt(implementation.takes(function).roundoff)) * largest


def _fit(implementation: Implementation, function: str, x: ExactArray, y: ExactArray, *more: object) -> ExactArray:
    """The predictions at the first few inputs, which every estimator can make."""
    return implementation.array(function, x, y, x[:_POINTS], *more, shape=(_POINTS,))


def _linear_in_y(name: str, title: str) -> Property:
    function, weights = f"{name}_fit", st.integers(-16, 16)
    cases = st.fixed_dictionaries({"count": st.integers(32, 48), "seed": _SEEDS, "a": weights, "b": weights})

    def linear(implementation: Implementation, count: int, seed: int, a: int, b: int) -> Iterator[Claim]:
        source = random.Random(seed)
        x, (y, z) = uniform_array(source, count, 1), uniform_array(source, 2, count, low=-1)
        of_y, of_z, of_both = (_fit(implementation, function, x, values) for values in (y, z, a * y + b * z))
        slack = _slack(implementation, function, y, z) * (1 + abs(a) + abs(b))
        for row, (found, wanted) in enumerate(zip(of_both, a * of_y + b * of_z, strict=True)):
            yield Equal("fit(ay + bz)", found, wanted, slack, at={"x": tuple(x[row])})

    linear.__doc__ = f"At fixed tuning, {title} is linear in y, so Proposition 3 applies to it."
    return states(
        f"estimation.{name}", source="Proposition 3", needs=[function], given=lambda _: cases, tolerance=_TOLERANCE
    )(linear)


kernel_ridge = _linear_in_y("kernel_ridge", "kernel ridge regression")
nadaraya_watson = _linear_in_y("nadaraya_watson", "the Nadaraya–Watson estimator")
spline_sieve = _linear_in_y("spline_sieve", "the spline sieve")


@states(
    "estimation.adaptive",
    source="Proposition 3",
    needs=["adaptive_fit"],
    pinned=lambda _: [{"count": count, "seed": seed} for count in (128, 256) for seed in range(2)],
    tolerance=_TOLERANCE,
)
def adaptive(implementation: Implementation, count: int, seed: int) -> Iterator[Claim]:
    """The adaptive estimator is not linear in y, even unclipped: it treats a jump differently under noise."""
    source, far = random.Random(seed), Fraction(2**12)
    x, noise = uniform_array(source, count, 1), uniform_array(source, count, low=-4, high=4)
    jump = np.array([Fraction(int(3 * value > 1)) for value in x[:, 0]])
    noisy, of_noise, clean = (_fit(implementation, "adaptive_fit", x, y, far) for y in (jump + noise, noise, jump))
    defect = np.abs(noisy - of_noise - clean).max()
    least = 3 * _slack(implementation, "adaptive_fit", jump + noise, noise) + Fraction(1, 2**200)
    yield AtLeast("|fit(f + ξ) − fit(f) − fit(ξ)|", defect, least)


@states(
    "estimation.least_squares",
    source="the estimator of Theorem 2",
    needs=["least_squares_fit"],
    given=lambda implementation: st.fixed_dictionaries(
        {"dim": parameters(implementation.takes("least_squares_fit"), "dim", 1, 2), "seed": _SEEDS}
    ),
    tolerance=_TOLERANCE,
)
def least_squares(implementation: Implementation, dim: int, seed: int) -> Iterator[Claim]:
    """No multiple of a least-squares fit is nearer to y: the residual is orthogonal to the fit."""
    source = random.Random(seed)
    x = uniform_array(source, 32, dim)
    y = 16 * np.abs(2 * x[:, -1] - 1) - 4 + uniform_array(source, len(x), low=-1)
    fit = implementation.array("least_squares_fit", x, y, shape=y.shape)
    slack = _slack(implementation, "least_squares_fit", y) * np.abs(y).sum()
    yield Equal("⟨y − fit, fit⟩", (y - fit) @ fit, 0, slack)


def _network_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    return st.fixed_dictionaries(
        {
            "dim": parameters(implementation.takes("adaptive_network"), "dim", 1, 2),
            "seed": _SEEDS,
            "bound": st.integers(1, 8).map(Fraction),
            "eps": st.integers(0, 8).map(lambda bits: Fraction(1, 2**bits)),
        }
    )


@states(
    "estimation.compiled",
    source="Theorem 2, Proposition 1",
    needs=["adaptive_fit", "adaptive_network"],
    given=_network_cases,
    tolerance=_TOLERANCE,
)
def compiled(
    implementation: Implementation, dim: int, seed: int, bound: Fraction, eps: Fraction
) -> Iterator[Claim]:
    """The adaptive estimate, compiled into a network, is within ε of its predictions and stays in [−F, F]."""
    source = random.Random(seed)
    x = uniform_array(source, 15, dim)
    y = 16 * x.prod(axis=1) - 4 + uniform_array(source, len(x), low=-1)
    network = implementation.network("adaptive_network", x, y, bound, eps, inputs=dim)
    predictions, slack = (
        _fit(implementation, "adaptive_fit", x, y, bound),
        _slack(implementation, "adaptive_fit", y),
    )
    for point, [value], predicted in zip(x, network.exact(x[:_POINTS]), predictions, strict=False):
        yield AtMost("|net(x)|", abs(value), bound, at={"x": tuple(point)})
        yield AtMost("|net(x) − fit(x)|", abs(value - predicted), eps, slack, at={"x": tuple(point)})


def _class_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    return st.fixed_dictionaries(
        {
            "dim": parameters(implementation.takes("trained_network"), "dim", 1, 3),
            "seed": _SEEDS,
            "depth": st.integers(2, 4),
            "width": st.integers(3, 6),
            "nonzeros": st.integers(1, 40),
            "magnitude": st.integers(1, 32).map(lambda eighths: Fraction(eighths, 8)),
        }
    )


@states("estimation.trained", source="Theorem 2", needs=["trained_network"], given=_class_cases)
def trained(
    implementation: Implementation, dim: int, seed: int, depth: int, width: int, nonzeros: int, magnitude: Fraction
) -> Iterator[Claim]:
    """A trained network is in the class Φ(L,W,S,B) that it was given, as measured from its weights."""
    source = random.Random(seed)
    x, y = uniform_array(source, 16, dim), uniform_array(source, 16, low=-8, high=8)
    network = implementation.network("trained_network", x, y, depth, width, nonzeros, magnitude, inputs=dim)
    yield WithinSize("size", network, Size(depth, width, nonzeros, magnitude))
