import json
from pathlib import Path

import pytest

from user_code import SPLINE, SQUARE


def square_with(teeth="teeth_for(eps)", least="1e-4"):
    declared = f"import besovcheck\n@besovcheck.takes(eps=('{least}', 1))"
    return f"{SQUARE}\n{declared}\ndef square_network(eps): return square({teeth})\n"


def compare(project, before, after, *words):
    project.run(project.write("mine.py", before), "--report", "base.json", *words)
    saved = Path("base.json").read_bytes()
    outcome = project.run(project.write("mine.py", after), "--baseline", "base.json", *words)
    assert Path("base.json").read_bytes() == saved
    return outcome


def changes(result):
    return {(change["kind"], change["what"]) for change in result.get("changes", ())}


def test_measurements_do_not_depend_on_the_seed(project):
    project.run(project.write("mine.py", square_with()), "--report", "base.json")
    outcome = project.run("mine.py", "--baseline", "base.json", "--seed", "9")
    [before] = [r for r in json.loads(Path("base.json").read_bytes())["results"] if r["id"] == "square.error"]
    assert (outcome.status, changes(outcome.results["square.error"])) == (0, set())
    assert outcome.results["square.error"]["measurements"] == before["measurements"]


def test_a_network_that_grows_regresses_while_its_error_improves(project):
    outcome = compare(project, square_with(), square_with("teeth_for(eps) + 1"))
    assert (outcome.status, outcome.results["square.error"]["verdict"]) == (1, "passed")
    assert {("regressed", "depth at eps=0.01"), ("improved", "error at eps=0.01")} <= changes(
        outcome.results["square.error"]
    )
    table = project.command("run", "mine.py", "--baseline", "base.json", "--profile", "quick").out
    assert ["regressed", "square.error", "depth", "at", "eps=0.01", "4", "5"] in map(str.split, table.splitlines())


def test_an_error_that_grows_regresses_even_below_eps(project):
    outcome = compare(project, square_with("teeth_for(eps) + 1"), square_with())
    assert outcome.status == 1
    assert ("regressed", "error at eps=0.01") in changes(outcome.results["square.error"])


def test_a_function_or_a_pinned_case_that_is_no_longer_run_regresses(project):
    outcome = compare(project, f"{SPLINE}bspline = right\n{square_with()}", square_with(least="1/70"))
    assert outcome.status == 1
    assert outcome.results["bspline.values"]["regressed"] == "verdict: passed → not run"
    assert ("regressed", "the case eps=0.01") in changes(outcome.results["square.error"])


def test_a_property_that_no_longer_exists_regresses_and_proved_to_passed_does_not(project):
    project.write("mine.py", SPLINE + "bspline = right")
    results = [{"id": id, "verdict": "proved"} for id in ("bspline.range", "bspline.old")]
    project.write("base.json", json.dumps({"format": "besovcheck.report", "version": 1, "results": results}))
    outcome = project.run("mine.py", "-k", "bspline.range", "--baseline", "base.json")
    assert (outcome.status, changes(outcome.results["bspline.range"])) == (0, {("changed", "verdict")})
    outcome = project.run("mine.py", "-k", "bspline.range or old", "--baseline", "base.json")
    assert (outcome.status, changes(outcome.results["bspline.old"])) == (1, {("regressed", "verdict")})


def test_an_old_witness_is_replayed_and_a_repair_is_an_improvement(project):
    needle = 0.123456789
    project.write("mine.py", f"{SPLINE}def bspline(m, x): return right(m, x) + (x == {needle})")
    case = {"degree": 2, "x": ["{}/{}".format(*needle.as_integer_ratio())]}
    results = [{"id": "bspline.values", "verdict": "refuted", "case": case}]
    project.write("base.json", json.dumps({"format": "besovcheck.report", "version": 1, "results": results}))
    assert project.run("mine.py", "-k", "bspline.values").status == 0
    result = project.run("mine.py", "-k", "bspline.values", "--baseline", "base.json").results["bspline.values"]
    assert (result["verdict"], result["case"]) == ("refuted", case)
    assert result["replay"].endswith("--baseline base.json")
    project.write("mine.py", SPLINE + "bspline = right")
    outcome = project.run("mine.py", "-k", "bspline.values", "--baseline", "base.json")
    assert (outcome.status, changes(outcome.results["bspline.values"])) == (0, {("improved", "verdict")})


def test_a_witness_outside_a_newly_declared_range_is_not_replayed(project):
    faulty = f"{SPLINE}import besovcheck\n{{}}\ndef bspline(m, x): return right(m, x) + (m == 0)"
    after = faulty.format("@besovcheck.takes(degree=(1, 4))")
    assert compare(project, faulty.format(""), after, "-k", "bspline.values").status == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows_reads_the_same(project, encoding):
    plain = compare(project, square_with(), square_with("teeth_for(eps) + 1"))
    indented = json.dumps(json.loads(Path("base.json").read_bytes()), indent=2, ensure_ascii=False)
    Path("base.json").write_text(indented, encoding=encoding, newline="\r\n")
    assert project.run("mine.py", "--baseline", "base.json") == plain


def report(**result):
    results = [{"id": "square.error", "verdict": "passed", **result}]
    return json.dumps({"format": "besovcheck.report", "version": 1, "results": results})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (report()[:-5], "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"layers": []}', "not a besovcheck report"),
        (report().replace('"version": 1', '"version": 2'), "version is 2, and this besovcheck reads version 1"),
        (report(verdict="fine"), "unknown verdict 'fine'"),
        (report(verdict="skipped"), "holds no result"),
        (report(id=3), "results[0].id must be a string"),
        (report(measurements=[{"upper": "much"}]), "measurements[0].upper"),
        (report(measurements=[{"size": {"depth": 3}}]), "size.width must be an integer"),
        (report(case={"eps": "1/0"}), "divides by zero"),
    ],
    ids=range(10),
)
def test_a_damaged_or_newer_baseline_gets_one_line(project, text, cause):
    assert cause in project.refusal("run", "-k", "square.error", "--baseline", project.write("base.json", text))
