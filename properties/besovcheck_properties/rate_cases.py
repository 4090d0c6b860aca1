"""Parameters of the estimation theorems, and the tolerance on their exponents."""

from fractions import Fraction

from hypothesis import strategies as st

from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.truncation_bounds import inverse
from besovcheck_properties.property import Case
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_properties.strategies.regression import Threshold, balls, sample_sizes
from besovcheck_reference.exact import Extended

_ROUNDINGS = 32
TOLERANCE = (
    f"An exponent is a formula of a few operations, and may be off by {_ROUNDINGS} roundings of its size or of 1. "
    "N and K pass through log n, and get that allowance in proportion to the bits of n. "
    "An irrational exponent may be off by 2^−200 in exact arithmetic too."
)


def loss(dim: int, p: Extended, q: Extended) -> Fraction:
    """δ = d(1/p − 1/2)₊."""
    return dim * max(inverse(p) - Fraction(1, 2), Fraction(0))


def rate_cases(
    implementation: Implementation,
    function: str,
    threshold: Threshold,
    most_dim: int = 12,
    bits: int = 0,
    lowest: Fraction = Fraction(1, 4),
) -> st.SearchStrategy[Case]:
    takes = implementation.takes(function)
    more = {"n": sample_sizes(min(bits, 50) if takes.in_floats else bits)} if bits else {}
    return balls(takes, threshold, parameters(takes, "dim", 1, most_dim), lowest, **more)


def exponent_slack(implementation: Implementation, size: Fraction | int, *functions: str) -> Fraction:
    return _ROUNDINGS * max(size, 1) * sum((implementation.takes(name).roundoff for name in functions), Fraction())
