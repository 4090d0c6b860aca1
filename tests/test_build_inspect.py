"""The build and inspect commands, and the writers against each format's own runtime."""

import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import besovcheck
from besovcheck.cli import main
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.layer import Layer

SQUARE = besovcheck.reference.square_network("1e-3")
POINTS = np.arange(-8, 137)[:, None] / 128


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        assert status != 2 or (not out and err.count("\n") == 1)
        return err if status == 2 else json.loads(out) if "--json" in line else out

    return run


def test_inspect_gives_the_size_and_exact_values(command, tmp_path):
    layers = [{"weight": [[1], [1]], "bias": [0, -0.5]}, {"shape": [1, 2], "entries": [[0, 0, 2], [0, 1, "-4/3"]]}]
    (tmp_path / "net.json").write_text(json.dumps({"layers": layers}))
    assert command("inspect net.json --at=1 --at=-2^-3 --at=0.1 --json") == {
        "inputs": 1,
        "outputs": 1,
        "depth": 2,
        "width": 2,
        "nonzeros": 5,
        "magnitude": "2",
        "values": [["4/3"], ["0"], ["1/5"]],
    }
    assert "net(1) = 4/3 ≈ 1.333333333" in command("inspect net.json --at=1")


@pytest.mark.parametrize("style", ["compact", "paper"])
def test_built_json_is_the_exact_network(command, style):
    built = command(f"build bspline --dim 2 --degree 3 --eps 1/100 --style {style} -o Spline.JSON --json")
    assert besovcheck.load("Spline.JSON") == besovcheck.reference.bspline_network(2, 3, "1/100", style)
    assert (built["bound"]["depth"], built["rounded"]) == (111, False)


def test_small_json_work_imports_nothing_heavy(tmp_path):
    script = (
        "import sys; from besovcheck.cli import main; main('build square --eps 1e-3 -o n.json'.split()); "
        "main(['inspect', 'n.json']); "
        "assert not {'torch', 'onnx', 'numba', 'scipy', 'hypothesis'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("build square --eps 0 -o n.json", "eps must be above 0"),
        ("build square --eps nan -o n.json", "not a number"),
        ("build square --eps 1e-3 --dim 2 -o n.json", "one input"),
        ("build product --eps 1e-3 --degree 2 -o n.json", "--degree is for bspline"),
        ("build product --eps 1e-3 --dim 0 -o n.json", "dim must be at least 2"),
        ("build bspline --eps 1e-3 --degree 0 -o n.json", "degree must be at least 1"),
        ("build bspline --eps 1e-3 --dim 1000000000 -o n.json", "past the limit"),
        ("build square --eps 1e-3 -o n.h5", "must end in one of .json"),
        ("build square --eps 1e-3 -o no/n.json", "folder no does not exist"),
        ("inspect missing.json", "No such file"),
        ("inspect square.json --at=1,2", "gives 2 coordinates, but the network takes 1"),
        ("inspect square.json --at=inf", "infinite"),
        ("inspect square.json --at=", "not a number"),
    ],
)
def test_bad_usage(command, tmp_path, line, cause):
    besovcheck.save(SQUARE, "square.json")
    assert cause in command(line, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["square.json"]


def test_rounded_weights_are_certified(command):
    assert command("build square --eps 1e-3 -o n.npz --json")["certificate"] is None
    built = command("build bspline --degree 3 --eps 1e-3 -o n.npz --json")
    assert built["rounded"]
    assert {result["verdict"] for result in built["certificate"]["results"]} == {"proved"}
    assert "GUARANTEE IS LOST" in command("build bspline --eps 1e-12 --dtype float32 -o n.npz", status=1)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_onnx_runs_in_onnxruntime(tmp_path, dtype):
    onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    path = tmp_path / "carré.onnx"
    assert besovcheck.save(SQUARE, path, dtype) is SQUARE
    onnx.checker.check_model(path, full_check=True)
    [values] = onnxruntime.InferenceSession(path).run(None, {"x": POINTS.astype(dtype)})
    assert values.tolist() == SQUARE.exact(POINTS)


@pytest.mark.parametrize("suffix", [".pt", ".safetensors"])
def test_state_dict_loads_into_a_sequential(tmp_path, suffix):
    torch, safetensors = pytest.importorskip("torch"), pytest.importorskip("safetensors.torch")
    besovcheck.save(SQUARE, path := tmp_path / f"net{suffix}")
    parts = [part for layer in SQUARE.layers for part in (torch.nn.Linear(*layer.shape[::-1]), torch.nn.ReLU())]
    module = torch.nn.Sequential(*parts[:-1]).double()
    module.load_state_dict(torch.load(path) if suffix == ".pt" else safetensors.load_file(path))
    assert module(torch.from_numpy(POINTS)).tolist() == SQUARE.exact(POINTS)


def test_save_returns_what_was_written(tmp_path):
    network = besovcheck.load([([["1/3", "2^-2000"]], [2**60 + 1])])
    assert besovcheck.save(network, tmp_path / "net.json") is network
    assert besovcheck.load(tmp_path / "net.json") == network
    written = besovcheck.save(network, tmp_path / "net.npz")
    assert written == besovcheck.load(tmp_path / "net.npz") != network
    assert written(1, 1) == Fraction(1 / 3) + 2**60


def test_refused_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "net.npz").write_text("old")
    wide = besovcheck.Network((Layer.from_entries((20_000, 20_000), []),))
    for network, cause in ((wide, "past the limit of 1 GiB"), ([([[10**400]], None)], "too large for float64")):
        with pytest.raises(InputError, match=cause):
            besovcheck.save(network, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
