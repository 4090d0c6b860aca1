"""Guessing the simple weights that a network had before they were rounded, and bounding what the guess changes."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from besovcheck.provers.algebra.intervals import UNIT, ZERO, rounded_up
from besovcheck.provers.algebra.rewriting import Unit
from besovcheck.provers.interface import Budget
from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.network import Network

_SHORT_BITS, _FLOAT32_BITS, _FLOAT64_BITS = 16, 24, 53
_NOISY_BITS = 6
"""So many of a float's last bits may be lost to the roundings of several layers."""

_Row = tuple[tuple[int, fmpq], ...]
_Fold = tuple[int, fmpq, int]
"""A unit as (line, bias, side). It is η(side·y + bias), where y is one of its layer's distinct rows."""


def float_bits(network: Network) -> int | None:
    """The precision of the floats that the weights seem to have been rounded to, if any."""
    longest = 0
    for layer in network.layers:
        for value in layer.values:
            top, bottom = value.as_integer_ratio()
            if bottom & (bottom - 1):
                return None
            longest = max(longest, top.bit_length() - (top & -top).bit_length() + 1)
    return None if longest <= _SHORT_BITS else _FLOAT32_BITS if longest <= _FLOAT32_BITS else _FLOAT64_BITS


class Unrounding:
    """`layers` are near the given ones, once each hidden unit is scaled to have 1 as its largest weight."""

    def __init__(self, layers: Sequence[Sequence[Unit]], inputs: int, bits: int, budget: Budget) -> None:
        self._scaled: list[list[Unit]] = []
        self.layers: list[list[Unit]] = []
        scales = [UNIT] * inputs
        for depth, units in enumerate(layers, start=1):
            budget.spend(sum(15 + 12 * len(terms) for terms, _ in units))
            rows = [([(at, weight * scales[at]) for at, weight in terms], bias) for terms, bias in units]
            scales = [_scale(unit) if depth < len(layers) else UNIT for unit in rows]
            scaled = [
                ([(at, weight / scale) for at, weight in terms], bias / scale)
                for (terms, bias), scale in zip(rows, scales, strict=True)
            ]
            self._scaled.append(scaled)
            self.layers.append(
                [([(at, _simple(w, bits)) for at, w in terms], _simple(bias, bits)) for terms, bias in scaled]
            )

    def distance(self, sizes: Sequence[Sequence[fmpq]], budget: Budget) -> fmpq:
        """A bound on how far the outputs differ, given the sizes of the inputs and of the units of `layers`.

        A unit is off by the drift of its row, which all units of that row share, and by a slip of its own.
        """
        folds: list[_Fold] = []
        drifts: list[fmpq] = []
        slips = errors = [ZERO] * len(sizes[0])
        for scaled, simple, below in zip(self._scaled, self.layers, sizes, strict=False):
            budget.spend(sum(10 + 8 * len(terms) for terms, _ in simple))
            lines: dict[_Row, int] = {}
            new_folds, new_slips = [], []
            for (terms, bias), (simple_terms, simple_bias) in zip(scaled, simple, strict=True):
                side = -1 if terms and terms[0][1] < ZERO else 1
                row = tuple((at, side * weight) for at, weight in simple_terms)
                new_folds.append((lines.setdefault(row, len(lines)), simple_bias, side))
                changes = zip(terms, simple_terms, strict=True)
                parts = (abs(old - new) * (below[at] + errors[at]) for (at, old), (_, new) in changes)
                new_slips.append(rounded_up(sum(parts, abs(bias - simple_bias))))
            drifts = [_drift(row, folds, drifts, slips) if folds else ZERO for row in lines]
            folds, slips = new_folds, new_slips
            errors = [drifts[line] + slip for (line, _, _), slip in zip(folds, slips, strict=True)]
        return errors[0]


def _drift(row: _Row, folds: list[_Fold], drifts: list[fmpq], slips: list[fmpq]) -> fmpq:
    """The units of one line add up to one function of it, whose slope can be far below their weights' sum."""
    total = ZERO
    first_slopes: dict[int, fmpq] = {}
    bends: dict[int, dict[fmpq, fmpq]] = {}
    for at, weight in row:
        line, bias, side = folds[at]
        total += abs(weight) * slips[at]
        first_slopes[line] = first_slopes.get(line, ZERO) - (weight if side < 0 else ZERO)
        knots = bends.setdefault(line, {})
        knots[-side * bias] = knots.get(-side * bias, ZERO) + weight
    for line, slope in first_slopes.items():
        steepest = abs(slope)
        for _, bend in sorted(bends[line].items()):
            slope += bend
            steepest = max(steepest, abs(slope))
        total += steepest * drifts[line]
    bound: fmpq = rounded_up(total)
    return bound


def _scale(unit: Unit) -> fmpq:
    terms, bias = unit
    scale: fmpq = rounded_up(max((abs(weight) for _, weight in terms), default=abs(bias) or UNIT))
    return scale


def _simple(weight: fmpq, bits: int) -> fmpq:
    """A power of two times a fraction with a small denominator, if one is within rounding of the weight."""
    power = fmpq(2) ** (weight.p.bit_length() - weight.q.bit_length())
    near = _simple_near(float(weight / power), bits)
    return weight if near is None else near * power


@lru_cache(4096)
def _simple_near(mantissa: float, bits: int) -> fmpq | None:
    near = Fraction(mantissa).limit_denominator(2 ** (bits // 4 + 1))
    return to_fmpq(near) if abs(near - mantissa) <= 2.0 ** (_NOISY_BITS - bits) else None
