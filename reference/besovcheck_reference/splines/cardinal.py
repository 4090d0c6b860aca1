"""Cardinal B-splines N_m, and the bases that their dilations and shifts make on [0,1].

On a cell, with t the distance from its left end and u = 1 − t, N_m is a combination of the products t^a·u^(m−a)
with weights that are never negative. So nothing cancels: floats are right to a few roundings of their own size.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.splines.arithmetic import (
    Array,
    Integers,
    as_kind,
    as_numbers,
    kind_of,
    require_unit_cube,
    zeros,
)

MAX_DEGREE = 200
MAX_LEVEL = 60
MAX_DENSE_ENTRIES = 2**28
POINTS_AT_ONCE = 2**13
"""Few enough for the intermediate arrays to stay in the cache."""


@takes("exact")
def bspline(m: int, x: Any) -> Any:
    """N_m at each entry of x: the (m+1)-fold convolution of the indicator of [0,1), with support [0, m+1].

    Floats and integers give float64, Fractions and typed numbers give Fractions, and mpmath gives mpmath.

    >>> bspline(3, Fraction(9, 10)), bspline(1, [0.5, 1, 7]).tolist()
    (Fraction(243, 2000), [0.5, 1.0, 0.0])
    """
    degree, points = require_integer("degree", m, 0, MAX_DEGREE), as_numbers(x, "x")
    flat = points.ravel()
    values = zeros(len(flat), kind_of(flat))
    for part in batches(len(flat)):
        inside = np.flatnonzero((flat[part] >= 0) & (flat[part] < degree + 1))
        cells, offsets = locate(flat[part][inside], degree + 1)
        products, weights, divisor = _factors(degree, offsets)
        values[part][inside] = (products * weights[degree - cells].T).sum(axis=0) / divisor
    if points.dtype != object:
        values[np.isnan(flat)] = np.nan
    return values.reshape(points.shape)[()]


def local_basis(m: int, k: int, x: Any) -> tuple[Integers, Array]:
    """The m+1 bases of level k that can be non-zero at each entry of x in [0,1].

    Returns (first, values), where values[..., i] belongs to column first + i of `bspline_basis`.

    >>> first, values = local_basis(1, 2, [0.3125, 1])
    >>> first.tolist(), values.tolist()
    ([1, 3], [[0.75, 0.25], [0.0, 1.0]])
    """
    degree, level = require_integer("degree", m, 0, MAX_DEGREE), require_integer("level", k, 0, MAX_LEVEL)
    points = as_numbers(x, "x")
    require_unit_cube(points)
    flat = points.ravel()
    first, values = np.empty(len(flat), np.int64), np.empty((len(flat), degree + 1), flat.dtype)
    for part in batches(len(flat)):
        first[part], offsets = locate(flat[part] * 2**level, 2**level)
        products, weights, divisor = _factors(degree, offsets)
        np.matmul(products.T, weights.T, out=values[part])
        if flat.dtype == object:
            values[part] /= divisor[:, None]
    return first.reshape(points.shape), values.reshape(*points.shape, degree + 1)


@takes("exact")
def bspline_basis(m: int, k: int, x: Any) -> Array:
    """N_m(2^k x − j) for j = −m … 2^k − 1, along a new last axis, at each entry of x in [0,1].

    At degree 0 the last cell is closed, so that the bases sum to 1 at x = 1 too.

    >>> bspline_basis(1, 1, [[0.25, 1]]).tolist()
    [[[0.5, 0.5, 0.0], [0.0, 0.0, 1.0]]]
    """
    first, values = local_basis(m, k, x)
    shape = (*first.shape, 2 ** int(k) + int(m))
    if (entries := math.prod(shape)) > MAX_DENSE_ENTRIES:
        raise InputError(f"the basis has {entries} entries, past the limit of 2^28; use local_basis")
    basis = zeros(shape, kind_of(values))
    np.put_along_axis(basis, first[..., None] + np.arange(m + 1), values, axis=-1)
    return basis


def tensor_bspline(m: int, k: int | Sequence[int], j: Sequence[int], x: Any) -> Any:
    """M_{k,j}(x) = Π_i N_m(2^(k_i) x_i − j_i), for points along the last axis of x, anywhere in ℝ^d.

    >>> tensor_bspline(3, (1, 0), (-1, -1), ["1/2", 0])
    Fraction(1, 9)
    """
    points, levels = as_numbers(x, "x"), list(k) if isinstance(k, Sequence) else [k] * len(j)
    if points.shape[-1:] != (len(j),) or len(levels) != len(j):
        raise InputError(f"k and each point must have {len(j)} entries, as j has; x has the shape {points.shape}")
    scales = np.array([2 ** require_integer("level", level, 0, MAX_LEVEL) for level in levels], points.dtype)
    return bspline(m, points * scales - np.array(j).astype(points.dtype)).prod(axis=-1)


def batches(count: int, size: int = POINTS_AT_ONCE) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def locate(x: Array, cells: int) -> tuple[Integers, Array]:
    """The unit cell of each x in [0, cells], and x's offset in it. The last cell is closed."""
    index = np.minimum(x.astype(np.int64), cells - 1)
    return index, x - index


@cache
def piece_weights(degree: int) -> Array:
    """Integers W with m!·N_m(t + m − i) = Σ_a W[i, a]·t^a·u^(m−a) on [0,1].

    They follow from m·N_m(x) = x·N_{m−1}(x) + (m+1−x)·N_{m−1}(x−1), with 1 written as t + u.
    """
    table = np.ones((1, 1), object)
    for m in range(1, degree + 1):
        cell = np.arange(m).astype(object)[:, None]
        below, table = table, np.zeros((m + 1, m + 1), object)
        table[:-1, :-1] += cell * below
        table[:-1, 1:] += (cell + 1) * below
        table[1:, :-1] += (m - cell) * below
        table[1:, 1:] += (m - cell - 1) * below
    return table[::-1]


@cache
def float_piece_weights(degree: int) -> Array:
    """`piece_weights` over m!."""
    return np.ascontiguousarray(piece_weights(degree) / math.factorial(degree), np.float64)


@cache
def piece_polynomials(degree: int) -> Array:
    """Fractions T with N_m(t + m − i) = Σ_a T[i, a]·t^a on [0,1]."""
    powers = range(degree + 1)
    expanded = [[(-1) ** (b - a) * math.comb(degree - a, b - a) if b >= a else 0 for b in powers] for a in powers]
    table: Array = piece_weights(degree) @ np.array(expanded, object) * Fraction(1, math.factorial(degree))
    return table


def _factors(degree: int, t: Array) -> tuple[Array, Array, Any]:
    """(products, weights, divisor): the m+1 pieces at the offsets t are weights @ products / divisor."""
    kind = kind_of(t)
    if kind == "float":
        return _products(degree, t, 1 - t), float_piece_weights(degree), 1
    divisor = np.full(len(t), math.factorial(degree), object)
    if kind == "mpmath":
        return _products(degree, t, 1 - t), piece_weights(degree), as_kind(divisor, kind)
    # In integers, because each operation on Fractions costs a greatest common divisor.
    tops, bottoms = np.array([offset.as_integer_ratio() for offset in t], object).reshape(-1, 2).T
    return _products(degree, tops, bottoms - tops), piece_weights(degree), as_kind(divisor * bottoms**degree, kind)


def _products(degree: int, t: Array, u: Array) -> Array:
    """t^a·u^(m−a) for a = 0 … m, as rows."""
    products = np.empty((degree + 1, len(t)), t.dtype)
    products[0] = 1
    for power in range(degree):
        np.multiply(products[power], t, out=products[power + 1])
    falling = u
    for power in reversed(range(degree)):
        products[power] *= falling
        if power:
            falling = falling * u
    return products
