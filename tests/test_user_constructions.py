"""Networks written as the papers write them: dense float matrices, composed and stacked block by block."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from flint import fmpq
from scipy.linalg import block_diag

import besovcheck
from besovcheck.provers.algebra.pruning import live_units
from besovcheck.provers.algebra.rewriting import Rewriting
from besovcheck.provers.algebra.unrounding import Unrounding
from besovcheck.provers.interface import Budget
from besovcheck_properties.targets import Box, OtherNetwork, Polynomial
from test_algebra import ROUNDS, bound, mutated


def affine(weight, bias=None):
    weight = np.array(weight, float)
    return [(weight, np.zeros(len(weight)) if bias is None else np.array(bias, float))]


def composed(first, *others):
    for (outer, shift), *rest in others:
        inner, bias = first[-1]
        first = [*first[:-1], (outer @ inner, outer @ bias + shift), *rest]
    return first


def stacked(network, count):
    return [(block_diag(*[weight] * count), np.tile(bias, count)) for weight, bias in network]


ABSOLUTE = affine([[1], [-1]]) + affine([[1, 1]])


def square(teeth):
    layers = affine([[1]] * 4, [0, -0.5, -1, 0])
    for level in range(1, teeth + 1):
        tooth, total = [2, -4, 2, 0], [-2 / 4**level, 4 / 4**level, -2 / 4**level, 1]
        layers += affine([tooth] * 3 + [total], [0, -0.5, -1, 0]) if level < teeth else affine([total])
    return layers


def product(teeth, reach=1):
    """On [−reach, reach]², by three squares. Its error is 4·reach² ripples."""
    halves = affine(np.array([[1, 1], [1, 0], [0, 1]]) / (2 * reach))
    return composed(
        halves, stacked(composed(ABSOLUTE, square(teeth)), 3), affine(np.array([[2, -2, -2]]) * reach**2)
    )


def product_with_one_sum(teeth):
    """On [−1, 1]², by two squares whose sums share one unit. Its error is one ripple."""
    layers = affine(np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]]) / 2)
    layers += affine([[1, 1, 0, 0]] * 2 + [[1, 1, -1, -1]] + [[0, 0, 1, 1]] * 2, [0, -0.5, 1, 0, -0.5])
    for level in range(1, teeth):
        knot, total = -(2.0 ** (-2 * level - 1)), [-0.5, 1, 1, 0.5, -1]
        layers += affine([[0.5, -1, 0, 0, 0]] * 2 + [total] + [[0, 0, 0, 0.5, -1]] * 2, [0, knot, 0, 0, knot])
    return layers + affine([[-0.5, 1, 1, 0.5, -1]], [-1])


def rescaled(network, seed=0, dtype=float):
    rng, layers, below = np.random.default_rng(seed), [], 1
    for depth, (weight, bias) in enumerate(network, start=1):
        scales = rng.uniform(0.5, 2, len(bias)) if depth < len(network) else np.ones(1)
        layers.append(((weight * scales[:, None] / below).astype(dtype), (bias * scales).astype(dtype)))
        below = scales
    return layers


def cluttered(network):
    """Each hidden layer gains a unit that is always 0, and one that nothing reads."""
    rng, layers = np.random.default_rng(0), list(network)
    for depth in range(len(layers) - 1):
        (weight, bias), (above, shift) = layers[depth : depth + 2]
        layers[depth] = np.vstack([weight, 0 * weight[0], rng.normal(size=len(weight[0]))]), np.r_[bias, -1, 0.1]
        layers[depth + 1] = np.c_[above, rng.normal(size=len(above)), 0 * shift], shift
    return layers


def tree(multiply):
    return composed(stacked(multiply, 2), multiply)


CASES = {
    "clutter": lambda: (cluttered(product(16)), 1, 4, 16),
    "a rounded scale": lambda: (product(16, 10), 10, 400, 16),
    "one sum": lambda: (product_with_one_sum(16), 1, 1, 16),
    "a signed tree": lambda: (tree(product_with_one_sum(14)), 1, 3, 14),
    "a signed tree of three squares": lambda: (tree(product(14)), 1, 12, 14),
    "a rescaled square": lambda: (rescaled(composed(ABSOLUTE, square(20))), 1, 1, 20),
    "a rescaled tree with clutter": lambda: (rescaled(cluttered(tree(product(12)))), 1, 12, 12),
    "rescaled in float32": lambda: (rescaled(product_with_one_sum(5), dtype="float32"), 1, 1, 5),
}


@pytest.mark.parametrize("name", CASES)
def test_the_algebra_comes_within_five_percent_of_the_usual_bound(name):
    layers, reach, ripples, teeth = CASES[name]()
    network, eps = besovcheck.load(layers), Fraction(ripples, 4 ** (teeth + 1)) * Fraction(21, 20)
    target = Polynomial.product(network.inputs) if network.inputs > 1 else Polynomial.square()
    assert bound(network, target, Box.cube(network.inputs, Fraction(-reach), Fraction(reach)), eps, 200_000) <= eps


@pytest.mark.parametrize(("multiply", "ripples"), [(product, 4), (product_with_one_sum, 1)])
@pytest.mark.parametrize("order", ["xxxxx", "xxyxy", "xyxy"])
def test_a_chain_may_use_an_input_again(multiply, ripples, order):
    dim, times = len(set(order)), multiply(12)
    layers = affine(np.eye(dim)[["xy".index(name) for name in order]])
    for waiting in reversed(range(len(order) - 1)):
        carried = [(block_diag(weight, np.eye(waiting)), np.r_[bias, [0] * waiting]) for weight, bias in times]
        layers = composed(layers, carried)
    target = Polynomial(dim, {tuple(map(order.count, "xy"[:dim])): Fraction(1)})
    eps = Fraction((len(order) - 1) * ripples, 4**13) * Fraction(21, 20)
    assert bound(besovcheck.load(layers), target, Box.cube(dim), eps, 200_000) <= eps


def test_a_network_is_close_to_its_rescaled_and_rounded_copy():
    exact, copy = (besovcheck.load(layers) for layers in (tree(product(12)), rescaled(tree(product(12)))))
    assert bound(copy, OtherNetwork(exact), Box.cube(4), "1e-10", 300_000) <= Fraction(1, 10**10)


def value_of(layers, point):
    values = point
    for units in layers:
        sums = [sum((weight * values[at] for at, weight in terms), bias) for terms, bias in units]
        values = [max(value, fmpq(0)) for value in sums]
    return sums[0]


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_the_distance_to_the_guessed_weights_holds(seed):
    """Few units and few changed weights leave the bound no slack in which a fault could hide."""
    rng, closest = random.Random(seed), 0
    for _ in range(60):
        sizes = [rng.randint(1, 2), *(rng.randint(1, 3) for _ in range(rng.randint(0, 3))), 1]

        def draw():
            return rng.choice([-3, -1, -1, 0, 1, 1, 2]) * (1 + rng.choice([0, 0, 0, -1, 1]) / 2**21)

        layers = []
        for inputs, outputs in pairwise(sizes):
            row = [draw() for _ in range(inputs)]
            rows = [rng.choice([row, [-x for x in row], [draw() for _ in row]]) for _ in range(outputs)]
            layers.append((rows, [draw() for _ in rows]))
        units = live_units(besovcheck.load(layers))
        guess = Unrounding(units, sizes[0], 24, Budget())
        rewriting = Rewriting(guess.layers, [(fmpq(-4), fmpq(3))] * sizes[0], Budget())
        list(rewriting.work())
        distance = guess.distance(rewriting.sizes, Budget())
        points = [[fmpq(rng.randint(-8, 6), 2) for _ in range(sizes[0])] for _ in range(20)]
        found = max(abs(value_of(units, point) - value_of(guess.layers, point)) for point in points)
        assert found <= distance
        closest = max(closest, found / distance if distance else 0)
    assert closest > fmpq(9, 10)


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_no_bound_on_float_weights_falls_below_an_exact_error(seed):
    rng = random.Random(seed)
    for _ in range(8):
        teeth, dtype = rng.randint(2, 6), rng.choice(["float32", "float64"])
        layers = rng.choice([product, product_with_one_sum])(teeth)
        layers = rng.choice([layers, tree(layers), cluttered(layers)])
        network = besovcheck.load(rescaled(layers, seed, dtype) if rng.random() < 0.7 else layers)
        network = mutated(network, rng).rounded(dtype) if rng.random() < 0.5 else network
        dim, grid = network.inputs, 2 ** (teeth + 1)
        upper = bound(network, Polynomial.product(dim), Box.cube(dim, Fraction(-1), Fraction(1)), 0.1, 100_000)
        steps = [-grid, 1 - grid, 2 - grid, -1, 0, 1, 2, grid - 2, grid - 1, grid]
        points = [tuple(Fraction(rng.choice(steps), grid) for _ in range(dim)) for _ in range(100)]
        pairs = zip(network.exact(points), Polynomial.product(dim).exact(points), strict=True)
        assert max(abs(found - wanted) for (found,), wanted in pairs) <= upper


def test_threads_may_certify_one_network_at_once():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(4):
            networks = [besovcheck.load(tree(product(8)))] * 3
            with ThreadPoolExecutor(3) as threads:
                reports = threads.map(lambda net: besovcheck.certify(net, "product", eps="1e-4"), networks)
                assert all(report.ok for report in reports)
    finally:
        sys.setswitchinterval(interval)
