"""The JSON network file (docs/formats.md)."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import text
from besovcheck_reference.files import PathLike, replacing
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

FORMAT = "besovcheck.network"
VERSION = 1
MAX_UNITS = 2**26
MAX_BARE_UNITS = 2**17
"""A unit with a weight or a bias takes more than a character of the file. This many may have neither."""
_LAYER_KEYS = {"weight", "shape", "entries", "bias"}


def parse_json(source: str) -> Network:
    units = 0

    # Layers are converted as they are parsed: their lists take thirty times the memory of a Layer.
    def convert(pairs: list[tuple[str, Any]]) -> object:
        nonlocal units
        if len(members := dict(pairs)) < len(pairs):
            raise InputError("an object gives the same key twice")
        if "layers" in members or not members.keys() & {"weight", "entries"}:
            return members
        try:
            layer = _layer(members)
        except InputError as error:
            # Raised later, if this object turns out to be a layer in a version that we know.
            return InputError(str(error))
        if (units := units + layer.shape[0]) > MAX_UNITS:
            raise InputError(f"the network has more than {MAX_UNITS} units")
        if max(units, layer.shape[1]) > len(source) + MAX_BARE_UNITS:
            raise InputError(
                f"the shape {list(layer.shape)} brings more than {MAX_BARE_UNITS} units with no weight"
            )
        return layer

    try:
        with _collector_paused():
            document = json.loads(source, object_pairs_hook=convert)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error}") from None
    except ValueError:
        raise InputError("an integer has more than 4300 digits; write it as a string") from None
    except RecursionError:
        raise InputError("lists or objects are nested too deeply") from None
    return _network(document)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching millions of fresh lists for cycles takes as long as parsing them."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _network(document: Any) -> Network:
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        raise InputError(f"the format is {document['format']!r}, not {FORMAT!r}")
    if not isinstance(document, dict) or not isinstance(document.get("layers"), list):
        raise InputError('a network file is an object with a list "layers"')
    if (version := document.get("version", VERSION)) != VERSION or version is True:
        quoted = ", without quotes" * isinstance(version, str)
        raise InputError(f"version {version!r} is not known; this besovcheck reads version {VERSION}{quoted}")
    for number, layer in enumerate(document["layers"], start=1):
        if isinstance(layer, InputError):
            raise InputError(f"layer {number}: {layer}")
        if not isinstance(layer, Layer):
            raise InputError(f'layer {number} needs "weight", or "shape" and "entries"')
    ignored = sorted(document.keys() - {"format", "version", "layers"})
    for key in ignored:
        if "activation" in key.lower() and str(document[key]).lower() != "relu":
            raise InputError(f"{key!r} cannot be set: ReLU follows every layer but the last")
    notes = [f"These keys were ignored: {', '.join(map(repr, ignored))}."] if ignored else []
    return Network(tuple(document["layers"]), tuple(notes))


def _layer(members: dict[str, Any]) -> Layer:
    # A misspelt "bias" or an "activation" would otherwise be dropped, and another function certified.
    if unknown := sorted(members.keys() - _LAYER_KEYS):
        raise InputError(f"unknown key {unknown[0]!r}; a layer has weight, or shape and entries, and bias")
    shape, entries, bias = members.get("shape"), members.get("entries"), members.get("bias")
    if "weight" in members:
        if "entries" in members:
            raise InputError('give "weight" or "entries", not both')
        layer = Layer.from_dense(members["weight"], bias)
        if shape is not None and shape != list(layer.shape):
            raise InputError(f'"shape" does not match the weight, which is {list(layer.shape)}')
        return layer
    if not isinstance(shape, list) or len(shape) != 2 or not all(map(_is_whole, shape)):
        raise InputError('"shape" must be [rows, columns], in whole numbers')
    if not isinstance(entries, list) or set(map(type, entries)) - {list} or set(map(len, entries)) - {3}:
        raise InputError('"entries" must be a list of [row, column, weight]')
    return Layer.from_entries((int(shape[0]), int(shape[1])), entries, bias)


def _is_whole(number: object) -> bool:
    return type(number) is int or (type(number) is float and number.is_integer())


def write_json(network: Network, path: PathLike) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(f'{{"format": "{FORMAT}", "version": {VERSION}, "layers": [')
        for number, layer in enumerate(network.layers):
            file.write(f"{',' if number else ''}\n  {_layer_text(layer)}")
        file.write("\n]}\n")


def _layer_text(layer: Layer) -> str:
    texts = np.array([_number_text(value) for value in layer.values], dtype=object)
    entries = map("[{},{},{}]".format, layer.rows.tolist(), layer.columns.tolist(), texts[layer.codes])
    bias = ",".join(texts[layer.bias_codes])
    return f'{{"shape": {list(layer.shape)}, "entries": [{",".join(entries)}], "bias": [{bias}]}}'


def _number_text(value: Fraction) -> str:
    # Many languages read a JSON integer as a float64, so larger ones are written as strings.
    return str(value) if value.denominator == 1 and abs(value) <= 2**53 else f'"{text(value)}"'
