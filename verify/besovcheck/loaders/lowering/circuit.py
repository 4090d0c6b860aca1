"""Affine forms over ReLU units, and the layers that they add up to."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from besovcheck.loaders.inexact import InexactNetwork
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

MAX_STEPS = 2**25
"""The most exact multiplications that lowering one graph may take. A plain stack takes one for each unit."""
MAX_BITS = 2**16
LOWERED = (
    "The graph is not a plain stack of layers, so it was lowered to one that computes the same function; "
    "L, W, S and B are those of the lowered network."
)

Constant = float | fmpq
"""A float is one that the source stored, and is exact too."""
_ZERO, _ONE = fmpq(0), fmpq(1)


def rational(number: Any) -> fmpq:
    if not isinstance(number, float):
        return fmpq(number)
    if not math.isfinite(number):
        raise InputError(f"a weight is {'NaN' if math.isnan(number) else 'infinite'}")
    return fmpq(*number.as_integer_ratio())


class Affine:
    """Σ weight · unit + constant, over the units that lie `depth` ReLUs above the inputs.

    A row of a stored matrix keeps its weights as arrays until arithmetic needs them, so a plain stack is never
    computed with. `origin` is the same object for the rows of one matrix, and None after any arithmetic.
    The source's value at x is within slack·(1 + ‖x‖∞) of the form's.
    """

    __slots__ = ("_lifted", "_relu", "circuit", "constant", "depth", "origin", "slack", "unit", "weights")

    def __init__(
        self,
        circuit: "Circuit",
        depth: int,
        weights: dict[int, fmpq] | tuple[NDArray[Any], NDArray[Any]],
        constant: Constant = 0.0,
        origin: object = None,
        unit: int | None = None,
        slack: fmpq = _ZERO,
    ) -> None:
        self.circuit, self.depth, self.weights, self.constant = circuit, depth, weights, constant
        self.origin, self.unit, self.slack = origin, unit, slack
        self._relu: dict[int, Affine] = {}
        self._lifted: Affine | None = None

    @property
    def terms(self) -> dict[int, fmpq]:
        if not isinstance(self.weights, dict):
            units, weights = self.weights
            self.circuit.spend(len(units))
            self.weights = dict(zip(units.tolist(), map(rational, weights.tolist()), strict=True))
        return self.weights

    def plus(self, constant: Constant) -> "Affine":
        if constant == 0:
            return self
        total = constant if self.constant == 0 else rational(constant) + rational(self.constant)
        return Affine(self.circuit, self.depth, self.weights, total, self.origin, slack=self.slack)

    def blurred(self, share: fmpq) -> "Affine":
        """The same form, for a value that may also be off by this share of itself."""
        slack = self.slack + share * (self.slack + self.circuit.size_of(self))
        return Affine(self.circuit, self.depth, self.weights, self.constant, slack=slack)

    def relu(self, sign: int = 1) -> "Affine":
        """η(sign · self)."""
        if sign == 1 and self.depth and self.unit is not None:
            return self
        if sign not in self._relu:
            self._relu[sign] = self.circuit.new_unit(self if sign == 1 else combination([(-_ONE, self)]))
        return self._relu[sign]

    def at_depth(self, depth: int) -> "Affine":
        form = self
        while form.depth < depth:
            if form._lifted is None:
                form._lifted = form._one_layer_up()
                form._lifted.slack = form.slack
            form = form._lifted
        return form

    def _one_layer_up(self) -> "Affine":
        """The same value a layer later, at a cost of two units at most."""
        circuit, depth, terms = self.circuit, self.depth, self.terms
        if self.unit is not None and depth:
            return circuit.new_unit(self)
        if self.unit is None and len(terms) <= (2 if depth else 1):
            carried = [(weight, circuit.units[depth][at].at_depth(depth + 1)) for at, weight in terms.items()]
            return (combination(carried) if carried else Affine(circuit, depth + 1, {})).plus(self.constant)
        if depth and all(weight > 0 for weight in terms.values()):
            return circuit.new_unit(Affine(circuit, depth, terms)).plus(self.constant)
        return combination([(_ONE, self.relu()), (-_ONE, self.relu(-1))])


def combination(parts: Sequence[tuple[fmpq, Affine]]) -> Affine:
    """Σ factor · form, for at least one form. The shallower forms are carried up to the deepest."""
    circuit, depth = parts[0][1].circuit, max(form.depth for _, form in parts)
    terms: dict[int, fmpq] = {}
    constant, slack, steps = _ZERO, _ZERO, 0
    for factor, given in parts:
        form = given.at_depth(depth)
        if form.constant != 0:
            constant += factor * rational(form.constant)
        if form.slack:
            slack += abs(factor) * form.slack
        for at, weight in form.terms.items():
            terms[at] = terms[at] + factor * weight if at in terms else factor * weight
        steps += len(form.terms) + 1
    circuit.spend(steps)
    require_short(constant)
    require_short(next(iter(terms.values()), _ZERO))
    return Affine(circuit, depth, {at: weight for at, weight in terms.items() if weight}, constant, slack=slack)


def require_short(number: fmpq) -> fmpq:
    if number.height_bits() > MAX_BITS:
        raise InputError(f"lowering the graph gives a weight past the limit of {MAX_BITS} bits")
    return number


class Circuit:
    """The units made so far. `sources[k][i]` is the form whose ReLU is `units[k + 1][i]`."""

    def __init__(self, inputs: int) -> None:
        self._steps = 0
        self.units = [[Affine(self, 0, {at: _ONE}, unit=at) for at in range(inputs)]]
        self.sources: list[list[Affine]] = []
        self.notes: dict[str, None] = {}
        self._sizes = [[_ONE] * inputs]

    def size_of(self, form: Affine) -> fmpq:
        """A whole number M with |form| ≤ M·(1 + ‖x‖∞) at every x."""
        self._sizes += [[] for _ in range(len(self._sizes), form.depth + 1)]
        for sources, below, sizes in zip(self.sources[: form.depth], self._sizes, self._sizes[1:], strict=False):
            sizes += [_size(source, below) for source in sources[len(sizes) :]]
        return _size(form, self._sizes[form.depth])

    def spend(self, steps: int) -> None:
        self.require_room(steps)
        self._steps += steps

    def require_room(self, steps: int) -> None:
        if self._steps + steps > MAX_STEPS:
            raise InputError(
                f"lowering the graph to plain layers is past the limit of {MAX_STEPS} multiplications"
            )

    def new_unit(self, source: Affine) -> Affine:
        self.spend(1)
        if source.depth == len(self.sources):
            self.sources.append([])
            self.units.append([])
        units = self.units[source.depth + 1]
        self.sources[source.depth].append(source)
        units.append(Affine(self, source.depth + 1, {len(units): _ONE}, unit=len(units), slack=source.slack))
        return units[-1]

    def network(self, outputs: Iterable[Any]) -> Network:
        forms = [entry if isinstance(entry, Affine) else Affine(self, 0, {}, rational(entry)) for entry in outputs]
        if not forms:
            raise InputError("the network has no outputs")
        depth = max(form.depth for form in forms)
        last = [form.at_depth(depth) for form in forms]
        maps = [*self.sources[:depth], last]
        is_plain = all(rows[0].origin and all(row.origin is rows[0].origin for row in rows) for rows in maps)
        layers = tuple(_layer(rows, len(units)) for rows, units in zip(maps, self.units, strict=False))
        notes = (*self.notes, *([] if is_plain else [LOWERED]))
        if slack := max(form.slack for form in last):
            return InexactNetwork(layers, notes, Fraction(2) ** (slack.p.bit_length() - slack.q.bit_length() + 1))
        return Network(layers, notes)


def _size(form: Affine, sizes: list[fmpq]) -> fmpq:
    total = sum((abs(weight) * sizes[at] for at, weight in form.terms.items()), abs(rational(form.constant)))
    return fmpq(total.ceil())


def _layer(forms: list[Affine], inputs: int) -> Layer:
    stored = [form.weights for form in forms if not isinstance(form.weights, dict)]
    columns: Any
    weights: Any
    if len(stored) == len(forms):
        lengths = [len(units) for units, _ in stored]
        columns, weights = (np.concatenate(part) for part in zip(*stored, strict=True))
    else:
        lengths = [len(form.terms) for form in forms]
        columns = [at for form in forms for at in form.terms]
        weights = [weight for form in forms for weight in form.terms.values()]
    bias = [form.constant for form in forms]
    rows = np.repeat(np.arange(len(forms)), lengths)
    return Layer.from_coordinates((len(forms), inputs), rows, columns, weights, bias)
