"""The implementation under test, wrapped so that properties speak to it in exact numbers."""

import itertools
import os
import reprlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from besovcheck.conversion import convert, describe, mapped_position, precision, snapshot
from besovcheck.loaders import load
from besovcheck_properties.implementation import MisbehaviourError, OutOfRangeError
from besovcheck_properties.property import Case
from besovcheck_reference.declaration import Declaration, declaration_of
from besovcheck_reference.errors import InputError, MissingExtraError
from besovcheck_reference.exact import ExactArray, exact, exact_array
from besovcheck_reference.networks.network import Network

_Read = TypeVar("_Read")
_BATCH = 1024
_SHOWN_LETTERS = 400


class ProtocolError(InputError):
    """A program broke the protocol. That says nothing about the mathematics, so it ends the run."""


class SharedFileError(BaseException):
    """A function returned a path while other processes run it too. They may all write the same file."""


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(describe, self.arguments))})"


@dataclass
class Exchange:
    """A call, and as much of its outcome as there was."""

    call: Call
    shape: tuple[int, ...] | None = None
    """What was required, of a number or an array."""
    returned: bool = False
    result: Any = None
    value: Any = None
    """The result as it was read: a Fraction, an array of them or a Network."""


class Subject:
    """Any object with the functions, as a `besovcheck_properties.implementation.Implementation`."""

    def __init__(self, functions: object, concurrent: bool = False) -> None:
        self._functions, self._concurrent = functions, concurrent
        self.exchanges: list[Exchange] = []
        """The calls of the current case."""
        self.notes: dict[str, str] = {}
        """The first instance of each bad habit that leaves the results right."""

    def provides(self, function: str) -> bool:
        return callable(getattr(self._functions, function, None))

    def takes(self, function: str) -> Declaration:
        return declaration_of(getattr(self._functions, function))

    def begin(self, case: Case) -> None:
        """Told of each case before its calls. A supervised subject passes the news on."""
        self.exchanges = []

    @contextmanager
    def running(self, call: Call) -> Iterator[None]:
        """Spans all the time in which the implementation's code may run."""
        yield

    def call(self, function: str, *arguments: Any) -> Any:
        return self.read(Call(function, arguments), lambda result: result)

    def number(self, function: str, *arguments: Any) -> Fraction:
        return self.read(Call(function, arguments), lambda result: exact(result, "the result"), ())

    def array(self, function: str, *arguments: Any, shape: tuple[int, ...]) -> ExactArray:
        array = self.read(call := Call(function, arguments), _as_exact_array, shape)
        if array.shape != shape:
            raise MisbehaviourError(f"{call} returned the shape {array.shape}; required {shape}")
        return array

    def network(self, function: str, *arguments: Any, inputs: int) -> Network:
        network = self.read(call := Call(function, arguments), lambda result: self._load(result, inputs))
        if (network.inputs, network.outputs) != (inputs, 1):
            raise MisbehaviourError(
                f"{call} returned a network with {network.inputs} inputs and {network.outputs} outputs; "
                f"required {inputs} and 1"
            )
        return network

    def _load(self, result: Any, inputs: int) -> Network:
        if self._concurrent and isinstance(result, str | os.PathLike):
            raise SharedFileError
        return load(result, inputs)

    def read(self, call: Call, reader: Callable[[Any], _Read], shape: tuple[int, ...] | None = None) -> _Read:
        self.exchanges.append(exchange := Exchange(call, shape))
        takes = self.takes(call.function)
        with precision(takes):
            converted = [convert(argument, takes) for argument in call.arguments]
        with self.running(call):
            with precision(takes):
                result = self._invoke(call, converted)
            exchange.returned, exchange.result = True, result
            try:
                exchange.value = value = reader(result)
            except MissingExtraError:
                raise
            except (ValueError, TypeError) as error:
                shown = " ".join(reprlib.repr(result).split())
                raise MisbehaviourError(f"{call} returned {shown}: {error}") from error
        return value

    def _invoke(self, call: Call, arguments: list[Any]) -> Any:
        function, before = getattr(self._functions, call.function), snapshot(arguments)
        position = mapped_position(call.arguments, self.takes(call.function))
        try:
            with warnings.catch_warnings(record=True) as warned:
                result = function(*arguments) if position is None else _entrywise(function, before, position)
                if isinstance(result, Iterator):
                    result = self._guarded(call, result)
        except (MissingExtraError, OutOfRangeError, ProtocolError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise _raised(call, error) from error
        if warned:
            self.notes.setdefault("warning", f"{call} warned: {str(warned[0].message)[:80]}")
        if "mutation" not in self.notes and snapshot(arguments) != before:
            self.notes["mutation"] = f"{call} changed its input in place"
        return result

    def _guarded(self, call: Call, items: Iterator[Any]) -> Iterator[Any]:
        """A generator's code runs only as it is read, so it is read in spans of its own."""
        while True:
            with self.running(call):
                try:
                    batch = list(itertools.islice(items, _BATCH))
                except (Exception, SystemExit) as error:
                    raise _raised(call, error) from error
            yield from batch
            if len(batch) < _BATCH:
                return


def _raised(call: Call, error: BaseException) -> MisbehaviourError:
    return MisbehaviourError(f"{call} raised {type(error).__name__}: {str(error)[:_SHOWN_LETTERS]}")


def _entrywise(function: Callable[..., Any], arguments: list[Any], position: int) -> Any:
    def at(entry: Any) -> Any:
        if isinstance(entry, list):
            return [at(member) for member in entry]
        return function(*arguments[:position], entry, *arguments[position + 1 :])

    return at(arguments[position])


def _as_exact_array(result: Any) -> ExactArray:
    array = np.array(result.tolist() if hasattr(result, "detach") else result, object)
    for place, entry in enumerate(array.flat):
        if isinstance(entry, bool | np.bool_):
            # An indicator, as plain code for degree 0 returns it.
            array.flat[place] = int(entry)
    return exact_array(array)
