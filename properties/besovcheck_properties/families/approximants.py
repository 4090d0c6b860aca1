"""The whole way from a function to its N terms."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, Equal
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.property import Case, states

_VALUES = "approximant_values"
_S, _P, _TERMS = Fraction(9, 8), Fraction(1), 768
"""With r = ∞ these make ν = 1/16. Then K = 7, and each level up to 20 keeps at least 8 terms."""
_FINEST = 20


def _cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    # A piece narrower than a cell of level K can lie between the samples, and then nothing leads to it.
    knots = st.integers(2 ** (_FINEST - 7), 2**_FINEST - 2 ** (_FINEST - 7)).map(lambda j: Fraction(j, 2**_FINEST))
    return st.fixed_dictionaries({"knot": knots, "sign": st.sampled_from([1, -1])})


@states(
    "approximation.one_knot",
    source="Lemma 2",
    needs=[_VALUES],
    given=_cases,
    tolerance="2^9 roundoffs for each level, since a coefficient as small as its rounding may be dropped",
)
def one_knot(implementation: Implementation, knot: Fraction, sign: int) -> Iterator[Claim]:
    """A quadratic spline with one knot has at most 8 terms on each level. So 768 adaptive terms reproduce it, for
    any multiple of 2^−20 in [1/128, 127/128] as the knot."""

    def f(x: Any) -> Any:
        is_exact = isinstance(x[0, 0], Fraction)
        return np.maximum(sign * (x[:, 0] - (knot if is_exact else float(knot))), 0) ** 2

    near = [knot + Fraction(side * 3, 8 << level) for level in range(0, _FINEST + 2, 3) for side in (-1, 1)]
    x = np.array([[point] for point in (Fraction(0), Fraction(1), knot, *near) if 0 <= point <= 1])
    values = implementation.array(_VALUES, f, 1, 2, _TERMS, _S, _P, math.inf, x, shape=(len(x),))
    tolerance = 2**9 * (_FINEST + 1) * implementation.takes(_VALUES).roundoff
    for [point], found, wanted in zip(x, values, f(x), strict=True):
        yield Equal("the approximant", found, wanted, tolerance, at={"x": (point,)})
