"""Removing the hinges that no polynomial is near, such as those of a gate, by cases.

When w > 0, w·η(z) is the larger of 0 and wz, so both must be bounded. Else it is the smaller, and either will do.
"""

from functools import cached_property

from flint import fmpq

from besovcheck.provers.algebra.comparison import Comparison
from besovcheck.provers.algebra.forms import ONE, Atom, Form, Hinge, Interpolant, add_into, combination, newness
from besovcheck.provers.algebra.intervals import (
    INFINITY,
    UNIT,
    ZERO,
    End,
    Interval,
    as_fraction,
    is_bounded,
)
from besovcheck_reference.exact import to_fmpq

_CASES_PER_INPUT = 24
_LARGE = 4
"""A hinge is large when it can exceed the goal this many times."""


class Branching:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._goal = comparison, comparison.goal
        self._cases_left = 0

    def error(self) -> End:
        """An upper bound on |network − target|."""
        worst = ZERO
        for sign in (UNIT, -UNIT):
            self._cases_left = _CASES_PER_INPUT * (2 + len(self._comparison.sides))
            worst = max(worst, self._excess(combination([(self._comparison.rewriting.output, sign)]), sign))
            if worst is INFINITY:
                break
        return worst

    def _excess(self, form: Form, sign: fmpq) -> End:
        """An upper bound on form − sign·target."""
        self._comparison.rewriting.store.budget.spend(25 + len(form))
        self._cases_left -= 1
        if self._cases_left < 0:
            return INFINITY
        hinges = self._free_hinges(form)
        mixing = [hinge for hinge in hinges if not hinge.signal.ancestry[-1].is_input]
        large = [hinge for hinge in mixing if abs(form[hinge]) * hinge.span[1] > _LARGE * self._goal]
        # One large hinge is a gate. Several are more likely a few teeth, which the model can take.
        best = INFINITY if len(large) == 1 else self._comparison.excess(form, sign)
        last_square = max((atom.number for atom in form if isinstance(atom, Interpolant)), default=0)
        newest = max(large or [hinge for hinge in mixing if hinge.number > last_square], key=newness, default=None)
        if newest is None or best <= self._goal:
            return best
        best = min(best, (self._both if form[newest] > ZERO else self._either)(form, sign, newest))
        # Which case will do may itself depend on the case of an older hinge.
        rising = [hinge for hinge in hinges if form[hinge] > ZERO]
        if best > self._goal and form[newest] < ZERO and rising:
            best = min(best, self._both(form, sign, max(rising, key=newness)))
        return best

    def _free_hinges(self, form: Form) -> list[Hinge]:
        """Those that are not part of a square."""
        squares = [atom for atom in form if isinstance(atom, Interpolant) and not atom.is_plain]
        squared = {atom.signal.ancestry[-1] for atom in squares}
        hinges = [atom for atom in form if isinstance(atom, Hinge) and not atom.signal.is_input]
        return [hinge for hinge in hinges if hinge.signal.ancestry[-1] not in squared]

    def _both(self, form: Form, sign: fmpq, hinge: Hinge) -> End:
        worst: End = -INFINITY
        for case in _cases(form, hinge):
            worst = worst if worst is INFINITY else max(worst, self._excess(case, sign))
        return worst

    def _either(self, form: Form, sign: fmpq, hinge: Hinge) -> End:
        best: End = INFINITY
        hopeless = []
        for case in sorted(_cases(form, hinge), key=len):
            if (sampled := self._value(case) - sign * self._sampled_target) > self._goal:
                hopeless.append((sampled, case))
            elif (best := min(best, self._excess(case, sign))) <= self._goal:
                break
        if len(hopeless) == 2 and self._goal:
            return self._excess(min(hopeless, key=lambda pair: pair[0])[1], sign)
        return best

    @cached_property
    def _point(self) -> list[fmpq]:
        """Where cases are tried out before they are bounded: near the middle of the box, or of the first knots."""
        rewriting = self._comparison.rewriting
        return [_middle(form, side) for form, side in zip(rewriting.inputs, self._comparison.sides, strict=True)]

    @cached_property
    def _sampled_target(self) -> fmpq:
        return to_fmpq(self._comparison.target.exact([tuple(map(as_fraction, self._point))])[0])

    @cached_property
    def _sampled(self) -> dict[Atom, fmpq]:
        pairs = zip(self._comparison.rewriting.inputs, self._point, strict=True)
        return {**{atom: x for form, x in pairs for atom in form}, ONE: UNIT}

    def _value(self, form: Form) -> fmpq:
        self._comparison.rewriting.store.budget.spend(3 + len(form))
        known = self._sampled
        for atom in form:
            if atom not in known:
                known[atom] = atom(self._value(atom.signal.form))
        return sum((weight * known[atom] for atom, weight in form.items()), ZERO)


def _cases(form: Form, hinge: Hinge) -> list[Form]:
    off = {atom: weight for atom, weight in form.items() if atom is not hinge}
    on = dict(off)
    add_into(on, hinge.argument(), form[hinge])
    return [off, on]


def _middle(form: Form, side: Interval) -> fmpq:
    knots = [hinge.knot for atom in form for hinge in atom.signal.atoms if isinstance(hinge, Hinge)]
    if is_bounded(side):
        knots = [side[0] + (side[1] - side[0]) * fmpq(4, 7)]
    middle: fmpq = min(max(sum(knots, ZERO) / max(len(knots), 1), side[0]), side[1])
    return middle
