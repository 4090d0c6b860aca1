"""From a function to the terms that a schedule keeps, looking at fine levels only where coarser ones are large."""

import math
from typing import Any

import numpy as np

from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.approximation.truncation import truncate
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError
from besovcheck_reference.splines.arithmetic import Array, Integers, as_kind, kind_of
from besovcheck_reference.splines.decomposition import coarser, details_at, layer, steps, whole_details
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import MAX_KEYS, Level, Terms, axis_levels, level_shape, weight_of
from besovcheck_reference.splines.quasi_interpolant import FINEST_LEVEL, QuasiInterpolant
from besovcheck_reference.splines.sampling import MAX_SAMPLES, Function, sample

SURVEY_SAMPLES = 2**18
"""Later levels are computed whole until they have taken this many samples in floats."""
_SLOW_SURVEY_SAMPLES = 2**10
_SPARE_LEADS = 24
_PROBES = 256
_LEVEL_SAMPLES, _SAMPLES_A_LEAD = 2**24, 2**11
_WIDE_SAMPLES = 2**19
"""If the whole support of one term takes more samples than this, only its middle is refined."""


def approximating_expansion(
    f: Function,
    *,
    dim: int,
    degree: int,
    smoothness: object,
    terms: int,
    p: object = 2,
    r: object = 2,
    mixed: bool = False,
    linear: bool = False,
    **options: Any,
) -> Expansion:
    """At most `terms` terms of f's decomposition. The options are those of `QuasiInterpolant`.

    >>> len(approximating_expansion(lambda x: x[:, 0] ** 2, dim=1, degree=2, smoothness=1, terms=100))
    1
    """
    setting = Setting.read(dim, degree, smoothness, p, r, mixed)
    setting.require_decomposable()
    return expand(f, (Schedule.linear if linear else Schedule.adaptive)(setting, terms), **options)


@takes("exact")
def approximant_values(f: Function, d: int, m: int, N: int, s: object, p: object, r: object, x: Array) -> Array:
    """Lemma 2's approximation of f by N terms, at each row of x, in the arithmetic of x."""
    return approximating_expansion(f, dim=d, degree=m, smoothness=s, terms=N, p=p, r=r, numbers=kind_of(x))(x)


def expand(function: Function, schedule: Schedule, **options: Any) -> Expansion:
    dim, degree, mixed = schedule.setting.dim, schedule.setting.degree, schedule.setting.mixed
    # On one cell a projection overshoots at a jump, many times over; on a whole support it hardly does.
    operator = QuasiInterpolant(function, dim, degree, **{"window": degree + 1, **options})
    surveyed = _surveyed(operator, schedule)
    details = whole_details(operator, surveyed, mixed)
    noise = _noise(operator, details)
    found = {level: Terms.from_array(array, above=noise) for level, array in details.items()}
    leads = _leads(found, surveyed, schedule)
    for weight in range(surveyed + 1, min(schedule.last, FINEST_LEVEL) + 1):
        layer_found = {}
        for level in _finer(leads, dim, mixed):
            if math.prod(shape := level_shape(level, dim, degree)) <= MAX_KEYS:
                indices = _affordable(operator, level, shape, leads)
                values = details_at(operator, level, indices)
                large = np.abs(values) > noise
                layer_found[level] = Terms.from_indices(shape, indices[large], values[large])
        leads = _leads(layer_found, weight, schedule)
        found |= leads
    return truncate(Expansion(dim, degree, found), schedule)


def _surveyed(operator: QuasiInterpolant, schedule: Schedule) -> int:
    """The last weight whose levels are computed whole."""
    allowance = SURVEY_SAMPLES if operator.numbers == "float" else _SLOW_SURVEY_SAMPLES
    for weight in range(schedule.whole + 1, schedule.last + 1):
        levels = layer(operator.dim, weight, schedule.setting.mixed)
        allowance -= len(levels) * operator.samples(axis_levels(levels[0], operator.dim))
        if allowance < 0:
            return weight - 1
    return schedule.last


def _roundoff(operator: QuasiInterpolant) -> Any:
    if operator.numbers != "mpmath":
        return 2.0**-53 if operator.numbers == "float" else 0
    import mpmath

    return +mpmath.mp.eps


def _noise(operator: QuasiInterpolant, details: dict[Level, Array]) -> Any:
    """The size below which a coefficient is taken for rounding error."""
    if not (roundoff := _roundoff(operator)):
        return 0
    points = np.random.default_rng(0).random((operator.dim, _PROBES))
    size = np.abs(sample(operator.function, list(as_kind(points, operator.numbers)))).max()
    # The B-splines at the ends barely reach into the cube, so at a high degree their coefficients are vast.
    if size and (first := np.abs(next(iter(details.values()))).max()) * roundoff > size / 256:
        raise InputError(
            f"at degree {operator.degree} in dimension {operator.dim} the coefficients reach {float(first):.1e}, "
            "and rounding them would swamp the function; take a lower degree"
        )
    # Each axis's projection can magnify the error of the samples.
    return size * roundoff * 32 * 8**operator.dim


def _leads(found: dict[Level, Terms], weight: int, schedule: Schedule) -> dict[Level, Terms]:
    """The terms of one weight that are worth following: all that are kept, and as many again."""
    count = max(schedule.quota(weight + 1) * 2, schedule.quota(weight) * (weight > schedule.whole)) + _SPARE_LEADS
    return {
        level: terms.largest(count)
        for level, terms in found.items()
        if weight_of(level) == weight and terms.keys.size
    }


def _finer(leads: dict[Level, Terms], dim: int, mixed: bool) -> list[Level]:
    moved = (np.add(level, step).tolist() for level in leads for step in steps(dim, mixed))
    return sorted({tuple(levels) if mixed else levels[0] for levels in moved})


def _affordable(
    operator: QuasiInterpolant, level: Level, shape: tuple[int, ...], leads: dict[Level, Terms]
) -> Integers:
    """In many dimensions a lead that stands alone takes millions of samples, so the smaller ones are given up."""
    while True:
        indices = _candidates(level, shape, leads, operator.degree)
        if isinstance(level, tuple) or (count := len(leads[level - 1].keys)) == 1:
            return indices
        allowance = min(max(_LEVEL_SAMPLES, _SAMPLES_A_LEAD * count), MAX_SAMPLES)
        if operator.samples_at(axis_levels(level, operator.dim), indices) <= allowance:
            return indices
        leads = {level - 1: leads[level - 1].largest(count // 2)}


def _candidates(level: Level, shape: tuple[int, ...], leads: dict[Level, Terms], degree: int) -> Integers:
    """The positions whose support lies in that of a lead one step coarser."""
    keys, shifts = [], np.arange(-degree, 2)
    if isinstance(level, int) and (2 * (degree + 1) ** 2) ** len(shape) > _WIDE_SAMPLES:
        shifts = shifts[(degree + 1) // 2 :][:2]
    for step in steps(len(shape), isinstance(level, tuple)):
        if (parent := coarser(level, step)) is not None and parent in leads:
            indices = leads[parent].indices
            for axis in np.flatnonzero(step):
                children = (2 * indices[:, axis, None] + shifts).clip(0, shape[axis] - 1)
                indices = np.repeat(indices, len(shifts), axis=0)
                indices[:, axis] = children.ravel()
                indices = _distinct([np.ravel_multi_index(tuple(indices.T), shape)], shape)
            keys.append(np.ravel_multi_index(tuple(indices.T), shape))
    return _distinct(keys, shape)


def _distinct(keys: list[Array], shape: tuple[int, ...]) -> Integers:
    return np.stack(np.unravel_index(np.unique(np.concatenate(keys)), shape), axis=-1)
