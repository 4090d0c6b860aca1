"""Sparse polynomials of several variables, with exact coefficients."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from flint import fmpq

from besovcheck.provers.algebra.intervals import UNIT, ZERO, Interval, plus, power, stretched, times
from besovcheck.provers.algebra.piecewise import MOST_DEGREE

POWER_BITS = MOST_DEGREE.bit_length()
"""A monomial is an integer with this many bits for the power of each variable, so that products are sums.

The highest bit stays clear, so no sum spills into the next variable.
"""
_POWER_MASK = (1 << POWER_BITS) - 1


@dataclass(frozen=True, slots=True)
class Sum:
    terms: dict[int, fmpq]

    @classmethod
    def of(cls, value: fmpq) -> "Sum":
        return cls({0: value} if value else {})

    @classmethod
    def in_one(cls, variable: int, coefficients: list[fmpq]) -> "Sum":
        if len(coefficients) > MOST_DEGREE:
            raise OverflowError("the degree is too high")
        return cls({power << POWER_BITS * variable: weight for power, weight in enumerate(coefficients) if weight})

    @staticmethod
    def holds(monomial: int, variable: int) -> bool:
        return bool(monomial >> POWER_BITS * variable & _POWER_MASK)

    def __len__(self) -> int:
        return len(self.terms)

    def __add__(self, other: "Sum") -> "Sum":
        terms = dict(self.terms)
        for monomial, weight in other.terms.items():
            if summed := terms.get(monomial, ZERO) + weight:
                terms[monomial] = summed
            else:
                del terms[monomial]
        return Sum(terms)

    def __mul__(self, other: "Sum") -> "Sum":
        terms: dict[int, fmpq] = {}
        for first, weight in self.terms.items():
            for second, factor in other.terms.items():
                terms[first + second] = terms.get(first + second, ZERO) + weight * factor
        powers = reduce(or_, terms, 0)
        ones = (1 << POWER_BITS * (powers.bit_length() // POWER_BITS + 1)) // _POWER_MASK
        if powers & ones * MOST_DEGREE:
            raise OverflowError("the degree is too high")
        return Sum({monomial: weight for monomial, weight in terms.items() if weight})

    def scaled(self, factor: fmpq) -> "Sum":
        return Sum({monomial: weight * factor for monomial, weight in self.terms.items()})


class Variables:
    """The range of each variable, and so of each monomial."""

    def __init__(self) -> None:
        self._spans: list[Interval] = []
        self._monomials: dict[int, Interval] = {0: (UNIT, UNIT)}

    def add(self, span: Interval) -> int:
        self._spans.append(span)
        return len(self._spans) - 1

    def span(self, polynomial: Sum) -> Interval:
        total = ZERO, ZERO
        for monomial, weight in polynomial.terms.items():
            total = plus(total, stretched(self.monomial_span(monomial), weight))
        return total

    def monomial_span(self, monomial: int) -> Interval:
        if monomial not in self._monomials:
            variable = (monomial.bit_length() - 1) // POWER_BITS
            exponent = monomial >> POWER_BITS * variable
            rest = self.monomial_span(monomial - (exponent << POWER_BITS * variable))
            self._monomials[monomial] = times(rest, power(self._spans[variable], exponent))
        return self._monomials[monomial]
