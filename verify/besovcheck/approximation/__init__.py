"""From a function to a network, with the network's distance from the spline expansion proved."""

from fractions import Fraction
from pathlib import Path

from flint import ctx

from besovcheck.approximation.result import Approximation
from besovcheck.certification import DEFAULT_TIMEOUT, certify
from besovcheck.certification.arguments import seconds_of
from besovcheck.writers import check_network_path, save
from besovcheck_reference.approximation.compiling import block_gain, side_by_side
from besovcheck_reference.approximation.distance import estimate_distance
from besovcheck_reference.approximation.refinement import expand
from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.approximation.theorems import network_bounds
from besovcheck_reference.errors import InputError
from besovcheck_reference.files import PathLike
from besovcheck_reference.networks.bounds import ceiling_log2
from besovcheck_reference.networks.layer import MAX_WIDTH
from besovcheck_reference.networks.lemma1 import bspline_network
from besovcheck_reference.spaces.exponents import exponent
from besovcheck_reference.spaces.sequence_norms import enclose_sequence_norm
from besovcheck_reference.splines.sampling import Function

__all__ = ["Approximation", "approximate"]

MAX_TERMS = MAX_WIDTH // 2
"""The narrowest block has two units."""
BLOCK_SHARE = Fraction(1, 16)
"""The blocks may add this share of the expansion's own error."""
_MOST_BITS = 60
_MOST_ROUNDED_BITS = 42
"""A block whose weights are rounded to float64 is about 2^−50 from the exact one."""


def approximate(
    function: Function,
    *,
    dim: int,
    degree: int,
    smoothness: object,
    terms: int,
    p: object = 2,
    q: object = 2,
    r: object = 2,
    mixed: bool = False,
    linear: bool = False,
    output: PathLike | None = None,
    timeout: object = DEFAULT_TIMEOUT,
) -> Approximation:
    """Decompose a function of points (n, dim) in [0,1]^dim, keep at most `terms` terms, and compile them.

    If `output` is given the network is written there, and all that the result says is true of that file.
    `timeout` is the seconds that the proof may take.
    """
    if not callable(function):
        raise InputError(f"the function must be callable, got {type(function).__name__}")
    setting, q = Setting.read(dim, degree, smoothness, p, r, mixed), exponent(q, "q")
    setting.require_decomposable()
    seconds = seconds_of(timeout)
    schedule = (Schedule.linear if linear else Schedule.adaptive)(setting, terms)
    if terms > MAX_TERMS:
        raise InputError(
            f"{terms} terms need a network of {terms * 3 // 10**6} GB or more; take at most {MAX_TERMS}"
        )
    if output is not None:
        check_network_path(output)

    expansion = expand(function, schedule)
    distance, gain = estimate_distance(function, expansion, setting.r), block_gain(expansion)
    in_floats = output is not None and Path(output).suffix.lower() != ".json"
    eps = _block_accuracy(gain, Fraction(distance), _MOST_ROUNDED_BITS if in_floats else _MOST_BITS)
    # A margin lets the proof close quickly, and covers the rounding.
    block = bspline_network(dim, degree, eps * 3 / 4)
    # The block is rounded before it is copied and certified. Its copies are scaled by powers of two, shifted by
    # integers and weighted by floats, so the file rounds nothing more.
    block = block.rounded("float64") if in_floats else block
    network = side_by_side(expansion, block)
    if output is not None and save(network, output) is not network:
        raise AssertionError("the file rounded a weight that the proof does not account for")

    with ctx.workprec(64):
        coefficients = {level: kept.values for level, kept in expansion.levels.items()}
        norm = enclose_sequence_norm(coefficients, setting.smoothness, setting.p, q, dim=dim)
        bound = network_bounds(schedule, len(expansion), eps, norm)
    certificate = certify(block, "bspline", degree=degree, eps=eps, timeout=seconds, workers=1)
    return Approximation(function, schedule, q, expansion, float(norm), distance, network, bound, eps, certificate)


def _block_accuracy(gain: Fraction, distance: Fraction, most_bits: int) -> Fraction:
    """The largest power of two, within bounds, with ε·gain ≤ BLOCK_SHARE·distance."""
    if gain >= distance * BLOCK_SHARE * 2**most_bits:
        return Fraction(1, 2 ** (most_bits if gain else 1))
    return Fraction(1, 2 ** ceiling_log2(max(gain / (distance * BLOCK_SHARE), Fraction(2))))
