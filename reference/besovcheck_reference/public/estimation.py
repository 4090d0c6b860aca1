"""Public names: estimation."""

from besovcheck_reference.estimation.adaptive import AdaptiveSplines
from besovcheck_reference.estimation.architecture import (
    Architecture,
    besov_architecture,
    besov_terms,
    dimension_free_level,
    mixed_architecture,
    mixed_level,
    network_entropy,
    printed_entropy,
)
from besovcheck_reference.estimation.fitting import (
    adaptive_fit,
    adaptive_network,
    kernel_ridge_fit,
    least_squares_fit,
    nadaraya_watson_fit,
    spline_sieve_fit,
    trained_network,
)
from besovcheck_reference.estimation.linear import KernelRidge, NadarayaWatson, SplineSieve
from besovcheck_reference.estimation.rates import (
    Rate,
    besov_rate,
    dimension_free_rate,
    linear_rate,
    minimax_rate,
    mixed_rate,
)
from besovcheck_reference.estimation.trained import TrainedNetwork

__all__ = [
    "AdaptiveSplines",
    "Architecture",
    "KernelRidge",
    "NadarayaWatson",
    "Rate",
    "SplineSieve",
    "TrainedNetwork",
    "adaptive_fit",
    "adaptive_network",
    "besov_architecture",
    "besov_rate",
    "besov_terms",
    "dimension_free_level",
    "dimension_free_rate",
    "kernel_ridge_fit",
    "least_squares_fit",
    "linear_rate",
    "minimax_rate",
    "mixed_architecture",
    "mixed_level",
    "mixed_rate",
    "nadaraya_watson_fit",
    "network_entropy",
    "printed_entropy",
    "spline_sieve_fit",
    "trained_network",
]
