"""The cover behind the corrected Lemma 3: rounding a network to the centre of its ball."""

import itertools
from fractions import Fraction
from typing import Any

from besovcheck_reference.counting.covering import cell_count, covering_class
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network


@takes("exact")
def round_to_cover(network: Any, width: int, nonzeros: int, magnitude: Any, radius: Any) -> Network:
    """The member of the cover that is within `radius` of a network on [0,1]^d.

    The network, or list of (weight, bias) pairs, keeps its depth and is padded to the width. S′ places are fixed:
    its non-zero parameters, then the first of the others. Each moves to the middle of its cell of [−B,B].

    >>> round_to_cover([([["1/3"]], [0])], width=1, nonzeros=1, magnitude=5, radius=1)(1)
    Fraction(1, 2)
    """
    network = network if isinstance(network, Network) else Network.from_arrays(network)
    size, radius = covering_class(len(network.layers), width, nonzeros, magnitude, radius)
    if network.outputs != 1:
        raise InputError(f"the cover is of networks with one output, got {network.outputs}")
    if excess := network.size.excess_over(size):
        raise InputError(f"the network has {network.size}, outside {size} ({' and '.join(excess)} too large)")
    cells = cell_count(size.depth, size, radius)
    step = 2 * size.magnitude / cells

    def middle(value: Fraction) -> Fraction:
        return (min((value + size.magnitude) // step, cells - 1) + Fraction(1, 2)) * step - size.magnitude

    sides = [network.inputs, *[size.width] * (size.depth - 1), 1]
    spare, layers = size.nonzeros - network.size.nonzeros, []
    for layer, (columns, rows) in zip(network.layers, itertools.pairwise(sides), strict=True):
        # The bias is one more column.
        kept = {
            (row, column): value
            for row, (terms, bias) in enumerate(layer.units(Fraction))
            for column, value in (*terms, (columns, bias))
            if value
        }
        free = (place for place in itertools.product(range(rows), range(columns + 1)) if place not in kept)
        added = dict.fromkeys(itertools.islice(free, min(spare, rows * (columns + 1))), Fraction(0))
        spare -= len(added)
        rounded = {place: middle(value) for place, value in (kept | added).items()}
        bias = [rounded.pop((row, columns), 0) for row in range(rows)]
        layers.append(Layer.from_entries((rows, columns), [(*at, value) for at, value in rounded.items()], bias))
    return Network(tuple(layers))
