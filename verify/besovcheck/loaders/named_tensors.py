"""Finding a stack of layers among named tensors, which say neither their order nor the activation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, pairwise, permutations
from typing import Any

import numpy as np

from besovcheck.loaders.arrays import Sparse, as_numbers, layer_of
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network

_ROLES = {"weight": "weight", "weights": "weight", "kernel": "weight", "w": "weight", "coef": "weight"}
_ROLES |= {"coefs": "weight", "bias": "bias", "biases": "bias", "b": "bias", "intercepts": "bias"}
_WRAPPERS = re.compile(r"^(?:(?:module|_orig_mod)\.)+")
_FIRST_WORDS = {"in", "inp", "input", "first"}
_LAST_WORDS = {"out", "output", "last", "final", "head", "classifier"}
_MAX_FAMILIES = 6
_LIVE = "pass the live module to besovcheck.load, or export it to ONNX"


@dataclass(eq=False)
class _Layer:
    name: str
    parts: dict[str, Any] = field(default_factory=dict)
    says_rows_are_outputs: bool | None = None

    def shape(self, transposed: bool) -> tuple[int, ...]:
        return tuple(self.parts["weight"].shape[:: -1 if transposed else 1])


def network_of(tensors: Mapping[Any, Any], keeps_order: bool) -> Network:
    """`keeps_order` tells whether the mapping lists the tensors in the order in which they were made."""
    if not tensors:
        raise InputError("it holds no tensors")
    arrays = {str(name): _array(name, tensor) for name, tensor in tensors.items()}
    is_positional = all(re.fullmatch(r"arr_[0-9]+", name) for name in arrays)
    layers = _positional_layers(arrays) if is_positional else _named_layers(_unpruned(arrays))
    layers, transposed = _arrangement(layers, keeps_order)
    _require_room_for_activations(layers)
    built = []
    for layer in layers:
        weight, bias = layer.parts["weight"], layer.parts.get("bias")
        try:
            built.append(
                layer_of(
                    weight.T if transposed else weight, bias.ravel() if isinstance(bias, np.ndarray) else bias
                )
            )
        except InputError as error:
            raise InputError(f"layer {layer.name!r}: {error}") from None
    names = [layer.name or "the only one" for layer in layers]
    order = ", ".join(names if len(names) <= 8 else [*names[:4], "…", *names[-2:]])
    notes = [f"The weights name no activation: assumed a plain stack ({order}) with ReLU after all but the last."]
    return Network(
        tuple(built), (*notes, *["The weights are stored (in, out), and were transposed."] * transposed)
    )


def _array(name: object, tensor: Any) -> Any:
    array = as_numbers(tensor)
    if not isinstance(array, Sparse) and (not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf"):
        raise InputError(f"{name!r} is not a tensor of real numbers")
    return array


def _natural(name: str) -> list[Any]:
    """A key that puts layer 2 before layer 10."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else part for at, part in enumerate(parts)]


def _unpruned(arrays: dict[str, Any]) -> dict[str, Any]:
    """torch.nn.utils.prune stores x as x_orig and x_mask."""
    whole = {}
    for name, array in arrays.items():
        stem, _, ending = name.rpartition("_")
        if (
            ending not in ("orig", "mask")
            or not {f"{stem}_orig", f"{stem}_mask"} <= arrays.keys()
            or stem in arrays
        ):
            whole[name] = array
        elif ending == "orig":
            mask = arrays[f"{stem}_mask"]
            if (
                Sparse in (type(array), type(mask))
                or mask.shape != array.shape
                or ((mask != 0) & (mask != 1)).any()
            ):
                raise InputError(f"'{stem}_mask' must hold 0 or 1 for each entry of {name!r}")
            with np.errstate(invalid="ignore"):
                whole[stem] = array * (mask != 0)
    return whole


def _positional_layers(arrays: dict[str, Any]) -> list[_Layer]:
    """arr_0, arr_1, …: each matrix followed by its bias, or all the matrices and then all the biases."""
    names = sorted(arrays, key=_natural)
    layers = {name: _Layer(name, {"weight": arrays[name]}) for name in names if len(arrays[name].shape) == 2}
    biases = [name for name in names if name not in layers]
    are_last = len(biases) == len(layers) and names[len(layers) :] == biases
    owners = names if are_last else [before for before, name in pairwise(["", *names]) if name not in layers]
    for name, owner in zip(biases, owners, strict=False):
        if owner not in layers:
            raise InputError(f"{name!r}, of shape {arrays[name].shape}, is no matrix and follows none")
        layers[owner].parts["bias"] = arrays[name]
    return list(layers.values())


def _named_layers(arrays: dict[str, Any]) -> list[_Layer]:
    layers: dict[str, _Layer] = {}
    for name, array in arrays.items():
        pieces = re.split(r"([A-Za-z]+)", _WRAPPERS.sub("", name).removesuffix(":0"))
        places = [at for at, piece in enumerate(pieces) if piece.lower() in _ROLES]
        # Whatever follows the role must be a number: weight_g and weight_v, for one, are not weights.
        if not places or places[-1] != len(pieces) - 2:
            raise InputError(f"{name!r} is neither a weight nor a bias, so this is no plain stack; {_LIVE}")
        word = pieces.pop(places[-1]).lower()
        layer = layers.setdefault(stem := "".join(pieces).strip("._/"), _Layer(stem))
        if _ROLES[word] in layer.parts:
            raise InputError(f"{name!r} is a second {_ROLES[word]} for the layer {stem!r}")
        layer.parts[_ROLES[word]] = array
        if word in ("kernel", "coefs") or name.rpartition(".")[2] == "weight":
            layer.says_rows_are_outputs = word == "weight"
    for layer in layers.values():
        if len(getattr(layer.parts.get("weight"), "shape", ())) != 2:
            raise InputError(f"the layer {layer.name!r} has no weight matrix, so this is no plain stack; {_LIVE}")
    return list(layers.values())


def _fits(layers: list[_Layer], transposed: bool) -> bool:
    for layer in layers:
        outputs, bias = layer.shape(transposed)[0], layer.parts.get("bias")
        # Plain numpy code keeps a bias as a row beside x @ W, or as a column beside W @ x.
        shapes = (outputs,), (1, outputs) if transposed else (outputs, 1)
        if layer.says_rows_are_outputs is transposed or (bias is not None and bias.shape not in shapes):
            return False
    return all(after.shape(transposed)[1] == before.shape(transposed)[0] for before, after in pairwise(layers))


def _stage(family: list[_Layer]) -> int:
    words = set(re.findall("[a-z]+", family[0].name.lower()))
    return bool(words & _LAST_WORDS) - bool(words & _FIRST_WORDS)


def _arrangement(layers: list[_Layer], keeps_order: bool) -> tuple[list[_Layer], bool]:
    """The one order and layout in which the shapes chain."""
    families: dict[str, list[_Layer]] = {}
    for layer in layers:
        families.setdefault(re.sub(r"[_.]?[0-9]+", "", layer.name), []).append(layer)
    runs = [sorted(family, key=lambda layer: _natural(layer.name)) for family in families.values()]
    if len(runs) > _MAX_FAMILIES:
        raise InputError(f"the order of the layers is ambiguous; name them 0, 1, 2, … or {_LIVE}")
    # Layers that differ only by a number run in that order. Names and shapes settle the rest, or the file's order.
    orders = [list(chain(*order)) for order in permutations(runs) if list(order) == sorted(order, key=_stage)]
    found = [(order, transposed) for order in orders for transposed in (False, True) if _fits(order, transposed)]
    if any(order == layers for order, _ in found) and keeps_order:
        found = [(order, transposed) for order, transposed in found if order == layers]
    shapes = ", ".join(f"{layer.name} {layer.shape(False)}" for layer in layers[:8]) + ", …" * (len(layers) > 8)
    if not found:
        raise InputError(f"the shapes do not chain into a plain stack: {shapes}; {_LIVE}")
    if len({tuple(order) for order, _ in found}) > 1:
        raise InputError(f"the order of the layers is ambiguous: {shapes}; name them 0, 1, 2, … or {_LIVE}")
    if len(found) > 1 and any(layer.shape(False) != (1, 1) for layer in layers):
        raise InputError(
            "the layout is ambiguous: the shapes fit both (out, in) and (in, out); "
            "name the matrices 0.weight, 1.weight, … for (out, in), or 0.kernel, 1.kernel, … for (in, out)"
        )
    return found[0]


def _require_room_for_activations(layers: list[_Layer]) -> None:
    """In a Sequential, a layer numbered right after another has no activation before it."""
    numbers = [layer.name.rpartition(".")[2] for layer in layers]
    if all(number.isdecimal() and len(number) < 10 for number in numbers):
        steps = [int(after) - int(before) for before, after in pairwise(numbers)]
        if 1 in steps and max(steps) > 1:
            before, after = layers[steps.index(1) :][:2]
            raise InputError(
                f"the layout is ambiguous: the numbering leaves room for activations, but not between "
                f"{before.name!r} and {after.name!r}; {_LIVE}"
            )
