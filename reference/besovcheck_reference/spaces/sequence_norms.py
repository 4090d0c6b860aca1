"""The quasi-norms of coefficients, b^s_{p,q} and mb^s_{p,q}, for all 0 < p, q ≤ ∞.

Each is the ℓ^q norm over the levels k of 2^{sw − n/p} ‖α_k‖_p. A Besov level is an int, with w = k and n = kd;
a mixed one is a tuple, with w = n = ‖k‖₁.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import Extended, exact, exact_array, nearest_float, to_fmpq
from besovcheck_reference.spaces.exponents import exponent, lp_enclosure, power, reciprocal
from besovcheck_reference.splines.cardinal import batches
from besovcheck_reference.splines.levels import Level

Coefficients = Mapping[Any, Any]
"""A dict from level to array."""

_GUARD_BITS = 64
_BLOCK = 2**15
"""Entries raised to a power at a time, so that the temporaries stay in the cache."""
_LEAST_SUM = 2.0**-900
"""A sum of powers above this has lost nothing to underflow."""


def level_weights(level: Level, dim: int) -> tuple[int, int]:
    """(w, n): the weight of a level is 2^{sw}, and it has 2^n cells."""
    if isinstance(level, tuple):
        total = sum(require_integer("a level", part, 0) for part in level)
        return total, total
    number = require_integer("a level", level, 0)
    return number, number * dim


def sequence_norm(coefficients: Coefficients, s: Any, p: Any, q: Any, *, dim: int | None = None) -> float:
    """‖α‖_{s,p,q} of a dict from level, an int (Besov) or a tuple (mixed), to d-dimensional array.

    Nothing overflows or underflows on the way to a result that a float can hold.
    The dimension is that of the arrays. Give `dim` if they are flat lists of the non-zero coefficients instead.

    >>> sequence_norm({0: [3, 4], 1: [0, 0, 1]}, s=1.5, p=2, q=1)
    7.0
    """
    with ctx.workprec(53 + _GUARD_BITS):
        return float(_combine(_float_lp, coefficients, s, p, q, dim))


def enclose_sequence_norm(coefficients: Coefficients, s: Any, p: Any, q: Any, *, dim: int | None = None) -> arb:
    """An enclosure of ‖α‖_{s,p,q} at flint's working precision. Every number is read exactly."""
    return _combine(_enclosed_lp, coefficients, s, p, q, dim)


@takes("mpmath")
def mpmath_sequence_norm(coefficients: Coefficients, s: Any, p: Any, q: Any, *, dim: int | None = None) -> Any:
    """‖α‖_{s,p,q} at mpmath's working precision."""
    import mpmath

    with ctx.workprec(mpmath.mp.prec + _GUARD_BITS):
        return mpmath.mpf(enclose_sequence_norm(coefficients, s, p, q, dim=dim).mid())


def _combine(
    lp: Callable[[NDArray[Any], Extended], arb],
    coefficients: Coefficients,
    s: Any,
    p: Any,
    q: Any,
    dim: int | None,
) -> arb:
    s, p, q = exact(s, "s"), exponent(p, "p"), exponent(q, "q")
    terms = []
    for level, array in _arrays(coefficients, dim).items():
        weight, cells = level_weights(level, dim or array.ndim)
        terms.append(power(2, s * weight - cells * reciprocal(p)) * lp(array, p))
    return lp_enclosure(terms, q)


def _arrays(coefficients: Coefficients, dim: int | None) -> dict[Level, NDArray[Any]]:
    if not isinstance(coefficients, Mapping):
        raise InputError(f"coefficients must be a dict from level to array, got {type(coefficients).__name__}")
    try:
        arrays = {level: np.asarray(array) for level, array in coefficients.items()}
    except ValueError:
        raise InputError("the coefficients of a level must form an array, with rows of one length") from None
    if len({isinstance(level, tuple) for level in arrays}) > 1:
        raise InputError("levels must be all ints (Besov) or all tuples (mixed), got both")
    dims = {len(level) for level in arrays if isinstance(level, tuple)}
    dims |= {array.ndim for array in arrays.values()} if dim is None else {require_integer("dim", dim, 1)}
    if len(dims) > 1 or 0 in dims:
        raise InputError(f"levels and arrays must share one dimension of at least 1, got {sorted(dims)}")
    return arrays


def _enclosed_lp(array: NDArray[Any], p: Extended) -> arb:
    entries = exact_array(array, "a coefficient").ravel().tolist()
    return lp_enclosure((arb(to_fmpq(abs(entry))) for entry in entries if entry), p)


def _float_lp(array: NDArray[Any], p: Extended) -> arb:
    if array.dtype.kind not in "iuf":
        return _enclosed_lp(array, p)
    flat = array.ravel("K")
    blocks = [flat[part] for part in batches(flat.size, _BLOCK)]
    if not isinstance(p, float) and _LEAST_SUM < (total := _power_sum(blocks, p)) < math.inf:
        return power(arb(total), 1 / p)
    top = float(np.max([np.abs(block, dtype=np.float64).max() for block in blocks], initial=0))
    if not math.isfinite(top):
        raise InputError(f"a coefficient is {'NaN' if math.isnan(top) else 'infinite'}")
    if isinstance(p, float) or not top:
        return arb(top)
    return top * power(arb(_power_sum((block / np.float64(top) for block in blocks), p)), 1 / p)


def _power_sum(blocks: Iterable[NDArray[Any]], p: Fraction) -> float:
    degree, total = nearest_float(p), 0.0
    with np.errstate(over="ignore", under="ignore"):
        for block in blocks:
            if degree == 2:
                sizes = block.astype(np.float64, copy=False)
                total += float(sizes @ sizes)
            else:
                sizes = np.abs(block, dtype=np.float64)
                if degree != 1:
                    sizes **= degree
                total += float(sizes.sum())
    return total
