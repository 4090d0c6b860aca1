"""A network's units in exact numbers, without those that play no part."""

from besovcheck.provers.algebra.intervals import ZERO
from besovcheck.provers.algebra.rewriting import Unit
from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.network import Network


def live_units(network: Network) -> list[list[Unit]]:
    """Nothing reads a unit that is plainly 0, and a unit that the output does not read is left empty."""
    layers: list[list[Unit]] = []
    dead: set[int] = set()
    for layer in network.layers:
        units = layer.units(to_fmpq)
        if dead:
            units = [([term for term in terms if term[0] not in dead], bias) for terms, bias in units]
        dead = {place for place, (terms, bias) in enumerate(units) if not terms and bias <= ZERO}
        layers.append(units)
    read = {0}
    for units in reversed(layers):
        if len(read) < len(units):
            units[:] = [unit if place in read else ([], ZERO) for place, unit in enumerate(units)]
        read = {column for terms, _ in units for column, _ in terms}
    return layers
