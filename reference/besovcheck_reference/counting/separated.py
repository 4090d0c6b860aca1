"""Explicit families in Φ(L,W,S,B) whose members are more than 2t apart, so that no ball of radius t holds two."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from besovcheck_reference.counting.covering import covering_class
from besovcheck_reference.counting.sparse_grid import locate_rank
from besovcheck_reference.declaration import takes
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network


@dataclass(frozen=True)
class SeparatedFamily:
    """The networks x ↦ B^{depth−1}(a_0 + a_1x_1 + … + a_dx_d), with at most `used` non-zero a_i.

    Each a_i is a multiple of B/steps in [−B,B], and is not negative if a ReLU follows. Two members differ at 0 if
    their a_0 do, and else at a unit vector, by at least B^depth/steps. They are ranked from the constants on.
    """

    inputs: int
    depth: int
    used: int
    magnitude: Fraction
    steps: int

    @property
    def points(self) -> list[tuple[Fraction, ...]]:
        """Where the members are told apart."""
        return [tuple(Fraction(axis == one) for axis in range(self.inputs)) for one in range(-1, self.inputs)]

    @cached_property
    def size(self) -> int:
        return sum(self._counts())

    def __getitem__(self, rank: int) -> Network:
        if not 0 <= rank < self.size:
            raise IndexError("separated family index out of range")
        count, rank = locate_rank(iter(self._counts()), rank)
        choice, digits = divmod(rank, self._values**count)
        head = [Fraction(0)] * (self.inputs + 1)
        for left in range(count, 0, -1):
            # The combinatorial number system: the highest place first.
            place = max(place for place in range(self.inputs + 1) if math.comb(place, left) <= choice)
            choice -= math.comb(place, left)
            digits, digit = divmod(digits, self._values)
            negative, multiple = divmod(digit, self.steps)
            head[place] = (-1) ** negative * (multiple + 1) * self.magnitude / self.steps
        gain = Layer.from_dense([[self.magnitude]])
        return Network((Layer.from_dense([head[1:]], head[:1]), *[gain] * (self.depth - 1)))

    @property
    def _values(self) -> int:
        return self.steps * (2 if self.depth == 1 else 1)

    def _counts(self) -> list[int]:
        return [math.comb(self.inputs + 1, count) * self._values**count for count in range(self.used + 1)]


@takes("exact")
def separated_family(depth: int, width: int, nonzeros: int, magnitude: Any, radius: Any) -> SeparatedFamily:
    """The largest `SeparatedFamily` in Φ(L,W,S,B) whose members are more than 2t apart on [0,1]^W.

    >>> family = separated_family(1, 1, 1, 5, 1)
    >>> family.size, [str(family[rank](0)) for rank in range(5)]
    (9, ['0', '5/2', '5', '-5/2', '-5'])
    """
    size, radius = covering_class(depth, width, nonzeros, magnitude, radius)
    families = (
        SeparatedFamily(
            size.width,
            layers,
            min(size.nonzeros - layers + 1, size.width + 1),
            size.magnitude,
            math.ceil(size.magnitude**layers / (2 * radius)) - 1,
        )
        for layers in range(1, min(size.depth, size.nonzeros + 1) + 1)
    )
    return max(families, key=lambda family: family.size)
