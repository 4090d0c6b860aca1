import json
import math
import subprocess
import sys
import time
from fractions import Fraction

import pytest

import besovcheck
from besovcheck import InputError, Verdict, reference
from besovcheck.cli import main
from besovcheck.provers.curves import error_curve
from besovcheck.provers.interface import Budget, Question
from besovcheck_properties.targets import Box, Polynomial
from besovcheck_reference.networks import compact
from besovcheck_reference.networks.json_file import write_json
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.wires import relu
from foreign_networks import disguise
from prover_cases import absolute, dense_network, with_addition, with_spike

NETWORKS = {
    "square": lambda: compact.square(2),
    "product": lambda: reference.product_network(2, "1/256"),
    "cubic": lambda: reference.bspline_network(1, 3, "1e-3"),
    "pair": lambda: Network.from_arrays([([[1], [2]], None)]),
    "wide": lambda: dense_network([24, 48, 48]),
}


@pytest.fixture
def certify(tmp_path, monkeypatch, capsys):
    """Run the command, and return its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        words = [part for word in words for part in (word.split() if isinstance(word, str) else word)]
        for name, build in NETWORKS.items():
            if f"{name}.json" in words:
                write_json(build(), f"{name}.json")
        return main(["certify", *words]), *capsys.readouterr()

    return run


def verdicts(report):
    return {result.id: str(result.verdict) for result in report.results}


def test_json_is_the_saved_report_and_brackets_the_error(certify, tmp_path):
    status, out, err = certify("square.json square --eps 2^-6 --json --report r.json --report r.xml")
    document = json.loads(out)
    assert (status, err, document) == (0, "", json.loads((tmp_path / "r.json").read_text()))
    assert (document["format"], document["version"]) == ("besovcheck.report", 1)
    [result] = document["results"]
    assert (result["id"], result["verdict"], result["witness"]) == ("error", "proved", None)
    assert (result["lower"], result["upper"]) == ("1/64", "1/64")


def test_a_witness_is_exact(certify):
    status, out, _ = certify("product.json product --eps 0.0039 --json")
    [result] = json.loads(out)["results"]
    x, y = map(Fraction, result["witness"]["x"])
    assert (status, result["verdict"]) == (1, "refuted")
    assert abs(NETWORKS["product"]()(x, y) - x * y) == Fraction(result["lower"]) > Fraction("0.0039")


def test_a_spline_gets_three_results_and_a_sampled_note(certify):
    status, out, _ = certify("cubic.json bspline --eps 1e-3")
    assert status == 0
    assert [line.split()[:2] for line in out.splitlines()[:3]] == [
        ["proved", id] for id in ("error", "support", "size")
    ]
    assert "sampled, not proved" in out
    assert certify("cubic.json bspline --degree 2 --eps 1e-3")[0] == 1


@pytest.mark.parametrize(
    ("domain", "status"),
    [("--domain=0:1", 0), ("--domain=0:1,1/2:1/2", 0), ("--domain=0:1 --domain=0:3", 1), ("--domain=-inf:inf", 1)],
)
def test_a_polynomial_on_a_box(certify, domain, status):
    assert certify("product.json polynomial", ["x1 * x2 + 1/256"], "--eps 1/128", domain)[0] == status


def test_a_formula_may_start_with_a_minus_sign(certify):
    assert certify("square.json polynomial -x1^2+2*x1^2 --eps 1/64 --domain -0:1")[0] == 0


def test_a_second_network(certify):
    write_json(disguise(NETWORKS["wide"]()), "same.json")
    write_json(compact.square(3), "finer.json")
    assert certify("wide.json network same.json --eps 0 --domain=-inf:inf")[0] == 0
    assert certify("square.json network finer.json --eps 1/64 --domain=0:1")[0] == 0
    assert certify("square.json network finer.json --eps 1/65 --domain=0:1")[0] == 1


def test_the_html_report_draws_the_curve(certify, tmp_path):
    assert certify("square.json square --eps 1/100 --report r.html")[0] == 1
    assert "<svg" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("square.json square", "give eps"),
        ("square.json cube --eps 1", "must be one of"),
        ("square.json square --eps=-1", "at least 0"),
        ("square.json square --eps nan", "not a number"),
        ("square.json square --eps inf", "infinite"),
        ("square.json square --width 0%", "above 0"),
        ("square.json square --eps 1 --timeout 0", "above 0"),
        ("square.json square --eps 1 -n 0", "at least 1"),
        ("square.json square --eps 1 --degree 2", "for bspline"),
        ("square.json square x1 --eps 1", "no further argument"),
        ("square.json square --eps 1 --domain=1:0", "empty"),
        ("square.json square --eps 1 --domain=inf:inf", "empty"),
        ("square.json square --eps 1 --domain=0,1", "LO:HI"),
        ("square.json square --eps 1 --domain=", "LO:HI"),
        ("square.json square --eps 1 --domain=0:1,0:1", "2 sides"),
        ("square.json square --eps 1 --report r.txt", "r.txt"),
        ("square.json product --eps 1", "at least two inputs"),
        ("product.json square --eps 1", "has 2"),
        ("pair.json square --eps 1", "2 outputs"),
        ("cubic.json bspline --degree 0 --eps 1", "at least 1"),
        ("square.json polynomial --eps 1 --domain=0:1", "needs its formula"),
        ("square.json polynomial x1 --eps 1", "needs a domain"),
        ("square.json polynomial x2 --eps 1 --domain=0:1", "one input"),
        ("square.json network product.json --eps 1 --domain=0:1", "1 and 2"),
        ("square.json network pair.json --eps 1 --domain=0:1", "second network has 2 outputs"),
        ("absent.json square --eps 1", "absent.json"),
    ],
)
def test_bad_input_gets_one_line(certify, words, cause):
    status, out, err = certify(words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("domain", ["0:1", (0, 1), ("0", "1"), [(0, 1)], ["0:1", (0.0, Fraction(1))]])
def test_python_takes_a_domain_in_any_form(domain):
    report = besovcheck.certify(NETWORKS["product"](), "polynomial", "x*y", eps="1/256", domain=domain)
    assert report.ok
    assert report.details["domain"] == "[0, 1]^2"


@pytest.mark.parametrize(
    "wrong", [{"eps": math.nan}, {"eps": True}, {"eps": 1, "domain": 3}, {"eps": 1, "domain": []}]
)
def test_python_refuses_bad_arguments(wrong):
    with pytest.raises(InputError):
        besovcheck.certify(NETWORKS["square"](), "square", **wrong)


def test_running_out_of_time_is_undecided_with_the_best_bounds():
    seen = []
    report = besovcheck.certify(
        NETWORKS["wide"](), "product", width="1e-6", timeout=1, progress=lambda id, bracket: seen.append(bracket)
    )
    result = report["error"]
    assert (result.verdict, report.exit_status) == (Verdict.UNDECIDED, 3)
    assert "time ran out" in result.message
    assert (result.lower, result.upper) == (seen[-1].lower, seen[-1].upper)


def test_a_step_that_never_looks_at_the_clock_is_ended():
    with Budget(deadline=time.monotonic()).enforced():
        time.sleep(100)
        pytest.fail("the alarm did not ring")


def test_width_brackets_the_error():
    result = besovcheck.certify(dense_network([2, 16, 16]), "product", width="0.001%")["error"]
    assert result.verdict is Verdict.PROVED
    assert 0 < result.lower <= result.upper <= result.lower * Fraction(100_001, 100_000)
    endless = besovcheck.certify(NETWORKS["square"](), "square", width="1%", domain="0:inf")["error"]
    assert (endless.verdict, endless.upper) == (Verdict.REFUTED, None)
    assert "infinite" in endless.message


@pytest.mark.parametrize("dim", [1, 2])
def test_a_leak_too_small_to_matter_to_the_error_refutes_the_support(dim):
    network = with_addition(
        reference.bspline_network(dim, 2, "1e-2"), lambda xs: relu(1 - absolute(xs[-1] - 10**9)) / 10**30
    )
    report = besovcheck.certify(network, "bspline", degree=2, eps="2e-2")
    assert report["support"].verdict is Verdict.REFUTED
    assert report["error"].verdict is Verdict.PROVED
    assert network(*report["support"].witness["x"]) != 0


def test_the_witness_of_a_leak_lies_strictly_outside():
    late_hat = [([[1], [1], [1]], [0, -1, "-2.000001"]), ([[1, "-2000001/1000001", "1000000/1000001"]], None)]
    report = besovcheck.certify(late_hat, "bspline", degree=1, eps="1e-3")
    assert verdicts(report) == {"error": "proved", "support": "refuted", "size": "proved"}
    assert report["support"].witness["x"][0] > 2


def test_size_is_held_to_lemma_1():
    hat = reference.bspline_network(1, 1, 1, "paper")
    assert besovcheck.certify(hat, "bspline", degree=1, eps=0).ok
    report = besovcheck.certify(Network((*hat.layers, Layer.from_dense([[1]]))), "bspline", degree=1, eps=2)
    assert verdicts(report) == {"error": "proved", "support": "proved", "size": "refuted"}


def test_a_spike_is_refuted():
    network = with_spike(reference.product_network(8, "1e-9"), "hats", [Fraction(3, 7)] * 8, Fraction(1, 10**9))
    assert besovcheck.certify(network, "product", eps="1e-3")["error"].verdict is Verdict.REFUTED


def test_floats_are_sampled_beside_the_proof():
    result = besovcheck.certify(reference.bspline_network(1, 5, "1e-6", "paper"), "bspline", degree=5, eps="1e-6")[
        "error"
    ]
    sampled = result.details["sampled"]
    assert result.verdict is Verdict.PROVED
    assert sampled["float64"] < 1e-6 < sampled["float32"]


def test_the_loaders_notes_are_shown():
    network = Network(NETWORKS["square"]().layers, notes=("ReLU was assumed",))
    assert "ReLU was assumed" in besovcheck.certify(network, "square", eps=1).details["notes"]


def test_the_curve_passes_through_the_witness_and_shows_fine_teeth():
    eps, witness = Fraction(1, 4**41), (Fraction(1, 2**41),)
    curve = error_curve(Question(compact.square(40), Polynomial.square(), Box.cube(1), eps), witness)
    assert curve["witness"] == {"x": 2.0**-41, "error": float(eps)}
    assert curve["x"] == sorted(curve["x"])
    assert sum(curve["error"]) / len(curve["error"]) == pytest.approx(2 * float(eps) / 3, rel=0.1, abs=0)


def test_a_small_json_network_imports_nothing_heavy(tmp_path):
    write_json(NETWORKS["cubic"](), tmp_path / "net.json")
    script = (
        "import sys; from besovcheck.cli import main; "
        "assert main(['certify', 'net.json', 'bspline', '--eps', '1e-3', '--json']) == 0; "
        "assert not {'numba', 'hypothesis', 'torch', 'scipy', 'mpmath'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)


def test_a_very_long_bound_is_written_so_that_fraction_reads_it():
    slope = Fraction(3**12000 + 1, 3**12000)
    [result] = besovcheck.certify([([[slope]], None)], "polynomial", "0", eps="1/2", domain="0:1").as_json()[
        "results"
    ]
    assert 1 <= Fraction(result["lower"]) <= slope <= Fraction(result["upper"])


def test_a_thousand_inputs():
    network = Network.from_arrays([([[1] * 1100], [-1]), ([[1]], None)])
    assert besovcheck.certify(network, "product", eps=1)["error"].verdict is Verdict.REFUTED
    with pytest.raises(InputError, match="up to 1024 inputs"):
        besovcheck.certify(network, "bspline", eps=1)
