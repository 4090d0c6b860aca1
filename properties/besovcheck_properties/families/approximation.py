"""Truncating a decomposition to N terms: the budget, the error and its order."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from flint import arb
from hypothesis import strategies as st

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, Holds
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.grid_counts import grid_count
from besovcheck_properties.oracles.sequence_norms import norm
from besovcheck_properties.oracles.spline_sums import lr_norm, norm_from_below, peak
from besovcheck_properties.oracles.truncation_bounds import Regime, combined, inverse, layers_from, raised, weight
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.coefficients import Sketch, arrays, smoothnesses
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_properties.strategies.truncations import (
    large_budgets,
    pinned_truncations,
    schedule_cases,
    small_spaces,
    spike_cases,
    truncation_cases,
)
from besovcheck_properties.truncation_calls import ADAPTIVE, LINEAR, SCHEDULE, dropped, schedule, truncated
from besovcheck_reference.exact import to_fmpq

_SOURCE = "Lemma 2 and Theorem 5"


def _coefficient_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes(ADAPTIVE)
    return truncation_cases(takes, small_spaces(takes, degrees=(0, 3)))


_on_coefficients = partial(
    states,
    source=_SOURCE,
    given=_coefficient_cases,
    pinned=lambda implementation: pinned_truncations(implementation.takes(ADAPTIVE)),
)


def _schedules(implementation: Implementation, mixed: bool | None = None) -> st.SearchStrategy[Case]:
    return schedule_cases(implementation.takes(SCHEDULE), mixed)


def _whole_terms(regime: Regime, whole: int) -> int:
    if regime.mixed:
        return grid_count(regime.dim, regime.degree, whole)
    return sum(int((2**level + regime.degree) ** regime.dim) for level in range(whole + 1))


@states("approximation.budget", source=_SOURCE, needs=[SCHEDULE], given=_schedules)
def budget(implementation: Implementation, terms: int, **case: Any) -> Iterator[Claim]:
    """The whole levels up to K, and n_k terms of each later level, are at most N terms."""
    whole, quotas = schedule(implementation, regime := Regime(**case), terms)
    later = sum(regime.layer_count(w) * quota for w, quota in enumerate(quotas, start=whole + 1))
    yield AtMost(f"the number of terms, with K = {whole},", _whole_terms(regime, whole) + later, terms)


@_on_coefficients("approximation.terms", needs=[ADAPTIVE])
def kept_terms(implementation: Implementation, terms: int, sketch: Sketch, **case: Any) -> Iterator[Claim]:
    """At most N terms are kept, each unchanged, and none is dropped for a smaller one of its level."""
    regime = Regime(**case)
    coefficients = arrays(regime.dim, regime.degree, sketch)
    kept = truncated(implementation, ADAPTIVE, regime, coefficients, terms)
    yield AtMost("the number of terms kept", int(sum(map(np.count_nonzero, kept.values()))), terms)
    for level, array in coefficients.items():
        is_kept = kept[level].astype(bool)
        is_unchanged = bool((kept[level][is_kept] == array[is_kept]).all())
        yield Holds(f"a term kept at level {level}", is_unchanged, "a new value", "the value given")
        if is_kept.any() and not is_kept.all():
            largest, smallest = peak(array[~is_kept]), np.abs(array[is_kept]).min()
            yield AtMost(f"the largest size dropped at level {level}", largest, smallest)


@_on_coefficients("approximation.error", needs=[ADAPTIVE, SCHEDULE])
def error(implementation: Implementation, terms: int, sketch: Sketch, **case: Any) -> Iterator[Claim]:
    """‖f − f_kept‖_r ≤ c_r·c_{p,r}·‖(2^{−(s−δ)w}(n_k+1)^{−θ})_{w>K}‖_τ·‖α‖_{s,p,q},
    with 1/τ = (1/min(1,r) − 1/q)₊. Both a lower bound on the left side, and the upper bound that its levels give
    one by one, are held to it.
    """
    regime = Regime(**case)
    coefficients = arrays(regime.dim, regime.degree, sketch)
    whole, quotas = schedule(implementation, regime, terms)
    lost = dropped(implementation, ADAPTIVE, regime, coefficients, terms)
    quota = dict(enumerate(quotas, start=whole + 1))

    def bound() -> arb:
        # The levels that are 0 are left out, which only makes it smaller.
        later = [w for w in map(weight, coefficients) if w > whole]
        losses = combined(((1, regime.loss(w, quota.get(w, 0))) for w in later), regime.inverse_tau)
        return regime.c_r() * regime.c_pr() * losses * norm(coefficients, regime.s, regime.p, regime.q)

    def level_by_level() -> arb:
        sizes = (
            (1, lr_norm(np.abs(array).ravel().tolist(), regime.r, 2 ** (regime.scale * weight(level))))
            for level, array in lost.items()
            if array.any()
        )
        return regime.c_r() * combined(sizes, regime.inverse_rho)

    yield AtMost(
        "‖f − f_kept‖_r, from below,", norm_from_below(lost, regime.degree, regime.r), bound, may_tie=True
    )
    yield AtMost("‖f − f_kept‖_r, from above,", level_by_level, bound, may_tie=True)


@states("approximation.order", source="Lemma 2", needs=[SCHEDULE], given=partial(_schedules, mixed=False))
def order(implementation: Implementation, terms: int, **case: Any) -> Iterator[Claim]:
    """In the Besov space the error bound is of order N^{−s/d}: with a = s − δ, the ℓ^τ norm in it lies between
    2^{−a} and (4(m+1)^d)^{a/d}·((1 − 2^{−ν})/2)^{−θ}·(1 − 2^{−aτ/2})^{−1/τ} times that.
    """
    whole, quotas = schedule(implementation, regime := Regime(**case), terms)

    def ratio() -> arb:
        return regime.total_loss(whole, quotas) * raised(terms, regime.s / regime.dim)

    def constant() -> arb:
        share = (1 - regime.nu_share(1)) / 2
        coarseness = raised(4 * (regime.degree + 1) ** regime.dim, regime.decay / regime.dim)
        return coarseness * raised(share, -regime.theta) * regime.geometric_factor()

    yield AtMost("the bound over N^{−s/d}", ratio, constant, may_tie=True)
    yield AtLeast("the bound over N^{−s/d}", ratio, lambda: raised(2, -regime.decay), may_tie=True)


@states("approximation.mixed_order", source="Theorem 5", needs=[SCHEDULE], given=partial(_schedules, mixed=True))
def mixed_order(implementation: Implementation, terms: int, **case: Any) -> Iterator[Claim]:
    """In the mixed space the error bound is of order 2^{−Ks}·D_{K,d}^{1/τ}: the ℓ^τ norm in it lies between
    2^{−s}e^{−(d−1)/τ} and (1 − 2^{−(s−δ)τ/2})^{−d/τ} times that.
    """
    whole, quotas = schedule(implementation, regime := Regime(**case), terms)

    def ratio() -> arb:
        rate = raised(2, -whole * regime.s) * raised(regime.dimension_factor(whole), regime.inverse_tau)
        return regime.total_loss(whole, quotas) / rate

    def least() -> arb:
        return raised(2, -regime.s) * arb(to_fmpq((1 - regime.dim) * regime.inverse_tau)).exp()

    yield AtMost("the bound over 2^{−Ks}·D^{1/τ}", ratio, regime.geometric_factor, may_tie=True)
    yield AtLeast("the bound over 2^{−Ks}·D^{1/τ}", ratio, least, may_tie=True)


def _mixed_schedules(implementation: Implementation) -> list[Case]:
    """Budgets at which one layer more or fewer in the count changes K."""
    takes = implementation.takes(SCHEDULE)
    case = {"dim": 3, "degree": 1, "mixed": True, "s": Fraction(1), "p": Fraction(1), "r": Fraction(2)}
    spans = (("dim", 3), ("degree", 1), ("exponent", 1), ("exponent", 2))
    is_taken = all(takes.span(name)[0] <= value <= takes.span(name)[1] for name, value in spans)
    return [{**case, "terms": terms} for terms in (8, 107, 108, 515, 516)] if is_taken else []


@states(
    "approximation.mixed_quotas",
    source="Theorem 5",
    needs=[SCHEDULE],
    given=partial(_schedules, mixed=True),
    pinned=_mixed_schedules,
    tolerance="a relative 2^12 roundoffs of each power, which may move its ceiling",
)
def mixed_quotas(implementation: Implementation, terms: int, **case: Any) -> Iterator[Claim]:
    """In the mixed space a later level keeps n_k = ⌈2^{K − ν(‖k‖₁−K)}⌉ terms, up to ‖k‖₁ = ⌈K(1 + 1/ν)⌉, and K is
    the largest for which that is at most N terms."""
    whole, quotas = schedule(implementation, regime := Regime(**case), terms)
    nudge = 2**12 * implementation.takes(SCHEDULE).roundoff
    fewest, most = (regime.mixed_quotas(whole, side * nudge) for side in (-1, 1))
    for w, (low, found, high) in enumerate(zip_longest(fewest, quotas, most, fillvalue=0), start=whole + 1):
        if not low <= found <= high:
            yield Equal(f"n_k at ‖k‖₁ = {w}, with K = {whole},", found, high)
    later = enumerate(regime.mixed_quotas(whole + 1, nudge), start=whole + 2)
    needed = _whole_terms(regime, whole + 1) + sum(regime.layer_count(w) * quota for w, quota in later)
    yield AtLeast(f"the terms that K = {whole + 1} would keep", needed, terms + 1)


@states(
    "approximation.adaptive_beats_linear",
    source="Proposition 2, and Eqs. 6 and 7",
    needs=[ADAPTIVE, LINEAR],
    given=lambda implementation: spike_cases(implementation.takes(ADAPTIVE)),
)
def adaptive_beats_linear(
    implementation: Implementation, terms: int, sketch: Sketch, **case: Any
) -> Iterator[Claim]:
    """For p < r and r ≥ 1, take a flat function and a spike of the same norm, at the first level k that N terms
    cannot hold. The adaptive error is at most (m+1)^d·2^{−δk} times the linear one, which is of order N^{−δ/d}.
    """
    regime = Regime(**case)
    coefficients = arrays(regime.dim, regime.degree, sketch)
    [(level, _, [(spike, _)])] = sketch
    adaptive = dropped(implementation, ADAPTIVE, regime, coefficients, terms)[level]
    linear = dropped(implementation, LINEAR, regime, coefficients, terms)[level]
    yield AtLeast("the least coefficient that the linear method drops", linear.min(), 0)
    # The bases sum to 1, and ‖N_m‖_r ≥ 1/(m+1): the first error is bounded from above and the second from below.
    cells, overlap = regime.dim * weight(level), int((regime.degree + 1) ** regime.dim)

    def bound() -> arb:
        linear_error = to_fmpq(Fraction(linear.item(spike), overlap)) * raised(2, -cells * inverse(regime.r))
        return overlap * raised(2, -cells * regime.theta) * linear_error

    yield AtMost("the adaptive error", peak(adaptive), bound, may_tie=True)


def _tensor_cases(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes(SCHEDULE)
    shape = {"dim": parameters(takes, "dim", 2, 4), "degree": parameters(takes, "degree", 0, 3)}
    return st.fixed_dictionaries({**shape, "s": smoothnesses(takes), "terms": large_budgets(takes, 512, 20)})


@states("approximation.sparse_beats_full", source="Theorem 5 and Lemma 2", needs=[SCHEDULE], given=_tensor_cases)
def sparse_beats_full(
    implementation: Implementation, dim: int, degree: int, s: Fraction, terms: int
) -> Iterator[Claim]:
    """On the tensor model whose coefficients are all 2^{−s‖k‖₁}, the sparse grid's error with N terms is at most
    (4(m+1)^d)^s·Λ^{s+1}·N^{−s(1−1/d)} times the full grid's, where Λ = (log₂N + 2)^{d−1}.
    """
    sparse, _ = schedule(implementation, Regime(dim, degree, True, s, math.inf, math.inf), terms)
    full, _ = schedule(implementation, Regime(dim, degree, False, s, math.inf, math.inf), terms)

    def ratio() -> arb:
        # Each level is a constant function, so the errors are the sums of the levels that are left out.
        x = raised(2, -s)
        outside_the_box = x ** (full + 1) * sum(((1 - x ** (full + 1)) ** i for i in range(dim)), arb(0))
        return x ** (sparse + 1) * layers_from(sparse + 1, dim, x) * (1 - x) ** dim / outside_the_box

    def bound() -> arb:
        layers = (arb(terms).log_base(2) + 2) ** (dim - 1)
        return raised(4 * (degree + 1) ** dim * layers, s) * layers * raised(terms, -s * (1 - Fraction(1, dim)))

    yield AtMost("the sparse grid's error over the full grid's", ratio, bound)
