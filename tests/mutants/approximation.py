import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from besovcheck import reference, takes
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network


def rescheduled(change):
    @takes("exact")
    def mutant(*arguments):
        return change(*reference.truncation_schedule(*arguments))

    return {"truncation_schedule": mutant}


@takes("exact")
def largest_by_signed_value(coefficients, m, N, s, p, r):
    raised = {level: array - array.min() + 1 for level, array in coefficients.items()}
    kept = reference.adaptive_truncation(raised, m, N, s, p, r)
    return {level: coefficients[level] * (array != 0) for level, array in kept.items()}


@takes("exact")
def whole_levels_only(coefficients, m, N, s, p, r):
    return reference.linear_truncation(coefficients, m, N)


@takes("exact")
def sparse_grid_no_finer_than_the_full_one(d, m, N, s, p, r, mixed):
    return reference.truncation_schedule(d, m, N, s, p, r, False)


@takes("exact")
def blocks_that_ignore_eps(coefficients, m, eps):
    return reference.expansion_network(coefficients, m, max(eps, Fraction(1, 16)))


@takes("exact")
def one_more_layer_for_the_sum(coefficients, m, eps):
    *hidden, last = reference.expansion_network(coefficients, m, eps, "paper").layers
    return Network((*hidden, Layer.from_dense(np.identity(last.shape[1], int)), last))


@takes("exact")
def everything_kept(coefficients, m, N, s, p, r):
    return coefficients


@takes("exact")
def bounds_without_the_last_sum(d, m, N, s, p, r, mixed, kept, eps, norm):
    size = reference.expansion_network_bounds(d, m, N, s, p, r, mixed, kept, eps, norm)
    return replace(size, nonzeros=size.nonzeros - kept)


@takes("exact")
def level_rounded_down(d, N, constant):
    return math.floor(constant * math.log2(N) / d)


@takes("exact")
def approximant_that_stops_at_level_12(f, d, m, N, s, p, r, x):
    full = reference.approximating_expansion(f, dim=d, degree=m, smoothness=s, terms=N, p=p, r=r, numbers="exact")
    return reference.Expansion(d, m, {level: terms for level, terms in full.levels.items() if level <= 12})(x)


MUTANTS = [
    ("approximation.budget", rescheduled(lambda whole, quotas: (whole, [quota + 1 for quota in quotas]))),
    ("approximation.terms", {"adaptive_truncation": largest_by_signed_value}),
    ("approximation.error", {"adaptive_truncation": largest_by_signed_value}),
    ("approximation.order", rescheduled(lambda whole, quotas: (whole, quotas[:3]))),
    ("approximation.mixed_order", rescheduled(lambda whole, quotas: (whole, quotas[:3]))),
    ("approximation.mixed_quotas", rescheduled(lambda whole, quotas: (max(whole - 1, 0), quotas))),
    ("approximation.mixed_quotas", rescheduled(lambda whole, quotas: (whole, quotas[:-1]))),
    ("approximation.adaptive_beats_linear", {"adaptive_truncation": whole_levels_only}),
    ("approximation.sparse_beats_full", {"truncation_schedule": sparse_grid_no_finer_than_the_full_one}),
    ("approximation.one_knot", {"approximant_values": approximant_that_stops_at_level_12}),
    ("approximation.network_error", {"expansion_network": blocks_that_ignore_eps}),
    ("approximation.network_size", {"expansion_network": one_more_layer_for_the_sum}),
    ("approximation.network_magnitude", {"adaptive_truncation": everything_kept}),
    ("approximation.network_bounds", {"expansion_network_bounds": bounds_without_the_last_sum}),
    ("approximation.rate_exponent", {"mixed_rate_exponent": reference.printed_mixed_rate_exponent}),
    ("approximation.printed", {"printed_lemma2_level": level_rounded_down}),
    ("erratum.x4", {"printed_mixed_rate_exponent": reference.mixed_rate_exponent}),
]
