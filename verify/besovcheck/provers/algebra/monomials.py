"""Sparse polynomials of several variables, with exact coefficients."""

from dataclasses import dataclass

from flint import fmpq

from besovcheck.provers.algebra.intervals import UNIT, ZERO, Interval, plus, power, stretched, times

POWER_BITS = 12
"""A monomial is an integer with this many bits for the power of each variable, so that products are sums."""
_POWER_MASK = (1 << POWER_BITS) - 1


@dataclass(frozen=True, slots=True)
class Sum:
    terms: dict[int, fmpq]
    degree: int = 0
    """At least the highest power of any one variable."""

    @classmethod
    def of(cls, value: fmpq) -> "Sum":
        return cls({0: value} if value else {})

    @classmethod
    def in_one(cls, variable: int, coefficients: list[fmpq]) -> "Sum":
        terms = {power << POWER_BITS * variable: weight for power, weight in enumerate(coefficients) if weight}
        return cls(terms, len(coefficients) - 1)._checked()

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
        return Sum(terms, max(self.degree, other.degree))

    def __mul__(self, other: "Sum") -> "Sum":
        terms: dict[int, fmpq] = {}
        for first, weight in self.terms.items():
            for second, factor in other.terms.items():
                terms[first + second] = terms.get(first + second, ZERO) + weight * factor
        kept = {monomial: weight for monomial, weight in terms.items() if weight}
        return Sum(kept, self.degree + other.degree)._checked()

    def scaled(self, factor: fmpq) -> "Sum":
        return Sum({monomial: weight * factor for monomial, weight in self.terms.items()}, self.degree)

    def _checked(self) -> "Sum":
        if self.degree > _POWER_MASK:
            raise OverflowError("a power would spill into the next variable's bits")
        return self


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
