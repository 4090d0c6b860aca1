"""Small networks as nested tuples of exact numbers, which a witness can hold, and their values."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck_reference.networks.network import Network

Row = tuple[Fraction, ...]
Dense = tuple[tuple[tuple[Row, ...], Row], ...]
"""A (weight, bias) pair for each affine map."""


def evaluate(network: Dense, x: Sequence[Fraction]) -> Fraction:
    """The first output.

    >>> evaluate(((((1,), (-1,)), (0, 0)), (((1, 1),), (0,))), [Fraction(-1, 3)])
    Fraction(1, 3)
    """
    for weight, bias in network:
        outputs = [
            sum((a * value for a, value in zip(row, x, strict=True) if a and value), Fraction(b))
            for row, b in zip(weight, bias, strict=True)
        ]
        x = [max(value, Fraction(0)) for value in outputs]
    return outputs[0]


def parameters_of(network: Dense) -> Iterator[Fraction]:
    for weight, bias in network:
        for row in (*weight, bias):
            yield from row


def dense_of(network: Network) -> Dense:
    layers = []
    for layer in network.layers:
        units = [(dict(terms), bias) for terms, bias in layer.units(Fraction)]
        weight = tuple(tuple(row.get(column, Fraction(0)) for column in range(layer.shape[1])) for row, _ in units)
        layers.append((weight, tuple(bias for _, bias in units)))
    return tuple(layers)


def to_arrays(network: Dense) -> list[list[Any]]:
    """As an implementation is given it: a list of [weight, bias] arrays."""
    return [[np.array(part, dtype=object) for part in layer] for layer in network]
