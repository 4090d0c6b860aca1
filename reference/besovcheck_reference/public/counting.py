"""Public names: counting."""

from besovcheck_reference.counting.covering import (
    covering_bound,
    lipschitz_constant,
    log_covering_bound,
    printed_log_covering_bound,
)
from besovcheck_reference.counting.sparse_grid import (
    SparseGrid,
    dimension_factor,
    sparse_grid_indices,
    sparse_grid_size,
)

__all__ = [
    "SparseGrid",
    "covering_bound",
    "dimension_factor",
    "lipschitz_constant",
    "log_covering_bound",
    "printed_log_covering_bound",
    "sparse_grid_indices",
    "sparse_grid_size",
]
