"""Accuracies ε: spread over the orders of magnitude, and at and beside the values where a ceiling steps."""

from collections.abc import Iterable
from fractions import Fraction

from hypothesis import strategies as st

from besovcheck_properties.strategies.numbers import clamp, neighbours, representable, shares
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.networks.bounds import ceiling_log2


def accuracies(takes: Declaration, bits: int, step: Fraction = Fraction(1)) -> st.SearchStrategy[Fraction]:
    """ε in [2^−bits, 1]. The number of teeth steps at powers of two, and a size bound at step·2^k."""
    low, high = clamp(takes, "eps", min(Fraction(1, 2**bits), takes.span("eps")[1]), 1)
    step /= 2 ** ceiling_log2(step)
    taken = [near for end in (low, high) for near in neighbours(takes, end) if low <= near <= high]

    def place(octave: int, mantissa: Fraction, side: int) -> Fraction:
        return min(max(neighbours(takes, mantissa / 2**octave)[side], min(taken)), max(taken))

    octaves = st.integers(max(0, ceiling_log2(1 / high) - 1), ceiling_log2(1 / low))
    mantissas = st.sampled_from([Fraction(1), step]) | shares().map(lambda share: 1 - share / 2)
    return st.builds(place, octaves, mantissas, st.integers(0, 2))


def declared_cases(takes: Declaration, cases: Iterable[dict[str, int | str]]) -> list[dict[str, int | Fraction]]:
    """Those of some fixed cases that the function takes, with ε as it can be given."""
    exact_cases = (
        {
            name: representable(takes, Fraction(value)) if name == "eps" else int(value)
            for name, value in case.items()
        }
        for case in cases
    )
    return [
        case
        for case in exact_cases
        if all(takes.span(name)[0] <= value <= takes.span(name)[1] for name, value in case.items())
    ]
