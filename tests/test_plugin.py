import subprocess
import sys
from xml.etree import ElementTree

from user_code import SPLINE

TESTS = """
import besovcheck

@besovcheck.parametrize("mine.py", expected={"bspline.support": "leaks", "bspline.range": "it does not"})
def test_besov(check): check()
"""


def run_pytest(*words):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(command, capture_output=True, text=True)


def test_each_property_is_a_test_under_k_n_and_junitxml(project):
    source = "def bspline(m, x): return right(m, x) * (1 - 1e-9 * (m == 1) * (x == 1)) + 1e-30"
    project.write("tests/mine.py", SPLINE, source)
    project.write("tests/test_theory.py", TESTS)
    options = "--besovcheck-profile=quick", "--besovcheck-seed=4", "--junitxml=out.xml", "-n", "2"
    done = run_pytest("-k", "bspline or lemma1.size", *options)
    cases = {case.get("name")[11:-1]: case for case in ElementTree.parse("out.xml").iter("testcase")}
    assert done.returncode == 1
    assert "-k bspline.values --profile quick --seed 4" in cases["bspline.values"].find("failure").text
    assert "expected to fail, but passed" in cases["bspline.range"].find("failure").text
    assert cases["bspline.support"].find("skipped").get("type") == "pytest.xfail"
    assert cases["lemma1.size"].find("skipped").get("message") == "needs bspline_network"
    assert len(cases["bspline.symmetry"]) == 0
    assert "square.error" not in cases


def test_a_live_module_is_checked_and_an_empty_one_is_an_error(project):
    project.write("mine.py", SPLINE, "bspline = right")
    test = "import besovcheck, mine\n@besovcheck.parametrize(mine, profile='quick')\ndef test(check): check()"
    project.write("test_theory.py", test)
    assert run_pytest("-W", "error", "-k", "bspline.values").returncode == 0
    project.write("mine.py", "")
    assert "defines none of the functions" in run_pytest().stdout


def test_the_plugin_imports_nothing_where_it_is_not_used(project):
    project.write(
        "test_other.py",
        """
        import sys
        def test():
            assert [name for name in sys.modules if "besovcheck" in name] == ["pytest_besovcheck"]
            assert not {"numpy", "flint", "rich"} & sys.modules.keys()
        """,
    )
    assert run_pytest().returncode == 0
