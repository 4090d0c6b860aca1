"""Taking a form apart, one signal at a time, from the newest to the oldest."""

from flint import fmpq

from besovcheck.provers.algebra.forms import ONE, Atom, Form, Signal, add_into
from besovcheck.provers.algebra.intervals import ZERO
from besovcheck.provers.algebra.piecewise import Piecewise

MOST_PIECES = 256
"""Past this many pieces, a function is replaced by a polynomial and a remainder."""


class Peeling:
    """What is left of a value: a form, and a function of each of some signals."""

    def __init__(self, form: Form) -> None:
        self.form = dict(form)
        self.shapes: dict[Signal, Piecewise] = {}

    @property
    def constant(self) -> fmpq:
        return self.form.get(ONE, ZERO)

    def newest(self) -> Signal | None:
        """A signal that nothing else which is left depends on.

        Of equals, one with a negative weight goes first: its chord tells which line below the other to take.
        """
        is_concave = {atom.signal: weight < ZERO for atom, weight in self.form.items() if atom is not ONE}
        signals = [*is_concave, *self.shapes]
        return max(signals, key=lambda signal: (_order(signal), is_concave.get(signal, False)), default=None)

    def take(self, signal: Signal) -> tuple[dict[Atom, fmpq], Piecewise | None]:
        """Remove and return the signal's atoms, and the function of it that its children handed down."""
        atoms = {atom: self.form.pop(atom) for atom in signal.atoms if atom in self.form}
        return atoms, self.shapes.pop(signal, None)

    def hand_down(self, signal: Signal, shape: Piecewise) -> None:
        """Turn a function of a signal into one of its parent."""
        assert signal.parent
        parent, function = signal.parent
        composed = shape.after(function, parent.span)
        self.shapes[parent] = self.shapes[parent] + composed if parent in self.shapes else composed

    def holds_whole(self, signal: Signal, share: fmpq) -> bool:
        return all(self.form.get(atom) == weight * share for atom, weight in signal.form.items())

    def withdraw(self, signal: Signal, share: fmpq) -> None:
        add_into(self.form, signal.form, -share)


def _order(signal: Signal) -> tuple[bool, bool, int, int]:
    return not signal.on_one_axis, not signal.is_input, signal.lead.number, len(signal.form)
