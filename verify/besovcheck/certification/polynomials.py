"""Reading a polynomial as typed. The text is parsed, and never run."""

import re
import reprlib
from fractions import Fraction
from typing import NoReturn
from unicodedata import normalize

from besovcheck_properties.targets import Polynomial
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact

MAX_LENGTH = 200_000
MAX_NESTING = 100
MAX_DEGREE = 256
"""In any one variable."""
MAX_TERMS = 10_000
MAX_BITS = 2**17
"""Of the numerator or denominator of a coefficient."""
_MAX_WORK = 200_000

_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[^\W\d]\w*|\*\*|\S")
_VARIABLE = re.compile(r"x_?([0-9]{1,9})")
_LETTERS = ("x", "y", "z")
_TYPESET = str.maketrans({"−": "-", "·": "*", "⋅": "*", "×": "*"})
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")

_Powers = tuple[tuple[int, int], ...]
_Terms = dict[_Powers, Fraction]


def parse_polynomial(text: str, dim: int) -> Polynomial:
    """Numbers, x1 … x_dim, + − * / ^ and brackets. In up to three dimensions x, y and z will do as well.

    >>> parse_polynomial("(x1 + 1)^2 - x1*x2/3 - 1", 2).terms
    {(2, 0): Fraction(1, 1), (1, 0): Fraction(2, 1), (1, 1): Fraction(-1, 3)}
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"the polynomial is longer than {MAX_LENGTH} characters")
    terms = _Parser(text, dim).whole()
    if len(terms) * dim > 100 * MAX_TERMS:
        raise InputError(f"the polynomial has {len(terms)} terms, too many for {dim} inputs")
    return Polynomial(dim, {_dense(dict(powers), dim): weight for powers, weight in terms.items()})


def _dense(powers: dict[int, int], dim: int) -> tuple[int, ...]:
    return tuple(powers.get(axis, 0) for axis in range(dim))


class _Parser:
    def __init__(self, text: str, dim: int) -> None:
        self._text, self._dim = text, dim
        plain = _RAISED.sub(lambda digits: f"^{normalize('NFKC', digits[0])} ", text.translate(_TYPESET))
        self._tokens = ["", *reversed(_TOKEN.findall(plain))]
        self._nesting = self._work = 0
        self._uses_letters: bool | None = None

    def whole(self) -> _Terms:
        terms = self._sum()
        if self._tokens[-1]:
            self._expected("+, -, *, / or ^")
        return terms

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in wanted else None

    def _sum(self) -> _Terms:
        total = self._product()
        while sign := self._take("+", "-"):
            for powers, weight in self._product().items():
                self._add(total, powers, weight if sign == "+" else -weight)
        return total

    def _product(self) -> _Terms:
        product = self._signed()
        while operator := self._take("*", "/"):
            factor = self._signed()
            product = self._times(product, factor if operator == "*" else self._reciprocal(factor))
        return product

    def _signed(self) -> _Terms:
        sign = 1
        while mark := self._take("+", "-"):
            sign *= 1 if mark == "+" else -1
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            self._refuse(f"it is nested more than {MAX_NESTING} deep")
        terms = self._atom()
        if self._take("^", "**"):
            terms = self._power(terms, self._signed())
        self._nesting -= 1
        return terms if sign > 0 else self._times(terms, {(): Fraction(-1)})

    def _atom(self) -> _Terms:
        token = self._tokens[-1]
        if self._take("("):
            terms = self._sum()
            if not self._take(")"):
                self._expected("an operator or )")
            return terms
        if re.match(r"\.?[0-9]", token):
            number: _Terms = {}
            self._add(number, (), exact(self._tokens.pop(), "the polynomial"))
            return number
        if not token.isidentifier():
            self._expected("a number, a variable or (")
        return {((self._axis(self._tokens.pop()), 1),): Fraction(1)}

    def _axis(self, name: str) -> int:
        match, is_letter = _VARIABLE.fullmatch(name), name in _LETTERS and self._dim <= len(_LETTERS)
        axis = int(match[1]) - 1 if match else _LETTERS.index(name) if is_letter else -1
        if not 0 <= axis < self._dim:
            known = "one input, x1" if self._dim == 1 else f"{self._dim} inputs, x1 … x{self._dim}"
            self._refuse(f"{reprlib.repr(name)} is not a variable; the network has {known}")
        if self._uses_letters is (not is_letter):
            self._refuse("it mixes x, y and z with numbered variables; write a power as x^2")
        self._uses_letters = is_letter
        return axis

    def _power(self, base: _Terms, exponent: _Terms) -> _Terms:
        count = exponent.get((), Fraction(0))
        if exponent.keys() - {()} or count.denominator != 1:
            self._refuse("an exponent must be a whole number")
        if abs(count) > MAX_BITS:
            self._refuse(f"an exponent is past {MAX_BITS}")
        base = self._reciprocal(base) if count < 0 else base
        power: _Terms = {(): Fraction(1)}
        for bit in f"{abs(count.numerator):b}":
            power = self._times(power, power)
            power = self._times(power, base) if bit == "1" else power
        return power

    def _reciprocal(self, terms: _Terms) -> _Terms:
        if terms.keys() != {()}:
            self._refuse("it divides by a variable" if terms else "it divides by zero")
        return {(): 1 / terms[()]}

    def _times(self, first: _Terms, second: _Terms) -> _Terms:
        product: _Terms = {}
        for left, weight in first.items():
            for right, other in second.items():
                powers = dict(left)
                for axis, power in right:
                    powers[axis] = powers.get(axis, 0) + power
                    if powers[axis] > MAX_DEGREE:
                        self._refuse(f"its degree in x{axis + 1} is past {MAX_DEGREE}")
                self._add(product, tuple(sorted(powers.items())), weight * other)
        return product

    def _add(self, total: _Terms, powers: _Powers, weight: Fraction) -> None:
        if weight := weight + total.get(powers, 0):
            total[powers] = weight
        else:
            total.pop(powers, None)
        bits = max(weight.numerator.bit_length(), weight.denominator.bit_length())
        self._work += 1 + len(powers) // 8 + (bits // 1024) ** 2 // 4
        if bits > MAX_BITS:
            self._refuse(f"a coefficient has more than {MAX_BITS} bits")
        if len(total) > MAX_TERMS:
            self._refuse(f"it has more than {MAX_TERMS} terms")
        if self._work > _MAX_WORK:
            self._refuse(f"multiplying it out takes more than {_MAX_WORK} operations")

    def _expected(self, wanted: str) -> NoReturn:
        found = reprlib.repr(self._tokens[-1]) if self._tokens[-1] else "the end"
        self._refuse(f"expected {wanted}, found {found}")

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(f"cannot read the polynomial {reprlib.repr(self._text)}: {cause}")
