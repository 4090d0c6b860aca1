"""What a network is compared with, and where."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from besovcheck_properties.oracles.truncated_powers import cardinal_bspline
from besovcheck_reference.exact import Extended, brief
from besovcheck_reference.networks.network import Network

Point = tuple[Fraction, ...]


@dataclass(frozen=True)
class Box:
    """A product of closed intervals. A side may be a single point, or reach to ±inf."""

    sides: tuple[tuple[Extended, Extended], ...]

    @classmethod
    def cube(cls, dim: int, low: Extended = Fraction(0), high: Extended = Fraction(1)) -> Self:
        return cls(((low, high),) * dim)

    @classmethod
    def everywhere(cls, dim: int) -> Self:
        return cls.cube(dim, -math.inf, math.inf)

    @property
    def dim(self) -> int:
        return len(self.sides)

    def with_side(self, axis: int, low: Extended, high: Extended) -> "Box":
        return Box((*self.sides[:axis], (low, high), *self.sides[axis + 1 :]))

    def __contains__(self, point: Sequence[Fraction]) -> bool:
        return all(low <= x <= high for x, (low, high) in zip(point, self.sides, strict=True))

    def __str__(self) -> str:
        sides = [
            "ℝ" if (low, high) == (-math.inf, math.inf) else f"[{brief(low)}, {brief(high)}]"
            for low, high in self.sides
        ]
        return f"{sides[0]}^{self.dim}" if self.dim > 1 and len(set(sides)) == 1 else " × ".join(sides)


@dataclass(frozen=True)
class Polynomial:
    """A sum of monomials, each keyed by its powers of x_1 … x_dim."""

    dim: int
    terms: Mapping[tuple[int, ...], Fraction]

    @classmethod
    def constant(cls, dim: int, value: Fraction = Fraction(0)) -> Self:
        return cls(dim, {(0,) * dim: value} if value else {})

    @classmethod
    def square(cls) -> Self:
        return cls(1, {(2,): Fraction(1)})

    @classmethod
    def product(cls, dim: int) -> Self:
        return cls(dim, {(1,) * dim: Fraction(1)})

    def exact(self, points: Sequence[Point]) -> list[Fraction]:
        return [
            sum(
                (weight * math.prod(map(pow, point, powers)) for powers, weight in self.terms.items()),
                Fraction(),
            )
            for point in points
        ]


@dataclass(frozen=True)
class TensorBSpline:
    """N_degree(x_1) ⋯ N_degree(x_dim), for degree ≥ 1."""

    dim: int
    degree: int

    @property
    def outside(self) -> list[Box]:
        """The half-spaces that together hold every point where it is 0."""
        rays = ((-math.inf, Fraction(0)), (Fraction(self.degree + 1), math.inf))
        return [Box.everywhere(self.dim).with_side(axis, *ray) for axis in range(self.dim) for ray in rays]

    def exact(self, points: Sequence[Point]) -> list[Fraction]:
        return [
            math.prod((cardinal_bspline(self.degree, x) for x in point), start=Fraction(1)) for point in points
        ]


@dataclass(frozen=True)
class OtherNetwork:
    network: Network

    @property
    def dim(self) -> int:
        return self.network.inputs

    def exact(self, points: Sequence[Point]) -> list[Fraction]:
        return [value for (value,) in self.network.exact(points)]


Target = Polynomial | TensorBSpline | OtherNetwork
