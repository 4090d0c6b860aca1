"""An ONNX file."""

from pathlib import Path

from besovcheck_reference.errors import import_extra
from besovcheck_reference.networks.network import Network

SUFFIXES = (".onnx",)


def read(path: Path, inputs: object) -> Network:
    import_extra("onnx", "onnx")
    from besovcheck.loaders.onnx_graph.model import read_model

    return read_model(path)
