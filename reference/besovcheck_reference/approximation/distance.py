"""An estimate of the L^r distance between a function and an expansion."""

import math

import numpy as np

from besovcheck_reference.exact import Extended, nearest_float
from besovcheck_reference.splines.arithmetic import Array
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.sampling import Function, sample

_MOST_SAMPLES, _FEWEST_SAMPLES = 2**17, 2**13
_PRODUCTS = 2**28
"""The work that sets the number of samples between those two."""


def estimate_distance(f: Function, expansion: Expansion, r: Extended | int = 2) -> float:
    """‖f − expansion‖_r by importance sampling, with a fixed seed. It is an estimate, and bounds nothing.

    Half of the points are uniform, and half lie under the terms, where an error too narrow for the first half is.

    >>> round(estimate_distance(lambda x: x[:, 0], Expansion.from_arrays(1, {0: [0, 0]}), 1), 2)
    0.5
    """
    random, dim = np.random.default_rng(0), expansion.dim
    work = max(len(expansion.levels), 1) * ((expansion.degree + 1) ** dim + 16)
    samples = min(max(_PRODUCTS // work, _FEWEST_SAMPLES), _MOST_SAMPLES)
    # Each term is as likely as any other, with its own B-spline as the density.
    each = 0.5 / max(len(expansion), 1)
    groups = [random.random((samples // 2, dim))]
    densities = {}
    for (level, terms), (levels, positions, _) in zip(expansion.levels.items(), expansion.terms(), strict=True):
        chosen = random.choice(positions, count := math.ceil(samples * each * len(positions)))
        groups.append((chosen + random.random((expansion.degree + 1, count, dim)).sum(axis=0)) / np.exp2(levels))
        densities[level] = terms._replace(
            values=np.full(len(positions), count / len(positions) * 2.0 ** sum(levels))
        )
    points = np.concatenate(groups)
    points = points[((points > 0) & (points < 1)).all(axis=1)]
    errors = np.abs(sample(f, list(points.T)) - expansion(points))
    if r == math.inf or not errors.any():
        return float(errors.max())
    crowding: Array = samples // 2 + Expansion(dim, expansion.degree, densities)(points)
    power = nearest_float(r)
    weights = 1 / crowding
    return float(errors.max() * np.average((errors / errors.max()) ** power, weights=weights) ** (1 / power))
