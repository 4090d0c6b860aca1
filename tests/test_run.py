import importlib.metadata
import json
import os
import shlex
import subprocess
import sys
from fractions import Fraction
from types import SimpleNamespace

import pytest

import besovcheck
from besovcheck import Verdict, reference
from user_code import SPLINE

RIGHT = SPLINE + "bspline = right"
WRONG = SPLINE + "def bspline(m, x): return right(m, x) * (1 + 1e-9 * (m == 2))"


def test_a_right_function_passes_and_the_rest_is_skipped(project):
    outcome = project.run(project.write("mine.py", RIGHT))
    assert outcome.status == 0
    assert outcome.results["bspline.values"]["verdict"] == "passed"
    assert outcome.results["bspline.values"]["cases"] >= 15
    assert outcome.results["lemma1.error"]["verdict"] == "skipped"
    assert json.loads(outcome.out)["functions"] == {"bspline": "numpy float64"}


def test_a_refutation_is_shown_whole_and_its_command_replays_it(project):
    outcome = project.command("run", project.write("my code.py", WRONG), "-k", "values", "--seed", "7")
    facts = dict(line.split(maxsplit=1) for line in outcome.out.splitlines() if line.startswith("  "))
    assert outcome.status == 1
    assert list(facts) == ["statement", "witness", "found", "required", "replay"]
    assert facts["witness"].startswith("degree=2, x=[")
    assert facts["found"] in project.command(*shlex.split(facts["replay"])[1:]).out


def test_json_output_is_the_saved_report(project):
    outcome = project.run(project.write("mine.py", WRONG), "-k", "values", "--report", "r.json")
    assert json.loads(outcome.out) == json.loads((project.folder / "r.json").read_text(encoding="utf-8"))


def test_a_path_a_module_name_and_a_live_object_agree(project):
    project.write("mine.py", WRONG)
    exec(WRONG, namespace := {})
    sources = ("mine.py", project.folder / "mine.py", "mine", SimpleNamespace(**namespace))
    results = [besovcheck.run(source, select="values", profile="quick")["bspline.values"] for source in sources]
    assert all((result.verdict, result.witness) == (Verdict.REFUTED, results[0].witness) for result in results)
    assert isinstance(results[0].witness["x"][0], Fraction)


def test_the_reference_and_its_variants_take_the_same_route():
    report = besovcheck.run(reference, select="bspline.range or square.zero", profile="quick", workers=1)
    assert report.ok
    assert {"bspline.range", "bspline.range.float64", "square.zero.paper"} <= {r.id for r in report.results}


def test_k_is_a_pytest_expression(project):
    outcome = project.run(project.write("mine.py", RIGHT), "-k", "BSpline and (range or values) and not basis")
    assert list(outcome.results) == ["bspline.values", "bspline.range"]


@pytest.mark.parametrize(
    ("source", "words", "cause"),
    [
        (RIGHT, ["-k", "bsplin.values"], "selects no property; did you mean bspline.values?"),
        (RIGHT, ["-k", "a and"], "is not an expression"),
        (RIGHT, ["-k", "lemma1"], "everything was skipped: needs bspline_network"),
        (RIGHT, ["--profile", "fast"], "--profile"),
        (RIGHT, ["--seed", "-1"], "seed must be at least 0"),
        (RIGHT, ["--timeout", "nan"], "timeout must be a positive"),
        (RIGHT, ["-n", "two"], "number of workers"),
        (RIGHT, ["--shard", "3/2"], "1 <= I <= N"),
        (RIGHT, ["--report", "r.pdf"], "r.pdf"),
        (RIGHT, ["--program", "node"], "not both"),
        ("def b_spline(m, x): ...", [], "it has b_spline: did you mean bspline?"),
        ("", [], "defines none of the functions"),
        ("def bspline(:", [], "SyntaxError"),
        ("\nimport no_such_thing", [], "No module named 'no_such_thing' (line 2)"),
        ("raise SystemExit(0)", [], "cannot import mine.py"),
        ("import os; os._exit(0)", [], "ended the process (exit status 0)"),
        ("input()", [], "EOFError"),
    ],
)
def test_bad_input_gets_one_line(project, source, words, cause):
    assert cause in project.refusal("run", project.write("mine.py", source), *words)


def test_a_missing_file_and_a_missing_module_are_named(project):
    assert "cannot read gone.py: no such file" in project.refusal("run", "gone.py")
    assert "No module named 'gone'" in project.refusal("run", "gone")


def test_a_misspelt_function_beside_a_right_one_is_pointed_out(project):
    outcome = project.run(project.write("mine.py", RIGHT, "def square_netwrok(eps): ..."), "-k", "range")
    assert json.loads(outcome.out)["notes"] == ["square_netwrok is not checked; did you mean square_network?"]


def test_users_text_stays_text_in_the_terminal(project):
    project.write("mine.py", r"def bspline(m, x): raise ValueError('\x1b[2J[/bold]\n')")
    assert r"\x1b[2J[/bold]\n" in project.command("run", "mine.py", "-k", "values").out


def test_a_run_ignores_the_users_pytest_setup_and_leaves_no_litter(project):
    project.write("helper.py", SPLINE)
    project.write("mine.py", "from helper import right as bspline")
    project.write("conftest.py", "raise SystemExit('conftest was read')")
    project.write("pytest.ini", "[pytest]\naddopts = --no-such-flag")
    project.write("execnet.py", "raise SystemExit('a library was shadowed')")
    before = sorted(project.folder.iterdir())
    environment = {**os.environ, "PYTEST_ADDOPTS": "--no-such-flag", "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-P", "-m", "besovcheck", "run", "mine.py", "--profile", "quick", "-n", "2"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(project.folder.iterdir()) == before


def test_error_curves_are_drawn_only_on_request_and_through_the_worst_point():
    options = {"select": "product.error and not paper", "profile": "quick"}
    assert max(map(abs, besovcheck.run(curves=True, **options)["product.error"].details["curve"]["error"])) > 1e-5
    assert "curve" not in besovcheck.run(select="square.error", profile="quick")["square.error"].details


def test_version():
    shown = subprocess.check_output([sys.executable, "-m", "besovcheck", "--version"], text=True)
    assert shown.split() == ["besovcheck", importlib.metadata.version("besovcheck")]
