"""The normal form: each value is a linear form in atoms, and each atom a function of one signal.

A signal is a form up to scale and shift. Each is stored once, so equal values get equal forms and cancel,
whatever the order and the scale of the units that computed them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from flint import fmpq, fmpq_poly

from besovcheck.provers.algebra.intervals import (
    EVERYTHING,
    UNIT,
    ZERO,
    Interval,
    width,
)
from besovcheck.provers.algebra.piecewise import IDENTITY, Piecewise
from besovcheck.provers.interface import Budget

FEW_CELLS = 16
"""An interpolant with no more cells than this can be written out piece by piece."""
_SLIGHT = 64
"""An atom is slight in a signal where another moves it this many times as far."""

Form = dict["Atom", fmpq]
"""Σ coefficient·atom, with no zero coefficient. The constant term belongs to the atom `ONE`."""


@dataclass(eq=False, slots=True, repr=False)
class Signal:
    form: Form
    """Without a constant term, and with the coefficient 1 on its newest atom."""
    lead: "Atom"
    axes: int
    """A bit for each input that it depends on."""
    span: Interval = EVERYTHING
    """Holds each value that the signal takes on the box."""
    untried: list[int] | None = None
    """The ways left to narrow `span`, once that has begun. When none is left, the span is settled."""
    atoms: list["Atom"] = field(default_factory=list)
    parent: "tuple[Signal, Piecewise] | None" = None
    """The signal that this one is a piecewise linear function of, if there is one, and that function."""
    saw: "Saw | None" = None
    _pivot: "Atom | None" = None

    @property
    def on_one_axis(self) -> bool:
        return not self.axes & (self.axes - 1)

    @property
    def is_input(self) -> bool:
        return self.lead.signal is self

    @property
    def is_plain(self) -> bool:
        """Whether it is a function of one input that can be written out piece by piece."""
        return self.on_one_axis and all(atom.is_plain for atom in self.form)

    @property
    def ancestry(self) -> list["Signal"]:
        line = [self]
        while parent := line[-1].parent:
            line.append(parent[0])
        return line

    def share_in(self, form: Form) -> fmpq:
        """A guess at how many times the form holds this signal. Any guess is sound wherever it is used."""
        if self._pivot is None:
            moves = {atom: abs(weight) * width(atom.span) for atom, weight in self.form.items()}
            least = max(moves.values()) / _SLIGHT
            self._pivot = max((atom for atom, move in moves.items() if move >= least), key=newness)
        return form.get(self._pivot, ZERO) / self.form[self._pivot]


@dataclass(frozen=True, slots=True)
class Saw:
    """The signal is gain·D + shift, where D is the distance from `root` to origin + spacing·ℤ."""

    root: Signal
    origin: fmpq
    spacing: fmpq
    gain: fmpq
    shift: fmpq


@dataclass(eq=False, slots=True, repr=False)
class Atom:
    """An input. The other kinds of atom extend this class."""

    number: int
    signal: Signal
    span: Interval
    is_plain: bool

    def __call__(self, argument: fmpq) -> fmpq:
        return argument

    def shape(self) -> Piecewise:
        """The atom as a function of its signal, over the signal's span."""
        return IDENTITY


@dataclass(eq=False, slots=True, repr=False)
class Hinge(Atom):
    """η(side·(signal − knot)), with side = ±1."""

    knot: fmpq
    side: int

    def __call__(self, argument: fmpq) -> fmpq:
        return max(self.side * (argument - self.knot), ZERO)

    def shape(self) -> Piecewise:
        return Piecewise([self.knot], [fmpq_poly(), fmpq_poly([-self.knot, 1]) * self.side][:: self.side])

    def argument(self) -> Form:
        return combination([(self.signal.form, fmpq(self.side)), ({ONE: UNIT}, -self.side * self.knot)])


@dataclass(eq=False, slots=True, repr=False)
class Interpolant(Atom):
    """F(ℓ) with ℓ = (signal − origin)/spacing, where F joins the values of ℓ² at the integers by lines.

    So F(ℓ) − ℓ² lies in [0, 1/4], and is 0 at the integers.
    """

    origin: fmpq
    spacing: fmpq
    cells: range
    """The integers ⌊ℓ⌋ that the signal's span reaches."""

    @property
    def has_few_cells(self) -> bool:
        return self.cells.stop - self.cells.start <= FEW_CELLS

    def __call__(self, argument: fmpq) -> fmpq:
        place = (argument - self.origin) / self.spacing
        cell = place.floor()
        return (2 * cell + 1) * place - cell * (cell + 1)

    def shape(self) -> Piecewise:
        return Piecewise.joined(map(self._chord, self.cells))

    def parabola(self) -> Piecewise:
        return Piecewise([], [self._place() ** 2])

    def envelope(self, *, above: bool) -> Piecewise:
        """A function that stays on one side of the atom, and equals it near both ends and near the origin."""
        exact = {*self.cells[:2], *self.cells[-2:], *range(-2, 2)}
        parabola = self._place() ** 2 + (fmpq(1, 4) if above else ZERO)
        starts = sorted({start for cell in exact for start in (cell, cell + 1) if start in self.cells})
        chords = ((cell, *self._chord(cell)) for cell in starts)
        return Piecewise.joined((start, chord if cell in exact else parabola) for cell, start, chord in chords)

    def place(self) -> Form:
        """ℓ, as a form."""
        return combination([(self.signal.form, 1 / self.spacing), ({ONE: UNIT}, -self.origin / self.spacing)])

    def _place(self) -> fmpq_poly:
        return fmpq_poly([-self.origin, 1]) / self.spacing

    def _chord(self, cell: int) -> tuple[fmpq, fmpq_poly]:
        return self.origin + cell * self.spacing, self._place() * (2 * cell + 1) - cell * (cell + 1)


newness: Callable[[Atom], int] = attrgetter("number")


def _source(number: int, axes: int, span: Interval) -> Atom:
    atom = Atom(number, None, span, True)  # type: ignore[arg-type]  # it and its signal point to each other
    atom.signal = Signal({atom: UNIT}, atom, axes, span, untried=[], atoms=[atom])
    return atom


ONE = _source(0, 0, (UNIT, UNIT))


def add_into(total: Form, form: Form, factor: fmpq) -> None:
    if not factor:
        return
    for atom, weight in form.items():
        if atom not in total:
            total[atom] = weight * factor
        elif summed := total[atom] + weight * factor:
            total[atom] = summed
        else:
            del total[atom]


def combination(parts: Iterable[tuple[Form, fmpq]]) -> Form:
    total: Form = {}
    for form, factor in parts:
        add_into(total, form, factor)
    return total


def constant(value: fmpq) -> Form:
    return {ONE: value} if value else {}


def is_constant(form: Form) -> bool:
    return len(form) == (ONE in form)


def axes_of(form: Form) -> int:
    axes = 0
    for atom in form:
        axes |= atom.signal.axes
    return axes


def by_axis(form: Form) -> dict[int, Form]:
    """The atoms that depend on one input only, keyed by its bit."""
    parts: dict[int, Form] = {}
    for atom, weight in form.items():
        if atom is not ONE and atom.signal.on_one_axis:
            parts.setdefault(atom.signal.axes, {})[atom] = weight
    return parts


class Store:
    """The signals and atoms met so far."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._count = 0
        self._signals: dict[frozenset[Atom], list[Signal]] = {}

    def input(self, axis: int, side: Interval) -> Form:
        atom = _source(self._next_number(), 1 << axis, side)
        self._signals[frozenset([atom])] = [atom.signal]
        return {atom: UNIT}

    def split(self, form: Form) -> tuple[Signal, fmpq, fmpq]:
        """(signal, gain, shift) with form = gain·signal + shift, for a form that is not constant."""
        self.budget.spend(3 + len(form) / 3)
        lead = max(form, key=newness)
        gain = form[lead]
        normal = {atom: weight / gain for atom, weight in form.items() if atom is not ONE}
        alike = self._signals.setdefault(frozenset(normal), [])
        for signal in alike:
            if signal.form == normal:
                break
        else:
            alike.append(signal := Signal(normal, lead, axes_of(normal)))
        return signal, gain, form.get(ONE, ZERO)

    def hinge(self, signal: Signal, knot: fmpq) -> Hinge:
        """The hinge at this knot. It opens to the side where it stays smaller."""
        for atom in signal.atoms:
            if isinstance(atom, Hinge) and atom.knot == knot:
                return atom
        above, below = signal.span[1] - knot, knot - signal.span[0]
        side = 1 if above <= below else -1
        hinge = Hinge(self._next_number(), signal, (ZERO, min(above, below)), signal.is_plain, knot, side)
        signal.atoms.append(hinge)
        return hinge

    def interpolant(self, signal: Signal, origin: fmpq, spacing: fmpq) -> Interpolant:
        for atom in reversed(signal.atoms):
            if isinstance(atom, Interpolant) and atom.spacing == spacing and atom.origin == origin:
                return atom
        low, high = ((end - origin) / spacing for end in signal.span)
        cells = range(int(low.floor()), int(high.ceil()))
        span = ZERO, fmpq(max(-cells.start, cells.stop) ** 2)
        interpolant = Interpolant(self._next_number(), signal, span, False, origin, spacing, cells)
        # Squares of squares, written out, would multiply their pieces.
        is_first = not any(isinstance(atom, Interpolant) for atom in signal.form)
        interpolant.is_plain = interpolant.has_few_cells and signal.is_plain and is_first
        signal.atoms.append(interpolant)
        return interpolant

    def _next_number(self) -> int:
        self._count += 1
        return self._count
