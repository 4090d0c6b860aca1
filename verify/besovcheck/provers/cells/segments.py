"""The largest error on one segment, decided exactly even where it lies at an irrational point."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

from besovcheck.provers.arithmetic import Array, Rationals
from besovcheck.provers.problem import Problem, spline_table
from besovcheck_reference.exact import ends, exact


def extremes(problem: Problem, corners: Array, row: int) -> Iterator[tuple[Fraction, list[Fraction]]]:
    """Ever tighter bounds on the error between two exact corners, each with the places where it may peak.

    A rational extreme is found exactly. An irrational one differs from every eps, so its enclosures decide.
    """
    (start, stop), (first, last) = corners
    places = fmpq_poly([start, stop - start])
    error = fmpq_poly([first, last - first]) - _target(problem, row)(places)
    factors = [factor for factor, _ in error.derivative().factor()[1]]
    bits = 64
    while True:
        shares = [fmpq(0), fmpq(1), *(-factor[0] / factor[1] for factor in factors if factor.degree() == 1)]
        shares = [share for share in shares if 0 <= share <= 1]
        bound = max(abs(exact(error(share))) for share in shares)
        with ctx.workprec(bits):
            for factor in factors:
                for root in _irrational_roots(factor):
                    rest = error % factor
                    height = ends(arb_poly(rest.coeffs())(root)) if rest.degree() > 0 else [exact(rest[0])]
                    bound = max(bound, *(abs(exact(end)) for end in height))
                    shares.append(root.mid().fmpq())
        yield bound, [exact(places(share)) for share in shares]
        bits *= 2


def _irrational_roots(factor: fmpq_poly) -> list[arb]:
    """Enclosures of the real roots of an irreducible polynomial that may lie in [0,1]."""
    if factor.degree() == 1:
        return []
    found: list[Any] = factor.complex_roots()
    roots = [root.real for root, _ in found if root.imag.contains(0)]
    return [root for root in roots if not (root < 0 or root > 1)]


def _target(problem: Problem, row: int) -> fmpq_poly:
    weights = Rationals.array(problem.terms.values())
    if problem.spline_degree is not None:
        piece = fmpq_poly(spline_table(problem.spline_degree, True)[:, row].tolist())
        return piece(fmpq_poly([1 - row, 1])) * fmpq(weights[0])
    x = fmpq_poly([0, 1])
    powers = (factors[0][1] if factors else 0 for factors in problem.terms)
    return sum((x**power * weight for power, weight in zip(powers, weights, strict=True)), fmpq_poly([]))
