"""Every source other than ONNX and live modules."""

import json
import os
import warnings
import zipfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import besovcheck
from besovcheck import loaders
from besovcheck_reference.errors import InputError

DATA = Path(__file__).parent / "data"
RANDOM = np.random.default_rng(0)


def pairs_of(*sizes):
    shapes = zip(sizes[1:], sizes, strict=False)
    return [(RANDOM.integers(1, 17, shape) / 8 - 1, RANDOM.integers(-8, 9, shape[0]) / 8) for shape in shapes]


def named(pairs, weight="{}.weight", bias="{}.bias", step=2):
    return {
        name.format(step * place): array
        for place, pair in enumerate(pairs)
        for name, array in zip((weight, bias), pair, strict=True)
    }


PAIRS = pairs_of(2, 3, 4, 1)
DEEP = pairs_of(2, *[3] * 11, 1)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_version_1_file_always_opens():
    network = besovcheck.load(DATA / "network-v1.json")
    assert str(network.size) == "L=4 W=3 S=13 B=9007199254740993"
    assert network.exact([[1, "1/2"]]) == [
        [Fraction(1, 3**40) + Fraction(0.1) * 2 + 2**53 + 1 - Fraction(1, 1024)]
    ]


def test_json_saved_on_windows_under_an_accented_upper_case_name(tmp_path):
    text = (DATA / "network-v1.json").read_text().replace("\n", "\r\n")
    (path := tmp_path / "Réseau final.JSON").write_bytes(text.encode("utf-8-sig"))
    assert besovcheck.load(path) == besovcheck.load(DATA / "network-v1.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"layers": [{"weight": [[1]]}', "not valid JSON"),
        ("[]", 'a list "layers"'),
        ('{"layers": []}', "at least one layer"),
        ('{"version": 2, "layers": [{"weight": [[1]], "new": 1}]}', "version 2"),
        ('{"format": "besovcheck.report", "results": []}', "besovcheck.report"),
        ('{"activation": "tanh", "layers": [{"weight": [[1]]}]}', "'activation' cannot be set"),
        ('{"layers": [{"weight": [[1]], "biases": [1]}]}', "unknown key 'biases'"),
        ('{"layers": [{"weight": [[1]], "weight": [[2]]}]}', "same key twice"),
        ('{"layers": [{"weight": [[1]]}, {"weight": [[NaN]]}]}', "layer 2: a weight is NaN"),
        ('{"layers": [{"weight": [[1e999]]}]}', "infinite"),
        ('{"layers": [{"weight": [["1e999999999"]]}]}', "exponent"),
        ('{"layers": [{"weight": [["1/0"]]}]}', "divides by zero"),
        ('{"layers": [{"weight": [[true]]}]}', "real number"),
        ('{"layers": [{"weight": [[null]]}]}', "real number"),
        ('{"layers": [{"weight": [[1], [1, 2]]}]}', "rows of one length"),
        ('{"layers": [{"weight": [[1]], "bias": [1, 2]}]}', "as many biases"),
        ('{"layers": [{"weight": [[1]]}, {"weight": [[1, 2]]}]}', "do not chain"),
        ('{"layers": [{"shape": [1, 1000000000000], "entries": []}]}', "each side"),
        ('{"layers": [{"shape": [1, 1], "entries": [[0, -1, 1]]}]}', "column index is outside"),
        ('{"layers": [{"shape": [1, 1], "entries": [[0.5, 0, 1]]}]}', "must be an integer"),
        ('{"layers": [{"shape": [1, 1], "entries": [[0, 0, 1], [0, 0, 1]]}]}', "given twice"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_bad_json(tmp_path, text, cause):
    (path := tmp_path / "net.json").write_text(text)
    with pytest.raises(InputError, match=f"net.json: .*{cause}"):
        besovcheck.load(path)


def test_json_from_a_language_without_integers(tmp_path):
    (path := tmp_path / "net.json").write_text('{"layers": [{"shape": [1.0, 2.0], "entries": [[0.0, 1.0, 3.0]]}]}')
    assert besovcheck.load(path)(1, 2) == 6


def test_json_may_carry_a_description(tmp_path):
    document = {"about": {"weight": "light", "entries": 3}, "layers": [{"weight": [[2]]}]}
    (path := tmp_path / "net.json").write_text(json.dumps(document))
    network, notes = loaders.read(path)
    assert (network(1), notes) == (2, ("These keys were ignored: 'about'.",))


def test_bad_paths(tmp_path):
    (tmp_path / "net.h5").write_text("?")
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate(loaders.MAX_FILE_BYTES + 1)
    for name, cause in {
        "no.json": "No such file",
        "": "folder",
        "net.h5": r"\.onnx",
        "huge.onnx": "limit",
    }.items():
        with pytest.raises(InputError, match=cause):
            besovcheck.load(tmp_path / name)


def test_pairs_of_any_array_type(torch):
    wanted = besovcheck.load([(weight.tolist(), bias.tolist()) for weight, bias in PAIRS])
    for kind in (np.float16, np.longdouble, scipy.sparse.csc_array, lambda array: torch.tensor(array).to_sparse()):
        assert besovcheck.load((kind(weight), torch.tensor(bias).bfloat16()) for weight, bias in PAIRS) == wanted
    assert besovcheck.load([(np.array([[2**62 + 1]]), np.array([0.5]))])(1) == 2**62 + Fraction(3, 2)


@pytest.mark.parametrize(
    ("source", "cause"),
    [(None, "NoneType"), (np.eye(2), "ndarray"), ([np.eye(2)], "pair"), ([(np.eye(2) * 1j, None)], "real number")],
)
def test_bad_objects(source, cause):
    with pytest.raises(InputError, match=cause):
        besovcheck.load(source)


@pytest.mark.parametrize(
    "tensors",
    [
        named(DEEP),
        dict(sorted(named(DEEP).items())),
        named(DEEP, "module._orig_mod.net.{}.weight", "module._orig_mod.net.{}.bias"),
        named(DEEP, "layers.{}.weight", "layers.{}.bias", step=1),
        named(DEEP, "fc{}.weight", "fc{}.bias"),
        named(DEEP, "W{}", "b{}"),
        named([(weight, bias[:, None]) for weight, bias in DEEP], "W{}", "b{}"),
        named([(weight.T, bias[None]) for weight, bias in DEEP], "W{}", "b{}"),
        named([(weight.T, bias) for weight, bias in DEEP], "W_{}", "b_{}"),
        named([(weight.T, bias) for weight, bias in DEEP], "dense_{}/kernel:0", "dense_{}/bias:0"),
        {f"arr_{place}": array for place, array in enumerate(array for pair in DEEP for array in pair)},
        {f"arr_{place}": array for place, array in enumerate(pair[part] for part in (0, 1) for pair in DEEP)},
        named(DEEP[-1:], "out.weight", "out.bias") | named(DEEP[:-1], "hidden.{}.weight", "hidden.{}.bias"),
    ],
)
def test_names_and_layouts(tmp_path, tensors):
    safetensors = pytest.importorskip("safetensors.numpy")
    np.savez(tmp_path / "net.npz", **tensors)
    safetensors.save_file({name: array.copy("C") for name, array in tensors.items()}, tmp_path / "net.safetensors")
    for source in (tensors, tmp_path / "net.npz", tmp_path / "net.safetensors"):
        network, notes = loaders.read(source)
        assert network == besovcheck.load(DEEP)
        assert "assumed a plain stack" in notes[0]


SQUARE = np.array([[1.0, 2], [3, 4]])


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        ({}, "no tensors"),
        ({"arr_0": SQUARE, "arr_1": np.ones(2)}, "layout is ambiguous"),
        ({"W1": SQUARE, "W2": SQUARE}, "layout is ambiguous"),
        ({"arr_0": np.ones(2), "arr_1": SQUARE, "arr_2": np.ones(2)}, "'arr_0'.*follows none"),
        ({"0.weight": SQUARE, "1.weight": SQUARE, "3.weight": SQUARE}, "not between '0' and '1'"),
        ({"0.weight": SQUARE, "1.weight": np.ones(1), "2.weight": SQUARE}, "'1' has no weight matrix"),
        ({"0.weight": SQUARE, "1.running_mean": np.ones(2)}, "'1.running_mean' is neither"),
        ({"0.weight_v": SQUARE, "0.weight_g": SQUARE}, "is neither"),
        ({"0.weight": SQUARE, "module.0.weight": SQUARE}, "second weight"),
        ({"0.weight": SQUARE, "2.weight": np.ones((1, 3))}, "do not chain"),
        ({"0.weight": SQUARE * np.nan}, "layer '0': a weight is NaN"),
        ({"0.weight_orig": SQUARE, "0.weight_mask": SQUARE}, "0 or 1"),
        ({"0.weight": np.array([[None]])}, "pickled objects"),
    ],
)
def test_unclear_tensors_are_refused(tmp_path, tensors, cause):
    np.savez(tmp_path / "net.npz", **tensors)
    with pytest.raises(InputError, match=cause):
        besovcheck.load(tmp_path / "net.npz")


def test_safetensors_keeps_no_order_and_holds_bfloat16(tmp_path, torch):
    from safetensors.torch import save_file

    tensors = {"up.weight": torch.randn(3, 1).bfloat16(), "down.weight": torch.randn(1, 3).bfloat16()}
    save_file(tensors, path := tmp_path / "net.safetensors")
    with pytest.raises(InputError, match="order of the layers is ambiguous"):
        besovcheck.load(path)
    save_file(dict(zip(("hidden.weight", "out.weight"), tensors.values(), strict=True)), path)
    assert besovcheck.load(path) == besovcheck.load(tensors)


@pytest.mark.parametrize("zipped", [True, False])
def test_pruned_checkpoint_agrees_with_its_module(tmp_path, torch, zipped):
    from torch.nn.utils import prune

    module = besovcheck.load(PAIRS).to_torch()
    prune.l1_unstructured(module[2], "weight", 0.5)
    prune.l1_unstructured(module[2], "bias", 0.5)
    # Adam's own import is slow, so its state is spelt out.
    optimizer = {"state": {0: {"exp_avg": torch.ones(3, 2)}}, "param_groups": []}
    checkpoint = {"epoch": 3, "loss": torch.tensor(0.5), "model": module.state_dict(), "optimizer": optimizer}
    torch.save(checkpoint, path := tmp_path / "épreuve.PTH", _use_new_zipfile_serialization=zipped)
    x = torch.tensor([[0.5, -0.25], [1, 2]]).double()
    network, notes = loaders.read(path)
    assert network.exact(x.tolist()) == module(x).tolist()
    assert network == besovcheck.load(module)
    assert "checkpoint['model']" in notes[0]
    with pytest.raises(InputError, match=r"several sets of weights: \['model'\], \['ema'\]"):
        besovcheck.load({**checkpoint, "ema": module.state_dict()})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["a pickled module", "TorchScript", "an exported program"])
def test_files_with_code_are_refused_with_a_line_that_works(tmp_path, monkeypatch, torch, kind):
    monkeypatch.chdir(tmp_path)
    module, x = besovcheck.load(PAIRS).to_torch(), torch.ones(1, 2).double()
    name = "net.pt2" if "exported" in kind else "net.pt"
    if kind == "TorchScript":
        torch.jit.trace(module, x).save(name)
    elif kind == "a pickled module":
        torch.save(module, name)
    else:
        torch.export.save(torch.export.export(module, (x,)), name)
    with pytest.raises(InputError, match=kind) as refusal:
        besovcheck.load(name)
    exec(str(refusal.value).partition("re-save it with ")[2].partition(";")[0], {"torch": torch})
    assert besovcheck.load("weights.pt") == besovcheck.load(PAIRS)


def test_no_code_runs_from_a_file(tmp_path, torch):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"0.weight": MakesFolder()}, tmp_path / "net.pt")
    np.savez(tmp_path / "net.npz", np.array([MakesFolder()]))
    for name in ("net.pt", "net.npz"):
        with pytest.raises(InputError, match="can run code"):
            besovcheck.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_archive_that_unpacks_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "net.npz", "w") as archive:
        archive.writestr("arr_0.npy", "")
        archive.filelist[0].file_size = loaders.MAX_FILE_BYTES + 1
    with pytest.raises(InputError, match="past the limit"):
        besovcheck.load(tmp_path / "net.npz")


def test_nnet_clips_and_normalises():
    network, notes = loaders.read(DATA / "small.nnet")
    points = RANDOM.integers(-40, 41, (50, 2)) / 8
    inner = (points.clip([-1, 0], [2, 4]) - [0.5, 2]) / [2, 4]
    hidden = np.maximum(inner @ np.array([[1, -2], [0.5, 0.25], [-3, 0]]).T + [0.125, 0, -0.5], 0)
    assert network.exact(points) == ((hidden @ [[2], [-1], [0.75]] + 1.5) * 8 - 3).tolist()
    assert len(notes) == 2


def test_nnet_without_normalisation_keeps_its_size(tmp_path):
    lines = ["1,1,1,1", "1,1", "0", "-3.4028234663852886e+38", "inf", "0,0", "1,1", "0.1", "0"]
    (tmp_path / "net.nnet").write_text("\r\n".join(lines))
    assert loaders.read(tmp_path / "net.nnet") == (besovcheck.load([([[0.1]], None)]), ())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1.5,\n", "", "ends before a bias of layer 2"),
        ("1.5,\n", "1.", "cut short"),
        ("1.5,\n", "1.5,\n2,\n", "after the last layer"),
        ("0.5,0.25,", "0,5,0,25,", "line 10 should be a row of weights"),
        ("0.125", "nan", "NaN"),
        ("2,4,8,", "2,0,8,", "range other than 0"),
        ("2,3,1,", "2,3,2,", "do not go from 2 inputs to 1 outputs"),
    ],
)
def test_bad_nnet(tmp_path, old, new, cause):
    (tmp_path / "net.nnet").write_text((DATA / "small.nnet").read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        besovcheck.load(tmp_path / "net.nnet")


def fitted(kind, **options):
    model = kind(hidden_layer_sizes=(3, 4), max_iter=1, random_state=0, **options)
    with warnings.catch_warnings(action="ignore"):
        model.fit([[0, 0], [1, 1]], [0, 1])
    model.coefs_, model.intercepts_ = [weight.T for weight, _ in PAIRS], [bias for _, bias in PAIRS]
    return model


def test_scikit_learn():
    mlp = pytest.importorskip("sklearn.neural_network")
    points = RANDOM.integers(-40, 41, (50, 2)) / 8
    for activation in ("relu", "identity"):
        model = fitted(mlp.MLPRegressor, activation=activation)
        assert besovcheck.load(model).exact(points) == model.predict(points)[:, None].tolist()
    network, notes = loaders.read(model := fitted(mlp.MLPClassifier))
    assert [score > 0 for [score] in network.exact(points)] == model.predict(points).tolist()
    assert "before its logistic" in notes[0]

    class Shifted(mlp.MLPRegressor):
        def predict(self, x):
            return super().predict(x) + 1

    refused = {
        "'tanh' is not piecewise linear": fitted(mlp.MLPRegressor, activation="tanh"),
        "'exp' is not piecewise linear": fitted(mlp.MLPRegressor, loss="poisson"),
        "not fitted": mlp.MLPRegressor(),
        "overrides predict": fitted(Shifted),
        "not BernoulliRBM": mlp.BernoulliRBM(),
    }
    for cause, model in refused.items():
        with pytest.raises(InputError, match=cause):
            besovcheck.load(model)
