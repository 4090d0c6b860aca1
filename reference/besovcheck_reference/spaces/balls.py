"""Random coefficients on the boundary of a Besov ball."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.counting.sparse_grid import SparseGrid
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import brief, exact
from besovcheck_reference.spaces.exponents import exponent, positive
from besovcheck_reference.spaces.sequence_norms import sequence_norm
from besovcheck_reference.splines.levels import Level, level_shape

MAX_COEFFICIENTS = 2**24


def ball_coefficients(
    dim: int,
    degree: int,
    s: Any,
    p: Any,
    q: Any,
    level: int,
    *,
    mixed: bool = False,
    per_level: int | None = None,
    radius: Any = 1,
    seed: int = 0,
) -> dict[Level, NDArray[np.float64]]:
    """Gaussian coefficients up to `level`, scaled so that the levels weigh the same and ‖α‖_{s,p,q} = radius.

    `per_level` leaves only that many of each level non-zero, at random places. Few of them make the spiky
    functions that fill a ball with small p.

    >>> draw = ball_coefficients(2, 3, s=1.5, p=1, q=2, level=4, mixed=True, per_level=2)
    >>> len(draw), round(sequence_norm(draw, 1.5, 1, 2), 12)
    (15, 1.0)
    """
    grid = SparseGrid(dim, degree, level)
    s, p, q, radius = exact(s, "s"), exponent(p, "p"), exponent(q, "q"), positive(radius, "radius")
    count = grid.size if mixed else sum((2**k + degree) ** dim for k in range(min(level, 64) + 1))
    if count > MAX_COEFFICIENTS:
        raise InputError(f"level {level} needs at least {brief(count)} coefficients, past the limit of 2^24")
    most = count if per_level is None else require_integer("per_level", per_level, 1)
    generator = np.random.default_rng(require_integer("seed", seed, 0))
    levels: list[Level] = list(grid.levels() if mixed else range(level + 1))
    draw = {}
    for k in levels:
        array = np.zeros(level_shape(k, dim, degree))
        places = slice(None) if most >= array.size else generator.choice(array.size, most, replace=False)
        array.reshape(-1)[places] = generator.standard_normal(min(most, array.size))
        if not 0 < (norm := sequence_norm({k: array}, s, p, q)) < math.inf:
            raise InputError(f"at s = {brief(s)} and p = {brief(p)}, level {k} leaves the range of float64")
        draw[k] = array * (float(radius) * len(levels) ** -float(1 / q) / norm)
    return draw
