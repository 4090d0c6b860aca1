import json

from user_code import SPLINE, SQUARE

FAULTY = f"""{SPLINE}
import os
def bspline(m, x):
    if m == 4 and max(x) > 1e20:
        os._exit(1)
    return right(m, x) * (1 + 1e-9 * (m == 7))
"""


def test_workers_gateways_and_shards_give_the_same_report(project):
    project.write("mine.py", FAULTY)
    project.write("host/mine.py", FAULTY)
    same = "mine.py", "--seed", "5", "-k", "bspline.values or symmetry or lemma1.size"
    alone = project.run(*same, "-n", "1")
    assert {"passed", "refuted"} <= {result["verdict"] for result in alone.results.values()}
    assert project.run(*same, "-n", "2") == alone
    assert project.run(*same, "--tx", "popen", "--tx", "popen//chdir=host") == alone
    assert [path.name for path in (project.folder / "host").iterdir()] == ["mine.py"]
    for index in "12":
        project.run(*same, "--shard", f"{index}/2", "--report", f"{index}.json")
    merged = project.command("merge", "2.json", "1.json", "--json")
    assert (merged.status, json.loads(merged.out)) == (1, json.loads(alone.out))


def test_a_gateway_with_other_code_or_no_python_is_refused(project):
    project.write("mine.py", FAULTY)
    project.write("host/mine.py", SPLINE + "bspline = right")
    assert "a worker has a different copy of mine.py" in project.refusal(
        "run", "mine.py", "--tx", "popen//chdir=host"
    )
    assert "no-such-python" in project.refusal("run", "mine.py", "--tx", "popen//python=no-such-python")
    assert "gateway" in project.refusal("run", "mine.py", "--tx", "nonsense")


def test_workers_do_not_race_for_a_file_that_the_implementation_returns(project):
    source = """
        import json, time, besovcheck
        @besovcheck.takes(eps=("1e-4", 1))
        def square_network(eps):
            layers = [{"weight": w.tolist(), "bias": b.tolist()} for w, b in square(teeth_for(eps))]
            with open("net.json", "w") as file:
                time.sleep(0.01)
                json.dump({"layers": layers}, file)
            return "net.json"
        strict_square_network = square_network
    """
    assert project.run(project.write("mine.py", SQUARE, source), "-k", "square", "-n", "2").status == 0


def test_merge_refuses_shards_that_are_missing_repeated_or_of_another_run(project):
    project.write("mine.py", SPLINE + "bspline = right")
    select = "mine.py", "-k", "bspline.range or bspline.values"
    project.run(*select, "--shard", "1/2", "--report", "1.json")
    project.run(*select, "--shard", "2/2", "--report", "other.json", "--seed", "1")
    project.run(*select, "--report", "whole.json")
    assert "shard 2/2 is missing" in project.refusal("merge", "1.json")
    assert "are both shard 1" in project.refusal("merge", "1.json", "1.json")
    assert "they have the seed 0 and 1" in project.refusal("merge", "1.json", "other.json")
    assert "not a shard's report" in project.refusal("merge", "whole.json")
    assert "3 shards are too many for the 2" in project.refusal("run", *select, "--shard", "1/3")
    project.write("mine.py", SPLINE + "bspline = right  # edited")
    project.run(*select, "--shard", "2/2", "--report", "2.json")
    assert "they have the copy of mine.py" in project.refusal("merge", "1.json", "2.json")
