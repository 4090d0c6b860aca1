"""A live torch module."""

import sys
from typing import Any

from besovcheck.loaders.formats import pairs
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network


def accepts(source: object) -> bool:
    return "torch" in sys.modules and isinstance(source, sys.modules["torch"].nn.Module)


def read(module: Any, inputs: object) -> Network:
    names = [type(part).__name__.removeprefix("Sparse") for part in getattr(module, "__iter__", list)()]
    if names != ["Linear", "ReLU"] * (len(names) // 2) + ["Linear"]:
        raise InputError("the module is not a Sequential of Linear and ReLU in turn")
    return pairs.read([(part.weight, part.bias) for part in list(module)[::2]], inputs)
