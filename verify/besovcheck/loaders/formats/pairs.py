"""A list of (weight, bias) pairs, of lists or of numpy, SciPy or torch arrays."""

from collections.abc import Iterable, Iterator
from typing import Any

from besovcheck.loaders.arrays import layer_of
from besovcheck_reference.networks.network import Network


def accepts(source: object) -> bool:
    return isinstance(source, list | tuple | Iterator)


def read(pairs: Iterable[Any], inputs: object) -> Network:
    return Network.from_arrays(pairs, layer_of)
