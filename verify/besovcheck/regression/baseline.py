"""Comparing a run with a saved report."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from besovcheck.conversion import describe
from besovcheck.regression.reading import read_report
from besovcheck.report import Report, Result, Verdict, plain, revived
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import brief, exact, rounded
from besovcheck_reference.files import PathLike

_HOLDING = (Verdict.PROVED, Verdict.PASSED)
_MEASURES = ("depth", "width", "nonzeros", "magnitude")


class Change(NamedTuple):
    kind: str
    """regressed, improved or changed. Only the first fails a run."""
    what: str
    before: str
    after: str


@dataclass(frozen=True)
class Baseline:
    path: str
    report: Report

    @classmethod
    def read(cls, path: PathLike) -> Self:
        report = read_report(path)
        if all(result.verdict is Verdict.SKIPPED for result in report.results):
            raise InputError(f"{path} holds no result to compare with")
        return cls(os.fspath(path), report)

    @property
    def witnesses(self) -> dict[str, Any]:
        functions = self.report.details.get("functions", {})
        refuted = (result for result in self.report.results if "case" in result.details)
        return {result.id: {"case": result.details["case"], "functions": functions} for result in refuted}

    def gone(self, known: Container[str], select: str) -> list[str]:
        """The properties that it ran and that no longer exist, as far as `select` asks for them."""
        from besovcheck.running.entries import selected

        ran = (result.id for result in self.report.results if result.verdict is not Verdict.SKIPPED)
        return selected([id for id in ran if id not in known], select)

    def compared(self, report: Report, gone: Iterable[str]) -> Report:
        """The report, with each result's changes in its details."""
        earlier = {result.id: result for result in self.report.results}
        same_cases = all(report.details[name] == self.report.details.get(name) for name in ("profile", "seed"))
        results = []
        for result in (*report.results, *(Result(id, Verdict.SKIPPED, "no such property") for id in gone)):
            before = earlier.get(result.id, Result(result.id, Verdict.SKIPPED, ""))
            results.append(_marked(result, list(_changes(before, result, same_cases))))
        return Report(tuple(results), {**report.details, "baseline": self.path})


def _marked(result: Result, changes: list[Change]) -> Result:
    if changes:
        result = result.with_details(changes=[change._asdict() for change in changes])
    worse = [f"{what}: {before} → {after}" for kind, what, before, after in changes if kind == "regressed"]
    return result.with_details(regressed="; ".join(worse)) if worse else result


def _changes(before: Result, after: Result, same_cases: bool) -> Iterator[Change]:
    old, new = before.verdict, after.verdict
    if old is not new:
        shown = ("not run" if verdict is Verdict.SKIPPED else str(verdict) for verdict in (old, new))
        yield Change(_kind_of_change(old, new), "verdict", *shown)
    if old not in _HOLDING or new not in _HOLDING:
        return
    proved, proves = before.details.get("proved", 0), after.details.get("proved", 0)
    if same_cases and proved != proves and before.details.get("cases") == after.details.get("cases"):
        yield Change("improved" if proves > proved else "changed", "cases proved", str(proved), str(proves))
    measured = {_key(entry): entry for entry in after.details.get("measurements", ())}
    for entry in before.details.get("measurements", ()):
        label = ", ".join(f"{name}={describe(value)}" for name, value in _parameters(entry))
        if again := measured.get(_key(entry)):
            yield from _size_changes(label, entry.get("size"), again.get("size"))
            yield from _error_changes(label, entry, again)
        else:
            yield Change("regressed", f"the case {label}", "measured", "not run")


def _kind_of_change(old: Verdict, new: Verdict) -> str:
    if new in (Verdict.REFUTED, Verdict.SKIPPED):
        return "regressed"
    return "improved" if new in _HOLDING and old not in (Verdict.PROVED, Verdict.SKIPPED) else "changed"


def _parameters(measurement: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Those of a pinned case, without its trial point. ε is as it was typed, whatever dtype held it."""
    case = revived(measurement.get("case") or {})
    return [
        (name, rounded(value, 5) if name == "eps" and isinstance(value, Fraction) else value)
        for name, value in sorted(case.items())
        if name != "x"
    ]


def _key(measurement: Mapping[str, Any]) -> str:
    return repr(plain(_parameters(measurement)))


def _size_changes(label: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None) -> Iterator[Change]:
    if not (old and new):
        return
    for name in _MEASURES:
        if (before := exact(old[name])) != (after := exact(new[name])):
            yield Change(
                "regressed" if after > before else "improved", f"{name} at {label}", brief(before), brief(after)
            )


def _error_changes(label: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    """Only brackets that do not overlap show that an error has changed."""
    for kind, larger, smaller in (("regressed", new, old), ("improved", old, new)):
        if smaller.get("upper") is not None and exact(larger.get("lower") or 0) > exact(smaller["upper"]):
            ends = f"≤ {rounded(exact(smaller['upper']), 6)}", f"≥ {rounded(exact(larger['lower']), 6)}"
            yield Change(kind, f"error at {label}", *(ends if larger is new else ends[::-1]))
