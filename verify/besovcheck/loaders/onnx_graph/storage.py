"""The numbers that an ONNX file stores, inside it or beside it."""

import math
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from besovcheck.loaders.arrays import require_cells, widened
from besovcheck.loaders.lowering.tensors import Tensor
from besovcheck_reference.errors import InputError


def stored_array(tensor: onnx.TensorProto | onnx.SparseTensorProto, folder: Path) -> Tensor:
    require_cells(tensor.dims)
    if isinstance(tensor, onnx.SparseTensorProto):
        return _densified(tensor, folder)
    try:
        if min(tensor.dims, default=0) < 0:
            raise ValueError("a side is negative")
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            held = onnx.TensorProto(
                dims=tensor.dims, data_type=tensor.data_type, raw_data=_external(tensor, folder)
            )
            array = widened(numpy_helper.to_array(held))
        else:
            array = widened(numpy_helper.to_array(tensor))
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"cannot read the tensor {tensor.name!r}: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"the tensor {tensor.name!r} holds {array.dtype}, not real numbers")
    if array.dtype.kind == "f" and array.size and math.isnan(array.max()):
        raise InputError(f"the tensor {tensor.name!r} holds NaN")
    return array


def _densified(tensor: onnx.SparseTensorProto, folder: Path) -> Tensor:
    values, places = stored_array(tensor.values, folder), stored_array(tensor.indices, folder)
    dense = np.zeros(tuple(tensor.dims), values.dtype)
    dense[tuple(places.T) if places.ndim == 2 else np.unravel_index(places, dense.shape)] = values
    return dense


def _external(tensor: onnx.TensorProto, folder: Path) -> bytes:
    fields: dict[str, str] = {entry.key: entry.value for entry in tensor.external_data}
    location = fields.get("location", "")
    path = (folder / location).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise InputError(f"its external data {location!r} lies outside the model's folder")
    if not path.is_file():
        raise InputError(f"its external data {location!r} is missing; keep that file beside the model")
    offset = int(fields.get("offset", 0))
    needed = math.prod(tensor.dims) * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
    if int(fields.get("length", needed)) != needed or not 0 <= offset <= path.stat().st_size - needed:
        raise InputError(f"its external data {location!r} is cut short, or belongs to another model")
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(needed)
