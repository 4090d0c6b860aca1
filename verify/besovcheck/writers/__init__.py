"""Writing networks (docs/formats.md)."""

from typing import Any

import numpy as np

from besovcheck.destination import format_for
from besovcheck.loaders import load
from besovcheck.writers.dense import DENSE_FORMATS, require_dense_size
from besovcheck_reference.errors import InputError, import_extra
from besovcheck_reference.files import PathLike, replacing
from besovcheck_reference.networks.json_file import write_json
from besovcheck_reference.networks.network import Network

DTYPES = ("float64", "float32")
_FORMATS = {".json": None, **DENSE_FORMATS}


def check_network_path(path: PathLike) -> None:
    """Refuse a path that `save` could not write, before any work is spent on the network."""
    if (dense := format_for(path, _FORMATS)) and dense.extra:
        import_extra(dense.extra, dense.extra)


def save(network: Any, path: PathLike, dtype: str | None = None) -> Network:
    """Write a network in the format that the suffix names, and return what was written.

    That is the very same object if no weight was rounded. JSON is exact unless `dtype` is given; the other
    formats hold float64 unless `dtype` is "float32".
    """
    if dtype is not None and dtype not in DTYPES:
        raise InputError(f"dtype must be {' or '.join(DTYPES)}, got {dtype!r}")
    check_network_path(path)
    exact = load(network)
    if (dense := format_for(path, _FORMATS)) is None:
        written = _rounded(exact, dtype) if dtype else exact
        write_json(written, path)
        return written
    dtype = dtype or DTYPES[0]
    require_dense_size(exact, np.dtype(dtype).itemsize, path)
    written = _rounded(exact, dtype)
    with replacing(path) as scratch:
        dense.write([layer.dense(dtype) for layer in written.layers], scratch)
    return written


def _rounded(network: Network, dtype: str) -> Network:
    if network.size.magnitude > float(np.finfo(dtype).max):
        raise InputError(f"a weight is too large for {dtype}; a .json file holds it exactly")
    rounded = network.rounded(dtype)
    return network if rounded == network else rounded
