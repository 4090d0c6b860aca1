"""The report as one HTML page that needs no other file and runs no script."""

from besovcheck.report import Report
from besovcheck.reports import outline
from besovcheck.reports.chart import chart_of
from besovcheck.reports.templating import render_page


def render(report: Report) -> str:
    charts = {
        result.id: chart_of(result.details["curve"]) for result in report.results if result.details.get("curve")
    }
    return render_page("report.html", report=report, outline=outline, charts=charts)
