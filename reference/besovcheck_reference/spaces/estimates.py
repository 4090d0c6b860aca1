"""Estimates of the norms of any vectorised function on [0,1]^d, from its values on a grid.

They miss whatever is finer than the grid, so they bound nothing. An `Estimate` is not a number, and no claim
takes one.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import brief
from besovcheck_reference.spaces.enclosure import Floats
from besovcheck_reference.spaces.exponents import exponent, positive
from besovcheck_reference.splines.sampling import Function, sample

MAX_SAMPLES = 2**24
_STEPS_AN_OCTAVE = 4


@dataclass(frozen=True)
class Estimate:
    value: float
    samples: int

    def __str__(self) -> str:
        return f"≈{self.value:.4g} (an estimate from {self.samples} samples)"


class Sampled:
    """A function at the middles of equal cells, about `samples` of them in all.

    >>> print(Sampled(lambda x: x[:, 0] * x[:, 1], dim=2).lp_norm(2))
    ≈0.3333 (an estimate from 65536 samples)
    """

    def __init__(self, function: Function, dim: int, samples: int = 2**16) -> None:
        self.dim = require_integer("dim", dim, 1, 24)
        self.side = math.floor(require_integer("samples", samples, 2**self.dim, MAX_SAMPLES) ** (1 / dim) + 1e-9)
        line = (np.arange(self.side) + 0.5) / self.side
        self._values = sample(function, np.meshgrid(*[line] * dim, indexing="ij", sparse=True))

    def lp_norm(self, p: Any) -> Estimate:
        return self._estimate(self._norm(self._values, _float(p, "p")))

    def modulus(self, order: int, t: Any, p: Any) -> Estimate:
        """ω_r(f,t)_p, from steps along the axes and the diagonals."""
        order = self._order(order)
        _, sizes = self._moduli(self._values, order, _float(p, "p"), self._reach(t))
        return self._estimate(sizes[-1])

    def mixed_modulus(self, order: int, t: Sequence[Any], p: Any) -> Estimate:
        """The same with an r-th difference along every axis i whose t_i is not 0, each with |h_i| ≤ t_i."""
        order = self._order(order)
        if len(t) != self.dim:
            raise InputError(f"t must have {self.dim} entries, one for each axis, got {len(t)}")
        steps = [(axis, self._steps(order, self._reach(reach))) for axis, reach in enumerate(t) if reach]
        return self._estimate(self._mixed_differences(self._values, order, steps, _float(p, "p")).max())

    def besov_norm(self, s: Any, p: Any, q: Any) -> Estimate:
        """‖f‖_p + |f|_{B^s_{p,q}}."""
        s, p, q = float(positive(s, "s")), _float(p, "p"), _float(q, "q")
        lengths, sizes = self._moduli(self._values, self._order(math.floor(s) + 1), p, math.inf)
        return self._estimate(self._norm(self._values, p) + _integrate(sizes, lengths / self.side, s, q))

    def mixed_besov_norm(self, s: Any, p: Any, q: Any) -> Estimate:
        """‖f‖_p plus the mixed seminorm of every non-empty set of axes."""
        s, p, q = float(positive(s, "s")), _float(p, "p"), _float(q, "q")
        order = self._order(math.floor(s) + 1)
        steps, total = self._steps(order, math.inf), self._norm(self._values, p)
        for count in range(1, self.dim + 1):
            for axes in itertools.combinations(range(self.dim), count):
                sizes = self._mixed_differences(self._values, order, [(axis, steps) for axis in axes], p)
                for axis in range(count):
                    sizes = np.maximum.accumulate(sizes, axis=axis)
                for _ in axes:
                    sizes = _integrate(sizes, np.array(steps) / self.side, s, q)
                total += float(sizes)
        return self._estimate(total)

    def sobolev_norm(self, order: int, p: Any) -> Estimate:
        """(Σ_{|a|≤l} ‖D^a f‖_p^p)^{1/p}."""
        p, orders = _float(p, "p"), range(self._order(order, least=0) + 1)
        norms = [self._norm(array, p, array.size) for total in orders for array in self._derivatives(total)]
        return self._estimate(self._norm(np.array(norms), p, 1))

    def holder_norm(self, s: Any) -> Estimate:
        """max_{|a|≤l} ‖D^a f‖_∞ + max_{|a|=l} sup |D^a f(x) − D^a f(y)|/|x − y|^{s−l}, with l = ⌊s⌋."""
        order, rest = divmod(positive(s, "s"), 1)
        if not rest:
            raise InputError(
                f"a Hölder exponent must not be an integer, got {order}; use the Sobolev norm at p = inf"
            )
        moduli = (
            self._moduli(array, 1, math.inf, math.inf) for array in self._derivatives(self._order(order + 1) - 1)
        )
        seminorm = max(_integrate(sizes, lengths / self.side, float(rest), math.inf) for lengths, sizes in moduli)
        return self._estimate(self.sobolev_norm(order, math.inf).value + seminorm)

    def total_variation(self) -> Estimate:
        """∫|∇f|, with the Euclidean length."""
        ends = [np.take(self._values, [-1], axis) for axis in range(self.dim)]
        steps = [np.diff(self._values, axis=axis, append=end) for axis, end in enumerate(ends)]
        return self._estimate(self.side * np.linalg.norm(steps, axis=0).mean())

    def _estimate(self, value: Any) -> Estimate:
        return Estimate(float(value), self._values.size)

    def _order(self, order: int, least: int = 1) -> int:
        if (order := require_integer("order", order, least)) >= self.side:
            raise InputError(f"differences of order {order} need at least {(order + 1) ** self.dim} samples")
        return order

    def _reach(self, t: Any) -> float:
        """A length in cells."""
        if (length := positive(t, "t")) * self.side < 1:
            raise InputError(f"t = {brief(length)} is below the grid's spacing 1/{self.side}; take more samples")
        return float(min(length, self.dim) * self.side)

    def _steps(self, order: int, reach: float, side: int | None = None) -> list[int]:
        longest = int(min(reach, ((side or self.side) - 1) // order))
        count = math.ceil(_STEPS_AN_OCTAVE * math.log2(max(longest, 1))) + 1
        return np.unique(np.geomspace(1, longest, count).round().astype(int)).tolist() if longest else []

    def _norm(self, array: Floats, p: float, cells: int | None = None) -> float:
        sizes = np.abs(array)
        if not (top := float(sizes.max(initial=0))) or p == math.inf:
            return top
        sizes /= top
        sizes **= p
        return float(top * (sizes.sum() / (cells or self._values.size)) ** (1 / p))

    def _derivatives(self, total: int) -> Iterator[Floats]:
        for axes in itertools.combinations_with_replacement(range(self.dim), total):
            array = self._values
            for axis in axes:
                array = np.diff(array, axis=axis) * self.side
            yield array

    def _moduli(self, array: Floats, order: int, p: float, reach: float) -> tuple[Floats, Floats]:
        """Lengths of steps in cells, in rising order, and the modulus at each."""
        largest: dict[float, float] = {}
        for direction in _directions(self.dim):
            unit = math.hypot(*direction)
            for step in self._steps(order, reach / unit, min(array.shape)):
                size = self._norm(_difference(array, order, [step * sign for sign in direction]), p)
                largest[step * unit] = max(size, largest.get(step * unit, 0))
        lengths, sizes = np.transpose(sorted(largest.items()))
        return lengths, np.maximum.accumulate(sizes)

    def _mixed_differences(
        self, array: Floats, order: int, steps: list[tuple[int, list[int]]], p: float
    ) -> Floats:
        """The norm of the mixed difference for each choice of a step along each axis."""
        if not steps:
            return np.array(self._norm(array, p))
        (axis, lengths), *others = steps
        shifts = ([length * (own == axis) for own in range(self.dim)] for length in lengths)
        return np.array(
            [self._mixed_differences(_difference(array, order, by), order, others, p) for by in shifts]
        )


def _float(value: Any, name: str) -> float:
    return float(exponent(value, name))


def _directions(dim: int) -> set[tuple[int, ...]]:
    """The axes, the diagonals of their planes, and the main diagonal."""
    axes = np.eye(dim, dtype=int)
    planar = (a + sign * b for a, b in itertools.combinations(axes, 2) for sign in (1, -1))
    return {tuple(direction.tolist()) for direction in (*axes, *planar, axes.sum(axis=0))}


def _difference(array: Floats, order: int, shift: Sequence[int]) -> Floats:
    ahead = tuple(slice(max(by, 0), min(by, 0) or None) for by in shift)
    behind = tuple(slice(max(-by, 0), min(-by, 0) or None) for by in shift)
    for _ in range(order):
        array = array[ahead] - array[behind]
    return array


def _integrate(moduli: Floats, lengths: Floats, s: float, q: float) -> Any:
    """(∫ (t^−s ω)^q dt/t)^{1/q} along the last axis: trapezoids in log t, then a constant ω."""
    values = moduli * lengths**-s
    if q == math.inf:
        return values.max(axis=-1)
    top = values.max() or 1.0
    powers = (values / top) ** q
    return top * (np.trapezoid(powers, np.log(lengths), axis=-1) + powers[..., -1] / (s * q)) ** (1 / q)
