"""A program in any language as an implementation, through JSON lines (docs/protocol.md)."""

import json
import math
import reprlib
import shlex
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck.report import plain
from besovcheck.subject import ProtocolError
from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import parse
from besovcheck_reference.networks.json_file import parse_json

GREETING = json.dumps({"protocol": "besovcheck", "version": 1})
_MAX_REPLY_BYTES = 1 << 28


class ProgramError(Exception):
    """The program answered with an error, or ended instead of answering."""


class Program:
    """Has each function that the program offers as an attribute."""

    def __init__(self, command: Sequence[str], folder: str) -> None:
        self._command, self._folder = command, folder
        self._process: subprocess.Popen[bytes] | None = None
        try:
            offered = self._start().get("functions")
        except ProgramError as error:
            raise self._broke(f"it did not answer the greeting: {error}") from None
        if not isinstance(offered, dict) or not all(isinstance(entry, dict) for entry in offered.values()):
            raise self._broke('the first reply must be like {"functions": {"bspline": {}}}')
        for name, declared in offered.items():
            if not name.startswith("_"):
                setattr(self, name, self._function(name, declared))

    def _function(self, name: str, declared: dict[str, Any]) -> Callable[..., Any]:
        numbers, spans = declared.get("numbers", "float64"), {**declared}
        spans.pop("numbers", None)
        if numbers not in ("float64", "float32", "exact"):
            raise self._broke(f'"numbers" of {name} must be float64, float32 or exact; got {numbers!r}')
        try:
            declare = takes("exact", **spans) if numbers == "exact" else takes("numpy", dtype=numbers, **spans)
        except (InputError, TypeError) as error:
            raise self._broke(f"{name}: {str(error).removeprefix('takes: ')}") from None
        return declare(lambda *arguments: self._call(name, arguments))

    def _start(self) -> dict[str, Any]:
        try:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, cwd=self._folder)
        except OSError as error:
            raise ProtocolError(f"cannot start {shlex.join(self._command)}: {error.strerror}") from None
        return self._ask(GREETING)

    def _call(self, name: str, arguments: Sequence[Any]) -> Any:
        line = request(name, arguments)
        if self._process is None:
            self._start()
        reply = self._ask(line)
        if ("result" in reply) == ("error" in reply):
            raise self._broke(f'a reply to {name} needs "result" or "error"; got {reprlib.repr(reply)}')
        if "error" in reply:
            raise ProgramError(reply["error"])
        try:
            return _decoded(reply["result"])
        except (InputError, RecursionError) as error:
            raise self._broke(f"the result of {name}: {error}") from None

    def _ask(self, line: str) -> dict[str, Any]:
        process = self._process
        assert process and process.stdin and process.stdout
        with suppress(OSError):
            process.stdin.write(line.encode() + b"\n")
            process.stdin.flush()
        if not (answer := process.stdout.readline(_MAX_REPLY_BYTES)):
            self._process = None
            raise ProgramError(f"the program ended with status {process.wait()}")
        try:
            reply = json.loads(answer)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            shown = answer[:60].decode(errors="replace").strip()
            raise self._broke(f"a reply must be one JSON object on one line, got {shown!r}; log to standard error")
        return reply

    def _broke(self, cause: str) -> ProtocolError:
        return ProtocolError(f"{shlex.join(self._command)} broke the protocol: {cause}")


def request(function: str, arguments: Sequence[Any]) -> str:
    """The line for a call whose arguments are already in the program's kind of number.

    >>> request("sequence_norm", [{(0, 1): np.ones((1, 2))}, Fraction(1, 2), math.inf])
    '{"function": "sequence_norm", "arguments": [[[[0, 1], [[1.0, 1.0]]]], "1/2", "inf"]}'
    """
    return json.dumps({"function": function, "arguments": _encoded(arguments)})


def _encoded(value: Any) -> Any:
    if isinstance(value, dict):
        return [_encoded(pair) for pair in value.items()]
    if isinstance(value, np.ndarray | np.generic):
        return _encoded(value.tolist())
    if isinstance(value, list | tuple):
        return [_encoded(member) for member in value]
    if not isinstance(value, int | float | Fraction | str | None):
        raise OutOfRangeError(f"needs an argument that JSON cannot carry: a {type(value).__name__}")
    return plain(value)


def _decoded(value: Any) -> Any:
    if isinstance(value, dict) and "layers" in value:
        return parse_json(json.dumps(value))
    if isinstance(value, list):
        return [_decoded(member) for member in value]
    if isinstance(value, str) and value.lower() != "nan":
        number = parse(value)
        return int(number) if isinstance(number, Fraction) and number.denominator == 1 else number
    # JSON has no NaN, and most encoders write null for it.
    return math.nan if value is None or isinstance(value, str) else value
