"""The ONNX loader against onnxruntime. Weights and points are short binary fractions, so floats are exact."""

from fractions import Fraction

import numpy as np
import pytest

import besovcheck
from besovcheck.loaders.lowering.circuit import LOWERED
from besovcheck.loaders.onnx_graph.operators import OPERATORS
from besovcheck_reference.errors import InputError

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
RANDOM = np.random.default_rng(0)


def eighths(*shape):
    return np.asarray(RANDOM.integers(-16, 17, shape) / 8, np.float32)


STORED = {
    "W": eighths(4, 3),
    "V": eighths(4, 2),
    "U": eighths(3, 3),
    "b": eighths(4),
    "c": eighths(3),
    "half": np.float32(0.5),
    "low": np.float32(-0.25),
    "var": np.float32([0.75, 3.75, 0]),
    **{f"i{n}".replace("-", "m"): np.int64([n]) for n in (-100, -2, -1, 0, 1, 2, 3, 100)},
    "s0": np.int64(0),
    "s2": np.int64(2),
    "picks": np.int64([[2, 0], [-1, 1]]),
    "sizes": np.int64([1, 2]),
    "flat": np.int64([0, -1]),
}


def model_of(body, inputs="float[N,3] x", opset=18, outputs="float y", **stored):
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": {opset}]> graph ({inputs}) => ({outputs}) {{ {body} }}'
    )
    used = {name for node in model.graph.node for name in node.input}
    for name, array in {**STORED, **stored}.items():
        if name in used:
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return model


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(model):
        (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
        return besovcheck.load(tmp_path / "net.onnx")

    return saved_and_loaded


def assert_agrees(network, model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    for _ in range(20):
        feed = {
            given.name: eighths(*(side if isinstance(side, int) else 1 for side in given.shape))
            for given in session.get_inputs()
        }
        point, wanted = (
            np.concatenate(list(map(np.ravel, part))) for part in (feed.values(), session.run(None, feed))
        )
        assert network.exact([point.tolist()]) == [wanted.tolist()]


GRAPHS = [
    ("h = Gemm<transB=1>(x, W, b) r = Relu(h) y = Gemm(r, V)", {}),
    ("h = Gemm<transB=1>(x, W, b) r = Relu(h) y = MatMul(r, V)", {"opset": 8}),
    ("y = Gemm<transB=1, alpha=0.25, beta=-2.0>(x, W, b)", {}),
    ("y = Gemm<transA=1, transB=1>(x, W, half)", {"inputs": "float[3,N] x"}),
    ("y = Gemm<transB=1>(W, x)", {"inputs": "float[1,3] x"}),
    ("y = Gemm(x, U, x)", {}),
    ("y = MatMul(W, x)", {"inputs": "float[3] x"}),
    ("y = MatMul(W, x)", {"inputs": "float[3,1] x"}),
    ("y = MatMul(W, x)", {"inputs": "float[N,3,1] x"}),
    ("y = MatMul(x, c)", {}),
    ("y = MatMul(x, c)", {"inputs": "float[3] x"}),
    ("y = MatMul(x, U)", {"inputs": "float[N,2,3] x"}),
    ("f = Flatten(x) y = MatMul(f, U)", {"inputs": "float[1,1,1,3] x"}),
    ("y = Flatten<axis=-1>(x)", {"inputs": "float[1,2,3] x"}),
    ("h = MatMul(x, U) y = MatMul(h, U)", {}),
    ("t = Transpose(W) p = MatMul(U, t) y = MatMul(x, p)", {}),
    ("h = MatMul(x, U) r = Relu(h) s = Add(r, x) q = Relu(s) t = Sub(q, s) y = Relu(t)", {}),
    ("s = Sub(c, x) m = Mul(c, s) d = Div(m, half) y = Neg(d)", {}),
    ("y = LeakyRelu<alpha=0.125>(x)", {}),
    ("y = PRelu(x, c)", {}),
    ("y = Abs(x)", {}),
    ("y = HardSigmoid<alpha=0.5>(x)", {}),
    ("y = Clip(x, low, half)", {}),
    ("y = Clip(x, half, low)", {}),
    ('y = Clip(x, "", half)', {}),
    ("y = Clip(x, low)", {}),
    ("y = Clip<min=-0.5>(x)", {"opset": 9}),
    ("y = Clip<min=-0.5, max=1.0>(x)", {"opset": 9}),
    ("h = MatMul(x, U) a = Abs(h) m = Max(x, a, c) y = Min(half, m, h)", {}),
    ("s = Sum(x, x, c) y = Mean(s, x)", {}),
    ("r = Relu(x) y = Concat<axis=-1>(x, r)", {}),
    ("y = Gather<axis=1>(x, picks)", {}),
    ("y = Gather(x, s2)", {"inputs": "float[3] x"}),
    ("y = Slice(x, i1, i100, i1)", {}),
    ("y = Slice(x, im1, im100, im1, im2)", {}),
    ("y = Slice(x, im100, im100, im1, im1)", {}),
    ("y = Slice<starts=[0], ends=[-1], axes=[1]>(x)", {"opset": 9}),
    ("p, q = Split<axis=1>(x, sizes) y = Sub(q, p)", {}),
    ("p, q = Split<axis=1, num_outputs=2>(x) y = Sub(q, p)", {}),
    ("p, q = Split<axis=1, split=[2,1]>(x) y = Sub(q, p)", {"opset": 11}),
    ("p, q, r = Split<axis=1>(x) y = Max(r, p)", {"opset": 13}),
    ("u = Unsqueeze(x, im1) t = Transpose<perm=[0,2,1]>(u) y = Squeeze(t, i1)", {}),
    ("u = Unsqueeze<axes=[1,3]>(x) s = Squeeze(u) y = Identity(s)", {"opset": 11}),
    ("y = Reshape(x, flat)", {"inputs": "float[N,2,3] x"}),
    ("y = Reshape(x, i3)", {}),
    ("s = Shape(x) n = Gather(s, s0) u = Unsqueeze(n, i0) t = Concat<axis=0>(u, im1) y = Reshape(x, t)", {}),
    ("s = Shape<start=1>(x) a = Add(s, i2) d = Div(a, im2) y = Slice(x, d, i100, i1)", {}),
    ("n = Size(c) f = Cast<to=1>(n) y = Mul(x, f)", {}),
    ("k = CastLike(s2, x) d = Cast<to=1>(x) m = Mul(d, k) y = Cast<to=11>(m)", {"outputs": "double y"}),
    ("k = Constant<value=float[3] {1, 2, 4}>() j = Constant<value_float=0.5>() m = Mul(x, k) y = Add(m, j)", {}),
    ("s = Shape(x) z = ConstantOfShape<value=float[1] {0.5}>(s) y = Max(z, x)", {}),
    ("s = Shape(x) e = Expand(c, s) y = Concat<axis=1>(e, x)", {}),
    ("y = Tile(x, sizes)", {}),
    ("e = Equal(var, zero) y = Where(e, c, x)", {"zero": np.float32(0)}),
    ("y = Pad(x, sizes, half, im1)", {}),
    ("y = Pad<pads=[0,2,0,1], value=3.0>(x)", {"opset": 9}),
    ("p = Pow(half, s2) y = Mul(x, p)", {}),
    ("y = Dropout(x)", {}),
    ("y = BatchNormalization<epsilon=0.25>(x, c, c, c, var)", {}),
    ("y = BatchNormalization<epsilon=0.25>(x, c, c, c, var)", {"inputs": "float[N,3,2] x", "opset": 9}),
    ("y = ReduceSum(x, i1)", {}),
    ("y = ReduceSum<noop_with_empty_axes=1>(x)", {}),
    ("y = ReduceSum<keepdims=0>(x)", {"inputs": "float[2,3] x"}),
    ("y = ReduceMean<axes=[1], keepdims=0>(x)", {"inputs": "float[N,4] x", "opset": 13}),
    ("y = ReduceMax(x, im1)", {"inputs": "float[N,5] x"}),
    ("y = ReduceMin<axes=[1,2]>(x)", {"inputs": "float[N,2,3] x", "opset": 12}),
    ("y = ReduceL1(x, i1)", {}),
    ("r = Relu(z) y = Sub(x, r)", {"inputs": "float[N,3] x, float[N,1] z"}),
    ("y = Relu(x) z = Abs(x) unused = Tanh(x)", {"outputs": "float y, float z"}),
    ("y = Relu(x)", {"inputs": "float[N] x"}),
    ("y = Relu(x)", {"inputs": "float x"}),
]


@pytest.mark.parametrize(("body", "options"), GRAPHS)
def test_graph_agrees_with_onnxruntime(load, body, options):
    model = model_of(body, **options)
    assert_agrees(load(model), model)


def test_every_operator_is_compared():
    compared = {node.op_type for body, options in GRAPHS for node in model_of(body, **options).graph.node}
    assert compared >= OPERATORS.keys()


def test_gemm_with_transposed_weight(load):
    model = model_of("y = Gemm<transB=1>(x, W)", "float[N,2] x", W=np.float32([[1, 2], [3, 4]]))
    assert load(model).exact([[1, 0]]) == [[1, 3]]


@pytest.mark.parametrize("kind", ["double", "float", "float16", "bfloat16"])
def test_plain_stack_keeps_its_size_with_tiny_weights_and_dead_units(load, kind):
    dtype = onnx.helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, kind.upper()))
    tiny = {"double": 2.0**-1074, "float": 2.0**-149, "float16": 2.0**-24, "bfloat16": 2.0**-133}[kind]
    pairs = [([[tiny, 0], [0, 0], [3, -1]], [0, 0.5, -7]), ([[1, 0, 0]], [tiny])]
    stored = {
        name: np.array(part, float).astype(dtype)
        for name, part in zip(("W", "b", "V", "c"), (*pairs[0], *pairs[1]), strict=True)
    }
    body = "h = Gemm<transB=1>(x, W, b) r = Relu(h) t = Transpose(V) m = MatMul(r, t) y = Add(c, m)"
    network = load(model_of(body, f"{kind}[N,2] x", outputs=f"{kind} y", **stored))
    assert network == besovcheck.load(pairs)
    assert network.notes == ()


def test_lowering_is_reported(load):
    assert load(model_of("r = Relu(x) y = Add(r, x)")).notes == (LOWERED,)


def test_default_attributes_are_float32(load):
    assert load(model_of("y = LeakyRelu(x)", "float[1] x"))(-1) == -Fraction(float(np.float32(0.01)))


def test_irrational_batch_normalisation_is_close_and_reported(load):
    one, zero = np.float32([1]), np.float32([0])
    network = load(model_of("y = BatchNormalization<epsilon=1.0>(x, c, b, b, c)", "float[N,1] x", c=one, b=zero))
    assert abs(network(1) ** 2 - Fraction(1, 2)) < Fraction(1, 2**127)
    assert "rounded to 128 bits" in network.notes[0]


def test_initializers_listed_as_inputs_are_weights(load):
    assert load(model_of("y = Gemm<transB=1>(x, W, b)", "float[4,3] W, float[N,3] x, float[4] b")).inputs == 3


def test_local_functions_are_inlined(load):
    model = model_of("y = local.Twice(x)", "float[N,1] x")
    model.opset_import.append(onnx.helper.make_opsetid("local", 1))
    text = '<domain: "local", opset_import: ["": 18]> Twice (a) => (b) { b = Add(a, a) }'
    model.functions.append(onnx.parser.parse_function(text))
    assert load(model)(3) == 6


def test_sparse_initializer(load):
    model = model_of("y = MatMul(x, S)")
    values, places = map(onnx.numpy_helper.from_array, (np.float32([2, 5]), np.int64([1, 4])), "SP")
    model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(values, places, [3, 2]))
    assert load(model).exact([[1, 10, 100]]) == [[500, 2]]


def test_fixed_batch_is_told_from_inputs_that_mix(load):
    assert load(model_of("y = MatMul(x, U)", "float[5,3] x")) == load(model_of("y = MatMul(x, U)"))
    assert load(model_of("y = MatMul(U, x)", "float[3,3] x")).inputs == 9
    assert load(model_of("y = Mul(x, U)", "float[3,1] x", U=np.float32([[1], [2], [1]]))).inputs == 3
    assert load(model_of("y = Add(x, U)", "float[3,3] x")).inputs == 9


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("[squash] y = Tanh(x)", {}, "Tanh at node 'squash' is not piecewise linear"),
        ("[square] y = Mul(x, x)", {}, "Mul at node 'square': it multiplies two values"),
        ("t = Transpose(x) y = MatMul(x, t)", {}, "multiplies two values"),
        ("e = Equal(x, c) y = Where(e, c, x)", {}, "compares computed values"),
        ("n = Size(x) f = Cast<to=1>(n) y = Div(x, f)", {}, "size of the batch"),
        ("y = Div(c, x)", {}, "divides by a value"),
        ("y = Div(x, var)", {}, "divides by zero"),
        ("y = Pow(x, s2)", {}, "power"),
        ("y = Cast<to=10>(x)", {}, "from float to float16 rounds"),
        ("y = Cast<to=7>(x)", {}, "from float to int64 rounds"),
        ("d = Cast<to=11>(x) m = Add(d, d) y = Cast<to=1>(m)", {}, "from double to float rounds"),
        ("y = Cast<to=16>(x)", {"inputs": "float16[N,3] x"}, "from float16 to bfloat16 rounds"),
        ("m = ReduceMean(x, i0) y = Sub(x, m)", {}, "other rows of the batch"),
        ("y = BatchNormalization<training_mode=1>(x, c, c, c, var)", {}, "training mode"),
        ("y = Dropout(x, half, on)", {"on": np.True_}, "training mode"),
        ("y = Clip<min=0.0>(x)", {}, "malformed"),
        ("y = MatMul(x, W)", {}, "cannot be multiplied"),
        ("y = MatMul(x, U)", {"U": np.float32([[1], [np.nan], [0]])}, "'U' holds NaN"),
        ("y = MatMul(x, U)", {"U": np.float32([[1], [np.inf], [0]])}, "infinite"),
        ("y = Add(x, c)", {"c": np.float32([1, -np.inf, 0])}, "infinite"),
        ("y = Add(x, nowhere)", {}, "'nowhere' is used before it is defined"),
        ("y = Relu(x) y = Neg(y)", {}, "defined twice"),
        ("y = Relu(x)", {"inputs": "int64[N,3] x"}, "not a tensor of floats"),
        ("y = Relu(x)", {"inputs": "float[N,M] x"}, "features open"),
        ("y = Relu(x)", {"inputs": "float[100000,100000] x"}, "past the limit"),
        ("y = Expand(x, huge)", {"huge": np.int64([2**40, 1, 1])}, "past the limit"),
        ("y = Relu(x)", {"opset": 6}, "opset is 6"),
        ("y = custom.Relu(x)", {}, "custom.Relu"),
    ],
)
def test_refusal_names_the_cause(load, body, options, cause):
    with pytest.raises(InputError, match=cause):
        load(model_of(body, **options))


def test_weights_that_double_their_length_are_refused(load):
    body = " ".join(f"k{n + 1} = Mul(k{n}, k{n})" for n in range(60)) + " y = Mul(x, k60)"
    with pytest.raises(InputError, match="past the limit"):
        load(model_of(body, k0=np.float32(0.1)))


def test_external_data(tmp_path, load):
    model = model_of("y = Gemm<transB=1>(x, W, b)")
    wanted = load(model)
    (folder := tmp_path / "modèle").mkdir()
    onnx.save(
        model,
        path := folder / "NET.ONNX",
        "protobuf",
        save_as_external_data=True,
        location="w.data",
        size_threshold=0,
    )
    assert besovcheck.load(path) == wanted

    (folder / "w.data").rename(outside := tmp_path / "w.data")
    with pytest.raises(InputError, match=r"'w\.data' is missing"):
        besovcheck.load(path)
    (folder / "w.data").write_bytes(outside.read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        besovcheck.load(path)
    (folder / "link").symlink_to(outside)
    for location in ("../w.data", str(outside), "link"):
        for tensor in model.graph.initializer:
            next(entry for entry in tensor.external_data if entry.key == "location").value = location
        path.write_bytes(model.SerializeToString())
        with pytest.raises(InputError, match="outside the model's folder"):
            besovcheck.load(path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dynamo", [False, True])
def test_both_exporters_of_torch(tmp_path, dynamo):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnxscript")

    class Branching(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.last = torch.nn.Linear(3, 4), torch.nn.Linear(5, 1, bias=False)
            for parameter in self.parameters():
                parameter.data = torch.from_numpy(eighths(*parameter.shape))

        def forward(self, x):
            hidden = self.first(x.view(x.size(0), -1)).clamp(0, 1)
            return self.last(torch.cat([hidden, (x[:, 0] - x[:, 2]).abs().unsqueeze(1)], 1)).squeeze(-1) / 4

    module, x = Branching().eval(), torch.from_numpy(eighths(6, 3))
    torch.onnx.export(module, (x,), tmp_path / "net.onnx", dynamo=dynamo, verbose=False)
    assert besovcheck.load(tmp_path / "net.onnx").exact(x.tolist()) == module(x)[:, None].tolist()
