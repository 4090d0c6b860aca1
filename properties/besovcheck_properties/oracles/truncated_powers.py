"""The cardinal B-spline from truncated powers, in exact rationals. The reference uses the recurrence."""

import math
from fractions import Fraction


def cardinal_bspline(degree: int, x: Fraction) -> Fraction:
    """N_m(x) = Σ_j (−1)^j C(m+1,j) (x−j)₊^m / m!, with N_0 the indicator of [0,1).

    >>> cardinal_bspline(3, Fraction(9, 10))
    Fraction(243, 2000)
    """
    if not 0 <= x < degree + 1:
        return Fraction(0)
    top, bottom = x.as_integer_ratio()
    total = sum(
        (-1) ** knot * math.comb(degree + 1, knot) * (top - knot * bottom) ** degree
        for knot in range(top // bottom + 1)
    )
    return Fraction(total, math.factorial(degree) * bottom**degree)
