"""Claims that the square, the product and Lemma 1's network have in common."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, Equal, WithinError
from besovcheck_properties.implementation import Implementation, MisbehaviourError
from besovcheck_properties.oracles.rounding import rounding_bound
from besovcheck_properties.targets import Box, Point, Polynomial
from besovcheck_reference.errors import InputError, import_extra
from besovcheck_reference.exact import exact
from besovcheck_reference.networks.network import Network

DTYPES = st.sampled_from(["float64", "float32"])


def vanishes(network: Network, box: Box, points: Sequence[Point]) -> Claim:
    return WithinError("zero", network, Polynomial.constant(box.dim), Fraction(0), box, points)


def stays_in_unit_range(network: Network, box: Box, points: Sequence[Point]) -> Claim:
    half = Fraction(1, 2)
    return WithinError("range [0, 1]", network, Polynomial.constant(box.dim, half), half, box, points)


def torch_agrees(implementation: Implementation, network: Network, x: Point, dtype: str) -> Iterator[Claim]:
    torch = import_extra("torch", "torch")
    module = implementation.call("torch_module", network, dtype)
    floats = np.array([x], dtype=float).astype(dtype)
    point = tuple(map(exact, floats[0]))
    try:
        found = exact(module(torch.from_numpy(floats)).item(), "its output")
    except (InputError, RuntimeError) as error:
        raise MisbehaviourError(f"the {dtype} module failed: {error}") from error
    yield Equal(f"the {dtype} module's output", found, network(*point), rounding_bound(network, point, dtype))
