"""Parameters (d, m, K) of sparse grids."""

from collections.abc import Callable, Iterable
from functools import cache

from hypothesis import strategies as st

from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_properties.property import Case
from besovcheck_properties.strategies.numbers import integer_range
from besovcheck_reference.declaration import Declaration

_SCANNED_LEVELS = 20_000


def grids(
    takes: Declaration,
    dims: tuple[int, int],
    degrees: tuple[int, int],
    levels: tuple[int, int],
    fits: Callable[[int, int, int], bool] = lambda dim, degree, level: True,
) -> st.SearchStrategy[Case]:
    """Grids within the ranges that `fits` accepts. It must accept every lower level too."""
    taken = integer_range(takes, "level", *levels)

    @cache
    def top(dim: int, degree: int) -> int:
        low, high = taken[0] - 1, taken[-1]
        while low < high:
            middle = (low + high + 1) // 2
            affordable = _can_be_scanned(takes, dim, middle) and fits(dim, degree, middle)
            low, high = (middle, high) if affordable else (low, middle - 1)
        return low

    shapes = [
        (dim, degree)
        for dim in integer_range(takes, "dim", *dims)
        for degree in integer_range(takes, "degree", *degrees)
        if _can_be_scanned(takes, dim, taken[0]) and fits(dim, degree, taken[0])
    ]
    if not shapes:
        raise OutOfRangeError("the declared ranges hold no grid of the size that this property needs")

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        dim, degree = draw(st.sampled_from(shapes))
        return {"dim": dim, "degree": degree, "level": draw(st.integers(taken[0], top(dim, degree)))}

    return cases()


def declared_grids(takes: Declaration, triples: Iterable[tuple[int, int, int]]) -> list[Case]:
    """Those of some fixed grids that the function takes."""
    cases = (dict(zip(("dim", "degree", "level"), triple, strict=True)) for triple in triples)
    return [
        case
        for case in cases
        if all(takes.span(name)[0] <= value <= takes.span(name)[1] for name, value in case.items())
        and _can_be_scanned(takes, case["dim"], case["level"])
    ]


def _can_be_scanned(takes: Declaration, dim: int, level: int) -> bool:
    """Plain code looks through all of {0, …, K}^d. Declaring exact numbers or a range says that it does better."""
    return bool(not takes.in_floats or takes.level or takes.dim or (level + 1) ** dim <= _SCANNED_LEVELS)
