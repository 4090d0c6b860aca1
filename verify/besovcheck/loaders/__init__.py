"""Reading networks exactly."""

import os
from typing import Any

from besovcheck_reference.networks.json_file import read_json
from besovcheck_reference.networks.network import Network


def load(source: Any) -> Network:
    """Read a network from a file or a list of (weight, bias) pairs."""
    if isinstance(source, Network):
        return source
    if isinstance(source, str | os.PathLike):
        return read_json(source)
    return Network.from_arrays(source)
