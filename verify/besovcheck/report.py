"""Verdicts, and the report that `run` and `certify` give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any

from besovcheck_reference.exact import text

FORMAT = "besovcheck.report"
VERSION = 1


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
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, tuple | list):
        return [plain(member) for member in value]
    # Python's json refuses integers of more than 4300 digits.
    is_long = isinstance(value, int) and value.bit_length() > 10_000
    return text(value) if isinstance(value, Fraction) or is_long or value in (math.inf, -math.inf) else value


@dataclass(frozen=True)
class Result:
    id: str
    verdict: Verdict
    message: str
    witness: Mapping[str, Any] | None = None
    lower: Fraction | None = None
    upper: Fraction | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further plain data, written beside the fields above (docs/formats.md)."""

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

    def as_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "details"}
        document: dict[str, Any] = plain({**fields, **self.details})
        return document


@dataclass(frozen=True)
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

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.results}[id]

    def as_json(self) -> dict[str, Any]:
        results = [result.as_json() for result in self.results]
        return {"format": FORMAT, "version": VERSION, **plain(self.details), "results": results}
