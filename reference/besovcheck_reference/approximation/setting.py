"""A function's space and the norm of the error, with the conditions that the theorems set on them."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import Extended, brief
from besovcheck_reference.spaces.exponents import exponent, gap, positive, reciprocal
from besovcheck_reference.splines.cardinal import MAX_DEGREE

MAX_DIM = 100


@dataclass(frozen=True)
class Setting:
    """Splines of degree m, for a function of B^s_{p,q} or MB^s_{p,q} on [0,1]^d, with the error in L^r."""

    dim: int
    degree: int
    smoothness: Fraction
    p: Extended
    r: Extended
    mixed: bool

    @classmethod
    def read(cls, dim: int, degree: int, smoothness: object, p: object, r: object, mixed: bool) -> Self:
        """From numbers as users give them. Truncation needs s > δ and nothing more."""
        dim, degree = require_integer("dim", dim, 1, MAX_DIM), require_integer("degree", degree, 0, MAX_DEGREE)
        setting = cls(
            dim, degree, positive(smoothness, "smoothness"), exponent(p, "p"), exponent(r, "r"), bool(mixed)
        )
        setting._require_above(setting.delta, "(1/p − 1/r)₊", reciprocal(setting.r), "to embed the space in L^r")
        return setting

    @property
    def scale(self) -> int:
        """A level of weight w has about 2^(scale·w) terms."""
        return 1 if self.mixed else self.dim

    @property
    def delta(self) -> Fraction:
        """δ: the smoothness that is lost in going from L^p to L^r."""
        return self.scale * gap(self.p, self.r)

    @property
    def inverse_nu(self) -> Fraction:
        """1/ν = 2δ/(s − δ), which is 0 where nothing is gained by adapting."""
        return 2 * self.delta / (self.smoothness - self.delta)

    def require_decomposable(self) -> None:
        """The conditions under which a function's norm bounds that of its coefficients."""
        self._require_above(
            self.scale * gap(self.p, 1), "(1/p − 1)₊", Fraction(1), "for a linear P_k to be bounded"
        )
        spare = min(Fraction(0), reciprocal(self.p) - 1)
        if self.smoothness >= (limit := self.degree + spare):
            lower = f", or a smoothness below {brief(limit)}" if limit > 0 else ""
            raise InputError(
                f"the decomposition needs s < min(m, m − 1 + 1/p), which is {brief(limit)}, got s = "
                f"{brief(self.smoothness)}; take degree {math.floor(self.smoothness - spare) + 1}{lower}"
            )

    def _require_above(self, limit: Fraction, formula: str, inverse: Fraction, purpose: str) -> None:
        if self.smoothness <= limit:
            least_p = 1 / (inverse + self.smoothness / self.scale)
            raise InputError(
                f"need s > {'' if self.mixed else 'd'}{formula} {purpose}, got s = {brief(self.smoothness)}; "
                f"take a smoothness above {brief(limit)}, or p above {brief(least_p)}"
            )
