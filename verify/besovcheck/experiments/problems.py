"""The regression problems: a true function, noisy samples of it, and the risk of an estimate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from besovcheck_reference.estimation.rates import Ball
from besovcheck_reference.estimation.regressor import Floats
from besovcheck_reference.spaces import gallery
from besovcheck_reference.spaces.exponents import reciprocal
from besovcheck_reference.splines.cardinal import bspline

Function = Callable[[Floats], Floats]
Family = Callable[[int, int, np.random.Generator], Function]
"""Draws the true function for a dimension and a sample size. The noise has σ = 1."""

SIGNAL_TO_NOISE = 7
"""The standard deviation of a fixed target, as Donoho and Johnstone take it."""
MAX_SPIKE_SMOOTHNESS = 2

_TEST_POINTS = 2**12


@dataclass(frozen=True)
class Problem:
    truth: Function
    x: Floats
    y: Floats
    test_points: Floats
    test_values: Floats

    def risk(self, predictions: Floats) -> float:
        """‖f̂ − f°‖² in L² of the uniform inputs, from the predictions at the test points."""
        return float(np.mean(np.square(predictions - self.test_values)))


def draw(family: Family, dim: int, size: int, random: np.random.Generator) -> Problem:
    truth, x = family(dim, size, random), random.random((size, dim))
    y = truth(x) + random.standard_normal(size)
    if dim == 1:
        # As fine as the sample, so that no spike and no overfitted wiggle slips between the points.
        count = max(_TEST_POINTS, size)
        points = (np.arange(count)[:, None] + random.random()) / count
    else:
        points = random.random((_TEST_POINTS // 2, dim))
    return Problem(truth, x, y, points, truth(points))


def spikes(ball: Ball, dim: int, size: int, random: np.random.Generator) -> Function:
    """Two spikes at random places, on a ripple of random signs. The norm in B^s_{p,1} is bounded in n.

    Each part is the hardest of its kind for n samples. The ripple has about n^{1/(2s+1)} bumps, and holds every
    estimator to Theorem 2's rate. The spikes are about n^{−1/(2s−2δ+1)} wide, and hold a linear one to
    Proposition 3's. No width or place is dyadic, so neither part favours the adaptive estimator's grid.
    """
    bumps = 2 * size ** float(1 / (2 * ball.s + 1))
    shift, signs = random.random(), random.choice([-1, 1], int(bumps) + 2)
    ripple = 12 * (bumps / 2) ** -float(ball.s)
    narrowing = size ** -float(1 / (2 * (ball.s - ball.delta) + 1))
    width, height = 0.3 * narrowing, 15 * narrowing ** float(ball.s - reciprocal(ball.p))
    centres, heights = random.uniform(width / 2, 1 - width / 2, 2), height * random.choice([-1, 1], 2)

    def truth(x: Floats) -> Floats:
        phase = x[:, 0] * bumps + shift
        peaks = 1.5 * bspline(3, 4 * (x - centres) / width + 2) @ heights
        return np.asarray(peaks + ripple * signs[phase.astype(int)] * np.sin(np.pi * phase) ** 2)

    return truth


def fixed(target: Callable[[int], Function], dim: int, size: int, random: np.random.Generator) -> Function:
    """The same function at every n, centred and scaled to the standard deviation `SIGNAL_TO_NOISE`."""
    function = target(dim)
    values = function(np.random.default_rng(0).random((2**14, dim)))
    mean, scale = values.mean(), SIGNAL_TO_NOISE / values.std()
    return lambda x: scale * (function(x) - mean)


def smooth(dim: int) -> Function:
    return lambda x: np.sin(2 * np.pi * x[:, 0]) + np.exp(-np.square(8 * x[:, 0] - 5))


def signal(name: str, dim: int) -> Function:
    function: Function = getattr(gallery, name)()
    return function


def cusps(model: str, dim: int) -> Function:
    """The sum or the product of √|x_i − 1/3|, which has s = 1 at p = 2 in both scales."""
    function: Function = getattr(gallery, model)(*[gallery.cusp()] * dim)
    return function
