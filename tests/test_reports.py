"""The four report formats, and the page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from besovcheck.regression.reading import read_report
from besovcheck.report import Report, Result, Verdict
from besovcheck.reports import check_report_path, outline, write_report
from besovcheck.reports.chart import chart_of
from besovcheck_reference.errors import InputError

STORED = Path(__file__).parent / "data" / "report-v1.json"
AWKWARD = (
    '<script>document.title="ran"</script><img src=x> ]]> `a` ``` | **b** \\| [c](d) \x1b[2J\0\ud800\n# e'
    + "w" * 300
)


def awkward_report():
    size = {"depth": 2, "width": 3, "nonzeros": 4, "magnitude": "5"}
    curve = {
        "label": AWKWARD,
        "x": [0.0, 1.0],
        "error": [0.0, 1.0],
        "eps": 0.5,
        "witness": {"x": 1.0, "error": 1.0},
    }
    texts = dict.fromkeys(
        ("statement", "source", "replay", "script", "diagnosis", "regressed", "expected"), AWKWARD
    )
    details = {
        **texts,
        "curve": curve,
        "measurements": [{"case": {AWKWARD: AWKWARD}, "size": size, "bound": size}],
        "changes": [{"kind": "regressed", "what": AWKWARD, "before": AWKWARD, "after": AWKWARD}],
    }
    results = tuple(
        Result(f"{verdict}{AWKWARD}", verdict, AWKWARD, {AWKWARD: AWKWARD}, details=details) for verdict in Verdict
    )
    return Report(results, {"implementation": AWKWARD, "notes": [AWKWARD], "functions": {AWKWARD: AWKWARD}})


@pytest.fixture
def written(tmp_path):
    def write(report, suffix):
        write_report(report, path := tmp_path / f"résumé{suffix}")
        return path.read_text(encoding="utf-8")

    return write


def test_version_1_report_opens_whole(written):
    report = read_report(STORED)
    assert json.loads(written(report, ".JSON")) == json.loads(STORED.read_text(encoding="utf-8"))
    assert (report.exit_status, report["square.error"].lower) == (1, Fraction(1, 64))


def test_results_are_grouped_by_statement():
    groups = outline.by_statement(read_report(STORED))
    assert {name: [result.id for result in results] for name, results in groups.items()} == {
        "Lemma 1": ["square.error", "lemma1.size", "lemma1.support"],
        "Lemma 3": ["covering.bound", "erratum.x1"],
        "Theorem 1": ["sparse_grid.size"],
    }


def test_junit_never_shows_a_problem_as_a_pass(written):
    suite = ElementTree.fromstring(written(read_report(STORED), ".xml")).find("testsuite")
    assert {case.get("name"): case[0].tag for case in suite.iter("testcase")} == {
        "square.error": "failure",
        "lemma1.size": "failure",
        "lemma1.support": "system-out",
        "covering.bound": "error",
        "erratum.x1": "skipped",
        "sparse_grid.size": "failure",
        "sparse_grid.limit": "skipped",
    }
    assert [suite.get(total) for total in ("tests", "failures", "errors", "skipped")] == ["7", "3", "1", "2"]
    assert "replay: besovcheck run mine.py" in suite.find("testcase/failure").text
    nothing = Report((Result("a.b", Verdict.SKIPPED, "needs f"),))
    assert ElementTree.fromstring(written(nothing, ".xml")).get("errors") == "1"


def test_markdown_leads_with_what_failed(written):
    text = written(read_report(STORED), ".md")
    assert text.startswith("## besovcheck: failed")
    assert text.index("### `square.error` refuted") < text.index("undecided\n") < text.index("### By statement")
    assert "| 13 / 119 | 9 / 92 | 180 / 1007216 | 4 / 128 |" in text


def test_other_peoples_text_stays_text(written):
    report = awkward_report()
    assert json.loads(written(report, ".json"))["notes"] == [AWKWARD]
    assert "<script>" in ElementTree.fromstring(written(report, ".xml")).find(".//failure").get("message")
    rendered = MarkdownIt("commonmark").enable("table").render(written(report, ".md"))
    outside_code = re.sub(r"<code[^>]*>.*?</code>", "", rendered, flags=re.DOTALL)
    assert not re.search("<(script|img|a|h1)|www", outside_code)
    assert not re.search(r"<script|<img|[\0\x1b]", written(report, ".html"))


def test_chart_places_eps_and_the_witness_at_any_scale():
    tiny = Fraction(1, 2**3000)
    witness = {"x": 3, "error": -2 * tiny}
    chart = chart_of({"label": "x", "x": [0, 4], "error": [0, tiny], "eps": tiny, "witness": witness})
    assert chart.points == "0,100 75,11.11 100,55.56"
    assert (chart.eps.down, chart.witness[:2], chart.is_refuted) == (55.56, (75, 11.11), True)
    assert chart_of({"label": "x", "x": [1.0], "error": [0.0], "eps": 0.0}).points == "0,100"


def test_bad_paths_are_refused_before_the_run(tmp_path):
    (tmp_path / "folder.md").mkdir()
    for name, cause in {
        "r.pdf": r"\.html",
        "no/r.md": "does not exist",
        "folder.md": "not a regular file",
    }.items():
        with pytest.raises(InputError, match=cause):
            check_report_path(tmp_path / name)


def test_failed_write_leaves_the_old_report(tmp_path, monkeypatch):
    def half_written(path, text, encoding):
        path.write_bytes(text[:10].encode())
        raise OSError(28, "No space left on device")

    (path := tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_text", half_written)
    with pytest.raises(InputError, match="No space left"):
        write_report(read_report(STORED), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


MEASURE = """<script>onload = () => document.body.textContent = JSON.stringify(Array.from(frames, frame => {
  const page = frame.document, box = selector => page.querySelector(selector).getBoundingClientRect();
  page.querySelectorAll("details").forEach(part => part.open = true);
  return {title: page.title, overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
          foreign: page.querySelectorAll("script, img, a").length, plot: box(".curve").width,
          witness_above_eps: box(".witness").bottom < box("line.eps").top};
}))</script>"""


def test_page_in_a_browser_wide_and_narrow(tmp_path, written):
    if not (browser := next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)):
        pytest.skip("needs chromium")
    pages = [html.escape(written(report, ".html")) for report in (read_report(STORED), awkward_report())]
    frames = "".join(
        f'<iframe width="{width}" srcdoc="{page}"></iframe>' for page in pages for width in (1280, 360)
    )
    (host := tmp_path / "host.html").write_text(f'<meta charset="utf-8">{MEASURE}{frames}', encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", host.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    measured = json.loads(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1])
    assert len(measured) == 4
    for page in measured:
        assert page.pop("plot") > 150
        assert page == {"title": "besovcheck: failed", "overflow": 0, "foreign": 0, "witness_above_eps": True}
