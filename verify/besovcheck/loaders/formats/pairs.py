"""A list of (weight, bias) pairs, of lists or of numpy, SciPy or torch arrays."""

from collections.abc import Iterable, Iterator
from typing import Any

from besovcheck.loaders.arrays import layer_of
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network


def accepts(source: object) -> bool:
    return isinstance(source, list | tuple | Iterator)


def read(pairs: Iterable[Any], inputs: object) -> Network:
    layers = []
    for number, pair in enumerate(pairs, start=1):
        try:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InputError(f"expected a (weight, bias) pair, got {type(pair).__name__}")
            layers.append(layer_of(*pair))
        except InputError as error:
            raise InputError(f"layer {number}: {error}") from None
    return Network(tuple(layers))
