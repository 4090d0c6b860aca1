"""Where to draw an error curve, its ε and its witness. Places are percentages of the plot, from its top left."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from besovcheck_reference.exact import exact, rounded


class Mark(NamedTuple):
    across: float
    down: float
    text: str


class Chart(NamedTuple):
    label: str
    points: str
    eps: Mark
    witness: Mark | None
    is_refuted: bool
    x_ticks: list[Mark]
    y_ticks: list[Mark]


def chart_of(curve: Mapping[str, Any]) -> Chart:
    """In exact numbers, because ε and the errors may lie outside the range of floats."""
    points = [
        (exact(x), abs(exact(error)))
        for x, error in zip(curve["x"], curve["error"], strict=True)
        if _is_finite(x) and _is_finite(error)
    ]
    eps, given = exact(curve["eps"]), curve.get("witness")
    witness = (exact(given["x"]), abs(exact(given["error"]))) if given else None
    points = sorted([*points, witness] if witness else points) or [(Fraction(0), Fraction(0))]
    left, span = points[0][0], points[-1][0] - points[0][0] or Fraction(1)
    top = max(eps, *(error for _, error in points)) * Fraction(9, 8) or Fraction(1)

    def mark(x: Fraction, error: Fraction, text: str = "") -> Mark:
        return Mark(round(float(100 * (x - left) / span), 2), round(float(100 - 100 * error / top), 2), text)

    return Chart(
        label=curve["label"],
        points=" ".join(f"{across:g},{down:g}" for across, down, _ in (mark(*point) for point in points)),
        eps=mark(left, eps, f"ε = {rounded(eps)}"),
        witness=witness and mark(*witness, f"error {rounded(witness[1])} at {rounded(witness[0], 6)}"),
        is_refuted=witness is not None and witness[1] > eps,
        x_ticks=[mark(x, Fraction(0), rounded(x)) for x in (left + span * part / 4 for part in range(5))],
        y_ticks=[mark(left, error, rounded(error, 2)) for error in _round_numbers(top)],
    )


def _is_finite(number: Any) -> bool:
    return number not in (None, "inf", "-inf") and (not isinstance(number, float) or math.isfinite(number))


def _round_numbers(top: Fraction) -> list[Fraction]:
    """From 0 up to `top`, in at most five steps of 1, 2 or 5 times a power of ten.

    >>> [str(number) for number in _round_numbers(Fraction(9, 1000))]
    ['0', '1/500', '1/250', '3/500', '1/125']
    """
    power = Fraction(10) ** math.floor(math.log10(top.numerator) - math.log10(top.denominator) - 1)
    step = next(factor * power for factor in (1, 2, 5, 10, 20, 50) if top <= 5 * factor * power)
    return [step * count for count in range(top // step + 1)]
