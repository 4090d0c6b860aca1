"""One call of an implementation, as Python source that needs no besovcheck."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from besovcheck.conversion import convert, mapped_position, precision
from besovcheck.importing import names_file
from besovcheck.running.job import Job
from besovcheck.running.program import GREETING, request
from besovcheck.subject import Call, Subject
from besovcheck_reference.declaration import MPMATH_BITS, Declaration
from besovcheck_reference.exact import text

_MOST_ENTRIES = 2000
_EXACT = Declaration("exact")


class _NoLiteralError(Exception):
    pass


class Table:
    """A function argument that remembers where it was evaluated, so that a script can stand in for it."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self.values: dict[tuple[Any, ...], Any] = {}

    def __call__(self, points: Any) -> Any:
        values = self._function(points)
        self.values.update(zip(map(tuple, np.asarray(points).tolist()), values.tolist(), strict=True))
        return values


def recipe(job: Job, call: Call, subject: Subject) -> str | None:
    """Source that makes the call and leaves its value in `result`, unless an argument cannot be written down."""
    takes = subject.takes(call.function)
    try:
        arguments = [literal(argument, takes) for argument in call.arguments]
    except _NoLiteralError:
        return None
    if job.program:
        with precision(takes):
            line = request(call.function, [convert(argument, takes) for argument in call.arguments])
        return _asking(job.program, job.folder, line)
    invocation = f"{call.function}({', '.join(arguments)})"
    if (position := mapped_position(call.arguments, takes)) is not None:
        entries, arguments[position] = arguments[position], "x"
        entrywise = f"lambda x: {call.function}({', '.join(arguments)})"
        invocation = f"np.frompyfunc({entrywise}, 1, 1)({entries})"
    setup = {"torch": "import torch\n", "mpmath": f"import mpmath\nmpmath.mp.prec = {MPMATH_BITS}\n"}
    return f"{setup.get(takes.numbers, '')}{_loading(job, call.function)}\nresult = {invocation}\n"


def _loading(job: Job, function: str) -> str:
    if job.name.startswith("<"):
        return f"from your_module import {function}  # say where it is defined"
    if not names_file(job.name):
        return f"sys.path.insert(0, {job.folder!r})\nfrom {job.name} import {function}"
    folder = Path(job.name).parent.as_posix()
    return f"sys.path.insert(0, {folder!r})\n{function} = runpy.run_path({job.name!r})[{function!r}]"


def _asking(command: Sequence[str], folder: str, line: str) -> str:
    return (
        "import subprocess\n"
        f"requests = {GREETING + chr(10) + line + chr(10)!r}\n"
        f"replies = subprocess.check_output({list(command)!r}, input=requests, text=True, cwd={folder!r})\n"
        "reply = json.loads(replies.splitlines()[1])\n"
        'assert "result" in reply, reply\n'
        'result = reply["result"]\n'
    )


def fraction(value: Fraction | int) -> str:
    """Python reads no decimal integer of more than 4300 digits, so long ones are hexadecimal."""
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > 10_000:
        return f"Fraction({value.numerator:#x}, {value.denominator:#x})"
    return f"Fraction({text(value)!r})"


def literal(value: Any, takes: Declaration) -> str:
    """
    >>> literal({(0, 1): np.array([Fraction(1, 2)])}, Declaration("torch", "float32"))
    '{(0, 1): torch.tensor([0.5], dtype=torch.float32)}'
    """
    match value:
        case Fraction() if takes.in_floats:
            return repr(float(value))
        case Fraction() if takes.numbers == "mpmath":
            return f"mpmath.mpf({value.numerator}) / {value.denominator}"
        case Fraction():
            return fraction(value)
        case float() if not math.isfinite(value):
            return f"float({str(value)!r})"
        case dict():
            return "{" + ", ".join(f"{key!r}: {literal(member, takes)}" for key, member in value.items()) + "}"
        case list():
            return f"[{', '.join(literal(member, takes) for member in value)}]"
        case np.ndarray() if value.size <= _MOST_ENTRIES:
            dtype = str(value.dtype) if value.dtype != object else takes.dtype if takes.in_floats else "object"
            entries = literal(value.tolist(), takes)
            if takes.numbers == "torch":
                return f"torch.tensor({entries}, dtype=torch.{dtype})"
            return f"np.array({entries}, dtype={dtype!r})"
        case tuple():
            # A tuple is passed as it is, without conversion.
            return f"({''.join(f'{literal(member, _EXACT)}, ' for member in value).rstrip()})"
        case Table() if takes.numbers != "mpmath" and len(value.values) <= _MOST_ENTRIES:
            pairs = (f"{literal(point, _EXACT)}: {literal(at, _EXACT)}" for point, at in value.values.items())
            values = "[table[tuple(point)] for point in x.tolist()]"
            array = f"x.new_tensor({values})" if takes.numbers == "torch" else f"np.array({values}, x.dtype)"
            return f"lambda x, table={{{', '.join(pairs)}}}: {array}"
        case int() | float() | str() | None:
            return repr(value)
    raise _NoLiteralError
