"""Reading a saved report."""

import json
from pathlib import Path
from typing import Any

from besovcheck.report import FORMAT, VERSION, Report, Result, Verdict
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact
from besovcheck_reference.files import PathLike

# The members that are read back or shown. Any other is kept as it is, since a later release may add some.
_SIZE = {"depth": int, "width": int, "nonzeros": int, "magnitude": exact}
_BOUNDS = dict.fromkeys(("eps", "lower", "upper"), exact)
_RESULT = {
    **dict.fromkeys(("id", "verdict", "message", "statement", "source", "expected", "regressed"), str),
    **dict.fromkeys(("script", "replay", "diagnosis", "variant"), str),
    **_BOUNDS,
    "witness": dict,
    "case": dict,
    "cases": int,
    "proved": int,
    "missing": [str],
    "notes": [str],
    "measurements": [{"case": dict, "size": _SIZE, "bound": _SIZE, **_BOUNDS}],
    "changes": [dict.fromkeys(("kind", "what", "before", "after"), str)],
}
_REPORT = {
    "results": [_RESULT],
    "functions": dict,
    "notes": [str],
    "shard": {"index": int, "count": int, "total": int, "places": [int], "fingerprint": dict},
}
_OPTIONAL = {*_RESULT, *_REPORT, "size", "bound"} - {"id", "verdict", "results"}
_KINDS = {str: "a string", int: "an integer", dict: "an object", list: "a list"}


def read_report(path: PathLike) -> Report:
    try:
        # Given bytes, json also reads the UTF-16 that PowerShell's `>` writes.
        return _report(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: lists or objects are nested too deeply") from None


def _report(document: Any) -> Report:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("it is not a besovcheck report; save one with --report FILE.json")
    if (version := document.get("version")) != VERSION:
        newer = "; upgrade besovcheck" if isinstance(version, int) and version > VERSION else ""
        raise InputError(f"its version is {version!r}, and this besovcheck reads version {VERSION}{newer}")
    _require(document, _REPORT, "report")
    results: dict[str, Result] = {}
    for entry in document["results"]:
        if entry["verdict"] not in list(Verdict):
            raise InputError(f"it is damaged: {entry['id']} has the unknown verdict {entry['verdict']!r}")
        if entry["id"] in results:
            raise InputError(f"it is damaged: {entry['id']} is there twice")
        results[entry["id"]] = Result.from_json({key: value for key, value in entry.items() if value is not None})
    details = {key: value for key, value in document.items() if value is not None}
    for key in ("format", "version", "results"):
        del details[key]
    return Report(tuple(results.values()), details)


def _require(value: Any, form: Any, place: str) -> None:
    if form is exact:
        exact(value, f"it is damaged: {place}")
        return
    kind: Any = form if isinstance(form, type) else type(form)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"it is damaged: {place} must be {_KINDS[kind]}")
    if isinstance(form, list):
        for position, member in enumerate(value):
            _require(member, form[0], f"{place}[{position}]")
    elif isinstance(form, dict):
        for key, inner in form.items():
            if value.get(key) is not None or key not in _OPTIONAL:
                _require(value.get(key), inner, f"{place}.{key}")
