import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from besovcheck import reference, takes
from besovcheck.reference import AdaptiveSplines, KernelRidge, NadarayaWatson, SplineSieve, TrainedNetwork
from besovcheck_reference.approximation.compiling import compile_expansion
from besovcheck_reference.estimation.clipping import clipped


@takes("exact")
def terms_that_forget_the_dimension(n, dim, s, p, q):
    return reference.besov_terms(n, 1, s, p, q)


@takes("exact")
def level_with_the_u_of_small_p(n, dim, s, p, q):
    return reference.mixed_level(n, dim, s, min(p, Fraction(199, 100)), q)


@takes("exact")
def second_rate_through_a_float(s, p, q):
    return float(reference.dimension_free_rate(s, p, q).power), 2


@takes("exact")
def linear_rate_without_the_minimum(s, p, q):
    v = (0 if p == math.inf else 2 / p) - 1
    return (2 * s - v) / (2 * s + 1 - v), 0


@takes("exact")
def minimax_rate_without_the_positive_part(dim, s, p, q):
    per_axis = s + Fraction(1, 2) - (0 if q == math.inf else 1 / q)
    return 2 * s / (2 * s + 1), 2 * (dim - 1) * per_axis / (2 * s + 1)


@takes("exact")
def architecture_whose_degree_ignores_p(n, dim, s, p, q):
    return replace(reference.besov_architecture(n, dim, s, p, q), degree=math.floor(s) + 1)


@takes("exact")
def architecture_with_a_block_for_each_whole_term(n, dim, s, p, q):
    plan = reference.mixed_architecture(n, dim, s, p, q)
    return replace(plan, terms=reference.sparse_grid_size(dim, plan.degree, plan.level))


@takes("exact")
def entropy_with_three_logarithms(n, dim, s, p, q):
    return reference.printed_entropy(n, dim, s, p, q) * math.log(n)


def kernel_ridge_that_scales_its_ridge(x, y, points):
    return KernelRidge(alpha=1 + 1e-3 * y.var()).fit(x, y).predict(points)


def nadaraya_watson_around_the_median(x, y, points):
    return NadarayaWatson().fit(x, y).predict(points) + 1e-4 * np.median(y)


def sieve_that_clips(x, y, points):
    return SplineSieve().fit(x, y).predict(points).clip(-8, 8)


def sieve_called_adaptive(x, y, points, bound):
    return SplineSieve(cells=16, degree=1).fit(x, y).predict(points).clip(-bound, bound)


def network_that_gives_each_block_the_whole_error(x, y, bound, eps):
    expansion = AdaptiveSplines(degree=1).fit(x, y).expansion()
    return clipped(compile_expansion(expansion, eps), Fraction(bound))


def network_with_one_weight_too_many(x, y, depth, width, nonzeros, magnitude):
    return TrainedNetwork(depth, width, nonzeros + 1, magnitude, steps=8).fit(x, y).network_


MUTANTS = [
    ("estimation.besov_balance", {"besov_terms": terms_that_forget_the_dimension}),
    ("estimation.mixed_balance", {"mixed_level": level_with_the_u_of_small_p}),
    ("estimation.dimension_free_balance", {"dimension_free_rate": second_rate_through_a_float}),
    ("estimation.linear_gap", {"linear_rate": linear_rate_without_the_minimum}),
    ("estimation.minimax", {"minimax_rate": minimax_rate_without_the_positive_part}),
    ("estimation.dimension", {"mixed_rate": reference.besov_rate}),
    ("estimation.architecture", {"besov_architecture": architecture_whose_degree_ignores_p}),
    ("estimation.mixed_architecture", {"mixed_architecture": architecture_with_a_block_for_each_whole_term}),
    ("estimation.entropy", {"network_entropy": reference.printed_entropy}),
    ("erratum.x6", {"printed_entropy": entropy_with_three_logarithms}),
    ("estimation.kernel_ridge", {"kernel_ridge_fit": kernel_ridge_that_scales_its_ridge}),
    ("estimation.nadaraya_watson", {"nadaraya_watson_fit": nadaraya_watson_around_the_median}),
    ("estimation.spline_sieve", {"spline_sieve_fit": sieve_that_clips}),
    ("estimation.adaptive", {"adaptive_fit": sieve_called_adaptive}),
    ("estimation.least_squares", {"least_squares_fit": lambda x, y: 0.9999 * reference.least_squares_fit(x, y)}),
    ("estimation.compiled", {"adaptive_network": network_that_gives_each_block_the_whole_error}),
    ("estimation.trained", {"trained_network": network_with_one_weight_too_many}),
]
