"""What every estimator shares: scikit-learn's conventions, without importing it, and the checks on data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import brief
from besovcheck_reference.spaces.exponents import positive

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_TINY = 1e-150
"""Responses and tunings get squared."""


@dataclass(eq=False)
class Regressor(ABC):
    """An estimator on [0,1]^d. The fields of a subclass are its tuning, and are checked by `fit`."""

    @abstractmethod
    def _fit(self, x: Floats, y: Floats) -> None: ...

    @abstractmethod
    def _predict(self, x: Floats) -> Floats: ...

    def fit(self, x: ArrayLike, y: ArrayLike) -> Self:
        """Learn from inputs of shape (n, d), or (n,) at d = 1, and responses of shape (n,)."""
        inputs = _inputs(x)
        if not len(inputs):
            raise InputError("x has no rows")
        responses = _responses(y, len(inputs))
        vars(self).pop("n_features_in_", None)
        self._fit(inputs, responses)
        self.n_features_in_ = inputs.shape[1]
        return self

    def predict(self, x: ArrayLike) -> Floats:
        inputs = _inputs(x)
        if inputs.shape[1] != self._fitted_dim():
            raise InputError(f"x has {inputs.shape[1]} columns, but fit was given {self.n_features_in_}")
        return self._predict(inputs) if len(inputs) else np.zeros(0)

    def score(self, x: ArrayLike, y: ArrayLike) -> float:
        """R², which is what scikit-learn's searches maximise."""
        predictions = self.predict(x)
        responses = _responses(y, len(predictions))
        error, spread = np.mean((responses - predictions) ** 2), responses.var()
        return float(1 - error / spread if spread else error == 0)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **tuning: Any) -> Self:
        if unknown := tuning.keys() - self.get_params().keys():
            raise InputError(f"{min(unknown)} is not a parameter; choose from {', '.join(self.get_params())}")
        vars(self).update(tuning)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def _fitted_dim(self) -> int:
        if not hasattr(self, "n_features_in_"):
            raise InputError(f"this {type(self).__name__} is not fitted: call fit first")
        return int(self.n_features_in_)


def positive_float(name: str, value: object) -> float:
    if not _TINY < (number := positive(value, name)) < 1 / _TINY:
        raise InputError(f"{name} must lie between {_TINY:g} and {1 / _TINY:g}, got {brief(number)}")
    return float(number)


def _finite(name: str, values: ArrayLike) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex ones")
        array = np.asarray(np.ma.filled(np.asanyarray(values, dtype=np.float64), np.nan))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    if array.ndim not in (1, 2) or array.shape[1:] == (0,):
        raise InputError(f"{name} must have one row for each sample, got the shape {array.shape}")
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0])
        raise InputError(f"{name} is {'NaN' if np.isnan(array[place]) else 'infinite'} in row {place[0]}")
    return array[:, None] if array.ndim == 1 else array


def _inputs(x: ArrayLike) -> Floats:
    inputs = _finite("x", x)
    if (outside := (inputs < 0) | (inputs > 1)).any():
        row, column = np.argwhere(outside)[0]
        raise InputError(f"x must lie in the cube [0,1]^d, but row {row} holds {inputs[row, column]}; rescale it")
    return inputs


def _responses(y: ArrayLike, count: int) -> Floats:
    responses = _finite("y", y)
    if responses.shape != (count, 1):
        raise InputError(f"y must have one value for each of the {count} rows of x, got the shape {np.shape(y)}")
    if (largest := np.abs(responses).max(initial=0)) > 1 / _TINY:
        raise InputError(f"y reaches {largest:g}, whose square overflows; rescale it")
    return responses[:, 0]
