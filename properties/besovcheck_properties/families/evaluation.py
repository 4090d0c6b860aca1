"""Running a network, exactly and in floats."""

import itertools
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, Equal
from besovcheck_properties.implementation import Implementation, OutOfRangeError
from besovcheck_properties.network_claims import DTYPES
from besovcheck_properties.oracles.dense_networks import Dense, evaluate, to_arrays
from besovcheck_properties.oracles.rounding import DERIVATION, rounding_bound
from besovcheck_properties.property import states
from besovcheck_properties.strategies.regression import uniform_array
from besovcheck_reference.networks.network import Network

_SHAPES = {"sides": st.lists(st.integers(1, 4), min_size=1, max_size=3).map(tuple), "seed": st.integers(0, 99)}

_states = partial(states, source="the class Φ(L,W,S,B)")


def _drawn(source: random.Random, sides: tuple[int, ...]) -> Dense:
    def row(length: int) -> tuple[Fraction, ...]:
        # Thirds, so that floats round the weights too.
        return tuple(uniform_array(source, length, low=-7, high=7) / 3)

    shapes = itertools.pairwise((*sides, 1))
    return tuple((tuple(row(inputs) for _ in range(outputs)), row(outputs)) for inputs, outputs in shapes)


@_states(
    "lemma1.exact",
    needs=["exact_outputs"],
    given=lambda _: st.fixed_dictionaries({**_SHAPES, "bits": st.integers(1, 256)}),
    pinned=lambda _: [{"sides": (2,), "seed": 0, "bits": bits} for bits in range(200, 208)],
)
def exact(implementation: Implementation, sides: tuple[int, ...], seed: int, bits: int) -> Iterator[Claim]:
    """A network gives (A_L η(·) + b_L) ∘ … ∘ (A_1 x + b_1), however many bits its inputs have."""
    if implementation.takes("exact_outputs").numbers != "exact":
        raise OutOfRangeError("needs exact numbers")
    source, largest = random.Random(seed), 2**bits - 1
    dense = _drawn(source, sides)
    # At a corner the sums are largest, and so nearest to the room that was left for them.
    corners = itertools.product((1 - largest, largest - 1), repeat=sides[0])
    inner = [source.randint(-largest, largest) for _ in range(sides[0])]
    x = np.array([[Fraction(part, largest) for part in point] for point in (*corners, inner)])
    outputs = implementation.array("exact_outputs", Network.from_arrays(to_arrays(dense)), x, shape=(len(x), 1))
    for point, [found] in zip(map(tuple, x), outputs, strict=True):
        yield Equal("the output", found, evaluate(dense, point), at={"x": point})


@_states(
    "lemma1.floats",
    needs=["float_outputs"],
    given=lambda _: st.fixed_dictionaries({**_SHAPES, "dtype": DTYPES}),
    pinned=lambda _: [{"sides": (2, 4, 3), "dtype": "float64", "seed": 0}],
    tolerance=DERIVATION,
)
def floats(implementation: Implementation, sides: tuple[int, ...], dtype: str, seed: int) -> Iterator[Claim]:
    """A network run in floats gives (A_L η(·) + b_L) ∘ … ∘ (A_1 x + b_1), up to rounding."""
    dense = _drawn(source := random.Random(seed), sides)
    network, x = Network.from_arrays(to_arrays(dense)), uniform_array(source, 2, sides[0], low=-1)
    outputs = implementation.array("float_outputs", network, x, dtype, shape=(len(x), 1))
    for point, [found] in zip(map(tuple, x), outputs, strict=True):
        tolerance = rounding_bound(network, point, dtype)
        yield Equal(f"the {dtype} output", found, evaluate(dense, point), tolerance, at={"x": point})
