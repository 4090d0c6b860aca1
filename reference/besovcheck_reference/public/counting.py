"""Public names: counting."""

from besovcheck_reference.counting.covering import (
    covering_bound,
    lipschitz_constant,
    log_covering_bound,
    printed_log_covering_bound,
)
from besovcheck_reference.counting.point_sets import sparse_grid_points
from besovcheck_reference.counting.printed_terms import printed_lemma2_level, printed_theorem1_terms
from besovcheck_reference.counting.rounding import round_to_cover
from besovcheck_reference.counting.separated import separated_family
from besovcheck_reference.counting.sparse_grid import (
    SparseGrid,
    dimension_factor,
    indices_by_rank,
    sparse_grid_indices,
    sparse_grid_size,
)

__all__ = [
    "SparseGrid",
    "covering_bound",
    "dimension_factor",
    "lipschitz_constant",
    "log_covering_bound",
    "printed_lemma2_level",
    "printed_log_covering_bound",
    "printed_theorem1_terms",
    "round_to_cover",
    "separated_family",
    "sparse_grid_indices",
    "sparse_grid_points",
    "sparse_grid_size",
]

VARIANT_FUNCTIONS = {"ranked": {"sparse_grid_indices": indices_by_rank}}
