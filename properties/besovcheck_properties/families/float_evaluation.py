"""A network run in floats, without torch."""

import itertools
import random
from collections.abc import Iterator
from fractions import Fraction

from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, Equal
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.network_claims import DTYPES
from besovcheck_properties.oracles.dense_networks import Dense, evaluate, to_arrays
from besovcheck_properties.oracles.rounding import DERIVATION, rounding_bound
from besovcheck_properties.property import states
from besovcheck_properties.strategies.regression import uniform_array
from besovcheck_reference.networks.network import Network

_CASES = st.fixed_dictionaries(
    {
        "sides": st.lists(st.integers(1, 4), min_size=1, max_size=3).map(tuple),
        "dtype": DTYPES,
        "seed": st.integers(0, 99),
    }
)


@states(
    "lemma1.floats",
    source="the class Φ(L,W,S,B)",
    needs=["float_outputs"],
    given=lambda _: _CASES,
    tolerance=DERIVATION,
)
def floats(implementation: Implementation, sides: tuple[int, ...], dtype: str, seed: int) -> Iterator[Claim]:
    """A network run in floats gives (A_L η(·) + b_L) ∘ … ∘ (A_1 x + b_1), up to rounding."""
    source = random.Random(seed)

    def row(length: int) -> tuple[Fraction, ...]:
        # Thirds, so that the weights are rounded too.
        return tuple(uniform_array(source, length, low=-7, high=7) / 3)

    shapes = itertools.pairwise((*sides, 1))
    dense: Dense = tuple((tuple(row(inputs) for _ in range(outputs)), row(outputs)) for inputs, outputs in shapes)
    network, x = Network.from_arrays(to_arrays(dense)), uniform_array(source, 2, sides[0], low=-1)
    outputs = implementation.array("float_outputs", network, x, dtype, shape=(len(x), 1))
    for point, [found] in zip(map(tuple, x), outputs, strict=True):
        tolerance = rounding_bound(network, point, dtype)
        yield Equal(f"the {dtype} output", found, evaluate(dense, point), tolerance, at={"x": point})
