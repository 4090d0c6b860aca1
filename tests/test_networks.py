"""Networks: their evaluation, and the sizes and float behaviour of the constructions."""

import random
from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import pytest
import torch

from besovcheck.reference import Network, Size, bspline_network, lemma1_bounds, product_bounds, product_network
from besovcheck_properties.targets import TensorBSpline
from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import exact
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.point_evaluation import evaluate_point


def naive(layers, point):
    for depth, (weight, bias) in enumerate(layers):
        point = [max(x, 0) for x in point] if depth else point
        point = [
            sum(w * x for w, x in zip(row, point, strict=True)) + b for row, b in zip(weight, bias, strict=True)
        ]
    return point


@pytest.mark.parametrize("seed", range(20))
def test_exact_evaluation_is_plain_rational_arithmetic(seed):
    rng = random.Random(seed)

    def number():
        scale = Fraction(2) ** rng.choice([0, 0, 0, -1074, 1000, 30])
        return rng.choice([0, 1, -1, Fraction(rng.randint(-99, 99), rng.randint(1, 99))]) * scale

    widths = [rng.randint(1, 5) for _ in range(rng.randint(2, 6))]
    layers = [
        ([[number() for _ in range(before)] for _ in range(after)], [number() for _ in range(after)])
        for before, after in pairwise(widths)
    ]
    points = [[number() for _ in range(widths[0])] for _ in range(150)]
    network, right = Network.from_arrays(layers), [naive(layers, point) for point in points]
    assert network.exact(points) == right
    assert [evaluate_point(network.layers, list(map(Fraction, point))) for point in points[:20]] == right[:20]


def test_a_large_network_is_prepared_only_once_it_has_many_points():
    network = Network.from_arrays([(np.ones((2**15, 1)), -np.ones(2**15)), (np.ones((1, 2**15)), [-1])])
    assert network.exact([[0], ["4/3"]]) == [[-1], [Fraction(2**15, 3) - 1]]
    assert "_integer_program" not in vars(network)
    assert network.exact([[2]] * 20) == [[2**15 - 1]] * 20
    assert "_integer_program" in vars(network)


def test_the_size_counts_every_weight_however_small():
    network = Network.from_arrays([([[5e-324, 0, 0], [0, -3, 0]], [0, "1/3"]), ([[1e-9, 0]], None)])
    assert network.size == Size(depth=2, width=3, nonzeros=4, magnitude=3)


@pytest.mark.parametrize(
    ("dim", "degree", "eps", "most"),
    [
        (1, 3, "1e-3", Size(13, 9, 173, 4)),
        (2, 3, "1e-4", Size(24, 17, 591, 4)),
        (3, 2, "1e-6", Size(36, 16, 821, 4)),
        (8, 3, "1e-9", Size(76, 65, 5526, 4)),
    ],
)
def test_compact_networks_stay_compact(dim, degree, eps, most):
    assert bspline_network(dim, degree, eps).size.excess_over(most) == []


@pytest.mark.parametrize("style", ["compact", "paper"])
@pytest.mark.parametrize(("dim", "degree"), [(1, 1), (2, 1), (1, 2), (2, 2), (33, 1), (17, 2), (1, 9), (3, 5)])
@pytest.mark.parametrize("eps", ["1", "1/3", "1e-5"])
def test_lemma1_bounds_hold_beyond_the_generated_range(style, dim, degree, eps):
    assert bspline_network(dim, degree, eps, style).size.excess_over(lemma1_bounds(dim, degree, eps)) == []


@pytest.mark.parametrize("dim", [2, 3, 17, 64])
def test_paper_products_meet_their_bound(dim):
    assert product_network(dim, "1e-4", "paper").size.excess_over(product_bounds(dim, "1e-4")) == []


def test_the_depth_bound_steps_exactly_where_it_should():
    with mpmath.workprec(400):
        step = exact(27 * (1 + 4 * mpmath.e * (2 * mpmath.e) ** 3 / mpmath.sqrt(3))) / 2**22
    hair = Fraction(1, 2**300)
    assert [lemma1_bounds(2, 3, eps).depth for eps in (step + hair, step - hair)] == [111, 115]
    assert str(lemma1_bounds(1, 3, "1e-3")) == "L=119 W=92 S=1007216 B=128"


@pytest.mark.parametrize(("dim", "degree"), [(1, 1), (1, 2), (2, 3), (3, 4), (2, 12), (1, 20)])
def test_compact_networks_behave_in_float32(dim, degree):
    network, rng = bspline_network(dim, degree, "1e-6"), np.random.default_rng(0)
    inside = rng.uniform(0, degree + 1, (300, dim)).astype(np.float32)
    outside, past = inside.copy(), np.exp(rng.uniform(-30, 30, 300))
    outside[np.arange(300), rng.integers(dim, size=300)] = np.where(
        rng.random(300) < 0.5, -past, degree + 1 + past
    )
    assert not network.evaluate(outside, np.float32).any()
    assert not network.to_torch(torch.float32)(torch.from_numpy(outside)).any()
    wanted = TensorBSpline(dim, degree).exact([tuple(map(exact, point)) for point in inside])
    assert np.abs(network.evaluate(inside, np.float32)[:, 0] - np.array(wanted, float)).max() < 3e-5


def test_a_wide_sparse_network_becomes_a_sparse_module():
    width = 3000
    spread = Layer.from_dense(np.ones((width, 1)), -np.arange(width))
    diagonal = Layer.from_coordinates((width, width), np.arange(width), np.arange(width), np.full(width, 2))
    module = Network((spread, diagonal, Layer.from_dense(np.ones((1, width))))).to_torch()
    assert module[2].weight.is_sparse
    assert module(torch.tensor([[2.5]], dtype=torch.float64)).item() == 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 3, "1e-3"), "dim"),
        ((1, 0, "1e-3"), "degree"),
        ((1, 3, 0), "eps must be above 0"),
        ((1, 3, float("nan")), "NaN"),
        ((1, 3, "2^-5000"), "at least 2"),
        ((10**6, 3, "1e-3"), "past the limit"),
        ((1, 3, "1e-3", "fancy"), "compact or paper"),
    ],
)
def test_bad_parameters_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        bspline_network(*arguments)
