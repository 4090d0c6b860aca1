"""What a property's body may claim. Deciding a claim is the business of `besovcheck`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from flint import arb

from besovcheck_properties.targets import Box, Point, Target
from besovcheck_reference.networks.network import Network, Size

Real = Fraction | int | Callable[[], arb]
"""An exact number, or a function that encloses a number at flint's working precision."""


@dataclass(frozen=True)
class _Claim:
    what: str
    """The quantity, as a failure names it: "N_3(9/10)"."""
    at: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """Plain data that joins the witness if the claim fails."""


@dataclass(frozen=True)
class AtMost(_Claim):
    """found ≤ bound + tolerance."""

    found: Real
    bound: Real
    tolerance: Fraction = Fraction(0)
    may_tie: bool = False
    """Whether the two sides can be equal, which no enclosure decides. They then pass within a stated width."""


@dataclass(frozen=True)
class AtLeast(_Claim):
    """found ≥ bound − tolerance."""

    found: Real
    bound: Real
    tolerance: Fraction = Fraction(0)
    may_tie: bool = False


@dataclass(frozen=True)
class Equal(_Claim):
    """|found − wanted| ≤ tolerance."""

    found: Real
    wanted: Real
    tolerance: Fraction = Fraction(0)


@dataclass(frozen=True)
class Holds(_Claim):
    """A fact that is not a comparison of two numbers, decided exactly by the body."""

    holds: bool
    found: str
    required: str


@dataclass(frozen=True)
class WithinError(_Claim):
    """|network − target| ≤ eps on the whole box. The points are tried first, exactly."""

    network: Network
    target: Target
    eps: Fraction
    box: Box
    points: Sequence[Point] = ()


@dataclass(frozen=True)
class WithinSize(_Claim):
    """The network is in Φ(bound). Without a bound its size is only recorded."""

    network: Network
    bound: Size | None


@dataclass(frozen=True)
class Noted(_Claim):
    """Something learnt about the implementation, which joins the result's message. It claims nothing."""


Claim = AtMost | AtLeast | Equal | Holds | WithinError | WithinSize | Noted
