"""Public names: spaces."""

from besovcheck_reference.spaces import gallery
from besovcheck_reference.spaces.balls import ball_coefficients
from besovcheck_reference.spaces.sequence_norms import enclose_sequence_norm, mpmath_sequence_norm, sequence_norm

__all__ = ["ball_coefficients", "enclose_sequence_norm", "gallery", "sequence_norm"]

VARIANT_FUNCTIONS = {"mpmath": {"sequence_norm": mpmath_sequence_norm}}
