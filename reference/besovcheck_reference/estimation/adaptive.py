"""The constructive estimator: least squares on B-splines that are chosen from the data."""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from besovcheck_reference.approximation.compiling import block_gain, compile_expansion
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.estimation.atoms import CONSTANT, combination, constant_atom, normal_equations
from besovcheck_reference.estimation.clipping import clipped, response_bound
from besovcheck_reference.estimation.dictionary import Dictionary
from besovcheck_reference.estimation.regressor import Floats, Regressor, positive_float
from besovcheck_reference.estimation.selection import select
from besovcheck_reference.networks.bounds import ceiling_log2
from besovcheck_reference.networks.lemma1 import Number, Style
from besovcheck_reference.networks.network import Network
from besovcheck_reference.spaces.exponents import positive
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import Level

MAX_TERMS = 4000
MAX_EXPANDED_TERMS = 2**22
_SEARCHED_SAMPLES = 2**17


@dataclass(eq=False)
class AdaptiveSplines(Regressor):
    """Least squares on B-splines of all levels, kept only where they pay, and clipped to [−bound, bound].

    It is told neither the smoothness nor the noise level. After `fit`, `expansion()` is the sum of B-splines
    and `network(eps)` is the same estimate as a ReLU network.

    >>> x = np.linspace(0, 1, 200)
    >>> estimate = AdaptiveSplines(degree=1).fit(x, 4 * abs(x - 0.25))
    >>> estimate.predict([0.25, 0.5]).round(6) + 0
    array([0., 1.])
    """

    degree: int = 3
    grid: Literal["sparse", "full"] = "sparse"
    """Mixed levels, for Theorem 3, or the same level along every axis, for Theorem 2. They agree at d = 1."""
    level: int | None = None
    """The finest level. By default its cells hold two to four samples, if a pass over it is affordable."""
    terms: int = 1000
    """The most products of splines to keep."""
    penalty: float = 2.2
    """A term that is one of M alike must take penalty·σ²·log M off the sum of squares."""
    bound: float | None = None
    """F. By default the largest |y|, and at least 1."""

    def _fit(self, x: Floats, y: Floats) -> None:
        self._degree = degree = require_integer("degree", self.degree, 0, 12)
        if self.grid not in ("sparse", "full"):
            raise InputError(f"grid must be sparse or full, got {self.grid!r}")
        level = None if self.level is None else require_integer("level", self.level, 0, 30)
        terms, penalty = (
            require_integer("terms", self.terms, 1, MAX_TERMS),
            positive_float("penalty", self.penalty),
        )
        self.bound_, self._mixed = response_bound(self.bound, y), self.grid == "sparse" and x.shape[1] > 1
        if y.min() == y.max():
            self.atoms_, self.coef_ = constant_atom(x.shape[1]), y[:1].copy()
            return
        order = np.argsort(x[:, 0])
        scale = np.abs(y).max()
        mean = np.mean(y / scale)
        x, y = x[order], y[order] / scale - mean
        searched = _merged(x, y)
        dictionary = Dictionary(searched[0], degree, self._mixed, level)
        # numpy and SciPy each bring a BLAS, and on many small steps their threads only fight for the cores.
        with _thread_pools().limit(limits=1, user_api="blas"):
            self.atoms_ = select(dictionary, degree, *searched, penalty, min(terms, len(searched[0]) // 2))
            gram = normal_equations(self.atoms_, degree, x, y)
        # An atom that merged samples chose may miss every real one, if x takes few values.
        norms = np.sqrt(np.maximum(gram.diagonal()[:-1], np.finfo(float).eps))
        solution = np.linalg.lstsq(gram[:-1, :-1] / np.outer(norms, norms), gram[:-1, -1] / norms)[0]
        self.coef_ = scale * solution / norms
        self.coef_[0] += scale * mean

    def _predict(self, x: Floats) -> Floats:
        order, values = np.argsort(x[:, 0]), np.empty(len(x))
        values[order] = combination(self.atoms_, self.coef_, self._degree, x[order])
        return np.clip(values, -self.bound_, self.bound_)

    def expansion(self) -> Expansion:
        """The estimate before clipping, as Σ α_{k,j} M_{k,j}."""
        dim, shifts = self._fitted_dim(), range(-self._degree, 1)
        constants = (self.atoms_[..., 0] == CONSTANT).sum(axis=1).tolist()
        if (count := sum(len(shifts) ** axes for axes in constants)) > MAX_EXPANDED_TERMS:
            raise InputError(f"the expansion has up to {count} terms, past the limit of {MAX_EXPANDED_TERMS}")
        terms: dict[Level, tuple[list[tuple[int, ...]], list[float]]] = {}
        for atom, coefficient in zip(self.atoms_.tolist(), self.coef_.tolist(), strict=True):
            level = tuple(max(k, 0) for k, _ in atom)
            positions, values = terms.setdefault(level if self._mixed else level[0], ([], []))
            positions += itertools.product(*(shifts if k == CONSTANT else [j] for k, j in atom))
            values += [coefficient] * (len(positions) - len(values))
        return Expansion.from_terms(dim, self._degree, terms)

    def network(self, eps: Number = "1e-3", style: Style = "compact") -> Network:
        """The estimate as a clipped ReLU network, within ε of it on the whole cube."""
        error, expansion = positive(eps, "eps"), self.expansion()
        accuracy = Fraction(1, 2 ** ceiling_log2(1 + block_gain(expansion) / error))
        return clipped(compile_expansion(expansion, accuracy, style), Fraction(self.bound_))


@cache
def _thread_pools() -> ThreadpoolController:
    """The controller knows only the libraries that are loaded when it is made."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def _merged(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """At d = 1, the means of runs of neighbours. They choose the atoms as well as a large sample does."""
    if x.shape[1] > 1 or len(x) <= _SEARCHED_SAMPLES:
        return x, y
    starts = np.arange(0, len(x), -(-len(x) // _SEARCHED_SAMPLES))
    lengths = np.diff(starts, append=len(x))
    return np.add.reduceat(x, starts) / lengths[:, None], np.add.reduceat(y, starts) / lengths
