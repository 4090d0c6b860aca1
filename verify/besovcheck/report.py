"""Verdicts, and the report that `run` and `certify` give."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck.conversion import describe
from besovcheck.printable import printable
from besovcheck_reference.exact import exact, parse, text

FORMAT = "besovcheck.report"
VERSION = 1

_EXACT_TEXT = re.compile(r"-?(?:[0-9]+(?:/[0-9]+)?|inf)")


class Verdict(StrEnum):
    PROVED = "proved"
    PASSED = "passed"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    SKIPPED = "skipped"
    EXPECTED = "expected"


def plain(value: Any) -> Any:
    """A value as JSON holds it, with exact numbers as strings."""
    if isinstance(value, Mapping):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, tuple | list):
        return [plain(member) for member in value]
    # Python's json refuses integers of more than 4300 digits.
    is_long = isinstance(value, int) and value.bit_length() > 10_000
    return text(value) if isinstance(value, Fraction) or is_long or value in (math.inf, -math.inf) else value


def revived(value: Any) -> Any:
    """The plain data of a case as it was before `plain`.

    >>> revived({"x": ["3/2", "inf"], "degree": 3, "space": "mixed"})
    {'x': (Fraction(3, 2), inf), 'degree': 3, 'space': 'mixed'}
    """
    if isinstance(value, Mapping):
        return {key: revived(member) for key, member in value.items()}
    if isinstance(value, list):
        return tuple(map(revived, value))
    return parse(value) if isinstance(value, str) and _EXACT_TEXT.fullmatch(value) else value


@dataclass(frozen=True)
class Result:
    id: str
    verdict: Verdict
    message: str
    witness: Mapping[str, Any] | None = None
    lower: Fraction | None = None
    upper: Fraction | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further plain data, written beside the fields above (docs/reports.md)."""

    @property
    def failed(self) -> bool:
        """Refuted, worse than its baseline, or passed although it was declared to fail."""
        return self.verdict is Verdict.REFUTED or self.stale or "regressed" in self.details

    @property
    def stale(self) -> bool:
        return "expected" in self.details and self.verdict in (Verdict.PASSED, Verdict.PROVED)

    def with_details(self, **details: Any) -> "Result":
        return replace(self, details={**self.details, **details})

    def expecting(self, reason: str) -> "Result":
        """This result, of a property that was declared to fail."""
        verdict = Verdict.EXPECTED if self.verdict is Verdict.REFUTED else self.verdict
        result = replace(self, verdict=verdict).with_details(expected=reason)
        return replace(result, message=f"expected to fail, but passed: {self.message}") if result.stale else result

    def explanation(self) -> dict[str, str]:
        """What a person needs in order to act on a failure, by label. It is empty where nothing failed."""
        if not self.stale and self.verdict not in (Verdict.REFUTED, Verdict.UNDECIDED):
            return {}
        details = self.details
        notes = "; ".join(details.get("notes", ()))
        found, _, required = self.message.removesuffix(f"; {notes}").partition("; required ")
        facts = {
            "statement": details.get("statement") and f"{details['statement']} [{details['source']}]",
            "witness": ", ".join(f"{name}={describe(value)}" for name, value in (self.witness or {}).items()),
            "found": found,
            "required": required,
            "note": notes,
            "expected": details.get("expected"),
            "diagnosis": details.get("diagnosis"),
            "replay": details.get("replay"),
        }
        return {label: fact for label, fact in facts.items() if fact}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Result":
        details = dict(document)
        id, verdict, message = details.pop("id"), Verdict(details.pop("verdict")), details.pop("message", "")
        witness, *ends = (details.pop(name, None) for name in ("witness", "lower", "upper"))
        lower, upper = (None if end is None else exact(end, "a bound") for end in ends)
        return cls(id, verdict, message, revived(witness), lower, upper, details)

    def as_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "details"}
        document: dict[str, Any] = plain({**fields, **self.details})
        return document


@dataclass(frozen=True, repr=False)
class Report:
    results: tuple[Result, ...]
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def exit_status(self) -> int:
        verdicts = {result.verdict for result in self.results}
        if any(result.failed for result in self.results):
            return 1
        if verdicts <= {Verdict.SKIPPED}:
            return 2
        return 3 if Verdict.UNDECIDED in verdicts else 0

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    @property
    def why_empty(self) -> str:
        reasons = [result.message for result in self.results if "missing" not in result.details]
        reasons = reasons or [result.message for result in self.results]
        return f"everything was skipped: {max(reasons, key=reasons.count, default='no results')}"

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.results}[id]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __contains__(self, id: object) -> bool:
        return any(result.id == id for result in self.results)

    def __bool__(self) -> bool:
        """`assert report` must not pass a refutation."""
        return self.ok

    def __repr__(self) -> str:
        """The counts, then what needs attention: pytest shows this for `assert report.ok`."""
        counts = Counter(result.verdict for result in self.results)
        parts = [", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])]
        parts += [
            f"{result.id}: {result.details.get('regressed', result.message)}"
            for result in self.results
            if result.failed or result.verdict is Verdict.UNDECIDED
        ]
        return f"<Report {printable('; '.join(parts))}>"

    def as_json(self) -> dict[str, Any]:
        results = [result.as_json() for result in self.results]
        return {"format": FORMAT, "version": VERSION, **plain(self.details), "results": results}
