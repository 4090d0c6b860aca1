"""Public names: spaces."""

from besovcheck_reference.spaces.sequence_norms import enclose_sequence_norm, mpmath_sequence_norm, sequence_norm

__all__ = ["enclose_sequence_norm", "sequence_norm"]

VARIANT_FUNCTIONS = {"mpmath": {"sequence_norm": mpmath_sequence_norm}}
