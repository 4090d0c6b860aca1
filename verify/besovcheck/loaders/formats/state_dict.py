"""A state_dict, or a checkpoint around one: live, or in a file that is read as weights only."""

import pickle
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from besovcheck.loaders.formats import pairs
from besovcheck_reference.errors import InputError, import_extra
from besovcheck_reference.networks.network import Network

SUFFIXES = (".pt", ".pth", ".ckpt", ".bin", ".tar", ".pt2")
_MAX_NESTING = 4


def accepts(source: object) -> bool:
    return isinstance(source, Mapping)


def read(source: Path | Mapping[Any, Any], inputs: object) -> Network:
    from besovcheck.loaders.named_tensors import network_of

    checkpoint = _unpickled(source) if isinstance(source, Path) else source
    if isinstance(checkpoint, list | tuple):
        return pairs.read(checkpoint, inputs)
    if not isinstance(checkpoint, Mapping):
        raise InputError(f"it holds a {type(checkpoint).__name__}, not a state_dict")
    found = dict(_state_dicts(checkpoint, ""))
    if len(found) > 1:
        raise InputError(
            f"it holds several sets of weights: {', '.join(found)}; save one alone, as with "
            f"torch.save(checkpoint{next(iter(found))}, 'weights.pt')"
        )
    place, weights = found.popitem() if found else ("", checkpoint)
    network = network_of(weights, keeps_order=True)
    if not place:
        return network
    return replace(network, notes=(f"The weights were taken from checkpoint{place}.", *network.notes))


def _state_dicts(
    mapping: Mapping[Any, Any], place: str, depth: int = 0
) -> Iterator[tuple[str, Mapping[Any, Any]]]:
    """The mappings that hold a matrix. An optimiser's state has matrices too, beside its "param_groups"."""
    if "param_groups" in mapping or depth > _MAX_NESTING:
        return
    if any(getattr(value, "ndim", 0) >= 2 for value in mapping.values()):
        yield place, mapping
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _state_dicts(value, f"{place}[{key!r}]", depth + 1)


def _unpickled(path: Path) -> Any:
    def refusal(kind: str, opened: str) -> InputError:
        line = f"torch.save({opened.format(repr(str(path)))}, 'weights.pt')"
        return InputError(
            f"it holds {kind}, and opening that can run code; if you trust it, re-save it with {line}"
        )

    names = _archive_names(path)
    if path.suffix.lower() == ".pt2" or names & {"archive_format", "serialized_exported_program.json"}:
        raise refusal("an exported program", "torch.export.load({}).state_dict")
    if "constants.pkl" in names:
        raise refusal("TorchScript", "torch.jit.load({}).state_dict()")
    torch = import_extra("torch", "torch")
    file = path.open("rb")
    try:
        with file, warnings.catch_warnings(action="ignore"), torch.sparse.check_sparse_tensor_invariants():
            return torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        if not isinstance(error, pickle.UnpicklingError) or "GLOBAL" not in str(error):
            raise InputError("it is not a file that torch.save wrote, or it is cut short") from None
        raise InputError(
            f"{refusal('a pickled module or other objects', 'torch.load({}, weights_only=False).state_dict()')}; "
            "for a checkpoint, write the key of its weights in place of .state_dict()"
        ) from None


def _archive_names(path: Path) -> set[str]:
    from besovcheck.loaders.archives import open_archive

    with path.open("rb") as file:
        if file.read(2) != b"PK":  # torch's format before 1.6 is no archive
            return set()
    with open_archive(path) as archive:
        return {name.rpartition("/")[2] for name in archive.namelist()}
