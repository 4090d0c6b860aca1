"""The coefficient quasi-norms ‖α‖_{s,p,q}: their value, and the inequalities I1–I7 and I13 between them."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from typing import Any

import numpy as np
from flint import arb, ctx

from besovcheck_properties.claims import Claim
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.measured_norms import FUNCTION, TOLERANCE, Measured, PastDtypeError, compare, measure
from besovcheck_properties.oracles.sequence_norms import norm, power, weights
from besovcheck_properties.oracles.truncation_bounds import inverse
from besovcheck_properties.property import Body, Pinned, Property, Strategy, states
from besovcheck_properties.strategies import embeddings
from besovcheck_properties.strategies.coefficients import Sizes, Sketch, arrays, at_least
from besovcheck_properties.strategies.numbers import clamp, representable
from besovcheck_reference.exact import Extended, ends, exact, to_fmpq

_ORACLE_BITS = 320


def _states(id: str, source: str, given: Strategy, pinned: Pinned | None = None) -> Callable[[Body], Property]:
    def define(body: Body) -> Property:
        @wraps(body)
        def within_dtype(implementation: Implementation, **case: Any) -> Iterator[Claim]:
            with suppress(PastDtypeError):
                yield from body(implementation, **case)

        return states(id, source=source, needs=[FUNCTION], given=given, pinned=pinned, tolerance=TOLERANCE)(
            within_dtype
        )

    return define


def _is_mixed(alpha: Sketch) -> bool:
    return isinstance(alpha[0][0], tuple)


def _known(name: str, enclose: Callable[[], arb], error: Fraction = Fraction(0)) -> Measured:
    """A side that we work out ourselves. The width of its enclosure joins its error."""
    with ctx.workprec(_ORACLE_BITS):
        low, high = map(exact, ends(enclose()))
    return Measured(name, high, error + ((high - low) / low if high else 0))


@_states(
    "embedding.norm", "the sequence norms behind Eq. 14", embeddings.any_coefficients, embeddings.every_regime
)
def value(
    implementation: Implementation, dim: int, degree: int, alpha: Sketch, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """‖α‖_{s,p,q} is the ℓ^q norm over k of 2^{sw − n/p}‖α_k‖_p, where (w, n) is (k, kd), or (‖k‖₁, ‖k‖₁) for
    mixed levels."""
    coefficients = arrays(dim, degree, alpha)
    found = measure(implementation, coefficients, s, p, q)
    yield compare(found, _known("its definition", lambda: norm(coefficients, s, p, q)), equal=True)


@_states("embedding.larger_q", "I1", embeddings.larger_q, embeddings.regimes_of_q)
def larger_q(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    s: Fraction,
    p: Extended,
    q: Extended,
    r: Extended,
    sharp: bool,
) -> Iterator[Claim]:
    """For q ≤ r, ‖α‖_{s,p,r} ≤ ‖α‖_{s,p,q}, with equality for one level."""
    left, right = (measure(implementation, arrays(dim, degree, alpha), s, p, outer) for outer in (r, q))
    yield compare(left, right, equal=sharp)


@_states("embedding.larger_p", "I2: B^s_{p,q} ↪ B^{s−δ}_{r,q}", embeddings.larger_p)
def larger_p(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    t: Fraction,
    p: Extended,
    r: Extended,
    q: Extended,
    sharp: bool,
) -> Iterator[Claim]:
    """For p ≤ r, ‖α‖_{t,r,q} ≤ ‖α‖_{t+δ,p,q}, where δ is d(1/p − 1/r), or 1/p − 1/r for mixed levels. Equality
    holds for one coefficient a level."""
    coefficients, loss = arrays(dim, degree, alpha), (1 if _is_mixed(alpha) else dim) * (inverse(p) - inverse(r))
    s = at_least(implementation.takes(FUNCTION), t + loss)
    right = measure(implementation, coefficients, s, p, q)
    # Rounding s up by x multiplies the weight of a level by 2^{xw} < 1 + xw.
    error = right.error + (s - t - loss) * max(int(np.sum(level)) for level in coefficients)
    yield compare(measure(implementation, coefficients, t, r, q), replace(right, error=error), equal=sharp)


@_states("embedding.smaller_p", "I3", embeddings.smaller_p)
def smaller_p(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    s: Fraction,
    p: Extended,
    r: Extended,
    q: Extended,
    sharp: bool,
) -> Iterator[Claim]:
    """For r ≤ p, ‖α‖_{s,r,q} ≤ (m+1)^{d(1/r−1/p)} ‖α‖_{s,p,q}, with equality for a constant at level 0."""
    left, right = (measure(implementation, arrays(dim, degree, alpha), s, inner, q) for inner in (r, p))
    yield compare(left, right, partial(power, degree + 1, dim * (inverse(r) - inverse(p))), equal=sharp)


@_states("embedding.smaller_s", "I4", embeddings.smaller_s, embeddings.regimes_of_s)
def smaller_s(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    t: Fraction,
    s: Fraction,
    p: Extended,
    q: Extended,
) -> Iterator[Claim]:
    """For t < s, ‖α‖_{t,p,q} ≤ (1 − 2^{−(s−t)q})^{−κ/q} ‖α‖_{s,p,∞}, where κ is 1, or d for mixed levels."""
    coefficients, axes = arrays(dim, degree, alpha), dim if _is_mixed(alpha) else 1

    def constant() -> arb:
        return arb(1) if isinstance(q, float) else (1 - power(2, (t - s) * q)) ** to_fmpq(-axes / q)

    left = measure(implementation, coefficients, t, p, q)
    yield compare(left, measure(implementation, coefficients, s, p, math.inf), constant)


@_states("embedding.coefficient", "I5", embeddings.one_coefficient, embeddings.regimes_of_entries)
def coefficient(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    s: Fraction,
    p: Extended,
    q: Extended,
    sharp: bool,
) -> Iterator[Claim]:
    """|α_{k,j}| ≤ 2^{n/p − sw} ‖α‖_{s,p,q}, with equality for one coefficient."""
    coefficients = arrays(dim, degree, alpha)
    whole = measure(implementation, coefficients, s, p, q)
    for level, array in coefficients.items():
        weight, cells = weights(level, dim)
        largest = Measured(f"the largest coefficient of level {level}", np.abs(array).max())
        yield compare(largest, whole, partial(power, 2, cells * inverse(p) - s * weight), equal=sharp)


@_states("embedding.triangle", "I6", embeddings.pairs, embeddings.regimes_of_pairs)
def triangle(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    beta: Sketch,
    s: Fraction,
    p: Extended,
    q: Extended,
    sharp: bool,
) -> Iterator[Claim]:
    """‖α+β‖^σ ≤ ‖α‖^σ + ‖β‖^σ for σ = min(1, p, q), with equality for β = 0."""
    first, second, takes = arrays(dim, degree, alpha), arrays(dim, degree, beta), implementation.takes(FUNCTION)
    sizes = Sizes.of(takes)

    def taken(entry: Fraction) -> Fraction:
        """An entry outside the declared sizes is made smaller, which can only help the inequality."""
        return Fraction(0) if abs(entry) < sizes.low else sizes.nearest(abs(entry)) * (1 if entry > 0 else -1)

    total = {k: np.frompyfunc(taken, 1, 1)(first.get(k, 0) + second.get(k, 0)) for k in first | second}
    a, b, whole = (
        measure(implementation, part, s, p, q, name)
        for part, name in ((first, "α"), (second, "β"), (total, "α+β"))
    )
    sigma = Fraction(min(1, p, q))
    right = _known(
        "(‖α‖^σ + ‖β‖^σ)^{1/σ}",
        lambda: sum((power(part.value, sigma) for part in (a, b) if part.value), arb(0)) ** to_fmpq(1 / sigma),
        max(a.error, b.error) + takes.roundoff,
    )
    yield compare(whole, right, equal=sharp)


@_states("embedding.tail", "I7, Stechkin's inequality in the proofs of Lemma 2 and Theorem 5", embeddings.tails)
def tail(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    dropped: int,
    p: Extended,
    r: Extended,
    sharp: bool,
) -> Iterator[Claim]:
    """For p ≤ r, a without its N largest entries has ‖a′‖_r ≤ (N+1)^{−(1/p−1/r)} ‖a‖_p, with equality for r = ∞
    and N+1 equal entries. The ℓ^p norm is that of level 0."""
    [(level, whole)] = arrays(dim, degree, alpha).items()
    rest = whole.copy()
    rest.flat[np.argsort(-np.abs(whole), axis=None)[:dropped]] = Fraction(0)
    left = measure(implementation, {level: rest}, Fraction(1), r, math.inf, "a′")
    right = measure(implementation, {level: whole}, Fraction(1), p, math.inf, "a")
    yield compare(left, right, partial(power, dropped + 1, inverse(r) - inverse(p)), equal=sharp)


@_states("embedding.tensor", "I13, the tensor product model", embeddings.factors)
def tensor(
    implementation: Implementation, degree: int, alpha: Sketch, beta: Sketch, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """In the mixed space, ‖α⊗β‖ = ‖α‖·‖β‖."""
    first, second, takes = arrays(1, degree, alpha), arrays(1, degree, beta), implementation.takes(FUNCTION)
    clamp(takes, "dim", 2, 2)
    rounded = np.frompyfunc(lambda entry: representable(takes, entry), 1, 1)
    product = {
        (int(np.sum(k)), int(np.sum(other))): rounded(np.multiply.outer(a, b))
        for k, a in first.items()
        for other, b in second.items()
    }
    a, b, whole = (
        measure(implementation, part, s, p, q, name)
        for part, name in ((first, "α"), (second, "β"), (product, "α⊗β"))
    )
    yield compare(whole, Measured("‖α‖·‖β‖", a.value * b.value, a.error + b.error + takes.roundoff), equal=True)
