"""The report as JSON, which holds all of it."""

import json

from besovcheck.report import Report


def render(report: Report) -> str:
    return json.dumps(report.as_json(), indent=1) + "\n"
