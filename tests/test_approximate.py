"""`besovcheck approximate`, from a function to a saved network."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import besovcheck
from besovcheck import Verdict, approximation
from besovcheck.cli import main
from besovcheck.importing import import_source

FUNCTIONS = Path(__file__).parent.parent / "examples" / "functions.py"
cusp = import_source(FUNCTIONS).cusp
OPTIONS = {"dim": 1, "degree": 3, "smoothness": "3/2", "p": 1, "terms": 40}
FLAGS = ["--dim", "1", "--degree", "3", "--smoothness", "3/2", "-p", "1", "--terms", "40", "-o", "net.json"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", ["net.json", "net.npz", "net.onnx"])
def test_the_proved_distance_is_true_of_the_file(path):
    result = besovcheck.approximate(cusp, **OPTIONS, output=path)
    saved = besovcheck.load(path)
    assert result.ok
    assert saved.size == result.network.size
    assert not saved.size.excess_over(result.bound)
    x = [Fraction(n, 101) for n in range(102)]
    gaps = [
        abs(found - wanted)
        for (found,), wanted in zip(saved.exact([[t] for t in x]), result.expansion(x), strict=True)
    ]
    assert 0 < max(gaps) <= result.proved_distance <= result.estimated_distance / 16
    grid = np.linspace(0, 1, 4001)[:, None]
    error = np.sqrt(np.mean((saved.evaluate(grid)[:, 0] - cusp(grid)) ** 2))
    assert error == pytest.approx(result.estimated_distance, rel=0.05)


def test_a_wide_network_becomes_a_sparse_torch_module():
    torch = pytest.importorskip("torch")
    result = besovcheck.approximate(cusp, **{**OPTIONS, "terms": 600})
    module, x = result.network.to_torch(), np.linspace(0, 1, 11)[:, None]
    assert sum(parameter.is_sparse for parameter in module.parameters()) > 20
    gaps = module(torch.from_numpy(x)).detach().numpy()[:, 0] - result.expansion(x)
    assert np.abs(gaps).max() <= result.proved_distance


def test_a_faulty_block_is_never_called_proved(monkeypatch):
    build = approximation.bspline_network
    monkeypatch.setattr(approximation, "bspline_network", lambda dim, degree, eps: build(dim, degree, 64 * eps))
    result = besovcheck.approximate(cusp, **OPTIONS)
    assert (result.exit_status, result.proved_distance) == (1, None)
    assert "not proved: the block's error is refuted" in str(result)


def test_an_open_support_is_not_a_proof():
    result = besovcheck.approximate(cusp, **OPTIONS)
    results = [
        replace(r, verdict=Verdict.UNDECIDED) if r.id == "support" else r for r in result.certificate.results
    ]
    unsure = replace(result, certificate=besovcheck.Report(tuple(results)))
    assert (unsure.exit_status, unsure.as_json()["proved_distance"]) == (3, None)


def test_json_is_alone_on_standard_output(capsys):
    Path("noisy.py").write_text("print('hello')\ndef f(x):\n    print('called')\n    return abs(x - 0.3)\n")
    assert main(["approximate", "noisy.py:f", *FLAGS, "--json", "--plot", "line.svg"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["terms"] == sum(level["terms"] for level in document["levels"]) <= 40
    assert document["nonzeros"] == besovcheck.load("net.json").size.nonzeros <= document["bound"]["nonzeros"]
    assert Fraction(document["proved_distance"]) < document["estimated_distance"]
    assert "terms kept" in Path("line.svg").read_text(encoding="utf-8")


def test_the_mixed_space_in_two_dimensions_with_a_picture(capsys):
    flags = [*FLAGS, "--dim", "2", "--degree", "1", "--smoothness", "0.9", "--mixed", "--terms", "150"]
    assert main(["approximate", f"{FUNCTIONS}:ridges", *flags, "--plot", "square.png"]) == 0
    assert "Theorem 1 allows" in capsys.readouterr().out
    assert Path("square.png").read_bytes().startswith(b"\x89PNG")


def test_the_zero_function_keeps_no_terms():
    result = besovcheck.approximate(lambda x: 0 * x, **OPTIONS, output="net.json")
    assert (len(result.expansion), result.proved_distance, besovcheck.load("net.json")(1)) == (0, 0, 0)
    result.plot("nothing.png")


@pytest.mark.parametrize(
    ("function", "flags", "message"),
    [
        ("", [], "FILE.py:FUNCTION"),
        (":cups", [], "has no function cups; did you mean cusp?"),
        (":np", [], "has no function np"),
        (":cusp", ["--terms", "3"], "at least 2(m+1)^d = 8 terms"),
        (":cusp", ["--terms", "1000000000"], "GB or more"),
        (":cusp", ["-q", "-1"], "q must be positive"),
        (":cusp", ["--smoothness", "3"], "take degree 4"),
        (":cusp", ["-o", "net.txt"], "must end in one of"),
        (":cusp", ["-o", "missing/net.json"], "does not exist"),
        (":cusp", ["--plot", "picture.gif"], "must end in one of"),
        (":cusp", ["--dim", "3", "--plot", "picture.png"], "one or two dimensions"),
        (":cusp", ["--terms", "3000", "-o", "net.npz"], "a .json file holds only the non-zero weights"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(function, flags, message, capsys):
    assert main(["approximate", f"{FUNCTIONS}{function}", *FLAGS, *flags]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(Path().iterdir())
