"""Correct code as a user would first write it: plain floats, no scaling. Mutants change one thing in it."""

import itertools
import math

import numpy as np


def lp(values, p):
    values = np.abs(np.asarray(values)).ravel()
    return values.max() if p == math.inf else (values**p).sum() ** (1 / p)


def norm_with(inner=lp, outer=lp, weight=lambda s, w, n, p: 2 ** (s * w - n / p), depth=sum):
    def sequence_norm(coefficients, s, p, q):
        terms = []
        for level, array in coefficients.items():
            w, n = (depth(level), sum(level)) if isinstance(level, tuple) else (level, level * array.ndim)
            terms.append(weight(s, w, n, p) * inner(array, p))
        return outer(terms, q)

    return sequence_norm


sequence_norm = norm_with()


def levels(d, K):
    return [k for k in itertools.product(range(K + 1), repeat=d) if sum(k) <= K]


def sparse_grid_size(d, m, K):
    return sum(math.prod(2**part + m for part in k) for k in levels(d, K))


def sparse_grid_indices(d, m, K, beyond=0):
    for k in levels(d, K):
        for j in itertools.product(*(range(-m, 2**part + beyond) for part in k)):
            yield k, j


def dimension_factor(K, d):
    return 1.0 if K == 0 or d == 1 else (1 + (d - 1) / K) ** K * (1 + K / (d - 1)) ** (d - 1)


def lipschitz_constant(L, W, B):
    return L * max(B, 1) ** (L - 1) * (W + 1) ** L


def log_covering_bound(L, W, S, B, t):
    total = 0.0
    for depth in range(1, L + 1):
        P = (W + 1) * (1 + (depth - 1) * W)
        total += math.comb(P, min(S, P)) * np.ceil(B * lipschitz_constant(depth, W, B) / t) ** min(S, P)
    return math.log(total)


def round_to_cover(network, W, S, B, t, offset=0.5):
    cells = math.ceil(B * lipschitz_constant(len(network), W, B) / t)
    step = 2 * B / cells

    def middles(array):
        return np.where(array == 0, 0, (np.minimum((array + B) // step, cells - 1) + offset) * step - B)

    return [(middles(weight), middles(bias)) for weight, bias in network]
