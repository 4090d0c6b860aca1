"""A ReLU network and its size, as the class Φ(L,W,S,B) counts it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from besovcheck_reference.errors import InputError, import_extra
from besovcheck_reference.exact import brief, exact, text
from besovcheck_reference.networks.exact_evaluation import IntegerProgram
from besovcheck_reference.networks.float_evaluation import FloatProgram
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.point_evaluation import evaluate_point, points_worth_it

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Size:
    """(L, W, S, B): affine maps, the longest side of a matrix, non-zero parameters, the largest of them."""

    depth: int
    width: int
    nonzeros: int
    magnitude: Fraction

    def excess_over(self, bound: "Size") -> list[str]:
        """The names of the measures that are larger than in `bound`."""
        return [part.name for part in fields(self) if getattr(self, part.name) > getattr(bound, part.name)]

    def as_json(self) -> dict[str, int | str]:
        return {**vars(self), "magnitude": text(self.magnitude)}

    def __str__(self) -> str:
        return f"L={self.depth} W={self.width} S={self.nonzeros} B={brief(self.magnitude)}"


@dataclass(frozen=True, repr=False)
class Network:
    """Affine maps with a ReLU after each but the last.

    >>> absolute = Network.from_arrays([([[1], [-1]], None), ([[1, 1]], [0])])
    >>> absolute.exact([["-1/3"]]), str(absolute.size)
    ([[Fraction(1, 3)]], 'L=2 W=2 S=4 B=1')
    """

    layers: tuple[Layer, ...]
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What a loader assumed or changed, for the user to see."""

    def __post_init__(self) -> None:
        if not self.layers:
            raise InputError("a network needs at least one layer")
        for number, (before, layer) in enumerate(pairwise(self.layers), start=2):
            if layer.shape[1] != before.shape[0]:
                raise InputError(
                    f"shapes do not chain: layer {number} takes {layer.shape[1]} inputs but layer {number - 1} "
                    f"gives {before.shape[0]} (a weight matrix has one row per output)"
                )

    @classmethod
    def from_arrays(cls, pairs: Iterable[Any], layer_of: Callable[[Any, Any], Layer] = Layer.from_dense) -> Self:
        """Build from (weight, bias) pairs. A bias may be None."""
        layers = []
        for number, pair in enumerate(pairs, start=1):
            try:
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InputError(f"expected a (weight, bias) pair, got {type(pair).__name__}")
                layers.append(layer_of(*pair))
            except InputError as error:
                raise InputError(f"layer {number}: {error}") from None
        return cls(tuple(layers))

    @property
    def inputs(self) -> int:
        return self.layers[0].shape[1]

    @property
    def outputs(self) -> int:
        return self.layers[-1].shape[0]

    @cached_property
    def size(self) -> Size:
        return Size(
            depth=len(self.layers),
            width=max(max(layer.shape) for layer in self.layers),
            nonzeros=sum(layer.nonzeros for layer in self.layers),
            magnitude=max(layer.magnitude for layer in self.layers),
        )

    def exact(self, points: Iterable[Iterable[Any]]) -> list[list[Fraction]]:
        """The exact outputs: one list of Fractions for each point."""
        read = [self._exact_point(point) for point in points]
        if len(list(islice(self._single_points_left, len(read)))) == len(read):
            return [evaluate_point(self.layers, point) for point in read]
        return self._integer_program.run(read)

    def __call__(self, *point: Any) -> Fraction:
        """The exact value at one point, of a network with one output."""
        if self.outputs != 1:
            raise InputError(f"the network has {self.outputs} outputs; use .exact([point])")
        return self.exact([point])[0][0]

    def evaluate(self, points: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """The outputs in float arithmetic, of shape (n, outputs), for points of shape (n, inputs)."""
        array = np.asarray(points, dtype)
        if array.ndim != 2 or array.shape[1] != self.inputs:
            raise InputError(f"points must have the shape (n, {self.inputs}), got {array.shape}")
        if array.dtype not in self._float_programs:
            self._float_programs[array.dtype] = FloatProgram(self.layers, array.dtype)
        return self._float_programs[array.dtype].run(array)

    def rounded(self, dtype: DTypeLike) -> "Network":
        """The network that a file in this float type would hold."""
        return Network(tuple(layer.rounded(dtype) for layer in self.layers))

    def to_torch(self, dtype: "torch.dtype | None" = None) -> "torch.nn.Sequential":
        """A torch module with the rounded weights, in float64 unless `dtype` says otherwise."""
        import_extra("torch", "torch")
        from besovcheck_reference.networks.torch_module import sequential

        return sequential(self.layers, dtype)

    def _exact_point(self, point: Iterable[Any]) -> list[Fraction]:
        if isinstance(point, str) or not isinstance(point, Iterable):
            raise InputError(f"each point must be a list of {self.inputs} numbers, got {point!r}")
        coordinates = [exact(value, "a coordinate") for value in point]
        if len(coordinates) != self.inputs:
            raise InputError(f"the network has {self.inputs} inputs, but a point has {len(coordinates)}")
        return coordinates

    @cached_property
    def _single_points_left(self) -> Iterator[int]:
        return iter(range(points_worth_it(self.layers)))

    @cached_property
    def _integer_program(self) -> IntegerProgram:
        return IntegerProgram(self.layers)

    @cached_property
    def _float_programs(self) -> dict[np.dtype[Any], FloatProgram]:
        return {}

    def __repr__(self) -> str:
        return f"<Network {self.inputs} → {self.outputs}, {self.size}>"
