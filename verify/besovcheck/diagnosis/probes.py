"""Whether a function has the right values on a few plain inputs. That tells conventions apart."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck.decide import decide
from besovcheck.provers.interface import Budget
from besovcheck.report import Verdict
from besovcheck.subject import Subject
from besovcheck_properties.families import bspline
from besovcheck_properties.oracles.truncated_powers import cardinal_bspline
from besovcheck_properties.strategies.spline_points import taken
from besovcheck_properties.targets import Point, Polynomial, Target, TensorBSpline
from besovcheck_reference.declaration import Declaration

_CLOSE = Fraction(1, 10_000)
"""Far above any rounding on these inputs, and far below the gap between two conventions."""
_ACCURACIES = [Fraction(1, 2**bits) * Fraction(share, 8) for bits in (5, 8) for share in (5, 7)]

Probe = Callable[[Subject], Iterator[bool]]


def _within(takes: Declaration, parameter: str, values: Iterable[Any]) -> list[Any]:
    low, high = takes.span(parameter)
    return [value for value in values if low <= value <= high]


def _close(found: Any, wanted: Any) -> bool:
    return bool(np.all(abs(found - wanted) <= _CLOSE))


def _bspline(subject: Subject) -> Iterator[bool]:
    takes = subject.takes("bspline")
    for degree in _within(takes, "degree", (2, 3)):
        x = np.array(_within(takes, "domain", (Fraction(n, 8) for n in range(-13, 8 * degree + 20, 3))), object)
        wanted = np.array([cardinal_bspline(degree, point) for point in x], object)
        yield _close(subject.array("bspline", degree, x, shape=x.shape), wanted)


def bspline_digits(subject: Subject) -> Iterator[bool]:
    """Whether N_m is right to the last digits at a high degree, where a formula that cancels is not."""
    takes = subject.takes("bspline")
    for degree in _within(takes, "degree", range(1, 13))[-2:]:
        x = taken(takes, (Fraction(n, 7) for n in range(7 * degree + 14)))
        for claim in bspline.values.body(subject, degree=degree, x=x):
            yield decide(claim, Budget(0)).verdict is Verdict.PASSED


def _bspline_basis(subject: Subject) -> Iterator[bool]:
    takes = subject.takes("bspline_basis")
    dim = next(iter(_within(takes, "dim", (2, 1, 3))), 1)
    x = np.array([[Fraction(1 + 6 * row + 2 * axis, 32) for axis in range(dim)] for row in range(5)], object)
    for degree in _within(takes, "degree", (2, 3)):
        for level in _within(takes, "level", (1, 2)):
            positions = np.arange(-degree, 2**level).astype(object)
            wanted = np.frompyfunc(cardinal_bspline, 2, 1)(degree, x[..., None] * 2**level - positions)
            yield _close(subject.array("bspline_basis", degree, level, x, shape=wanted.shape), wanted)


def _network(
    subject: Subject, function: str, parameters: tuple[int, ...], target: Target, points: list[Point]
) -> Iterator[bool]:
    wanted = target.exact(points)
    for eps in _within(subject.takes(function), "eps", _ACCURACIES):
        found = subject.network(function, *parameters, eps, inputs=target.dim).exact(points)
        yield all(abs(value - right) <= eps for (value,), right in zip(found, wanted, strict=True))


def _square_network(subject: Subject) -> Iterator[bool]:
    return _network(subject, "square_network", (), Polynomial.square(), [(Fraction(n, 128),) for n in range(129)])


def _product_network(subject: Subject) -> Iterator[bool]:
    points: list[Point] = [(Fraction(n, 64), Fraction(n * 27 % 65, 64)) for n in range(65)]
    return _network(subject, "product_network", (2,), Polynomial.product(2), points)


def _bspline_network(subject: Subject) -> Iterator[bool]:
    points: list[Point] = [(Fraction(n, 16),) for n in range(-40, 90)]
    for degree in _within(subject.takes("bspline_network"), "degree", (2, 3)):
        yield from _network(subject, "bspline_network", (1, degree), TensorBSpline(1, degree), points)


def _sparse_grid_size(subject: Subject) -> Iterator[bool]:
    from besovcheck_reference.public import sparse_grid_size

    for arguments in ((1, 2, 2), (2, 2, 3), (3, 3, 2)):
        yield subject.number("sparse_grid_size", *arguments) == sparse_grid_size(*arguments)


def _sequence_norm(subject: Subject) -> Iterator[bool]:
    from besovcheck_reference.public import sequence_norm

    levels = {level: np.array([Fraction(n + 1, 4) for n in range(2**level + 1)], object) for level in (0, 1, 2)}
    for exponents in ((1, 2, 2), (2, 1, 3)):
        arguments: tuple[Any, ...] = levels, *map(Fraction, exponents)
        yield _close(subject.number("sequence_norm", *arguments) / Fraction(sequence_norm(*arguments)), 1)


PROBES: dict[str, Probe] = {
    "bspline": _bspline,
    "bspline_basis": _bspline_basis,
    "square_network": _square_network,
    "product_network": _product_network,
    "bspline_network": _bspline_network,
    "sparse_grid_size": _sparse_grid_size,
    "sequence_norm": _sequence_norm,
}
