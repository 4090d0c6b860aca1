"""The report as GitHub's Markdown, for a CI summary or a comment: failures first, the long tables folded."""

import re
from collections.abc import Iterable, Iterator, Sequence

from besovcheck.printable import printable
from besovcheck.report import Report, Result
from besovcheck.reports import outline

_MAX_SPAN = 600  # GitHub drops a summary of more than 1 MiB


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## besovcheck: {outline.headline(report).lower()}"
    yield _counts(report.results)
    if setting := outline.setting(report):
        yield ", ".join(f"{name} {span(value)}" for name, value in setting.items())
    yield from (f"Note: {span(note)}" for note in report.details.get("notes", ()))
    for result in outline.problems(report):
        yield f"### {span(result.id)} {outline.label(result)}"
        yield "\n".join(f"- {name}: {span(fact)}" for name, fact in outline.facts(result).items())
        if script := result.details.get("script"):
            yield _folded("A script that reproduces it", _fenced(script))
    if changes := outline.changes(report):
        yield "### Against the baseline"
        columns = ("kind", "id", "what", "before", "after")
        yield table(columns, ([span(change[column]) for column in columns] for change in changes))
    if len(groups := outline.by_statement(report)) > 1:
        yield "### By statement of the paper"
        yield table(("statement", "verdicts"), ((span(name), _counts(group)) for name, group in groups.items()))
    results = [result for group in groups.values() for result in group]
    rows = ((outline.label(result), span(result.id), span(result.message)) for result in results)
    listing = table(("verdict", "claim", "result"), rows)
    yield _folded("Every result", listing) if len(groups) > 1 else listing
    if measured := list(outline.measurements(report)):
        yield _folded("Measured sizes and errors, each over its bound", _measurements(measured))
    if undefined := outline.undefined(report):
        yield _folded("Functions that are not defined", ", ".join(map(span, undefined)))


def _counts(results: Iterable[Result]) -> str:
    return ", ".join(
        f"**{count} {name}**" if name in ("refuted", "undecided", "regressed", "stale") else f"{count} {name}"
        for name, count in outline.counts(results).items()
    )


def _measurements(measured: list[outline.Measurement]) -> str:
    def cell(gauge: outline.Gauge | None) -> str:
        text = " / ".join(filter(None, (gauge.found, gauge.bound))) if gauge else ""
        return f"**{text}**" if gauge and gauge.is_over else text

    columns = outline.columns(measured)
    rows = ([span(id), span(case), *(cell(gauges.get(name)) for name in columns)] for id, case, gauges in measured)
    return table(("claim", "case", *columns), rows)


def span(value: object) -> str:
    """A code span, the one place where GitHub makes no link, mention, emoji or formula of other people's text.

    >>> print(span("a `b` <c>"))
    `` a `b` <c> ``
    """
    text = printable(str(value))
    text = text if len(text) <= _MAX_SPAN else f"{text[:_MAX_SPAN]}…"
    ticks = _ticks(text, 1)
    return "" if not text.strip() else f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"


def _fenced(script: str) -> str:
    ticks = _ticks(script, 3)
    return f"{ticks}python\n{outline.lines(script).rstrip()}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
