"""Verdicts on a network with batch normalisation are about its true, irrational function."""

import random
from fractions import Fraction

import mpmath
import pytest

import besovcheck
from besovcheck.loaders.inexact import slack_of

torch = pytest.importorskip("torch")
nn = torch.nn


def over_root_two():
    """x/√2. The loader's factor is a little smaller."""
    module = nn.Sequential(nn.BatchNorm1d(1, eps=1.0)).double().eval()
    network = besovcheck.load(module, 1)
    assert network(1) ** 2 < Fraction(1, 2)
    return network


def verdict(network, *target, **options):
    return str(besovcheck.certify(network, *target, timeout=10, **options)["error"].verdict)


def test_the_rounded_factor_is_not_taken_for_the_true_one():
    network = over_root_two()
    factor = network(1)
    assert verdict(network, "polynomial", "0", eps=factor, domain="0:1") == "undecided"
    assert verdict(network, "polynomial", f"{factor}*x", eps=0, domain="0:1") == "undecided"
    assert verdict(network, "polynomial", f"{factor}*x", eps=1, domain="0:inf") == "undecided"
    assert verdict(network, "polynomial", f"{factor}*x", eps=1, domain="0:2^400") == "undecided"
    assert verdict([([[factor]], None)], "network", network, eps=0, domain="0:1") == "undecided"


def test_the_rounded_factor_refutes_nothing_that_is_true():
    network = over_root_two()
    with mpmath.workprec(600):
        closer = Fraction(int(mpmath.sqrt(0.5) * 2**500), 2**500)
    assert verdict(network, "polynomial", f"{closer}*x", eps="2^-499", domain="0:1") == "undecided"


def test_ordinary_questions_are_still_decided():
    network = over_root_two()
    result = besovcheck.certify(network, "polynomial", "0", width="1e-20", domain="0:1")["error"]
    assert str(result.verdict) == "proved"
    assert result.lower**2 < Fraction(1, 2) < result.upper**2
    assert verdict(network, "polynomial", "0", eps="0.7072", domain="0:1") == "proved"
    assert verdict(network, "polynomial", "0", eps="0.7071", domain="0:1") == "refuted"
    report = besovcheck.certify(network, "bspline", degree=1, eps="0.1")
    assert [str(result.verdict) for result in report.results[:2]] == ["refuted", "refuted"]


def true_outputs(layers, point):
    values = [mpmath.mpf(x) for x in point]
    for layer in layers:
        if isinstance(layer, nn.Linear):
            rows = zip(layer.weight.tolist(), layer.bias.tolist(), strict=True)
            values = [mpmath.fdot(row, values) + bias for row, bias in rows]
        elif isinstance(layer, nn.BatchNorm1d):
            parts = (part.tolist() for part in (layer.running_mean, layer.running_var, layer.weight, layer.bias))
            values = [
                (x - mean) / mpmath.sqrt(mpmath.mpf(variance) + layer.eps) * scale + shift
                for x, mean, variance, scale, shift in zip(values, *parts, strict=True)
            ]
        else:
            values = [max(x, getattr(layer, "negative_slope", 0) * x) for x in values]
    return values


class Skipping(nn.Sequential):
    def forward(self, x):
        early = self[1](self[0](x))
        return 2**40 * early[:, :1] + super().forward(x)


@pytest.mark.parametrize("kind", [nn.Sequential, Skipping])
@pytest.mark.parametrize("activation", [nn.ReLU(), nn.LeakyReLU(0.25), nn.LeakyReLU(1.0)], ids=str)
def test_the_slack_holds_through_later_layers(kind, activation):
    rng = random.Random(0)
    layers = [nn.Linear(2, 12), nn.BatchNorm1d(12), activation, nn.Linear(12, 12), nn.Linear(12, 12)]
    module = kind(*layers, activation, nn.BatchNorm1d(12), nn.Linear(12, 1)).double().eval()
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            low, high = (1, 2) if "var" in name else (-100, 100)
            tensor.view(-1)[:] = torch.tensor([rng.uniform(low, high) for _ in range(tensor.numel())])
    network = besovcheck.load(module)
    assert 0 < slack_of(network) < 2**-60
    with mpmath.workprec(600):
        for size in (1, 1, 1000, 2**100):
            point = [rng.uniform(-size, size) for _ in range(2)]
            [wanted] = true_outputs(module, point)
            wanted += 2**40 * true_outputs(layers[:2], point)[0] * (kind is Skipping)
            found = network(*point)
            assert abs(wanted * found.denominator - found.numerator) / found.denominator <= float(
                slack_of(network) * (1 + size)
            )
