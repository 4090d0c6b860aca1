"""Public names: approximation."""

from functools import partial, update_wrapper

from besovcheck_reference.approximation.compiling import block_gain, compile_expansion, expansion_network
from besovcheck_reference.approximation.distance import estimate_distance
from besovcheck_reference.approximation.refinement import approximant_values, approximating_expansion
from besovcheck_reference.approximation.schedule import truncation_schedule
from besovcheck_reference.approximation.theorems import (
    expansion_network_bounds,
    mixed_rate_exponent,
    printed_mixed_rate_exponent,
)
from besovcheck_reference.approximation.truncation import adaptive_truncation, linear_truncation
from besovcheck_reference.declaration import takes

__all__ = [
    "adaptive_truncation",
    "approximant_values",
    "approximating_expansion",
    "block_gain",
    "compile_expansion",
    "estimate_distance",
    "expansion_network",
    "expansion_network_bounds",
    "linear_truncation",
    "mixed_rate_exponent",
    "printed_mixed_rate_exponent",
    "truncation_schedule",
]

VARIANT_FUNCTIONS = {
    "paper": {"expansion_network": update_wrapper(partial(expansion_network, style="paper"), expansion_network)},
    "float64": {"approximant_values": takes("numpy")(partial(approximant_values))},
}
