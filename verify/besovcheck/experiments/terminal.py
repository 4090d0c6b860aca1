"""Showing the experiments in a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from besovcheck.experiments import table
from besovcheck.experiments.results import RatesReport
from besovcheck.experiments.running import Progress
from besovcheck.experiments.slopes import Outcome
from besovcheck.printable import printable
from besovcheck.terminal import Output, aligned

_COLOURS: dict[str, str] = {Outcome.AGREES: "green", Outcome.DISAGREES: "red", Outcome.INCONCLUSIVE: "yellow"}
_LOGGED_LINES = 10


def show(report: RatesReport) -> None:
    lines = []
    for experiment in report.experiments:
        header = [Text(title, "dim") for title in table.header(experiment)]
        body = [[Text(printable(cell), _COLOURS.get(cell, "")) for cell in row] for row in table.rows(experiment)]
        lines += [Text(f"{experiment.id}: {experiment.title}", "bold"), *aligned([header, *body])]
        lines += [*(Text(printable(remark)) for remark in experiment.remarks), Text()]
    lines += [Text(f"note: {note}", "yellow") for note in report.notes]
    lines += [Text(table.summary(report), "bold"), Text(table.CAVEAT, "dim")]
    for line in lines:
        line.rstrip()
    Output().print(Text("\n").join(lines))


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """A bar in a terminal. A log gets a few lines, because a run can take an hour."""
    if not sys.stderr.isatty():
        yield _log
        return
    from rich import progress

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        "{task.description}",
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda id, done, total: bar.update(task, completed=done, total=total, description=id)


def _log(id: str, done: int, total: int) -> None:
    if done * _LOGGED_LINES // total > (done - 1) * _LOGGED_LINES // total:
        print(f"{done} of {total} fits ({id})", file=sys.stderr)
