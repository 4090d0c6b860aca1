"""Writing reports (docs/reports.md)."""

import importlib

from besovcheck.destination import format_for
from besovcheck.report import Report
from besovcheck_reference.files import PathLike, write_text

# Each of these modules defines render(report) -> str.
_MODULES = {".json": "json_report", ".xml": "junit", ".md": "markdown", ".html": "page"}


def check_report_path(path: PathLike) -> None:
    """Refuse a path that `write_report` could not write, before the run starts."""
    format_for(path, _MODULES)


def write_report(report: Report, path: PathLike) -> None:
    """Write the report in the format that the suffix names, whole or not at all."""
    module = importlib.import_module(f"{__name__}.{format_for(path, _MODULES)}")
    write_text(path, module.render(report))
