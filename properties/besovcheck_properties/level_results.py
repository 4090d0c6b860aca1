"""Reading a result that is a dict from level to array."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from besovcheck_properties.implementation import MisbehaviourError
from besovcheck_properties.oracles.spline_sums import along_axes
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import ExactArray, exact_array


def read_levels(function: str, result: Any, dim: int, degree: int, levels: Iterable[Any]) -> dict[Any, ExactArray]:
    """The array of each of the levels. One that the result leaves out is 0."""
    shapes = {level: tuple(2**k + degree for k in along_axes(level, dim)) for level in levels}
    if not isinstance(result, Mapping):
        raise MisbehaviourError(
            f"{function} returned a {type(result).__name__}; required a dict from level to array"
        )
    arrays = {level: np.zeros(shape, object) for level, shape in shapes.items()}
    for level, array in result.items():
        if level not in shapes:
            raise MisbehaviourError(f"{function} returned the level {level!r}; required only {list(shapes)}")
        try:
            arrays[level] = exact_array(array.tolist() if hasattr(array, "detach") else array)
        except InputError as error:
            raise MisbehaviourError(f"{function} returned level {level}, where {error}") from error
        if arrays[level].shape != shapes[level]:
            found = arrays[level].shape
            raise MisbehaviourError(
                f"{function} returned the shape {found} at level {level}; required {shapes[level]}"
            )
    return arrays
