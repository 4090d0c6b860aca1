"""What the reports for people say, whatever their format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from besovcheck.conversion import describe
from besovcheck.printable import printable
from besovcheck.report import Report, Result, Verdict, plain, revived
from besovcheck_reference.exact import exact, rounded

MEASURES = {"depth": "depth L", "width": "width W", "nonzeros": "nonzeros S", "magnitude": "magnitude B"}
_HEADLINES = {0: "No failures", 1: "Failed", 2: "Nothing was checked", 3: "Undecided"}
_KINDS = ("Lemma", "Proposition", "Theorem", "Appendix")
_STATEMENT = re.compile(rf"({'|'.join(_KINDS)})s? ([0-9]{{1,3}}|[A-Z])\b")


class Gauge(NamedTuple):
    """A measured quantity, beside its bound if it has one."""

    found: str
    bound: str | None = None
    share: float | None = None
    is_over: bool = False


class Measurement(NamedTuple):
    id: str
    case: str
    gauges: dict[str, Gauge]
    """By the title of their column."""


def headline(report: Report) -> str:
    return _HEADLINES[report.exit_status]


def setting(report: Report) -> dict[str, str]:
    """What was checked, and how."""
    details = report.details
    facts = {name: details.get(name) for name in ("implementation", "file", "target", "domain", "profile", "seed")}
    facts["eps"] = details.get("eps") and rounded(exact(details["eps"]))
    facts["shard"] = details.get("shard") and f"{details['shard']['index']}/{details['shard']['count']}"
    facts["baseline"] = details.get("baseline")
    return {name: str(fact) for name, fact in facts.items() if fact is not None}


def counts(results: Iterable[Result]) -> dict[str, int]:
    """How many results have each label, in the order of the verdicts."""
    tally = Counter(map(label, results))
    return {name: tally[name] for name in (*map(str, Verdict), "regressed", "stale") if tally[name]}


def label(result: Result) -> str:
    """The verdict, unless the result fails the run for another reason."""
    if result.failed and result.verdict is not Verdict.REFUTED:
        return "stale" if result.stale else "regressed"
    return str(result.verdict)


def needs_attention(result: Result) -> bool:
    return result.failed or result.verdict is Verdict.UNDECIDED


def problems(report: Report) -> list[Result]:
    """What failed, and then what is undecided."""
    return sorted(filter(needs_attention, report.results), key=lambda result: not result.failed)


def facts(result: Result) -> dict[str, str]:
    """What a person needs in order to act on the result."""
    told = result.explanation() or {"found": result.message}
    more = {"sup error": bracket(result.lower, result.upper), "regressed": result.details.get("regressed")}
    return {name: str(fact) for name, fact in {**told, **more}.items() if fact}


def bracket(lower: Any, upper: Any) -> str:
    if lower is None:
        return ""
    low, high = rounded(exact(lower)), None if upper is None else rounded(exact(upper))
    return f"at least {low}" if high is None else low if low == high else f"{low} to {high}"


def by_statement(report: Report) -> dict[str, list[Result]]:
    """The results under the first statement of the paper that their source names, or else under their family.

    Properties of functions that the implementation does not define are left out.
    """
    groups: dict[tuple[int, str, str], list[Result]] = {}
    for result in report.results:
        if "missing" in result.details and not result.failed:
            continue
        if named := _STATEMENT.search(result.details.get("source", "")):
            key = _KINDS.index(named[1]), named[2].zfill(3), f"{named[1]} {named[2]}"
        else:
            family = result.id.partition(".")[0] if "." in result.id else "claims"
            key = len(_KINDS), "", family.replace("_", " ").capitalize()
        groups.setdefault(key, []).append(result)
    return {key[2]: groups[key] for key in sorted(groups)}


def undefined(report: Report) -> list[str]:
    """The functions for want of which properties were skipped."""
    return list(dict.fromkeys(name for result in report.results for name in result.details.get("missing", ())))


def columns(measured: Iterable[Measurement]) -> list[str]:
    filled = {name for measurement in measured for name in measurement.gauges}
    return [name for name in (*MEASURES.values(), "sup error") if name in filled]


def changes(report: Report) -> list[dict[str, str]]:
    return [
        {"id": result.id, **change} for result in report.results for change in result.details.get("changes", ())
    ]


def measurements(report: Report) -> Iterator[Measurement]:
    for result in report.results:
        # A result of `certify` is about one network, and holds its size directly.
        for entry in plain(result.details.get("measurements", [result.details] * ("size" in result.details))):
            if gauges := dict(_gauges(entry)):
                yield Measurement(result.id, _case(entry.get("case") or {}) or "the network", gauges)


def lines(text: str) -> str:
    """Printable, with its line breaks kept."""
    return "\n".join(map(printable, str(text).split("\n")))


def _case(case: Mapping[str, Any]) -> str:
    parameters = {name: value for name, value in revived(case).items() if name != "x"}
    return ", ".join(
        f"{name}={rounded(value) if name == 'eps' else describe(value)}" for name, value in parameters.items()
    )


def _gauges(entry: Mapping[str, Any]) -> Iterator[tuple[str, Gauge]]:
    size, bound = entry.get("size"), entry.get("bound") or {}
    for name, title in MEASURES.items() if size else ():
        found = exact(entry["size"][name])
        yield title, _gauge(str(found) if name != "magnitude" else rounded(found), found, bound.get(name), 12)
    # A claim of exact zeros has no error to gauge.
    if entry.get("lower") is not None and exact(entry.get("eps") or 0):
        yield (
            "sup error",
            _gauge(bracket(entry["lower"], entry.get("upper")), exact(entry["lower"]), entry["eps"], 4),
        )


def _gauge(text: str, found: Any, bound: Any, digits: int) -> Gauge:
    if bound is None:
        return Gauge(text)
    limit = exact(bound)
    return Gauge(text, rounded(limit, digits), float(found / limit) if found < limit else 1.0, found > limit)
