"""Reading networks exactly (docs/formats.md).

Each module of `formats` reads one kind of source, with `read(source, inputs) -> Network`. A reader of files lists
its `SUFFIXES`, and a reader of live objects defines `accepts(source)`. None imports anything heavy at the top.
"""

import importlib
import os
import pkgutil
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from besovcheck.loaders import formats
from besovcheck_reference.errors import InputError, MissingExtraError
from besovcheck_reference.networks.network import Network

MAX_FILE_BYTES = 2**31

Inputs = int | tuple[int, ...] | None
"""The number of inputs, or the whole shape of one input, for a source that does not say."""


class Loaded(NamedTuple):
    network: Network
    notes: tuple[str, ...]
    """What was assumed or lowered, in sentences for the user."""


def load(source: Any, inputs: Inputs = None) -> Network:
    """Read a file, a torch module, a state_dict, a scikit-learn MLP or a list of (weight, bias) pairs.

    `inputs` is needed only for a torch module whose layers do not show how many inputs it takes.

    >>> load([([[1], [-1]], None), ([[1, 1]], [0])])
    <Network 1 → 1, L=2 W=2 S=4 B=1>
    """
    if isinstance(source, Network):
        return source
    if isinstance(source, str | os.PathLike):
        return _load_file(Path(source), inputs)
    for reader in _readers():
        if hasattr(reader, "accepts") and reader.accepts(source):
            network: Network = reader.read(source, inputs)
            return network
    raise InputError(
        f"cannot read a network from a {type(source).__name__}; give a path, a torch module, a state_dict, "
        "a fitted scikit-learn MLP or a list of (weight, bias) pairs"
    )


def read(source: Any, inputs: Inputs = None) -> Loaded:
    network = load(source, inputs)
    return Loaded(network, network.notes)


def _readers() -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(formats.__path__):
        yield importlib.import_module(f"{formats.__name__}.{found.name}")


def _load_file(path: Path, inputs: Inputs) -> Network:
    readers = {suffix: reader for reader in _readers() for suffix in getattr(reader, "SUFFIXES", ())}
    try:
        size = path.stat().st_size
        if path.is_dir():
            raise InputError("it is a folder, not a network file")
        if (reader := readers.get(path.suffix.lower())) is None:
            raise InputError(
                f"the name of a network file ends in one of {', '.join(sorted(filter(None, readers)))}"
            )
        if size > MAX_FILE_BYTES:
            raise InputError(f"the file is past the limit of {MAX_FILE_BYTES // 2**30} GiB")
        if size == 0 and path.is_file():
            raise InputError("the file is empty")
        network: Network = reader.read(path, inputs)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except MissingExtraError:
        raise
    except InputError as error:
        named = str(error).startswith(f"cannot read {path}")
        raise InputError(str(error) if named else f"{path}: {error}") from None
    return network
