"""Functions for `besovcheck approximate`. Each takes points of shape (n, d) and returns n values."""

import numpy as np


def cusp(x):
    """|x − c|^(1/2), in any dimension. It lies in B^s_{p,∞} for s = 1/2 + d/p."""
    return np.sqrt(np.linalg.norm(x - 0.3, axis=1))


def disc(x):
    """The indicator of a ball. It lies in B^s_{p,∞} for s = 1/p."""
    return np.linalg.norm(x - 0.45, axis=1) < 0.3


def ridges(x):
    """A product of cusps. It lies in the mixed space MB^s_{p,∞} for s = 1/2 + 1/p."""
    return np.sqrt(np.abs(x - 0.3)).prod(axis=1)
