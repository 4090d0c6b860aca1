"""The implementation under test, wrapped so that properties speak to it in exact numbers."""

import reprlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from besovcheck.loaders import load
from besovcheck_properties.implementation import MisbehaviourError
from besovcheck_reference.declaration import MPMATH_BITS, Declaration, declaration_of
from besovcheck_reference.errors import InputError, MissingExtraError, import_extra
from besovcheck_reference.exact import ExactArray, exact, exact_array
from besovcheck_reference.networks.network import Network

_Read = TypeVar("_Read")


class Subject:
    """Any object with the functions, as a `besovcheck_properties.implementation.Implementation`."""

    def __init__(self, functions: object) -> None:
        self._functions = functions

    def provides(self, function: str) -> bool:
        return callable(getattr(self._functions, function, None))

    def takes(self, function: str) -> Declaration:
        return declaration_of(getattr(self._functions, function))

    def call(self, function: str, *arguments: Any) -> Any:
        takes = self.takes(function)
        with _precision(takes):
            converted = [_convert(argument, takes) for argument in arguments]
            try:
                return getattr(self._functions, function)(*converted)
            except MissingExtraError:
                raise
            except (Exception, SystemExit) as error:
                raise MisbehaviourError(f"{function} raised {type(error).__name__}: {error}") from error

    def number(self, function: str, *arguments: Any) -> Fraction:
        return self._read(function, arguments, lambda result: exact(result, "the result"))

    def array(self, function: str, *arguments: Any, shape: tuple[int, ...]) -> ExactArray:
        array = self._read(function, arguments, _as_exact_array)
        if array.shape != shape:
            raise MisbehaviourError(f"{function} returned the shape {array.shape}; required {shape}")
        return array

    def network(self, function: str, *arguments: Any, inputs: int) -> Network:
        network = self._read(function, arguments, load)
        if (network.inputs, network.outputs) != (inputs, 1):
            raise MisbehaviourError(
                f"{function} returned a network with {network.inputs} inputs and {network.outputs} outputs; "
                f"required {inputs} and 1"
            )
        return network

    def _read(self, function: str, arguments: tuple[Any, ...], reader: Callable[[Any], _Read]) -> _Read:
        result = self.call(function, *arguments)
        try:
            return reader(result)
        except MissingExtraError:
            raise
        except InputError as error:
            raise MisbehaviourError(f"{function} returned {reprlib.repr(result)}: {error}") from error


def _precision(takes: Declaration) -> AbstractContextManager[object]:
    if takes.numbers != "mpmath":
        return nullcontext()
    import mpmath

    scope: AbstractContextManager[object] = mpmath.workprec(MPMATH_BITS)
    return scope


def _convert(argument: Any, takes: Declaration) -> Any:
    """A fresh copy of the argument, in the numbers that the function takes."""
    if isinstance(argument, dict):
        return {key: _convert(member, takes) for key, member in argument.items()}
    if isinstance(argument, list):
        return [_convert(member, takes) for member in argument]
    if isinstance(argument, np.ndarray) and argument.dtype == object:
        if not takes.in_floats:
            return np.frompyfunc(lambda entry: _convert(entry, takes), 1, 1)(argument)
        floats = argument.astype(takes.dtype)
        return import_extra("torch", "torch").from_numpy(floats) if takes.numbers == "torch" else floats
    if not isinstance(argument, Fraction) or takes.numbers == "exact":
        return argument
    if takes.in_floats:
        return float(argument)
    import mpmath

    return mpmath.mpf(argument.numerator) / argument.denominator


def _as_exact_array(result: Any) -> ExactArray:
    return exact_array(result.tolist() if hasattr(result, "detach") else result)
