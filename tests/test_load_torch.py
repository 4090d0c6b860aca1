"""Live modules against torch itself. Weights and points are short binary fractions, so floats are exact."""

import copy
import random
from fractions import Fraction

import pytest

import besovcheck
from besovcheck.loaders.lowering.circuit import LOWERED
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.layer import Layer

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional
RANDOM = torch.Generator().manual_seed(0)


def eighths(*shape):
    return torch.randint(-16, 17, shape, generator=RANDOM).double() / 8


def filled(module):
    for parameter in module.double().parameters():
        parameter.data = eighths(*parameter.shape)
    return module


class Custom(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.a, self.b, self.function = nn.Linear(3, 3), nn.Linear(3, 3, bias=False), function
        filled(self)

    def forward(self, x):
        return self.function(self, x)


def assert_agrees(module, network=None):
    network = network or besovcheck.load(module)
    x = eighths(30, network.inputs)
    assert network.exact(x.tolist()) == module(x.clone()).reshape(30, -1).tolist()


def written_in_place(m, x):
    out = torch.empty(len(x), 4, dtype=x.dtype)
    view = out[:, 1:]
    out[:, 0] = 0.5
    view[:] = m.a(x)
    out[:, 2].relu_()
    out += x[:, :1]
    out[:, [0, 1]] = out[:, [1, 0]]
    x.mul_(2)
    return view - x


def accumulated(m, x):
    total = torch.zeros_like(x[:, 0])
    for step in range(4):
        x = 2 * F.relu(x) - 4 * F.relu(x - 0.5)
        total -= x[:, step % 3] / 4**step
    return total


FORWARDS = [
    written_in_place,
    accumulated,
    lambda m, x: m.b(torch.relu(m.a(x))) + x,
    lambda m, x: m.a(m.b(m.a(x).relu()).relu()),
    lambda m, x: m.b(m.a(x)),
    lambda m, x: m.a(x).clamp(0, 1) + x.clamp(min=0.25) - x.clamp(max=-1) + x.clip(1, -1),
    lambda m, x: torch.clamp(m.a(x), x, m.b(x)) + x.clamp_min(0) + x.clamp_max(m.a.bias),
    lambda m, x: abs(m.a(x)) - F.leaky_relu(x, 0.25) + F.relu6(4 * x) + F.hardtanh(x) + F.softshrink(x),
    lambda m, x: F.prelu(x, m.a.bias) + F.threshold(x, 0.5, 0.5) + F.hardsigmoid(3 * x),
    lambda m, x: torch.maximum(m.a(x), x) - torch.min(x, m.b(x)) + torch.max(x, torch.zeros_like(x)),
    lambda m, x: torch.fmax(m.a(x), x) - torch.fmin(x, m.b(x)),
    lambda m, x: m.a(x).max(1).values - x.amin(1) + x.sum(-1) + x[:, :2].mean(1) + x.amax(1) + x.min(1)[0],
    lambda m, x: torch.cat([x, m.a(x).relu(), torch.ones(len(x), 1)], 1),
    lambda m, x: torch.stack(x.unbind(1)[::-1], -1) + x.flip(1) * 2 + x.roll(1, 1) * 4 + x[:, [2, 0, 0]] * 8,
    lambda m, x: F.pad(x, (1, 2), value=0.5) + x.repeat(1, 2) + x.cumsum(1).repeat_interleave(2, 1),
    lambda m, x: torch.where(torch.tensor([True, False, True]), x, m.a(x)).masked_fill(m.a.bias > 0, 2.0),
    lambda m, x: (m.a.weight @ x.T).T + x @ m.b.weight + torch.einsum("ij,nj->ni", m.a.weight, x),
    lambda m, x: x @ m.a.bias + torch.addmv(x[:, 0], x, m.a.bias, beta=2, alpha=0.5),
    lambda m, x: m.a(x[:, None, :].expand(-1, 2, -1)).transpose(1, 2).reshape(len(x), -1),
    lambda m, x: torch.add(1 - x, -x, alpha=0.5) / 4 + torch.sub(x, m.a.bias, alpha=2) ** 1,
    lambda m, x: F.linear(x, m.a.weight * m.b.weight, m.a.bias.abs()).double().detach().data.contiguous(),
    lambda m, x: sum(part * weight for part, weight in zip(x.chunk(3, 1), (1, 2, 4), strict=True)),
    lambda m, x: F.dropout(m.a(x), training=False),
    torch.inference_mode()(lambda m, x: m.a(x).T.reshape(3, -1).T.contiguous().relu_()),
]


@pytest.mark.parametrize("forward", FORWARDS)
def test_custom_forward_agrees_with_torch(forward):
    assert_agrees(Custom(forward))


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
def test_plain_stack_keeps_its_size(dtype):
    relu = nn.ReLU(inplace=True)
    first, second, third = nn.Linear(2, 5), nn.Linear(5, 5, bias=False), nn.Linear(5, 1)
    module = nn.Sequential(nn.Flatten(), nn.Sequential(first, relu), nn.Dropout(), second, relu, relu, third)
    first.weight.data[0], third.weight.data[0, 1] = 0, 0
    second.weight.data[1, 1] = 2.0**-24
    network = besovcheck.load(module.to(dtype).eval())
    assert network == besovcheck.load([(layer.weight, layer.bias) for layer in (first, second, third)])
    assert network.notes == ()
    assert network.size.nonzeros == sum(int(part.count_nonzero()) for part in module.parameters())


class Bare(nn.Module):
    def __init__(self, forward):
        super().__init__()
        self.forward = forward


def test_scalars_that_the_onnx_exporter_drops_are_kept():
    network = besovcheck.load(Bare(lambda x: (x + 2.0**-30) * (1 + 2.0**-20) / 3 + 0.1))
    assert network(1) == (1 + Fraction(1, 2**30)) * (1 + Fraction(1, 2**20)) / 3 + Fraction(0.1)
    assert network.notes[0] == LOWERED


def test_number_of_inputs():
    assert besovcheck.load(Bare(lambda x: x[:, 0] - x[:, 4])).inputs == 5
    assert besovcheck.load(Bare(lambda x: x.sum(1)), inputs=7)(*range(7)) == 21
    assert besovcheck.load(Bare(lambda x: x[0].relu() - x[1]))(3, 1) == 2
    assert besovcheck.load(Bare(lambda x: x.diagonal().sum()), inputs=(2, 2))(1, 2, 3, 4) == 5
    assert besovcheck.load(Custom(lambda m, x: m.a(torch.cat([x, x, -x], 1)))).inputs == 1
    with pytest.raises(InputError, match=r"none of the inputs tried.*cannot be multiplied"):
        besovcheck.load(nn.Linear(3, 1), inputs=2)


def test_hooks_and_overrides_are_part_of_the_function():
    from torch.nn.utils import prune

    class Doubling(nn.Linear):
        def forward(self, x):
            return 2 * super().forward(x)

    module = filled(nn.Sequential(nn.Linear(2, 4), nn.ReLU(), Doubling(4, 1)))
    prune.l1_unstructured(module[0], "weight", 0.5)
    module[1].register_forward_hook(lambda _, inputs, output: output + 0.25)
    module.register_forward_pre_hook(lambda _, inputs: -inputs[0])
    assert_agrees(module)
    assert_agrees(nn.DataParallel(module))


def test_batch_norm_in_eval_mode():
    module = filled(nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2, eps=0.25), nn.ReLU(), nn.Linear(2, 1))).eval()
    module[1].running_mean, module[1].running_var = eighths(2), torch.tensor([0.75, 3.75]).double()
    assert_agrees(module)


def test_dense_maps_without_a_relu_between_are_merged():
    module = filled(nn.Sequential(nn.Linear(30, 40), nn.Linear(40, 30)))
    assert_agrees(module)
    assert besovcheck.load(module).size.depth == 1


def test_sparse_layers():
    wide = Layer.from_entries((3000, 3000), [(at, 2999 - at, 0.5) for at in range(3000)])
    network = besovcheck.Network((wide, Layer.from_entries((1, 3000), [(0, 7, 3)], [1])))
    assert besovcheck.load(network.to_torch()) == network


def swallowing(m, x):
    try:
        return torch.tanh(x)
    except Exception:
        return x


@pytest.mark.parametrize(
    ("forward", "cause"),
    [
        (lambda m, x: torch.tanh(x), "operator tanh: it is not piecewise linear"),
        (swallowing, "operator tanh"),
        (lambda m, x: x * m.a(x), "multiplies two values"),
        (lambda m, x: x**2, "power"),
        (lambda m, x: x if x.sum() > 0 else -x, "operator gt"),
        (lambda m, x: x if x[0, 0] else -x, "reads the values of its input"),
        (lambda m, x: x * float(x[0, 0]), "reads the values of its input"),
        (lambda m, x: x if x.numpy().max() > 100 else -x, "reads the values of its input"),
        (lambda m, x: x if x.tolist()[0][0] > 100 else -x, "reads the values of its input"),
        (lambda m, x: x + torch.tensor([x[0, 0]]), "reads the values of its input"),
        (lambda m, x: x.gather(1, x.max(1, keepdim=True).indices), "index that depends on the input"),
        (lambda m, x: x.max(1).indices.double(), "index that depends on the input"),
        (lambda m, x: x.float().double(), "rounds a computed value"),
        (lambda m, x: x.long(), "rounds a computed value"),
        (lambda m, x: torch.zeros(x.shape).copy_(x), "rounds a computed value"),
        (lambda m, x: x.view(torch.int64), "operator view"),
        (lambda m, x: x // 2, "floor_divide"),
        (lambda m, x: torch.div(x, 2, rounding_mode="floor"), "rounds a quotient"),
        (lambda m, x: F.threshold(x, 0.5, 0), "jumps"),
        (lambda m, x: F.dropout(x), r"random numbers.*\.eval\(\)"),
        (lambda m, x: x + random.random(), "two runs of forward"),
        (lambda m, x: x / len(x), "two runs of forward"),
        (lambda m, x: x - x.mean(0), "other rows of the batch"),
        (lambda m, x: x + torch.empty_like(x), "NaN"),
        (lambda m, x: x + float("inf"), "infinite"),
        (lambda m, x: m.a.bias.add_(x[0]), "own state"),
        (lambda m, x: {"y": x}, "must return a dense tensor"),
    ],
)
def test_refusal_names_the_cause(forward, cause):
    with pytest.raises(InputError, match=cause):
        besovcheck.load(Custom(forward))


@pytest.mark.parametrize("norm", [nn.BatchNorm1d(2), nn.BatchNorm1d(2, track_running_stats=False).eval()])
def test_batch_statistics_are_refused_and_the_module_is_left_alone(norm):
    module = nn.Sequential(nn.Linear(2, 2), norm)
    before, seed = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    with pytest.raises(InputError, match=r"\.eval\(\)"):
        besovcheck.load(module)
    assert all(torch.equal(before[name], tensor) for name, tensor in module.state_dict().items())
    assert torch.equal(seed, torch.get_rng_state())


def test_modules_without_values_are_refused():
    for module in (nn.LazyLinear(1), nn.Linear(1, 1, device="meta")):
        with pytest.raises(InputError, match="no values yet"):
            besovcheck.load(module)
