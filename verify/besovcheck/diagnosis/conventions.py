"""Other people's conventions. One is named only after its adapter has been run, and has put the values right."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

from besovcheck.diagnosis.lookalikes import LOOKALIKES
from besovcheck.diagnosis.probes import PROBES, Probe, bspline_digits
from besovcheck.subject import ProtocolError, Subject
from besovcheck_properties.implementation import MisbehaviourError, OutOfRangeError
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.errors import MissingExtraError


class Convention(NamedTuple):
    habit: str
    adapter: str
    """The right function, as an expression in the user's function f."""


_FAILURES = (MisbehaviourError, OutOfRangeError, MissingExtraError, ProtocolError)
_ORDER = "takes the order, degree + 1, where the degree is meant"
_CENTRED = "is centred at 0, where the support [0, m+1] is meant"
_UNIT = "is scaled to [0,1], where the support [0, m+1] is meant"
_FROM_ONE = "counts levels from 1, where they start at 0"
_PAPER = "has the paper's 2^k + m + 1 positions, of which the last vanishes on [0,1]"
_CANCELS = Convention(
    "loses digits on the right of its support, as truncated powers do when they cancel",
    "f(m, x + (x > (m + 1) / 2) * (m + 1 - 2 * x))",
)
_SUBSTITUTED = "besovcheck.adapters.substituted"


def _transposed(call: str) -> Convention:
    return Convention(
        "stores its weights as (in, out), where (out, in) is meant", f"[(w.T, b) for w, b in {call}]"
    )


_PARAMETERS = {
    "bspline": "m, x",
    "bspline_basis": "m, k, x",
    "square_network": "eps",
    "product_network": "d, eps",
    "bspline_network": "d, m, eps",
    "sparse_grid_size": "d, m, K",
    "sequence_norm": "a, s, p, q",
}
CONVENTIONS = {
    "bspline": [
        Convention(_ORDER, "f(m + 1, x)"),
        Convention(_CENTRED, "f(m, x - (m + 1) / 2)"),
        Convention(_UNIT, "f(m, x / (m + 1))"),
        Convention(f"{_ORDER}, and {_CENTRED}", "f(m + 1, x - (m + 1) / 2)"),
        Convention(f"{_ORDER}, and {_UNIT}", "f(m + 1, x / (m + 1))"),
        Convention(
            "is not 0 outside [0, m+1], as when it extrapolates", "f(m, x * (s := (x >= 0) & (x < m + 1))) * s"
        ),
    ],
    "bspline_basis": [
        Convention(_ORDER, "f(m + 1, k, x)"),
        Convention(_PAPER, "f(m, k, x)[..., :-1]"),
        Convention(_FROM_ONE, "f(m, k + 1, x)"),
        Convention("takes the number of cells, 2^k, where the level is meant", "f(m, 2**k, x)"),
        Convention(
            "puts the features side by side, with no axis of their own", "f(m, k, x).reshape(*x.shape, -1)"
        ),
        Convention("has the positions before the features", "f(m, k, x).swapaxes(1, 2)"),
    ],
    "square_network": [
        _transposed("f(eps)"),
        Convention("approximates x − x², where x² is meant", "besovcheck.adapters.identity_minus(f(eps))"),
        Convention("reads [0,1] as [−1,1], and gives (2x − 1)²", f"{_SUBSTITUTED}(f(eps), 1, 0.5, 0.5)"),
        Convention("works on [−1,1], and gives ((x + 1)/2)²", f"{_SUBSTITUTED}(f(eps), 1, 2, -1)"),
        Convention("is one tooth short: its error is 4^−n where 4^−(n+1) is expected", "f(eps / 4)"),
    ],
    "product_network": [
        _transposed("f(d, eps)"),
        Convention("works on [−1,1], and multiplies the (x + 1)/2", f"{_SUBSTITUTED}(f(d, eps), d, 2, -1)"),
    ],
    "bspline_network": [
        _transposed("f(d, m, eps)"),
        Convention(_ORDER, "f(d, m + 1, eps)"),
        Convention(_CENTRED, f"{_SUBSTITUTED}(f(d, m, eps), d, 1, -(m + 1) / 2)"),
        Convention(_UNIT, f"{_SUBSTITUTED}(f(d, m, eps), d, f'1/{{m + 1}}')"),
    ],
    "sparse_grid_size": [
        Convention(_PAPER, "f(d, m - 1, K)"),
        Convention(_ORDER, "f(d, m + 1, K)"),
        Convention(_FROM_ONE, "f(d, m, K + 1)"),
        Convention(f"{_FROM_ONE}, and bounds their sum", "f(d, m, K + d)"),
    ],
    "sequence_norm": [
        Convention(
            _FROM_ONE,
            "f({k + 1 if isinstance(k, int) else tuple(i + 1 for i in k): v for k, v in a.items()}, s, p, q)",
        ),
    ],
}


def diagnose(function: str, functions: object, subject: Callable[[object], Subject]) -> str | None:
    """Which convention the function follows, with the line that adapts it if there is one."""
    with suppress(*_FAILURES, OverflowError):
        if function in LOOKALIKES and (lookalike := LOOKALIKES[function](subject(functions))):
            return lookalike
    if function not in CONVENTIONS:
        return None
    original = subject(functions)
    probe, agrees = PROBES[function], _agrees(PROBES[function], original)
    candidates = list(_candidates(function, original, agrees))
    if function == "bspline" and agrees and not candidates and _agrees(bspline_digits, original) is False:
        probe, candidates = bspline_digits, [(_CANCELS.habit, _line(function, _CANCELS, original.takes(function)))]
    for habit, line in candidates:
        namespace: dict[str, Any] = {function: getattr(functions, function)}
        exec(line, namespace)
        if _agrees(probe, subject(SimpleNamespace(**{function: namespace[function]}))):
            return f"{function} {habit}. Add this line after it: {line}"
    return None


def _candidates(function: str, probed: Subject, agrees: bool | None) -> Iterator[tuple[str, str]]:
    """Each habit that might explain a refutation, with its line."""
    takes = probed.takes(function)

    def declared(habit: str, **changes: Any) -> tuple[str, str]:
        declaration = replace(takes, **changes).as_source()
        return (
            f"{habit}, and does not say so",
            f"import besovcheck; {function} = besovcheck.{declaration}({function})",
        )

    dtypes = {str(getattr(exchange.result, "dtype", "")).removeprefix("torch.") for exchange in probed.exchanges}
    if agrees and takes.in_floats and takes.dtype == "float64" and "float32" in dtypes:
        yield declared("works in float32", dtype="float32")
    if agrees is not False:
        return
    if takes.numbers == "numpy" and not probed.exchanges[-1].returned:
        yield declared("takes one number at a time", numbers="scalars")
        for dtype in ("float64", "float32") if "torch" in sys.modules else ():
            yield declared(f"takes torch tensors of {dtype}", numbers="torch", dtype=dtype)
    for convention in CONVENTIONS[function]:
        yield convention.habit, _line(function, convention, takes)


def _line(function: str, convention: Convention, takes: Declaration) -> str:
    adapted = f"lambda {_PARAMETERS[function]}, f={function}: {convention.adapter}"
    if takes != Declaration():
        adapted = f"besovcheck.{takes.as_source()}({adapted})"
    imports = "import besovcheck.adapters; " if "besovcheck." in adapted else ""
    return f"{imports}{function} = {adapted}"


def _agrees(probe: Probe, subject: Subject) -> bool | None:
    """None if the declared ranges leave nothing to try."""
    agrees = None
    try:
        for agrees in probe(subject):
            if not agrees:
                break
    except _FAILURES:
        return False
    return agrees
