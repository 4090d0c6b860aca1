"""The formats that hold whole matrices of floats."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.errors import InputError
from besovcheck_reference.files import PathLike
from besovcheck_reference.networks.network import Network

MAX_DENSE_BYTES = 2**30
_ONNX_OPSET, _ONNX_IR_VERSION = 13, 7  # old enough for every runtime and verifier in use

Pairs = list[tuple[NDArray[Any], NDArray[Any]]]


class DenseFormat(NamedTuple):
    write: Callable[[Pairs, Path], None]
    extra: str | None = None


def require_dense_size(network: Network, itemsize: int, path: PathLike) -> None:
    size = itemsize * sum(layer.shape[0] * (layer.shape[1] + 1) for layer in network.layers)
    if size > MAX_DENSE_BYTES:
        raise InputError(
            f"cannot write {path}: with its zeros the network takes {size / 2**30:.3g} GiB, past the limit of "
            f"{MAX_DENSE_BYTES // 2**30} GiB; a .json file holds only the non-zero weights"
        )


def _state_dict(pairs: Pairs) -> dict[str, Any]:
    """Under the names that Sequential(Linear, ReLU, Linear, …) gives them."""
    return {
        f"{2 * place}.{name}": array
        for place, pair in enumerate(pairs)
        for name, array in zip(("weight", "bias"), pair, strict=True)
    }


def _write_onnx(pairs: Pairs, path: Path) -> None:
    from onnx import helper, numpy_helper

    nodes, value = [], "x"
    for place in range(0, 2 * len(pairs), 2):
        if place:
            nodes.append(helper.make_node("Relu", [value], [value := f"h{place}"], f"relu{place - 1}"))
        operands = [value, f"{place}.weight", f"{place}.bias"]
        value = "y" if place == 2 * len(pairs) - 2 else f"z{place}"
        nodes.append(helper.make_node("Gemm", operands, [value], f"linear{place}", transB=1))
    kind = helper.np_dtype_to_tensor_dtype(pairs[0][0].dtype)
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("x", kind, ["batch", pairs[0][0].shape[1]])],
        [helper.make_tensor_value_info("y", kind, ["batch", pairs[-1][0].shape[0]])],
    )
    model = helper.make_model(
        graph,
        producer_name="besovcheck",
        ir_version=_ONNX_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _ONNX_OPSET)],
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(array, name) for name, array in _state_dict(pairs).items()
    )
    path.write_bytes(model.SerializeToString())


def _write_safetensors(pairs: Pairs, path: Path) -> None:
    from safetensors.numpy import save

    path.write_bytes(save(_state_dict(pairs), {"format": "pt", "activation": "relu"}))


def _write_torch(pairs: Pairs, path: Path) -> None:
    import io

    import torch

    # torch reports a full disk as a RuntimeError, so Python does the writing.
    torch.save({name: torch.from_numpy(array) for name, array in _state_dict(pairs).items()}, held := io.BytesIO())
    path.write_bytes(held.getbuffer())


def _write_npz(pairs: Pairs, path: Path) -> None:
    with path.open("wb") as file:
        np.savez_compressed(file, **_state_dict(pairs))


DENSE_FORMATS = {
    ".onnx": DenseFormat(_write_onnx, "onnx"),
    ".safetensors": DenseFormat(_write_safetensors, "safetensors"),
    ".pt": DenseFormat(_write_torch, "torch"),
    ".pth": DenseFormat(_write_torch, "torch"),
    ".npz": DenseFormat(_write_npz),
}
