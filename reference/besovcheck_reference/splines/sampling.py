"""Calling a user's function on many points, and naming the point where it misbehaves."""

import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from besovcheck_reference.errors import InputError
from besovcheck_reference.splines.arithmetic import Array, Kind, as_kind, kind_of

Function = Callable[[Array], Any]
"""Takes points of shape (n, d), and returns n values."""

MAX_SAMPLES = 2**27
_LARGEST = 1e270
"""Coefficients extrapolate, so they can be far larger than the values, and must still be floats."""
_POINTS_A_CALL = 2**15
_CONVENTION = "it is given points of shape (n, d) and must return n real numbers"


def require_samples(count: int, what: str) -> None:
    if count > MAX_SAMPLES:
        raise InputError(
            f"{what} needs {count} samples of the function at once, {8 * count / 1e9:.3g} GB, past the limit of "
            "2^27; lower the number of terms, the degree or the dimension, or use the mixed space"
        )


def sample(function: Function, coordinates: Sequence[Array]) -> Array:
    """The function on the points that one array for each axis gives when they are broadcast together."""
    axes = np.broadcast_arrays(*coordinates)
    kind, values = kind_of(coordinates[0]), np.empty(axes[0].shape, axes[0].dtype)

    def fill(out: Array, parts: Sequence[Array]) -> None:
        if out.size <= _POINTS_A_CALL:
            out[...] = _checked(function, parts, kind).reshape(out.shape)
            return
        axis = next(axis for axis, side in enumerate(out.shape) if side > 1)
        for half in (slice(out.shape[axis] // 2), slice(out.shape[axis] // 2, None)):
            where = (slice(None),) * axis + (half,)
            fill(out[where], [part[where] for part in parts])

    fill(values, axes)
    return values


def _points(parts: Sequence[Array]) -> Array:
    """A fresh array each time, because the function may change it."""
    return np.array(parts).reshape(len(parts), -1).T


def _checked(function: Function, parts: Sequence[Array], kind: Kind) -> Array:
    count = parts[0].size
    try:
        values = _call(function, _points(parts))
    except (Exception, SystemExit) as error:
        point, cause = _culprit(function, _points(parts), error)
        raise InputError(
            f"the function raised {type(cause).__name__} at {_shown(point)}: {cause}; {_CONVENTION}"
        ) from cause
    if values.shape not in ((count,), (count, 1)):
        raise InputError(
            f"the function returned the shape {values.shape} for {count} points, the first being "
            f"{_shown(_points(parts)[0])}; {_CONVENTION}"
        )
    values = values.reshape(count)
    if values.dtype.kind in "biuf" and np.abs(values, dtype=np.float64).max() < _LARGEST:
        return as_kind(values, kind)
    place = next((place for place, value in enumerate(values.tolist()) if not _is_usable(value)), None)
    if place is not None:
        where = _shown(_points(parts)[place])
        shown = reprlib.repr(values[place : place + 1].tolist()[0])
        raise InputError(
            f"the function returned {shown} at {where}; it must give real numbers below {_LARGEST} in size"
        )
    return as_kind(values, kind)


def _call(function: Function, points: Array) -> Array:
    # NaN is reported with its point, which says more than numpy's warning.
    with np.errstate(all="ignore"):
        result = function(points)
    if np.ma.is_masked(result):
        return np.asarray(result.astype(float).filled(np.nan))
    return np.asarray(result.detach() if hasattr(result, "detach") else result)


def _is_usable(value: Any) -> bool:
    is_real = hasattr(value, "as_integer_ratio") or hasattr(value, "_mpf_")
    return is_real and bool(abs(value) < _LARGEST)


def _culprit(function: Function, points: Array, error: BaseException) -> tuple[Array, BaseException]:
    """Halve the points while one half still raises."""
    while len(points) > 1:
        for half in np.array_split(points, 2):
            try:
                _call(function, half.copy())
            except (Exception, SystemExit) as again:
                points, error = half, again
                break
        else:
            break
    return points[0], error


def _shown(point: Array) -> str:
    return f"x = ({', '.join(map(str, point.tolist()))})"
