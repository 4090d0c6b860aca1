"""A live torch module."""

import sys
from typing import Any

from besovcheck_reference.networks.network import Network


def accepts(source: object) -> bool:
    return "torch" in sys.modules and isinstance(source, sys.modules["torch"].nn.Module)


def read(module: Any, inputs: int | tuple[int, ...] | None) -> Network:
    from besovcheck.loaders.torch_trace.module import read_module

    return read_module(module, inputs)
