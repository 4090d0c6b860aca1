"""A value as a polynomial plus noise: unknown numbers of known range, each with a polynomial coefficient."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from flint import fmpq

from besovcheck.provers.algebra.forms import Atom, Form, Interpolant, Signal, Store
from besovcheck.provers.algebra.intervals import (
    UNIT,
    ZERO,
    Interval,
    is_bounded,
    plus,
    power,
    reach,
    shortened,
    stretched,
    times,
    width,
)
from besovcheck.provers.algebra.monomials import Sum
from besovcheck.provers.algebra.peeling import MOST_PIECES, Peeling
from besovcheck.provers.algebra.piecewise import Piecewise

Ring = TypeVar("Ring", Piecewise, Sum)
_RIPPLE = ZERO, fmpq(1, 4)


@dataclass(frozen=True, eq=False, slots=True)
class Noise:
    """One function of the inputs, of which only the range is known. Equal noise cancels."""

    span: Interval


@dataclass(slots=True)
class Model(Generic[Ring]):
    ideal: Ring
    noise: dict[Noise, Ring] = field(default_factory=dict)

    def add(self, other: "Model[Ring]", factor: fmpq) -> None:
        if factor:
            self.ideal = self.ideal + other.ideal.scaled(factor)
            for noise, coefficient in other.noise.items():
                self.add_noise(noise, coefficient.scaled(factor))

    def add_noise(self, noise: Noise, coefficient: Ring) -> None:
        if noise not in self.noise:
            self.noise[noise] = coefficient
        elif summed := self.noise[noise] + coefficient:
            self.noise[noise] = summed
        else:
            del self.noise[noise]


class Modeller(ABC, Generic[Ring]):
    """Turns forms into models, whose polynomials are of one kind."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._models: dict[Signal, Model[Ring]] = {}
        self._squares: dict[Signal, Model[Ring]] = {}
        self._ripples: dict[Atom, Noise] = {}
        self._remainders: dict[tuple[Signal, bool], list[tuple[Piecewise, Noise]]] = {}

    @abstractmethod
    def constant(self, value: fmpq) -> Ring: ...

    @abstractmethod
    def ring_span(self, polynomial: Ring) -> Interval: ...

    @abstractmethod
    def of_form(self, form: Form) -> Model[Ring]: ...

    @abstractmethod
    def _new_model(self, signal: Signal) -> Model[Ring]: ...

    def of_signal(self, signal: Signal) -> Model[Ring]:
        if signal not in self._models:
            self._models[signal] = self._new_model(signal)
        return self._models[signal]

    def noise_span(self, model: Model[Ring]) -> Interval:
        """Noises that share a coefficient of either sign are added first, since they cannot pull it both ways."""
        total = ZERO, ZERO
        groups: list[tuple[Ring, Interval, Interval]] = []
        for noise, coefficient in model.noise.items():
            self._store.budget.spend(3 + 3 * len(coefficient))
            span = self.ring_span(coefficient)
            if not (span[0] < ZERO < span[1] and is_bounded(span)):
                total = plus(total, times(span, noise.span))
                continue
            self._store.budget.spend(2 * len(groups) + 6 * len(coefficient))
            size = reach(span)
            normal, opposite = coefficient.scaled(1 / size), coefficient.scaled(-1 / size)
            for place, (shared, shared_span, summed) in enumerate(groups):
                if factor := size if shared == normal else -size if shared == opposite else None:
                    groups[place] = shared, shared_span, plus(summed, stretched(noise.span, factor))
                    break
            else:
                groups.append((normal, stretched(span, 1 / size), stretched(noise.span, size)))
        for _, span, summed in groups:
            total = plus(total, times(span, summed))
        return shortened(total)

    def span(self, model: Model[Ring]) -> Interval:
        return shortened(plus(self.ring_span(model.ideal), self.noise_span(model)))

    def product(self, first: Model[Ring], second: Model[Ring]) -> Model[Ring]:
        total = Model(first.ideal * second.ideal)
        for one, other in ((first, second), (second, first)):
            self._store.budget.spend((2 + len(other.ideal)) * sum(map(len, one.noise.values()), len(one.ideal)))
            for noise, coefficient in one.noise.items():
                total.add_noise(noise, coefficient * other.ideal)
        if first.noise and second.noise:
            own = self.noise_span(first)
            both = power(own, 2) if first is second else times(own, self.noise_span(second))
            total.add_noise(Noise(both), self.constant(UNIT))
        return total

    def _peel(self, total: Model[Ring], peeling: Peeling, signal: Signal, to_parent: bool) -> Piecewise | None:
        """Move the signal's atoms from the peeling to the model. Returns the function of it that was applied."""
        self._store.budget.spend(40 + len(peeling.form) / 2)
        atoms, handed = peeling.take(signal)
        shape = Piecewise.of() if handed is None else handed
        for atom, weight in atoms.items():
            if isinstance(atom, Interpolant) and not (atom.has_few_cells and (handed or atom.is_plain)):
                shape += atom.parabola().scaled(weight)
                self._add_ripple(total, atom, weight)
            else:
                shape += atom.shape().scaled(weight)
        self._store.budget.spend(10 * len(shape))
        if not to_parent:
            self._apply(total, peeling, signal, shape)
            return shape
        if len(shape) > MOST_PIECES:
            polynomial = shape.nearest_polynomial(signal.span)
            self._add_remainder(total, signal, shape - polynomial)
            shape = polynomial
        peeling.hand_down(signal, shape)
        return None

    def _add_ripple(self, total: Model[Ring], atom: Interpolant, weight: fmpq) -> None:
        total.add_noise(self._ripples.setdefault(atom, Noise(_RIPPLE)), self.constant(weight))

    def _apply(self, total: Model[Ring], peeling: Peeling, signal: Signal, shape: Piecewise) -> None:
        """Add shape(signal) to the total, as a polynomial of the signal's model and a remainder."""
        if shape.degree == 1 and (share := signal.share_in(peeling.form)) and peeling.holds_whole(signal, share):
            peeling.withdraw(signal, share)
            shape += Piecewise.of(0, share)
        polynomial = shape.nearest_polynomial(signal.span)
        offset, slope, curvature = (polynomial.polynomials[0][power] for power in range(3))
        total.ideal = total.ideal + self.constant(offset)
        if shape.degree == 1 and slope and not curvature and self._clip(total, signal, shape, polynomial):
            return
        if slope:
            total.add(self.of_signal(signal), slope)
        if curvature:
            if signal not in self._squares:
                self._squares[signal] = self.product(self.of_signal(signal), self.of_signal(signal))
            self._store.budget.spend(5 * len(self._squares[signal].noise))
            total.add(self._squares[signal], curvature)
        self._add_remainder(total, signal, shape - polynomial)

    def _clip(self, total: Model[Ring], signal: Signal, shape: Piecewise, line: Piecewise) -> bool:
        """Use shape(P + N) = shape(P) + slope·N, if it is the tighter way. A clip then adds no error."""
        inner, slope = self.of_signal(signal), line.slopes()[0]
        noise = self.noise_span(inner)
        bend = (shape - line).scaled(1 / slope)
        slopes = plus(bend.slopes(), (UNIT, UNIT))
        clipped = plus(bend.span(self.ring_span(inner.ideal)), times(slopes, noise))
        if width(clipped) >= width(noise) + width(bend.span(signal.span)):
            return False
        total.ideal = total.ideal + inner.ideal.scaled(slope)
        total.add_noise(self._shared(signal, True, bend, clipped), self.constant(slope))
        return True

    def _add_remainder(self, total: Model[Ring], signal: Signal, remainder: Piecewise) -> None:
        if remainder:
            scale = next(filter(None, remainder.polynomials)).leading_coefficient()
            normal = remainder.scaled(1 / scale)
            total.add_noise(self._shared(signal, False, normal, normal.span(signal.span)), self.constant(scale))

    def _shared(self, signal: Signal, with_own_noise: bool, function: Piecewise, span: Interval) -> Noise:
        """The one noise that stands for function(signal), or for that plus the noise of the signal's model."""
        known = self._remainders.setdefault((signal, with_own_noise), [])
        for other, noise in known:
            if other == function:
                return noise
        known.append((function, Noise(shortened(span))))
        return known[-1][1]
