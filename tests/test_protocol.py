import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "splines.js"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")


def program(project, reply, greeting='{"functions": {"bspline": {}}}'):
    source = f"import os, sys\ninput()\nprint({greeting!r}, flush=True)\nfor line in sys.stdin:\n    {reply}"
    return shlex.join([sys.executable, "-u", project.write("program.py", source)])


@needs_node
def test_the_javascript_example_passes(project):
    outcome = project.run("--program", shlex.join(["node", str(EXAMPLE)]))
    passed = {id for id, result in outcome.results.items() if result["verdict"] == "passed"}
    assert outcome.status == 0
    assert {"bspline.values", "square.error", "sparse_grid.large_count"} <= passed


@needs_node
@pytest.mark.parametrize(
    ("id", "right", "wrong"),
    [
        ("sparse_grid.large_count", "String(sizes[K])", "Number(sizes[K])"),
        ("square.error", "4 / 4 ** i]", "4.001 / 4 ** i]"),
    ],
)
def test_a_fault_in_javascript_is_refuted_and_its_script_follows_the_repair(project, id, right, wrong):
    source = EXAMPLE.read_text(encoding="utf-8")
    project.write("mine.js", source.replace(right, wrong))
    script = project.run("--program", "node mine.js", "-k", id).results[id]["script"]
    assert b"AssertionError: found" in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr
    project.write("mine.js", source)
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_exact_numbers_travel_as_strings(project):
    source = """
        import json, math, sys
        from fractions import Fraction
        input()
        print('{"functions": {"bspline": {"numbers": "exact", "degree": [1, 3]}}}')
        for line in sys.stdin:
            m, x = json.loads(line)["arguments"]
            signed = [(-1) ** j * math.comb(m + 1, j) for j in range(m + 2)]
            terms = [[c * max(Fraction(t) - j, 0) ** m for j, c in enumerate(signed)] for t in x]
            print(json.dumps({"result": [str(Fraction(sum(row), math.factorial(m))) for row in terms]}))
    """
    command = shlex.join([sys.executable, "-u", project.write("exact.py", source)])
    result = project.run("--program", command, "-k", "bspline.values").results["bspline.values"]
    assert (result["verdict"], result["tried"]["degree"]) == ("passed", [1, 3])
    assert "tolerance" not in result["message"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ('print(\'{"error": "no"}\')', "raised ProgramError: no"),
        ("os._exit(4)", "the program ended with status 4"),
        ("print('{\"result\": [null]}')", "NaN"),
        ("pass", "did not return within 1 s"),
    ],
)
def test_a_program_that_fails_on_an_input_is_refuted(project, reply, message):
    patience = ["--timeout", "1"] * ("within" in message)
    outcome = project.run("--program", program(project, reply), "-k", "bspline.values", *patience)
    assert outcome.status == 1
    assert message in outcome.results["bspline.values"]["message"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["print('hello')"], "one JSON object on one line, got 'hello'"),
        (["print('{\"value\": 1}')"], 'needs "result" or "error"'),
        (['print(\'{"result": ["one"]}\')'], "'one' is not a number"),
        (["pass", '{"functions": ["bspline"]}'], "the first reply must be like"),
        (["pass", '{"functions": {"bspline": {"degre": [1, 2]}}}'], "degre is not a parameter"),
        (["pass", '{"functions": {"bsplin": {}}}'], "did you mean bspline?"),
    ],
)
def test_a_malformed_reply_gets_one_line(project, arguments, cause):
    assert cause in project.refusal("run", "--program", program(project, *arguments))


def test_a_program_that_cannot_start_gets_one_line(project):
    assert "cannot start no-such-program" in project.refusal("run", "--program", "no-such-program")
