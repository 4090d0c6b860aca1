import tomllib
from pathlib import Path

import pytest

from user_code import SPLINE

LEAKY = SPLINE + "def bspline(m, x): return right(m, x) + 1e-30"
SETTINGS = """
[tool.besovcheck]
implementation = 'code\\mine.py'
profile = "quick"
[tool.besovcheck.expected]
bspline.support = "adds a tiny constant"
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_settings_name_the_implementation_from_any_subfolder(project, monkeypatch, encoding, newline):
    project.write("code/mine.py", LEAKY)
    Path("pyproject.toml").write_text(SETTINGS, encoding=encoding, newline=newline)
    Path("docs").mkdir()
    monkeypatch.chdir("docs")
    outcome = project.command("run", "--json", "-k", "bspline.support")
    result = outcome.results["bspline.support"]
    assert (outcome.status, result["verdict"], result["expected"]) == (0, "expected", "adds a tiny constant")
    assert '"profile": "quick"' in outcome.out


def test_an_expected_failure_that_passes_fails_the_run(project):
    project.write("code/mine.py", SPLINE + "bspline = right")
    project.write("pyproject.toml", SETTINGS)
    outcome = project.command("run", "-k", "bspline.support")
    assert outcome.status == 1
    assert "1 expected to fail but passed" in outcome.out


def test_another_implementation_does_not_inherit_expected_failures(project):
    project.write("pyproject.toml", SETTINGS)
    assert project.run(project.write("other.py", LEAKY), "-k", "bspline.support").status == 1
    assert project.run("./" + project.write("code/mine.py", LEAKY), "-k", "bspline.support").status == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool.besovcheck]\nprofil = 'ci'", "unknown setting 'profil'; did you mean profile?"),
        ("[tool.besovchek]\nprofile = 'ci'", "did you mean [tool.besovcheck]?"),
        ("[tool.besovcheck]\nprofile = ['ci']", "profile must be one of"),
        ("[tool.besovcheck]\nseed = '1'", "seed must be an integer"),
        ("[tool.besovcheck]\nexpected = ['square.error']", "map each id to its reason"),
        ("[tool.besovcheck.expected]\n'square.error' = ''", "needs a reason"),
        ("[tool.besovcheck.expected]\n'square.eror' = 'x'", "no property; did you mean square.error?"),
        ("[tool.besovcheck]\nprogram = 'a'\nimplementation = 'b'", "not both"),
        ("[tool.besovcheck", "not valid TOML"),
    ],
)
def test_a_bad_setting_gets_one_line(project, text, cause):
    project.write("pyproject.toml", text)
    assert cause in project.refusal("run", "-k", "square.error")


def test_init_gives_a_green_run_and_overwrites_nothing(project):
    Path("pyproject.toml").write_bytes(before := b'[project]\r\nname = "theirs"')
    assert project.command("init").status == 0
    after = Path("pyproject.toml").read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == after.count(b"\r\n")
    assert project.run("-k", "bspline.support").results["bspline.support"]["verdict"] == "passed"
    assert "already has [tool.besovcheck]" in project.refusal("init")


def test_init_keeps_an_existing_implementation(project):
    project.command("init", project.write("mine.py", "theirs"))
    assert Path("mine.py").read_text() == "theirs"
    assert tomllib.loads(Path("pyproject.toml").read_text())["tool"]["besovcheck"]["implementation"] == "mine.py"
