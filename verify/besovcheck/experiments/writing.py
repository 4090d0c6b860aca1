"""Saving the experiments, in the format that a file's suffix names."""

import base64
import json
from collections.abc import Callable
from functools import partial

from besovcheck.destination import format_for
from besovcheck.experiments import table
from besovcheck.experiments.results import Experiment, RatesReport
from besovcheck.reports import markdown
from besovcheck_reference.errors import import_extra
from besovcheck_reference.files import PathLike, replacing


def _json(report: RatesReport) -> bytes:
    return (json.dumps(report.as_json(), indent=1) + "\n").encode()


def _markdown(report: RatesReport) -> bytes:
    blocks = [
        "## besovcheck rates",
        table.summary(report),
        table.CAVEAT,
        *(f"Note: {note}" for note in report.notes),
    ]
    for experiment in report.experiments:
        rows = ([markdown.span(name), *cells] for name, *cells in table.rows(experiment))
        blocks += [f"### {experiment.title}", markdown.table(table.header(experiment), rows)]
        blocks += ["\n".join(f"- {markdown.span(remark)}" for remark in experiment.remarks)]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _page(report: RatesReport) -> bytes:
    from besovcheck.reports.templating import render_page

    images = {
        experiment.id: base64.b64encode(_image(experiment, "png")).decode() for experiment in report.experiments
    }
    return render_page("rates.html", report=report, table=table, images=images).encode()


def _first_plot(format: str, report: RatesReport) -> bytes:
    return _image(report.experiments[0], format)


def _image(experiment: Experiment, format: str) -> bytes:
    import_extra("matplotlib", "rates")
    from besovcheck.experiments.plots import image

    return image(experiment, format)


_FORMATS: dict[str, Callable[[RatesReport], bytes]] = {
    ".json": _json,
    ".md": _markdown,
    ".html": _page,
    ".png": partial(_first_plot, "png"),
    ".svg": partial(_first_plot, "svg"),
}


def check_path(path: PathLike) -> None:
    """Refuse a path that `write` could not write, before the run starts."""
    if format_for(path, _FORMATS) not in (_json, _markdown):
        import_extra("matplotlib", "rates")


def write(report: RatesReport, path: PathLike) -> None:
    content = format_for(path, _FORMATS)(report)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
