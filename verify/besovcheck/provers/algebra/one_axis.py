"""Models of values that depend on one input. Their polynomials are piecewise."""

from flint import fmpq

from besovcheck.provers.algebra.forms import Form, Signal, Store
from besovcheck.provers.algebra.intervals import Interval
from besovcheck.provers.algebra.models import Model, Modeller
from besovcheck.provers.algebra.peeling import MOST_PIECES, Peeling
from besovcheck.provers.algebra.piecewise import IDENTITY, Piecewise


class OneAxis(Modeller[Piecewise]):
    def __init__(self, store: Store, side: Interval) -> None:
        super().__init__(store)
        self.side = side

    def constant(self, value: fmpq) -> Piecewise:
        return Piecewise.of(value)

    def ring_span(self, polynomial: Piecewise) -> Interval:
        self._store.budget.spend(polynomial.cost)
        return polynomial.span(self.side)

    def of_form(self, form: Form) -> Model[Piecewise]:
        total, peeling = Model(Piecewise.of()), Peeling(form)
        while signal := peeling.newest():
            self._peel(total, peeling, signal, signal.parent is not None)
        total.ideal += Piecewise.of(peeling.constant)
        return total

    def _new_model(self, signal: Signal) -> Model[Piecewise]:
        return Model(IDENTITY) if signal.is_input else self.of_form(signal.form)

    def _apply(self, total: Model[Piecewise], peeling: Peeling, signal: Signal, shape: Piecewise) -> None:
        if signal.is_plain:
            inner = self.of_signal(signal)
            if not inner.noise and inner.ideal.degree <= 1 and len(inner.ideal) <= MOST_PIECES:
                self._store.budget.spend(5 * len(shape) * len(inner.ideal))
                total.ideal += shape.after(inner.ideal, self.side)
                return
        super()._apply(total, peeling, signal, shape)
