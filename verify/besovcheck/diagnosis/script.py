"""A short script that repeats a refutation without besovcheck. It fails while the fault is there."""

import importlib
import math
import os
import re
import sys
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from besovcheck.diagnosis.source import Table, fraction, recipe
from besovcheck.printable import printable
from besovcheck.running.job import Job
from besovcheck.settings import REFERENCE
from besovcheck.subject import Call, Exchange, Subject
from besovcheck.tally import Failure
from besovcheck_properties.claims import AtLeast, AtMost, Claim, WithinError, WithinSize
from besovcheck_properties.implementation import MisbehaviourError
from besovcheck_properties.property import Property
from besovcheck_reference.exact import ends, exact
from besovcheck_reference.networks.network import Network

_IMPORTS = {
    "faulthandler": "import faulthandler",
    "json": "import json",
    "os": "import os",
    "runpy": "import runpy",
    "sys": "import sys",
    "zlib": "import zlib",
    "Fraction": "from fractions import Fraction",
    "np": "import numpy as np",
}
_ONE_RIGHT_ANSWER = ("bspline", "bspline_basis", "sparse_grid_size", "sequence_norm")

_MOST_CALLS = 12
_LOADS = re.compile(r"^(import|from|sys\.path) ?|runpy")

_SHOW = 'sys.exit(f"compare with the statement above: {result}")\n'
_UNCHANGED = """\
np.set_printoptions(precision=17, threshold=sys.maxsize)
assert zlib.crc32(repr(results).encode()) != {checksum}, f"the results are still the refuted ones: {{results}}"
"""
_WELL_FORMED = """\
array = np.array(result.tolist() if hasattr(result, "tolist") else result, dtype=object)
assert array.shape == {shape}, f"the shape is {{array.shape}}; required {shape}"
for value in array.flat:
    exact(value)  # raises on NaN and on infinity
"""
_EXACT = """
def exact(value):
    value = value.item() if hasattr(value, "item") else value
    return Fraction(str(value)) if hasattr(value, "_mpf_") else Fraction(value)
"""
_DENSE = """
def dense(layer):
    weight = layer.get("weight") or [[0] * layer["shape"][1] for _ in range(layer["shape"][0])]
    for row, column, value in layer.get("entries", ()):
        weight[row][column] = value
    return weight, layer.get("bias")
"""
_LAYERS = {
    "pairs": "pairs = result\n",
    "document": f'{_DENSE}\npairs = map(dense, result["layers"])\n',
    "file": f'{_DENSE}\npairs = map(dense, json.load(open(result, encoding="utf-8-sig"))["layers"])\n',
    "sequential": 'pairs = [(layer.weight, layer.bias) for layer in result if hasattr(layer, "weight")]\n',
    "network": "layers = [layer.units(Fraction) for layer in result.layers]\n",
}
_UNITS = """\
layers = [
    [([*enumerate(map(exact, row))], 0 if bias is None else exact(bias[i])) for i, row in enumerate(weight)]
    for weight, bias in pairs
]
"""
_EVALUATE = """\
for layer in layers:
    output = [sum(weight * x[column] for column, weight in terms) + bias for terms, bias in layer]
    x = [max(value, 0) for value in output]
found = output[0]
"""
_FORWARD = """\
import torch
found = exact(result.double()(torch.tensor([[float(value) for value in x]], dtype=torch.float64)))
"""
_MEASURE = """\
numbers = [value for layer in layers for terms, bias in layer for value in (bias, *dict(terms).values())]
size = len(layers), max({inputs}, *map(len, layers)), sum(map(bool, numbers)), max(map(abs, numbers))
bound = {bound}
assert all(a <= b for a, b in zip(size, bound)), f"(L, W, S, B) = {{size}}; required at most {{bound}}"
"""


def script(job: Job, prop: Property, failure: Failure, subject: Subject) -> str | None:
    """None if a call of the failing case cannot be written down."""
    if not (exchanges := failure.exchanges):
        return None
    if judged := _test(failure, job):
        call = _recipe(job, judged[0].call, subject)
        body = call and call + judged[1]
    else:
        body = _unchanged(job, exchanges[-1:] if failure.claim is None else exchanges, subject)
    return body and _assembled(f"{prop.id}: {prop.statement}", failure.decision.message, body)


def _recipe(job: Job, call: Call, subject: Subject) -> str | None:
    if any(map(_is_function, call.arguments)):
        call = Call(
            call.function, tuple(Table(given) if _is_function(given) else given for given in call.arguments)
        )
        with suppress(MisbehaviourError):
            subject.call(call.function, *call.arguments)
    return recipe(job, call, subject)


def _is_function(argument: object) -> bool:
    return callable(argument) and not isinstance(argument, Network)


def script_for_lost_call(id: str, message: str, call: str, seconds: float) -> str:
    watch = f"faulthandler.dump_traceback_later({seconds:g}, exit=True)\n" if seconds < math.inf else ""
    return _assembled(id, message, f"faulthandler.enable()\n{watch}{call}")


def _assembled(title: str, message: str, body: str) -> str:
    comments = [f"# {line}" for part in (title, message) for line in textwrap.wrap(printable(part), 110)]
    if "SystemExit" in message or "exit status 0" in message:
        body = f"sys.exit = os._exit = lambda *_: os.abort()  # leaving with status 0 is a failure too\n{body}"
    body = (_EXACT + "\n" if re.search(r"\bexact[(,]", body) else "") + body
    imports = [line for name, line in _IMPORTS.items() if re.search(rf"\b{name}[.()]", body)]
    return "\n".join([*comments, *imports, "", body.lstrip("\n")])


def _test(failure: Failure, job: Job) -> tuple[Exchange, str] | None:
    """The one call to repeat, and the lines that judge its result."""
    claim, last = failure.claim, failure.exchanges[-1]
    if isinstance(claim, WithinError | WithinSize):
        for exchange in failure.exchanges:
            if exchange.value is claim.network and (test := _network_test(claim, failure, exchange, job)):
                return exchange, test
    if claim is not None:
        return _value_test(claim, failure.exchanges)
    if not last.returned:
        return last, ""
    if isinstance(last.result, Iterator):
        return last, "list(result)\n" + _SHOW
    is_malformed = last.shape is not None and (last.value is None or np.shape(last.value) != last.shape)
    return (last, _WELL_FORMED.format(shape=last.shape)) if is_malformed else None


def _unchanged(job: Job, exchanges: Sequence[Exchange], subject: Subject) -> str | None:
    """The last resort, which knows only that these results together were refuted."""
    exchanges = exchanges[-_MOST_CALLS:]
    calls = [_recipe(job, exchange.call, subject) for exchange in exchanges]
    if None in calls:
        return None
    with np.printoptions(precision=17, threshold=sys.maxsize):
        seen = repr([exchange.result for exchange in exchanges])
    body = "".join(f"{call}results.append(result)\n" for call in calls)
    # The calls share their first lines, which load the function.
    lines = body.splitlines(keepends=True)
    body = "".join(line for n, line in enumerate(lines) if line not in lines[:n] or not _LOADS.search(line))
    if " at 0x" in seen or job.program:
        return f"results = []\n{body}result = results\n{_SHOW}"
    return f"results = []\n{body}{_UNCHANGED.format(checksum=zlib.crc32(seen.encode()))}"


def _value_test(claim: Claim, exchanges: tuple[Exchange, ...]) -> tuple[Exchange, str] | None:
    """Compare one number with its right value or, where there is only a bound, with that."""
    found = getattr(claim, "found", None)
    if wrong := [miss for exchange in exchanges for miss in _misses(exchange)]:
        exchange, place, value, right = max(wrong, key=lambda miss: (miss[2] == found, abs(miss[2] - miss[3])))
        gap, tolerance = abs(value - right), getattr(claim, "tolerance", 0)
        allowed = tolerance if 0 < tolerance < gap else gap / 2
        allowed = 0 if exchange.call.function == "sparse_grid_size" else Fraction(float(allowed))
        index = "".join(f"[{position}]" for position in place)
        return exchange, _judgement(f"found = exact(result{index})\n", right, allowed)
    for exchange in exchanges:
        if isinstance(claim, AtLeast | AtMost) and isinstance(exchange.value, Real) and exchange.value == found:
            low, high = ends(claim.bound()) if callable(claim.bound) else (claim.bound, claim.bound)
            relation, bound = (
                (">=", low - claim.tolerance) if isinstance(claim, AtLeast) else ("<=", high + claim.tolerance)
            )
            return exchange, (
                f"found, bound = exact(result), {fraction(exact(bound))}\n"
                f'assert found {relation} bound, f"found {{float(found)}}; required {relation} {{float(bound)}}"\n'
            )
    return None


def _misses(exchange: Exchange) -> list[tuple[Exchange, tuple[int, ...], Fraction, Fraction]]:
    """The entries of a result that differ from the reference's, each with its place and both values."""
    call, reference = exchange.call, Subject(importlib.import_module(REFERENCE))
    if call.function not in _ONE_RIGHT_ANSWER or exchange.shape is None or exchange.value is None:
        return []
    try:
        right: Any = reference.array(call.function, *call.arguments, shape=exchange.shape)
    except MisbehaviourError:
        return []
    values: Any = np.asarray(exchange.value, object)
    return [(exchange, at, values[at], right[at]) for at in np.ndindex(right.shape) if values[at] != right[at]]


def _judgement(finding: str, right: Fraction, allowed: Fraction | int) -> str:
    shown = "{}" if right.denominator == 1 and right > 2**53 else "float({})"
    message = f"found {{{shown.format('found')}}}; required {{{shown.format('right')}}}"
    return (
        f"{finding}right, allowed = {fraction(right)}, {fraction(allowed)}\n"
        f'assert abs(found - right) <= allowed, f"{message} within {{float(allowed)}}"\n'
    )


def _network_test(claim: WithinError | WithinSize, failure: Failure, exchange: Exchange, job: Job) -> str | None:
    form = "document" if job.program else _form(exchange.result)
    reading = _LAYERS.get(form, "") + ("" if form in ("network", "module") else _UNITS)
    if isinstance(claim, WithinSize):
        if form not in _LAYERS or (bound := claim.bound) is None:
            return None
        limits = f"{bound.depth}, {bound.width}, {bound.nonzeros}, {fraction(bound.magnitude)}"
        return reading + _MEASURE.format(inputs=claim.network.inputs, bound=limits)
    if form == "other":
        return None
    point = failure.decision.witness["x"]
    evaluating = f"x = [{', '.join(map(fraction, point))}]\n{_FORWARD if form == 'module' else _EVALUATE}"
    return _judgement(reading + evaluating, claim.target.exact([point])[0], claim.eps)


def _form(result: Any) -> str:
    if isinstance(result, str | os.PathLike):
        return "file" if os.fspath(result).endswith(".json") else "other"
    if isinstance(result, list | tuple):
        return "pairs"
    if hasattr(result, "forward"):
        kinds = [type(layer).__name__ for layer in result] if type(result).__name__ == "Sequential" else []
        return "sequential" if kinds == ["Linear", "ReLU"] * (len(kinds) // 2) + ["Linear"] else "module"
    return "network" if hasattr(result, "layers") else "other"
