"""Bounds on the covering number of Φ(L,W,S,B) in the sup norm on [0,1]^d: Lemma 3, as printed and corrected."""

import math
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import ends, to_fmpq
from besovcheck_reference.networks.network import Size
from besovcheck_reference.spaces.exponents import positive

MAX_DEPTH = 100_000
MAX_BITS = 2**22
"""The length past which the count is refused, and only its logarithm is given."""

_BITS = 128


def covering_class(depth: int, width: int, nonzeros: int, magnitude: Any, radius: Any) -> tuple[Size, Fraction]:
    """The class and the radius, read exactly and checked."""
    size = Size(
        require_integer("depth", depth, 1, MAX_DEPTH),
        require_integer("width", width, 1),
        require_integer("nonzeros", nonzeros, 0),
        positive(magnitude, "magnitude"),
    )
    return size, positive(radius, "radius")


@takes("exact")
def lipschitz_constant(depth: int, width: int, magnitude: Any) -> Fraction:
    """Λ = L·max(B,1)^{L−1}(W+1)^L: moving each parameter by at most t moves the network by at most tΛ.

    >>> lipschitz_constant(2, 3, 5)
    Fraction(160, 1)
    """
    size, _ = covering_class(depth, width, 0, magnitude, 1)
    growth = max(size.magnitude, Fraction(1)) * (size.width + 1)
    return size.depth * (size.width + 1) * growth ** (size.depth - 1)


def parameter_count(depth: int, width: int) -> int:
    """P = (W+1)(1 + (L−1)W): the most parameters that L maps with one output can have."""
    return (width + 1) * (1 + (depth - 1) * width)


def cell_count(depth: int, size: Size, radius: Fraction) -> int:
    """⌈BΛ/t⌉: the cells that [−B,B] is cut into, for networks of exactly this depth."""
    return math.ceil(size.magnitude * lipschitz_constant(depth, size.width, size.magnitude) / radius)


@takes("exact")
def covering_bound(depth: int, width: int, nonzeros: int, magnitude: Any, radius: Any) -> int:
    """The sum over the depths 1 … L of C(P,S′)·⌈BΛ/t⌉^{S′}, with S′ = min(S,P): that many balls cover Φ.

    >>> covering_bound(1, 1, 1, 5, 1)
    20
    """
    size, radius = covering_class(depth, width, nonzeros, magnitude, radius)
    if (bits := log_covering_bound(depth, width, nonzeros, magnitude, radius) / math.log(2)) > MAX_BITS:
        raise InputError(f"the bound has {bits:.3g} bits, past {MAX_BITS}; use log_covering_bound")
    return sum(
        math.comb(count, used) * cell_count(layers, size, radius) ** used for layers, count, used in _depths(size)
    )


@takes("exact")
def log_covering_bound(depth: int, width: int, nonzeros: int, magnitude: Any, radius: Any) -> float:
    """An upper bound on the natural logarithm of the covering number of Φ(L,W,S,B) at the radius t.

    It is the logarithm of `covering_bound`, rounded up, for classes of any size.

    >>> round(math.exp(log_covering_bound(1, 1, 1, 5, 1)))
    20
    """
    size, radius = covering_class(depth, width, nonzeros, magnitude, radius)
    with ctx.workprec(_BITS + 2 * parameter_count(size.depth, size.width).bit_length()):
        growth = arb(to_fmpq(max(size.magnitude, Fraction(1)) * (size.width + 1)))
        first, total = arb(to_fmpq(size.magnitude * (size.width + 1) / radius)), arb(0)
        for layers, count, used in _depths(size):
            spread = layers * first * growth ** (layers - 1)
            # Only the exact quotient tells which way a small whole number rounds.
            cells = spread + 1 if spread > 2**64 else arb(cell_count(layers, size, radius))
            choices = arb(count + 1).lgamma() - arb(used + 1).lgamma() - arb(count - used + 1).lgamma()
            total += (choices + used * cells.log()).exp()
        upper = ends(total.log())[1]
    return nearest if (nearest := float(upper)) >= upper else math.nextafter(nearest, math.inf)


@takes("exact")
def printed_log_covering_bound(depth: int, width: int, nonzeros: int, magnitude: Any, radius: Any) -> float:
    """S log(L·max(B,1)^{L−1}(W+1)^{2L}/t), as Lemma 3 prints it. It is not an upper bound (erratum X1).

    >>> round(math.exp(printed_log_covering_bound(1, 1, 1, 5, 1)))
    4
    """
    size, radius = covering_class(depth, width, nonzeros, magnitude, radius)
    with ctx.workprec(_BITS):
        largest = arb(to_fmpq(max(size.magnitude, Fraction(1))))
        spread = size.depth * largest ** (size.depth - 1) * arb(size.width + 1) ** (2 * size.depth)
        return float(size.nonzeros * (spread / to_fmpq(radius)).log())


def _depths(size: Size) -> list[tuple[int, int, int]]:
    """Each depth up to L, with its P and S′."""
    counts = ((layers, parameter_count(layers, size.width)) for layers in range(1, size.depth + 1))
    return [(layers, count, min(count, size.nonzeros)) for layers, count in counts]
