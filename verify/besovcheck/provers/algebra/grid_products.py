"""Finding interpolants that together make a product, whose range is then known exactly.

Let M(U, V) be a function that is linear on each half of each square of the integer grid, and equals UV at its
corners. Both polarisations give one:

    F((V+U)/2) − F((V−U)/2)         F(U+V) − F(U) − F(V), which is twice one

On a box with integer sides, M plus a linear function is extreme at grid points, so at the corners of the box.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from flint import fmpq

from besovcheck.provers.algebra.forms import ONE, Form, Interpolant, Store, combination, constant, is_constant
from besovcheck.provers.algebra.intervals import UNIT, ZERO


@dataclass(frozen=True)
class GridProduct:
    """The sum of `atoms`, with their weights in a form, is at least weight·M(first, second) + rest."""

    atoms: list[Interpolant]
    weight: fmpq
    first: Form
    second: Form
    rests: list[Form] = field(default_factory=lambda: [{}])
    """Any one of these serves as the rest."""
    ripples: list[fmpq] = field(default_factory=list)
    exact_rest: Form = field(default_factory=dict)
    """The same sum equals weight·first·second + exact_rest + Σ ripple·(F(ℓ) − ℓ²), with a term for each atom."""


def grid_products(store: Store, form: Form, atom: Interpolant) -> Iterator[GridProduct]:
    """The readings of the atom as part of a product. Each is valid."""
    weight, signal = form[atom], atom.signal
    opposite = [
        other
        for other in form
        if isinstance(other, Interpolant)
        and other.signal.lead is signal.lead
        and other.signal is not signal
        and form[other] * weight < ZERO
    ]
    twins = [other for other in opposite if other.spacing == atom.spacing and form[other] == -weight]
    for other in opposite:
        if found := _three_squares(store, form, atom, other):
            yield found
            if form.get(found.atoms[2]) == form[other]:
                return
    if not twins:
        return
    twin = min(twins, key=lambda other: len(other.signal.form.keys() ^ signal.form.keys()))
    first, second = (combination([(atom.place(), UNIT), (twin.place(), sign)]) for sign in (-UNIT, UNIT))
    yield GridProduct([atom, twin], weight, first, second, ripples=[weight, -weight])


def _three_squares(store: Store, form: Form, whole: Interpolant, part: Interpolant) -> GridProduct | None:
    """k²·F(ℓ) − F(U − n) − F(V), where kℓ = U + V, and k and n are integers."""
    steps = whole.spacing / part.spacing
    weight = -form[part]
    if steps.q != 1 or form[whole] != weight * steps * steps:
        return None
    rest = combination([(whole.place(), steps), (part.place(), -UNIT)])
    if is_constant(rest):
        return None
    signal, gain, _ = store.split(rest)
    for other in signal.atoms:
        if not isinstance(other, Interpolant) or other is part:
            continue
        sign = gain * other.spacing
        second = combination([(other.place(), sign)])
        offset = rest.get(ONE, ZERO) - second.get(ONE, ZERO)
        if abs(sign) != 1 or offset.q != 1:
            continue
        first = combination([(part.place(), UNIT), ({ONE: UNIT}, offset)])
        # Where one factor was made from the other, as in a power, the form holds more of the older square.
        surplus: tuple[Form, fmpq] = {other: UNIT}, form.get(other, ZERO) + weight
        shift = combination([(first, 2 * offset * weight), ({ONE: UNIT}, -offset * offset * weight), surplus])
        # k²·F(ℓ) − F(kℓ) lies between 0 and k² times each of these.
        cells = whole.cells
        caps = [
            constant(fmpq(1, 4)),
            combination([(whole.place(), UNIT), ({ONE: UNIT}, fmpq(-cells.start))]),
            combination([(whole.place(), -UNIT), ({ONE: UNIT}, fmpq(cells.stop))]),
        ]
        needs_cap = weight < ZERO and steps != 1
        rests = [combination([(shift, UNIT), (cap, form[whole])]) for cap in caps] if needs_cap else [shift]
        ripples = [form[whole], -weight, -weight]
        return GridProduct([whole, part, other], 2 * weight, first, second, rests, ripples, shift)
    return None
