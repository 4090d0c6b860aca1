"""Exact changes to a network, for the one-line adapters that a diagnosis suggests."""

from fractions import Fraction
from typing import Any

from besovcheck.loaders import load
from besovcheck_reference.exact import exact
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

_Unit = tuple[list[tuple[int, Fraction]], Fraction]


def _layer(units: list[_Unit], inputs: int) -> Layer:
    entries = [(row, column, weight) for row, (terms, _) in enumerate(units) for column, weight in terms]
    return Layer.from_entries((len(units), inputs), entries, [bias for _, bias in units])


def substituted(source: Any, inputs: int, scale: object = 1, shift: object = 0) -> Network:
    """The network x ↦ net(scale·x + shift), with the same change in every coordinate.

    >>> substituted([([[3]], [1])], 1, scale=2, shift=-1)(1)
    Fraction(4, 1)
    """
    first, *rest = load(source, inputs).layers
    factor, offset = exact(scale, "scale"), exact(shift, "shift")
    units = [
        ([(column, weight * factor) for column, weight in terms], bias + offset * sum(w for _, w in terms))
        for terms, bias in first.units(Fraction)
    ]
    return Network((_layer(units, first.shape[1]), *rest))


def identity_minus(source: Any) -> Network:
    """The network x ↦ x − net(x) for x ≥ 0, which carries x in one more unit of each layer.

    >>> identity_minus([([[1]], [-1]), ([[3]], [0])])(2)
    Fraction(-1, 1)
    """
    *hidden, last = load(source, 1).layers
    layers, carried, inputs = [], 0, 1
    for layer in hidden:
        layers.append(_layer([*layer.units(Fraction), ([(carried, Fraction(1))], Fraction(0))], inputs))
        carried, inputs = layer.shape[0], layer.shape[0] + 1
    terms, bias = last.units(Fraction)[0]
    weights = {column: -weight for column, weight in terms}
    weights[carried] = weights.get(carried, Fraction(0)) + 1
    return Network((*layers, _layer([(list(weights.items()), -bias)], inputs)))
