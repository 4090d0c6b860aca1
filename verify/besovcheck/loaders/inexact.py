"""A network that stands for a function with irrational weights."""

from dataclasses import dataclass
from fractions import Fraction

from besovcheck_reference.networks.network import Network


@dataclass(frozen=True, repr=False)
class InexactNetwork(Network):
    slack: Fraction = Fraction(0)
    """At each x, each output is within slack·(1 + ‖x‖∞) of the source's."""


def slack_of(network: Network) -> Fraction:
    return network.slack if isinstance(network, InexactNetwork) else Fraction(0)
