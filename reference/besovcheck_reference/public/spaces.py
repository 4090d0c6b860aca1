"""Public names: spaces."""

from besovcheck_reference.spaces import gallery
from besovcheck_reference.spaces.balls import ball_coefficients
from besovcheck_reference.spaces.enclosure import Enclosure
from besovcheck_reference.spaces.estimates import Estimate, Sampled
from besovcheck_reference.spaces.sequence_norms import enclose_sequence_norm, mpmath_sequence_norm, sequence_norm
from besovcheck_reference.spaces.spline_norms import (
    spline_besov_norm,
    spline_besov_seminorm,
    spline_derivative_norm,
    spline_holder_norm,
    spline_holder_seminorm,
    spline_lp_norm,
    spline_modulus,
    spline_sobolev_norm,
    spline_total_variation,
)

__all__ = [
    "Enclosure",
    "Estimate",
    "Sampled",
    "ball_coefficients",
    "enclose_sequence_norm",
    "gallery",
    "sequence_norm",
    "spline_besov_norm",
    "spline_besov_seminorm",
    "spline_derivative_norm",
    "spline_holder_norm",
    "spline_holder_seminorm",
    "spline_lp_norm",
    "spline_modulus",
    "spline_sobolev_norm",
    "spline_total_variation",
]

VARIANT_FUNCTIONS = {"mpmath": {"sequence_norm": mpmath_sequence_norm}}
