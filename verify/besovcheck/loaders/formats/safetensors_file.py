"""A safetensors file."""

from pathlib import Path
from typing import Any

import numpy as np

from besovcheck_reference.errors import InputError, import_extra
from besovcheck_reference.networks.network import Network

SUFFIXES = (".safetensors",)
_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "BOOL": "?"}
_DTYPES |= {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)}


def read(path: Path, inputs: object) -> Network:
    from besovcheck.loaders.named_tensors import network_of

    safetensors = import_extra("safetensors", "safetensors")
    try:
        stored = sorted(safetensors.deserialize(path.read_bytes()))
    except safetensors.SafetensorError as error:
        raise InputError(f"it is not a safetensors file, or it is cut short: {error}") from None
    return network_of({name: _array(name, tensor) for name, tensor in stored}, keeps_order=False)


def _array(name: str, tensor: dict[str, Any]) -> Any:
    if tensor["dtype"] not in _DTYPES:
        raise InputError(f"{name!r} holds {tensor['dtype']} numbers, which cannot be read")
    array = np.frombuffer(tensor["data"], _DTYPES[tensor["dtype"]]).reshape(tensor["shape"])
    # numpy has no bfloat16, which is the upper half of a float32.
    return (array.astype(np.uint32) << 16).view(np.float32) if tensor["dtype"] == "BF16" else array
