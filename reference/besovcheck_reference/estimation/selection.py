"""Choosing atoms by penalised least squares."""

import math

import numpy as np

from besovcheck_reference.estimation.atoms import Atoms, combination, constant_atom, normal_equations
from besovcheck_reference.estimation.dictionary import Dictionary
from besovcheck_reference.estimation.regressor import Floats

_ROUNDS = 40
_QUOTA = 16
_INDEPENDENCE = 1e-6
"""The least share of an atom's square that must lie outside the span of the chosen ones."""
_NOISE_FLOOR = 1e-10
"""Below this share of the variance of y, a residual is the rounding of the normal equations."""


def select(dictionary: Dictionary, degree: int, x: Floats, y: Floats, penalty: float, most: int) -> Atoms:
    """A local minimum of n·log(RSS) + Σ cost, where an atom among M of its rank costs penalty·log(M).

    Each round shortlists the atoms that match the residual best, and then adds and drops atoms among those and
    the chosen ones. The noise level is never given: n·log(RSS) is the likelihood with it profiled out.
    """
    prices = penalty * np.log(dictionary.sizes)
    atoms, ranks = constant_atom(x.shape[1]), np.zeros(1, np.intp)
    residual, best = y, math.inf
    for _ in range(_ROUNDS):
        quotas = _QUOTA + 2 * np.convolve(np.bincount(ranks, minlength=len(prices)), [1, 1])[:-1]
        listed, listed_ranks = dictionary.shortlist(residual, quotas)
        pool, pool_ranks = np.concatenate([atoms, listed]), np.concatenate([ranks, listed_ranks])
        distinct = np.sort(np.unique(pool.reshape(len(pool), -1), axis=0, return_index=True)[1])
        pool, pool_ranks = pool[distinct], pool_ranks[distinct]
        model = _Stepwise(normal_equations(pool, degree, x, y), len(x), len(atoms), prices[pool_ranks], most)
        model.settle()
        if model.criterion > best - 1:
            break
        atoms, ranks, best = pool[model.chosen], pool_ranks[model.chosen], model.criterion
        residual = y - combination(atoms, model.coefficients, degree, x)
    return atoms


class _Stepwise:
    """Least squares on a subset of columns that changes one at a time, by sweeping the Gram matrix.

    After the chosen columns are swept, entry (i, y)²/(i, i) is what adding column i takes off the RSS, or minus
    what dropping it puts back. Column 0 is the constant, which stays.
    """

    def __init__(self, gram: Floats, count: int, start: int, costs: Floats, most: int) -> None:
        self._count, self._costs, self._most = count, costs, most
        self._least_pivots, self._floor = _INDEPENDENCE * gram.diagonal()[:-1], _NOISE_FLOOR * gram[-1, -1]
        self._swept, self.chosen = np.asfortranarray(gram), np.zeros(len(costs), bool)
        for column in range(start):
            self._sweep(column)

    @property
    def coefficients(self) -> Floats:
        return np.asarray(self._swept[:-1, -1][self.chosen])

    @property
    def criterion(self) -> float:
        return self._count * math.log(self._rss) + float(self._costs[self.chosen].sum())

    @property
    def _rss(self) -> float:
        return max(float(self._swept[-1, -1]), self._floor)

    def settle(self) -> None:
        """Descend, then overshoot at a lower price and prune, which finds atoms that only help together."""
        self._descend(1)
        for discount in (0.5, 0.2):
            saved, before = (self._swept.copy(order="F"), self.chosen.copy()), self.criterion
            self._descend(discount)
            self._descend(1)
            if self.criterion >= before:
                self._swept, self.chosen = saved

    def _descend(self, discount: float) -> None:
        for _ in range(4 * len(self._costs)):
            pivots, size = self._swept.diagonal()[:-1], np.count_nonzero(self.chosen)
            movable = self.chosen | ((pivots > self._least_pivots) & (size < self._most))
            movable[0] = False
            after = self._swept[-1, -1] - self._swept[:-1, -1] ** 2 / np.where(movable, pivots, np.inf)
            # Counting only the spare samples keeps a model of many atoms from taking its own fit for low noise.
            gains = (self._count - size) * np.log(self._rss / np.maximum(after, self._floor))
            gains += discount * np.where(self.chosen, self._costs, -self._costs)
            gains[~movable] = 0
            if gains[column := int(gains.argmax())] <= 1e-6:
                return
            self._sweep(column)

    def _sweep(self, column: int) -> None:
        from scipy.linalg.blas import dger

        line = self._swept[:, column].copy()
        pivot = line[column]
        self._swept = dger(-1 / pivot, line, line, a=self._swept, overwrite_a=True)
        self._swept[column] = self._swept[:, column] = line / abs(pivot)
        self._swept[column, column] = -1 / pivot
        self.chosen[column] ^= True
