"""One affine map with sparse exact weights."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from flint import fmpq
from numpy.typing import DTypeLike, NDArray

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact, nearest_float

MAX_WIDTH = 2**23
Indices = NDArray[np.int32]
_Number = TypeVar("_Number")


class _Floats(Sequence[Fraction]):
    """A trained layer repeats no weight, so its floats become Fractions only when they are asked for."""

    def __init__(self, array: NDArray[np.float64]) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, place: Any) -> Any:
        return _Floats(self.array[place]) if isinstance(place, slice) else Fraction(self.array.item(place))

    def __iter__(self) -> Iterator[Fraction]:
        return map(Fraction, self.array.tolist())


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """x ↦ Ax + b, where A[rows[i], columns[i]] = values[codes[i]] and b[r] = values[bias_codes[r]].

    Entries are non-zero and sorted by row, then column; values[0] is 0. Constructions repeat a few weights
    millions of times, so each exact value is held once and the entries point to it.
    """

    shape: tuple[int, int]
    rows: Indices
    columns: Indices
    codes: Indices
    bias_codes: Indices
    values: Sequence[Fraction]

    @classmethod
    def from_coordinates(
        cls, shape: tuple[int, int], rows: Any, columns: Any, weights: Any, bias: Any = None
    ) -> Self:
        """Build from parallel sequences in any order. Numbers of any kind are read exactly."""
        if not all(1 <= side <= MAX_WIDTH for side in shape):
            raise InputError(f"each side of a weight matrix must be from 1 to {MAX_WIDTH}, got {shape}")
        rows, columns = _indices(rows, shape[0], "row"), _indices(columns, shape[1], "column")
        codes, bias_codes, values = _encode(weights, np.zeros(shape[0]) if bias is None else bias)
        if bias_codes.shape != shape[:1]:
            raise InputError(f"{shape[0]} rows need as many biases, got the shape {bias_codes.shape}")
        places = rows.astype(np.int64) * shape[1] + columns
        order = np.argsort(places, kind="stable")
        if (repeated := order[1:][np.diff(places[order]) == 0]).size:
            raise InputError(f"the entry ({rows[repeated[0]]}, {columns[repeated[0]]}) is given twice")
        order = order[codes[order] != 0]
        return cls(shape, rows[order], columns[order], codes[order], bias_codes, values)

    @classmethod
    def from_entries(cls, shape: tuple[int, int], entries: Iterable[Sequence[Any]], bias: Any = None) -> Self:
        """Build from (row, column, weight) triples."""
        triples = list(entries)
        rows, columns, weights = ([triple[part] for triple in triples] for part in range(3))
        return cls.from_coordinates(shape, rows, columns, weights, bias)

    @classmethod
    def from_dense(cls, weight: Any, bias: Any = None) -> Self:
        """Build from a matrix with one row per output."""
        matrix = np.asarray(weight, dtype=None if isinstance(weight, np.ndarray) else object)
        if matrix.ndim != 2:
            raise InputError(f"a weight must be a matrix with rows of one length, got the shape {matrix.shape}")
        # Objects are all kept until they are read, so that None or "" is refused instead of taken for 0.
        rows, columns = np.nonzero(matrix if matrix.dtype.kind in "iuf" else np.ones(matrix.shape, bool))
        return cls.from_coordinates(matrix.shape, rows, columns, matrix[rows, columns], bias)

    @property
    def nonzeros(self) -> int:
        return len(self.codes) + int(np.count_nonzero(self.bias_codes))

    @cached_property
    def magnitude(self) -> Fraction:
        used = np.flatnonzero(np.bincount(np.concatenate([self.codes, self.bias_codes])))
        # Rounding is monotone, so the largest value is among those that round to the largest float.
        sizes = np.abs(self._float_values[used])
        return max(abs(self.values[int(code)]) for code in used[sizes == sizes.max()])

    def units(self, convert: Callable[[Fraction], _Number]) -> list[tuple[list[tuple[int, _Number]], _Number]]:
        """For each row, its (column, weight) pairs and its bias, in the caller's kind of number."""
        values = [convert(value) for value in self.values]
        terms = list(zip(self.columns.tolist(), [values[code] for code in self.codes.tolist()], strict=True))
        spans = pairwise(np.searchsorted(self.rows, np.arange(self.shape[0] + 1)).tolist())
        return [
            (terms[start:stop], values[code])
            for (start, stop), code in zip(spans, self.bias_codes.tolist(), strict=True)
        ]

    def floats(self, dtype: DTypeLike = np.float64) -> tuple[NDArray[Any], NDArray[Any]]:
        """The rounded weights, entry by entry, and the rounded biases."""
        with np.errstate(over="ignore"):
            values = self._float_values.astype(dtype)
        return values[self.codes], values[self.bias_codes]

    def dense(self, dtype: DTypeLike = np.float64) -> tuple[NDArray[Any], NDArray[Any]]:
        """The rounded weight matrix and bias vector."""
        weights, bias = self.floats(dtype)
        matrix = np.zeros(self.shape, dtype)
        matrix[self.rows, self.columns] = weights
        return matrix, bias

    def rounded(self, dtype: DTypeLike) -> "Layer":
        """The layer that a file in this float type would hold."""
        return Layer.from_coordinates(self.shape, self.rows, self.columns, *self.floats(dtype))

    @cached_property
    def _float_values(self) -> NDArray[np.float64]:
        if isinstance(self.values, _Floats):
            return self.values.array
        return np.array([nearest_float(value) for value in self.values])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Layer) or self.shape != other.shape:
            return False
        if not (np.array_equal(self.rows, other.rows) and np.array_equal(self.columns, other.columns)):
            return False
        mine, theirs = (np.concatenate([layer.codes, layer.bias_codes]) for layer in (self, other))
        if isinstance(self.values, _Floats) and isinstance(other.values, _Floats):
            return np.array_equal(self.values.array[mine], other.values.array[theirs])
        pairs = np.divmod(np.unique(mine.astype(np.int64) * len(other.values) + theirs), len(other.values))
        return all(self.values[a] == other.values[b] for a, b in np.transpose(pairs).tolist())

    def __repr__(self) -> str:
        return f"Layer(shape={self.shape}, nonzeros={self.nonzeros})"


def _indices(given: Any, count: int, name: str) -> Indices:
    # Languages with one type of number write an index as 2.0.
    kinds = set() if isinstance(given, np.ndarray) else set(map(type, given))
    if not all(kind in (int, float) or issubclass(kind, np.integer) for kind in kinds):
        raise InputError(f"each {name} index must be an integer")
    indices = np.asarray(given)
    if indices.size and not ((indices >= 0) & (indices < count)).all():
        raise InputError(f"a {name} index is outside 0 … {count - 1}")
    if (indices != (whole := indices.astype(np.int32))).any():
        raise InputError(f"each {name} index must be an integer")
    return whole


def _encode(weights: Any, bias: Any) -> tuple[Indices, Indices, Sequence[Fraction]]:
    """The codes of the weights and of the biases, and the values that they point to."""
    if (floats := _as_floats(weights)) is not None and (float_bias := _as_floats(bias)) is not None:
        numbers = np.concatenate([floats, float_bias])
        distinct, inverse = np.unique(numbers[numbers != 0], return_inverse=True)
        codes = np.zeros(len(numbers), np.int32)
        codes[numbers != 0] = inverse + 1
        return codes[: len(floats)], codes[len(floats) :], _Floats(np.append(0.0, distinct))
    palette = {(0, 1): 0}
    codes, bias_codes = _codes(weights, palette, "a weight"), _codes(bias, palette, "a bias")
    return codes, bias_codes, tuple(Fraction(*ratio) for ratio in palette)


def _as_floats(numbers: Any) -> NDArray[np.float64] | None:
    """The numbers in float64, if they are a flat list of finite floats and of integers that it holds exactly."""
    if not isinstance(numbers, list | np.ndarray) or getattr(numbers, "ndim", 1) != 1:
        return None
    dtype = getattr(numbers, "dtype", np.dtype(object))
    kinds = set(map(type, numbers)) if dtype.kind == "O" else {dtype.type}
    if not kinds <= {int, float, np.float64, np.float32, np.float16}:
        return None
    try:
        with np.errstate(invalid="ignore"):
            floats = np.asarray(numbers, np.float64)
            return floats if (np.abs(floats) < (2.0**53 if int in kinds else np.inf)).all() else None
    except OverflowError:
        return None


def _codes(numbers: Any, palette: dict[tuple[int, int], int], name: str) -> Indices:
    """The place of each number in the palette, which grows as needed. Each distinct number is read once."""

    def code(number: object) -> int:
        ratio = (int(number.p), int(number.q)) if type(number) is fmpq else exact(number, name).as_integer_ratio()
        return palette.setdefault(ratio, len(palette))

    if isinstance(numbers, np.ndarray) and numbers.dtype.kind in "iuf":
        distinct, inverse = np.unique(numbers, return_inverse=True)
        return np.array([code(number) for number in distinct.tolist()], np.int32)[inverse].reshape(numbers.shape)
    if isinstance(numbers, str | dict) or not isinstance(numbers, Iterable) or getattr(numbers, "ndim", 1) == 0:
        raise InputError(f"{name} must be given in a list, got {type(numbers).__name__}")
    numbers = list(numbers)
    if set(map(type, numbers)) <= {int, float, str}:
        known = {number: code(number) for number in dict.fromkeys(numbers)}
        return np.fromiter(map(known.__getitem__, numbers), np.int32, len(numbers))
    return np.fromiter(map(code, numbers), np.int32, len(numbers))
