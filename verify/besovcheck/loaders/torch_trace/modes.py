"""Watching every operator that a forward pass runs. Hooks, overrides and plain Python all run as they are."""

import math
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from besovcheck.loaders.lowering.tensors import Tensor
from besovcheck.loaders.torch_trace.memory import Memory
from besovcheck.loaders.torch_trace.operators import MOVES, OPERATORS, SHAPE_ONLY, VIEWS
from besovcheck_reference.errors import InputError

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_READS_VALUES = "forward reads the values of its input, as in `if x > 0`, .item() or .numpy(); no fixed graph does"
_ESCAPES = frozenset(
    {"__array__", "__bool__", "__dlpack__", "apply_", "data_ptr", "item", "map_", "numpy", "storage", "tolist"}
)


class Escapes(TorchFunctionMode):
    """Refuses the ways of reading a tensor that pass through no operator."""

    def __init__(self, tracer: "Tracer") -> None:
        super().__init__()
        self._tracer = tracer

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        # torch.tensor([x[0], x[1]]) reads each of its entries as a number.
        lists = [given for given in args if isinstance(given, list | tuple)] if name.endswith("tensor") else []
        if any(map(self._tracer.memory.varies, _tensors(args[:1] if name in _ESCAPES else lists))):
            raise self._tracer.refuse(_READS_VALUES)
        return func(*args, **kwargs or {})


class Tracer(TorchDispatchMode):
    """Runs each operator for real, which settles shapes and aliasing, and beside that on affine forms."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.memory = Memory()
        self.refusal: InputError | None = None
        """Kept, because forward may catch the error and go on."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Otherwise the first operator imports torch's compiler, which takes longer than importing torch.
        return False

    def refuse(self, cause: str) -> InputError:
        self.refusal = self.refusal or InputError(cause)
        return self.refusal

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        # In inference mode, operators that are made of others arrive whole.
        if torch._C._dispatch_has_kernel_for_dispatch_key(func.name(), _COMPOSITE):
            with self:
                return func._op_dk(_COMPOSITE, *args, **kwargs)
        try:
            with torch._C.DisableTorchFunction():
                return self._run(func, args, kwargs)
        except InputError as error:
            raise self.refuse(f"the operator {func.overloadpacket.__name__}: {error}") from None

    def _run(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        name, schema = func.overloadpacket.__name__, func._schema.arguments
        given = {part.name: part.default_value for part in schema}
        given |= dict(zip(given, args, strict=False)) | kwargs
        operands = _tensors(given.values())
        if torch.Tag.nondeterministic_seeded in func.tags:
            raise InputError("it draws random numbers, as dropout does in training mode; call .eval()")
        written = _tensors(given[part.name] for part in schema if part.alias_info and part.alias_info.is_write)
        if not all(map(self.memory.is_temporary, written)):
            raise InputError(
                "it changes the module's own state, as batch norm does in training mode; call .eval()"
            )
        varying = [operand for operand in operands if self.memory.varies(operand)]
        is_view = name in VIEWS and func is not torch.ops.aten.view.dtype
        is_computed = bool(varying) and not is_view and name not in SHAPE_ONLY
        entries = self._entries(func, args, kwargs, given) if is_computed else None
        result = func(*args, **kwargs)
        outputs = _tensors([result])
        for output in outputs:
            self.memory.record(output, [] if name == "lift_fresh" else operands)
        if "empty" in name and outputs[0].is_floating_point() and outputs[0].layout == torch.strided:
            outputs[0].fill_(math.nan)
        if is_computed:
            for operand in varying:
                _require_no_rounding(operand.dtype, outputs[0].dtype)
            # Further outputs, such as the places of a maximum, are refused if they are ever read.
            for place, output in enumerate(outputs):
                self.memory.write(output, math.nan if place else entries)
        return result

    def _entries(self, func: Any, args: Any, kwargs: dict[str, Any], given: dict[str, Any]) -> Tensor:
        name = func.overloadpacket.__name__.removesuffix("_")
        if name == "_local_scalar_dense":
            raise self.refuse(_READS_VALUES)
        if name in MOVES and not given.get("accumulate"):
            return self._moved(func, args, kwargs)
        if name not in OPERATORS:
            hint = "; write branches with relu, clamp or maximum" if name in ("gt", "ge", "lt", "le") else ""
            raise InputError(f"it is not piecewise linear, or not among those that can be read{hint}")
        return OPERATORS[name](SimpleNamespace(**tree_map_only(torch.Tensor, self.memory.read, given)))

    def _moved(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Tensor:
        """Run the operator on labels: the n-th entry is n·i, which leaves the real numbers to fill values."""
        table: list[Any] = [None]
        is_write = func.overloadpacket.__name__.endswith("_")

        def labels(tensor: torch.Tensor) -> torch.Tensor:
            is_index = not tensor.is_floating_point() and func.overloadpacket.__name__ not in (
                "cat",
                "stack",
                "copy_",
            )
            entries = self.memory.read(tensor.to(args[0].dtype) if is_write and is_constant(tensor) else tensor)
            if is_index:
                return tensor
            numbers = torch.arange(len(table), len(table) + tensor.numel(), dtype=torch.float64)
            table.extend(entries.ravel().tolist())
            return (numbers * 1j).reshape(tensor.shape)

        def is_constant(tensor: torch.Tensor) -> bool:
            return tensor.is_floating_point() and not self.memory.varies(tensor)

        options = {key: value for key, value in kwargs.items() if key not in ("dtype", "device")}
        labelled, options = tree_map_only(torch.Tensor, labels, (args, options))
        moved: Tensor = func(*labelled, **options).numpy()
        entries = np.fromiter(table, object, len(table))[moved.imag.astype(np.int64).ravel()]
        return np.where(moved.imag == 0, moved.real.astype(object), entries.reshape(moved.shape))


def _tensors(values: Iterable[Any]) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(list(values)) if isinstance(leaf, torch.Tensor)]


def _require_no_rounding(source: torch.dtype, result: torch.dtype) -> None:
    if result != source and not (result.is_floating_point and result.itemsize > source.itemsize):
        raise InputError(
            f"a cast from {source} to {result} rounds a computed value, which is not piecewise linear"
        )
