"""Parameters that meet the conditions of the theorems on estimation, and small samples to fit."""

import math
import random
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.property import Case
from besovcheck_properties.strategies.numbers import clamp
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import ExactArray, Extended

_STEP = Fraction(1, 16)
"""s, p and q are multiples of this, so that every dtype holds them and no condition is met by a rounding."""

Threshold = Callable[[int, Extended, Extended], Fraction]
"""The value that s must exceed, from d, p and q."""


def integrabilities(takes: Declaration, lowest: Fraction) -> st.SearchStrategy[Extended]:
    """Values of p or q: anywhere from `lowest` up, and at and beside 1 and 2, where the rates change form."""
    low, high = clamp(takes, "exponent", lowest, 8)
    steps = [step * _STEP for step in range(math.ceil(low / _STEP), math.floor(high / _STEP) + 1)]
    aimed = [value for value in steps if min(abs(value - 1), abs(value - 2)) <= _STEP]
    infinity: list[Extended] = [math.inf]
    return st.sampled_from([*aimed, *infinity]) | st.sampled_from([*steps, *infinity])


def balls(
    takes: Declaration,
    threshold: Threshold,
    dims: st.SearchStrategy[int],
    lowest: Fraction = Fraction(1, 4),
    **more: st.SearchStrategy[object],
) -> st.SearchStrategy[Case]:
    """(dim, s, p, q) with s above the threshold, and p and q at least `lowest`."""

    def ball(dim: int, p: Extended, q: Extended, spare: int, **rest: object) -> Case:
        return {"dim": dim, "s": (threshold(dim, p, q) // _STEP + spare) * _STEP, "p": p, "q": q, **rest}

    exponents = integrabilities(takes, lowest)
    return st.builds(ball, dim=dims, p=exponents, q=exponents, spare=st.integers(1, 64), **more)


def sample_sizes(bits: int) -> st.SearchStrategy[int]:
    """n ≥ 2, spread over the orders of magnitude: powers of two, where a ceiling can tie, and other numbers."""
    return st.builds(
        lambda octave, share: 2**octave + 2**octave * share // 1000, st.integers(1, bits), st.integers(0, 999)
    )


def uniform_array(source: random.Random, *shape: int, low: int = 0, high: int = 1) -> ExactArray:
    """Multiples of 2^−10 of the range, so that small combinations of them are exact in every dtype."""
    entries = [low + Fraction((high - low) * int(source.random() * 1025), 1024) for _ in range(math.prod(shape))]
    return np.array(entries, object).reshape(shape)
