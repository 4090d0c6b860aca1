"""Classes Φ(L,W,S,B) with a radius, and small networks in them."""

import itertools
from collections.abc import Iterator
from fractions import Fraction

from hypothesis import strategies as st

from besovcheck_properties.oracles.dense_networks import Dense, parameters_of
from besovcheck_properties.property import Case
from besovcheck_properties.strategies.accuracies import accuracies
from besovcheck_properties.strategies.numbers import reals, representable, shares
from besovcheck_reference.declaration import Declaration

_MAGNITUDES = st.sampled_from([Fraction(1), Fraction(5), Fraction(16), Fraction(1, 2)]) | st.integers(1, 128).map(
    lambda eighths: Fraction(eighths, 8)
)
_COORDINATES = reals(Declaration("exact"), 0, 1)


def classes(takes: Declaration) -> st.SearchStrategy[Case]:
    """In floats, small enough for the count itself to be finite."""
    depth, width, nonzeros, bits = (4, 4, 12, 20) if takes.in_floats else (12, 30, 400, 100)
    cases: st.SearchStrategy[Case] = st.fixed_dictionaries(
        {
            "depth": st.integers(1, depth),
            "width": st.integers(1, width),
            "nonzeros": st.integers(1, nonzeros),
            "magnitude": _MAGNITUDES,
            "radius": accuracies(takes, bits),
        }
    )
    return cases.map(lambda case: {**case, "magnitude": max(case["magnitude"], case["radius"])})


def separated_cases() -> st.SearchStrategy[Case]:
    """A class, and where in its family to look."""
    places = st.tuples(shares(), shares().map(lambda share: share**8))
    return st.builds(lambda case, places: {**case, "places": places}, classes(Declaration()), places)


@st.composite
def perturbed_pairs(draw: st.DrawFn) -> Case:
    """Two networks of one shape. Full ones with every parameter at B, at x = 1, come nearest to the bound."""
    width, magnitude, sides, x = draw(_shapes())
    first = _network(sides, draw(_values(magnitude, sides)))
    radius, moves = magnitude / 2 ** draw(st.integers(0, 60)), draw(_values(Fraction(1), sides))
    moved = (max(-magnitude, min(value - radius * next(moves), magnitude)) for value in parameters_of(first))
    return {"width": width, "magnitude": magnitude, "first": first, "second": _network(sides, moved), "x": x}


@st.composite
def rounding_cases(draw: st.DrawFn, takes: Declaration) -> Case:
    """A network and a radius. BΛ/t is a whole number or beside one, except where rounding could decide which."""
    width, magnitude, sides, x = draw(_shapes())
    network = _network(sides, (representable(takes, value) for value in draw(_values(magnitude, sides))))
    depth = len(network)
    spread = magnitude * depth * max(magnitude, Fraction(1)) ** (depth - 1) * (width + 1) ** depth
    offsets = [Fraction(0), Fraction(1, 2**200), Fraction(-1, 2**200)] if takes.numbers == "exact" else []
    cells = draw(st.integers(1, 1000)) - draw(st.sampled_from([Fraction(1, 2), *offsets]))
    return {
        "network": network,
        "width": width,
        "nonzeros": max(1, sum(map(bool, parameters_of(network))) + draw(st.integers(0, 3))),
        "magnitude": magnitude,
        "radius": representable(takes, spread / cells),
        "x": x,
    }


@st.composite
def _shapes(draw: st.DrawFn) -> tuple[int, Fraction, list[int], tuple[Fraction, ...]]:
    """W, B, the number of units in each layer, and a point."""
    width, depth, full = draw(st.integers(1, 4)), draw(st.integers(1, 4)), draw(st.booleans())
    sides = [width if full else draw(st.integers(1, width)) for _ in range(depth)]
    x = (Fraction(1),) * sides[0] if draw(st.booleans()) else tuple(draw(_COORDINATES) for _ in range(sides[0]))
    return width, draw(_MAGNITUDES), [*sides, 1], x


def _values(magnitude: Fraction, sides: list[int]) -> st.SearchStrategy[Iterator[Fraction]]:
    """Parameters in [−B,B]: all at B, or a mixture of the ends, zeros and others."""
    count = sum((columns + 1) * rows for columns, rows in itertools.pairwise(sides))

    def value(byte: int) -> Fraction:
        return magnitude * ((1, 0, 0, -1)[byte % 4] if byte < 128 else Fraction(byte - 191, 67))

    return (st.just(bytes(count)) | st.binary(min_size=count, max_size=count)).map(lambda data: map(value, data))


def _network(sides: list[int], values: Iterator[Fraction]) -> Dense:
    return tuple(
        (
            tuple(tuple(itertools.islice(values, columns)) for _ in range(rows)),
            tuple(itertools.islice(values, rows)),
        )
        for columns, rows in itertools.pairwise(sides)
    )
