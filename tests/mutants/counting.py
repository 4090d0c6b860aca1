import math
from dataclasses import replace
from functools import partial

import numpy as np

import plain_norms as plain
from besovcheck import reference, takes


def size_in_floats(d, m, K):
    return int(sum(math.prod(2.0**part + m for part in k) for k in plain.levels(d, K)))


@takes("exact")
def size_of_the_last_layer(d, m, K):
    return reference.sparse_grid_size(d, m, K) - (K and reference.sparse_grid_size(d, m, K - 1))


@takes("exact")
def size_with_a_level_too_few(d, m, K):
    return reference.sparse_grid_size(d, m, max(K - 1, 0))


def factor_with_the_exponent_d(K, d):
    return plain.dimension_factor(K, d) * (1 + K / (d - 1) if d > 1 else 1)


def points_that_rounding_repeats(d, level):
    """The centre again, as sin(π) + ½."""
    points = reference.sparse_grid_points(d, level)
    return np.vstack([points, np.full((int(level > 1), d), 0.5 + math.sin(math.pi))])


def points_that_drift(d, level):
    return reference.sparse_grid_points(d, level) + level * 1e-7


def points_without_the_last(d, level):
    return reference.sparse_grid_points(d, level)[: -1 if level > 3 else None]


def constant_without_the_biases(L, W, B):
    return L * max(B, 1) ** (L - 1) * W**L


def bound_without_the_choice_of_places(L, W, S, B, t):
    return S * math.log(math.ceil(B * plain.lipschitz_constant(L, W, B) / t) / (W + 1))


@takes("exact")
def family_that_is_just_too_dense(*arguments):
    family = reference.separated_family(*arguments)
    return replace(family, steps=family.steps + 1)


@takes("exact")
def count_of_the_deepest_networks_only(L, W, S, B, t):
    return reference.covering_bound(L, W, S, B, t) - (L > 1 and reference.covering_bound(L - 1, W, S, B, t))


def printed_bound_with_one_weight_more(L, W, S, B, t):
    return reference.printed_log_covering_bound(L, W, S, B, t) * (1 + 1 / max(S, 1))


MUTANTS = [
    ("sparse_grid.count", {"sparse_grid_size": lambda d, m, K: plain.sparse_grid_size(d, m + 1, K)}),
    ("sparse_grid.large_count", {"sparse_grid_size": size_in_floats}),
    ("sparse_grid.bounds", {"sparse_grid_size": size_with_a_level_too_few}),
    ("sparse_grid.limit", {"sparse_grid_size": size_of_the_last_layer}),
    ("sparse_grid.factor", {"dimension_factor": factor_with_the_exponent_d}),
    ("sparse_grid.indices", {"sparse_grid_indices": partial(plain.sparse_grid_indices, beyond=1)}),
    ("sparse_grid.points_distinct", {"sparse_grid_points": points_that_rounding_repeats}),
    ("sparse_grid.points_nested", {"sparse_grid_points": points_that_drift}),
    ("sparse_grid.points_count", {"sparse_grid_points": points_without_the_last}),
    ("covering.lipschitz", {"lipschitz_constant": constant_without_the_biases}),
    ("covering.rounding", {"round_to_cover": partial(plain.round_to_cover, offset=0)}),
    ("covering.separated", {"separated_family": family_that_is_just_too_dense}),
    ("covering.bound", {"log_covering_bound": bound_without_the_choice_of_places}),
    ("covering.bound", {"log_covering_bound": reference.printed_log_covering_bound}),
    ("covering.count", {"covering_bound": count_of_the_deepest_networks_only}),
    ("covering.printed", {"printed_log_covering_bound": printed_bound_with_one_weight_more}),
    ("erratum.x1", {"printed_log_covering_bound": reference.log_covering_bound}),
    ("erratum.x2", {"printed_theorem1_terms": lambda d, K: 4**d * reference.printed_theorem1_terms(d, K)}),
    ("erratum.x3_budget", {"printed_lemma2_level": lambda d, N, c: reference.printed_lemma2_level(d, N, c) - 1}),
    ("erratum.x3_rate", {"printed_lemma2_level": lambda d, N, c: reference.printed_lemma2_level(d, N, 1) - 1}),
]
