"""One network for an expansion: a Lemma 1 block for each term, side by side (Proposition 1, Theorem 1)."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact
from besovcheck_reference.networks.layer import MAX_WIDTH, Indices, Layer
from besovcheck_reference.networks.lemma1 import Number, Style, bspline_network
from besovcheck_reference.networks.network import Network
from besovcheck_reference.splines.arithmetic import Array, as_kind
from besovcheck_reference.splines.expansion import Expansion

MAX_NONZEROS = 2**28
"""About 3 GB in memory, and 5 GB as JSON."""


def compile_expansion(expansion: Expansion, eps: Number, style: Style = "compact") -> Network:
    """Σ α_{k,j} M̌(2^k x − j), with M̌ the Lemma 1 network of accuracy ε. It is within ε·`block_gain` everywhere.

    >>> compile_expansion(Expansion.from_arrays(1, {1: [0, 3, 0]}), eps=1)(Fraction(1, 3))
    Fraction(2, 1)
    """
    return side_by_side(expansion, bspline_network(expansion.dim, expansion.degree, eps, style))


@takes("exact")
def expansion_network(coefficients: Mapping[Any, Any], m: int, eps: Number, style: Style = "compact") -> Network:
    """A network of one Lemma 1 block of accuracy ε for each non-zero entry in a dict from level to array."""
    return compile_expansion(Expansion.from_arrays(m, coefficients), eps, style)


def block_gain(expansion: Expansion) -> Fraction:
    """(m+1)^d Σ_k max_j |α_{k,j}|. At most (m+1)^d blocks of a level are non-zero at any point."""
    peaks = (exact(np.abs(terms.values).max()) for terms in expansion.levels.values())
    return sum(peaks, Fraction()) * int((expansion.degree + 1) ** expansion.dim)


def require_compilable(terms: int, block: Network) -> None:
    nonzeros, width = terms * block.size.nonzeros, terms * block.size.width
    if nonzeros > MAX_NONZEROS or width > MAX_WIDTH:
        most = min(MAX_NONZEROS // block.size.nonzeros, MAX_WIDTH // block.size.width)
        raise InputError(
            f"{terms} terms make a network of width {width} with {nonzeros} weights, about "
            f"{12 * nonzeros / 1e9:.1f} GB; at most {most} terms fit the limits of width 2^23 and 2^28 weights"
        )


def side_by_side(expansion: Expansion, block: Network) -> Network:
    """Σ α_{k,j} block(2^k x − j), exactly, for a block with a hidden layer."""
    if not (count := len(expansion)):
        return Network((Layer.from_entries((1, expansion.dim), []),))
    require_compilable(count, block)
    first, *hidden, last = block.layers
    alphas = np.concatenate([as_kind(values, "exact") for _, _, values in expansion.terms()])
    return Network(
        (_dilated(first, expansion), *(_repeated(layer, count) for layer in hidden), _summed(last, alphas))
    )


def _shifted(indices: Indices, step: int, count: int) -> Indices:
    return (indices + step * np.arange(count, dtype=np.int32)[:, None]).ravel()


def _repeated(layer: Layer, count: int) -> Layer:
    height, width = layer.shape
    rows, columns = _shifted(layer.rows, height, count), _shifted(layer.columns, width, count)
    codes, bias_codes = np.tile(layer.codes, count), np.tile(layer.bias_codes, count)
    return Layer((height * count, width * count), rows, columns, codes, bias_codes, layer.values)


def _dilated(layer: Layer, expansion: Expansion) -> Layer:
    """A(2^k x − j) + b for each term, in integers over one denominator, as few distinct values come out."""
    count, values = len(expansion), np.array(layer.values, object)
    denominator = np.lcm.reduce(np.array([value.denominator for value in layer.values], object))
    numerators = np.array([int(value) for value in values * denominator], object)
    matrix = np.zeros(layer.shape, object)
    matrix[layer.rows, layer.columns] = numerators[layer.codes]
    weights, biases = [], []
    for levels, positions, _ in expansion.terms():
        scales = np.array([2**level for level in levels], object)
        weights.append(np.tile(numerators[layer.codes] * scales[layer.columns], len(positions)))
        biases.append((numerators[layer.bias_codes] - positions.astype(object) @ matrix.T).ravel())
    scaled = Layer.from_coordinates(
        (layer.shape[0] * count, layer.shape[1]),
        _shifted(layer.rows, layer.shape[0], count),
        np.tile(layer.columns, count),
        np.concatenate(weights),
        np.concatenate(biases),
    )
    return replace(scaled, values=tuple(value / denominator for value in scaled.values))


def _summed(layer: Layer, alphas: Array) -> Layer:
    values, count = np.array(layer.values, object), len(alphas)
    columns = _shifted(layer.columns, layer.shape[1], count)
    weights, bias = np.outer(alphas, values[layer.codes]).ravel(), values[layer.bias_codes[0]]
    return Layer.from_coordinates(
        (1, layer.shape[1] * count), np.zeros_like(columns), columns, weights, [bias and bias * alphas.sum()]
    )
