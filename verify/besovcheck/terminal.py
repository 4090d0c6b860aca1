"""Showing a report in a terminal. Other people's text is never read as markup or as control codes."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from besovcheck.printable import printable
from besovcheck.report import Report, Result, Verdict
from besovcheck_reference.errors import InputError

_COLOURS = {
    Verdict.PROVED: "bold green",
    Verdict.PASSED: "green",
    Verdict.REFUTED: "bold red",
    Verdict.UNDECIDED: "yellow",
    Verdict.SKIPPED: "dim",
    Verdict.EXPECTED: "cyan",
}
_CHANGE_COLOURS = {"regressed": "bold red", "improved": "green", "changed": "yellow"}

Progress = Callable[[Result, int], None]
"""Told of each result, and of how many there will be."""


class Output(Console):
    """Standard output."""

    def __init__(self) -> None:
        super().__init__(soft_wrap=True, highlight=False)

    def on_broken_pipe(self) -> None:
        # rich would exit 1, which says that something was refuted.
        raise BrokenPipeError


def present(report: Report, as_json: bool) -> int:
    """Print the report as a command does, and return the exit status."""
    if as_json:
        print(json.dumps(report.as_json()))
    if report.exit_status == 2:
        raise InputError(report.why_empty)
    if not as_json:
        show(report)
    return report.exit_status


def show(report: Report) -> None:
    console = Output()
    blocks = [_heading(report), _table(report, console), *_failures(report), _changes(report), _summary(report)]
    console.print(Text("\n\n").join(Text("\n").join(block) for block in blocks if block))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, which leaves no trace. A log gets none."""
    if not sys.stderr.isatty():
        yield lambda result, total: None
        return
    from rich import progress

    label = progress.TextColumn("{task.description}", markup=False)
    columns = progress.SpinnerColumn(), progress.BarColumn(), progress.MofNCompleteColumn(), label
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda result, total: bar.update(
            task, advance=1, total=total, description=f"{result.id} {result.verdict}"
        )


def aligned(rows: Sequence[Sequence[Text]]) -> list[Text]:
    """Rows as lines, with every column but the last padded."""
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    return [
        Text("  ").join(
            [
                *(cell + " " * (width - cell.cell_len) for cell, width in zip(row[:-1], widths, strict=False)),
                row[-1],
            ]
        )
        for row in rows
    ]


def _text(value: object, style: str = "") -> Text:
    return Text(printable(str(value)), style)


def _heading(report: Report) -> list[Text]:
    details = report.details
    if "profile" not in details or "implementation" not in details:
        return []
    shard = f", shard {details['shard']['index']}/{details['shard']['count']}" if "shard" in details else ""
    return [
        _text(f"{details['implementation']} (profile {details['profile']}, seed {details['seed']}{shard})", "bold")
    ]


def _table(report: Report, console: Console) -> list[Text]:
    """A row for each result. A variant that fared as its property did shares that row."""
    rows: dict[str, tuple[Result, list[str]]] = {}
    for result in report.results:
        base, _, variant = result.id.rpartition(".")
        if "variant" in result.details and base in rows and _fared_alike(rows[base][0], result):
            rows[base][1].append(f"+{variant}")
        elif "missing" not in result.details or result.failed:
            rows[result.id] = result, []
    lines = aligned(
        [
            (
                _text(result.verdict, "bold red" if result.failed else _COLOURS[result.verdict]),
                _text(result.id) + _text("".join(f" {variant}" for variant in variants), "dim"),
                _text(_remark(result)),
            )
            for result, variants in rows.values()
        ]
    )
    if console.is_terminal:
        for line, (result, _) in zip(lines, rows.values(), strict=True):
            if "statement" in result.details and "notes" not in result.details:
                line.truncate(console.width, overflow="ellipsis")
    return lines


def _fared_alike(result: Result, variant: Result) -> bool:
    return result.verdict is variant.verdict and not _needs_attention(result) and not _needs_attention(variant)


def _needs_attention(result: Result) -> bool:
    return result.failed or result.verdict is Verdict.UNDECIDED


def _remark(result: Result) -> str:
    if result.verdict is Verdict.EXPECTED:
        return str(result.details["expected"])
    explained_below = "statement" in result.details and result.verdict is Verdict.REFUTED
    return "see below" if explained_below else result.message


def _failures(report: Report) -> Iterator[list[Text]]:
    for result in report.results:
        if "statement" in result.details and (facts := result.explanation()):
            rows = [(_text(f"  {label}", "dim"), _text(fact)) for label, fact in facts.items()]
            yield [_text(f"{result.id} {result.verdict}", _COLOURS[result.verdict]), *aligned(rows)]


def _changes(report: Report) -> list[Text]:
    rows = [
        (
            _text(change["kind"], _CHANGE_COLOURS[change["kind"]]),
            *map(_text, (result.id, change["what"], change["before"], change["after"])),
        )
        for result in report.results
        for change in result.details.get("changes", ())
    ]
    if not rows:
        return [_text("No change against the baseline.")] if "baseline" in report.details else []
    header = tuple(_text(title, "bold") for title in ("baseline", "property", "what", "before", "after"))
    return aligned([header, *rows])


def _summary(report: Report) -> list[Text]:
    lines = [_text(f"note: {note}", "yellow") for note in report.details.get("notes", ())]
    by_declaration: dict[str, list[str]] = {}
    for function, declaration in report.details.get("functions", {}).items():
        by_declaration.setdefault(declaration, []).append(function)
    lines += [_text(f"covered: {_few(names)} ({takes})", "dim") for takes, names in by_declaration.items()]
    if any("missing" in result.details for result in report.results):
        lines.append(_text("skipped: what needs other functions (see `besovcheck list --functions`)", "dim"))
    counts = Counter(result.verdict for result in report.results)
    parts = [_text(f"{counts[verdict]} {verdict}", _COLOURS[verdict]) for verdict in Verdict if counts[verdict]]
    if regressed := sum("regressed" in result.details for result in report.results):
        parts.append(_text(f"{regressed} regressed", "bold red"))
    if stale := sum(result.stale for result in report.results):
        parts.append(_text(f"{stale} expected to fail but passed", "bold red"))
    return [*lines, Text(", ").join(parts)]


def _few(names: Iterable[str], shown: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:shown]) + f" and {len(listed) - shown} more" * (len(listed) > shown)
