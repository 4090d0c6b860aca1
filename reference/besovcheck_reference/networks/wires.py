"""A small algebra of wires, so that a construction reads like its formula."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from flint import fmpq

from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

Scalar = Fraction | int
_Item = TypeVar("_Item")
_ZERO, _ONE = fmpq(0), fmpq(1)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Unit:
    """The ReLU of a wire, or an input of the network."""

    source: "Wire | None"


@dataclass(frozen=True, eq=False, slots=True)
class Wire:
    """An affine combination of the units that lie `depth` ReLUs above the inputs.

    >>> [x] = inputs(1)
    >>> assemble([x], clip(2 * x - 1, 1))(Fraction(2, 3))
    Fraction(1, 3)
    """

    depth: int
    terms: Mapping[Unit, fmpq]
    constant: fmpq = _ZERO

    def __add__(self, other: "Wire | Scalar") -> "Wire":
        if not isinstance(other, Wire):
            return Wire(self.depth, self.terms, self.constant + to_fmpq(other))
        if other.depth != self.depth:
            raise ValueError(f"cannot add wires at depths {self.depth} and {other.depth}; carry one forward")
        terms = dict(self.terms)
        for unit, weight in other.terms.items():
            terms[unit] = terms[unit] + weight if unit in terms else weight
        return Wire(self.depth, terms, self.constant + other.constant)

    def __mul__(self, factor: Scalar) -> "Wire":
        scale = to_fmpq(factor)
        terms = {unit: weight * scale for unit, weight in self.terms.items()}
        return Wire(self.depth, terms, self.constant * scale)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: "Wire | Scalar") -> "Wire":
        return self + other * -1

    def __rsub__(self, other: Scalar) -> "Wire":
        return self * -1 + other

    def __truediv__(self, divisor: Scalar) -> "Wire":
        return self * Fraction(1, divisor)


def inputs(count: int) -> list[Wire]:
    return [Wire(0, {Unit(None): _ONE}) for _ in range(count)]


def relu(wire: Wire) -> Wire:
    return Wire(wire.depth + 1, {Unit(wire): _ONE})


def clip(wire: Wire, top: Scalar) -> Wire:
    """φ_top(x) = η(x) − η(x − top), which is x held to [0, top]."""
    return relu(wire) - relu(wire - top)


def carry(wire: Wire, depth: int) -> Wire:
    """Bring a value that is never negative up to `depth`, at one unit a layer."""
    while wire.depth < depth:
        wire = relu(wire)
    return wire


def total(wires: Sequence[Wire]) -> Wire:
    return sum(wires[1:], wires[0])


def in_pairs(items: Sequence[_Item], combine: Callable[[_Item, _Item], _Item]) -> _Item:
    """Combine neighbours until one item is left. An odd item waits for the next round."""
    while len(items) > 1:
        items = [*map(combine, items[::2], items[1::2]), *items[len(items) // 2 * 2 :]]
    return items[0]


def assemble(sources: Sequence[Wire], output: Wire) -> Network:
    """The network that computes `output` from the inputs `sources`. Units that nothing reads are left out."""
    layers, wires = [], [output]
    for depth in range(output.depth, -1, -1):
        columns = {} if depth else {unit: at for at, source in enumerate(sources) for unit in source.terms}
        entries = [
            (row, columns.setdefault(unit, len(columns)), weight)
            for row, wire in enumerate(wires)
            for unit, weight in wire.terms.items()
            if weight
        ]
        layers.append(Layer.from_entries((len(wires), len(columns)), entries, [wire.constant for wire in wires]))
        wires = [unit.source for unit in columns if unit.source]
    return Network(tuple(reversed(layers)))
