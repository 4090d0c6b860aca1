"""Functions on [0,1]^d whose smoothness is known."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import Extended, brief, exact
from besovcheck_reference.spaces.balls import ball_coefficients
from besovcheck_reference.spaces.exponents import exponent, gap, positive, reciprocal
from besovcheck_reference.splines.cardinal import MAX_LEVEL, tensor_bspline
from besovcheck_reference.splines.expansion import Expansion

Floats = NDArray[np.float64]
Smoothness = Callable[[Extended], Extended]

# Donoho and Johnstone, "Ideal spatial adaptation by wavelet shrinkage", Biometrika 81 (1994).
_PLACES = (0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81)
_STEPS = (4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2)
_HEIGHTS = (4, 5, 3, 4, 5, 4.2, 2.1, 4.3, 3.1, 5.1, 4.2)
_WIDTHS = (0.005, 0.005, 0.006, 0.01, 0.01, 0.03, 0.01, 0.01, 0.005, 0.008, 0.005)


@dataclass(frozen=True, repr=False)
class KnownFunction:
    """A vectorised function of points of shape (n, d), or (n,) in one variable, with its smoothness.

    >>> root = cusp("1/2", centre="1/4")
    >>> root([0, 0.5]).tolist(), root.smoothness(p=1)
    ([0.5, 0.5], Fraction(3, 2))
    """

    name: str
    dim: int
    values: Callable[[Floats], Floats]
    plain: Smoothness
    mixed: Smoothness

    def __call__(self, x: Any) -> Floats:
        points = np.asarray(x, np.float64)
        if self.dim == 1 and points.ndim == 1:
            points = points[:, None]
        if points.ndim != 2 or points.shape[1] != self.dim:
            raise InputError(f"{self.name} takes points of the shape (n, {self.dim}), got {points.shape}")
        return self.values(points)

    def smoothness(self, p: Any) -> Extended:
        """The supremum of the s for which the function lies in B^s_{p,∞}."""
        return self.plain(exponent(p, "p"))

    def mixed_smoothness(self, p: Any) -> Extended:
        """The same for the mixed smooth space."""
        return self.mixed(exponent(p, "p"))

    def __repr__(self) -> str:
        return f"<{self.name} on [0,1]^{self.dim}>"


def cusp(power: Any = "1/2", centre: Any = "1/3", dim: int = 1) -> KnownFunction:
    """|x − c|^a in the Euclidean norm, with c on the diagonal: s = a + d/p, and a/d + 1/p in the mixed scale."""
    order, middle, dim = positive(power, "power"), _inside(centre, "centre"), require_integer("dim", dim, 1)
    # An even power is a polynomial.
    singular = order if order % 2 else math.inf
    return KnownFunction(
        f"cusp({brief(order)})",
        dim,
        lambda x: np.hypot.reduce(np.abs(x - middle), axis=1) ** float(order),
        lambda p: singular + dim * reciprocal(p),
        lambda p: singular / dim + reciprocal(p),
    )


def jump(at: Any = "1/3", dim: int = 1) -> KnownFunction:
    """The indicator of x_1 ≥ at: s = 1/p."""
    edge = _inside(at, "at")
    return _with_kinks("jump", 0, lambda x: (x[:, 0] >= edge).astype(np.float64), require_integer("dim", dim, 1))


def spike(level: int, degree: int, s: Any, p: Any, centre: Any = "1/3", dim: int = 1) -> KnownFunction:
    """The B-spline of a level that lies around `centre`, times 2^{k(d/p − s)}: its coefficient has norm 1."""
    level, degree = require_integer("level", level, 0, MAX_LEVEL), require_integer("degree", degree, 0)
    position = [math.floor(_inside(centre, "centre") * 2**level) - degree // 2] * require_integer("dim", dim, 1)
    height = 2 ** float(level * (dim * reciprocal(exponent(p, "p")) - exact(s, "s")))
    # Level 0 has no knot inside the cube.
    order = degree if level else math.inf
    return _with_kinks(
        f"spike({level})", order, lambda x: height * tensor_bspline(degree, level, position, x), dim
    )


def blocks() -> KnownFunction:
    """Donoho and Johnstone's eleven steps: s = 1/p."""
    heights = np.cumsum([0, *_STEPS])

    def values(x: Floats) -> Floats:
        before, after = (
            heights[np.searchsorted(_PLACES, x[:, 0])],
            heights[np.searchsorted(_PLACES, x[:, 0], "right")],
        )
        return np.asarray((before + after) / 2)

    return _with_kinks("blocks", 0, values)


def bumps() -> KnownFunction:
    """Donoho and Johnstone's eleven peaks (1 + |t|)^−4, each with a corner: s = 1 + 1/p."""

    def values(x: Floats) -> Floats:
        total = np.zeros(len(x))
        for place, height, width in zip(_PLACES, _HEIGHTS, _WIDTHS, strict=True):
            total += height / np.square(np.square(1 + np.abs(x[:, 0] - place) / width))
        return total

    return _with_kinks("bumps", 1, values)


def heavisine() -> KnownFunction:
    """Donoho and Johnstone's 4 sin 4πx − sgn(x − 0.3) − sgn(0.72 − x): s = 1/p."""
    return _with_kinks(
        "heavisine", 0, lambda x: (4 * np.sin(4 * np.pi * x) - np.sign(x - 0.3) - np.sign(0.72 - x))[:, 0]
    )


def doppler() -> KnownFunction:
    """Donoho and Johnstone's √(x(1−x)) sin(2.1π/(x + 0.05)). The sine vanishes at both ends: s = 3/2 + 1/p."""
    return _with_kinks(
        "doppler", Fraction(3, 2), lambda x: (np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)))[:, 0]
    )


def ball_draw(
    dim: int, degree: int, s: Any, p: Any, q: Any, level: int, *, mixed: bool = False, **options: Any
) -> KnownFunction:
    """The spline of `ball_coefficients`, which takes the same arguments.

    Its smoothness is what the ball guarantees whatever the level: s at p, less the embedding's loss past p.
    """
    coefficients = ball_coefficients(dim, degree, s, p, q, level, mixed=mixed, **options)

    def smoothness(r: Extended) -> Extended:
        return min(exact(s) - (1 if mixed else dim) * gap(exponent(p, "p"), r), degree + reciprocal(r))

    spline, axes = Expansion.from_arrays(degree, coefficients), 1 if mixed else dim
    return KnownFunction("ball_draw", dim, spline, smoothness, lambda r: smoothness(r) / axes)


def additive(*parts: KnownFunction) -> KnownFunction:
    """f_1(x_1) + … + f_d(x_d), which is as smooth as its roughest part in both scales."""
    return _model("additive", np.add, parts)


def tensor(*parts: KnownFunction) -> KnownFunction:
    """f_1(x_1) ⋯ f_d(x_d), which is as smooth as its roughest part in both scales."""
    return _model("tensor", np.multiply, parts)


def _model(name: str, combine: np.ufunc, parts: tuple[KnownFunction, ...]) -> KnownFunction:
    if not parts or not all(isinstance(part, KnownFunction) and part.dim == 1 for part in parts):
        raise InputError(f"{name} takes one or more gallery functions of one variable, got {parts}")

    def values(x: Floats) -> Floats:
        combined: Floats = combine.reduce([part(x[:, axis]) for axis, part in enumerate(parts)])
        return combined

    def roughest(p: Extended) -> Extended:
        return min(part.plain(p) for part in parts)

    return KnownFunction(
        f"{name}({', '.join(part.name for part in parts)})", len(parts), values, roughest, roughest
    )


def _with_kinks(
    name: str, order: Extended | int, values: Callable[[Floats], Floats], dim: int = 1
) -> KnownFunction:
    """A function whose worst singularities look like (x_i − c)₊^order."""

    def smoothness(p: Extended) -> Extended:
        return order + reciprocal(p)

    return KnownFunction(name, dim, values, smoothness, smoothness)


def _inside(value: Any, name: str) -> float:
    if not 0 < (number := exact(value, name)) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, got {brief(number)}")
    return float(number)
