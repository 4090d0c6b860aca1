"""Random piecewise-linear graphs, lowered, against the same graphs in Fractions. BESOVCHECK_FUZZ sets how many."""

import os
import random
from fractions import Fraction

import numpy as np

from besovcheck.loaders.lowering import tensors
from besovcheck.loaders.lowering.batches import Input, lower
from besovcheck.loaders.lowering.matrices import matmul

ROUNDS = int(os.environ.get("BESOVCHECK_FUZZ", "200"))
WIDTH = 3
NUMBERS = [0.0, 0.0, 1.0, 1.0, -1.0, 0.1, -2.5, 3.0, 2.0**-1074, -(2.0**1000)]
fractions = np.frompyfunc(Fraction, 1, 1)

# Each step takes two earlier values, a constant vector and a constant matrix: (as lowered, as defined).
STEPS = [
    (lambda a, b, c, m: tensors.relu(a), lambda a, b, c, m: np.maximum(a, 0)),
    (lambda a, b, c, m: tensors.absolute(a), lambda a, b, c, m: abs(a)),
    (lambda a, b, c, m: tensors.leaky_relu(a, c), lambda a, b, c, m: np.where(a > 0, a, a * c)),
    (lambda a, b, c, m: tensors.add(a, b), lambda a, b, c, m: a + b),
    (lambda a, b, c, m: tensors.add(c, a), lambda a, b, c, m: c + a),
    (lambda a, b, c, m: tensors.subtract(a, b), lambda a, b, c, m: a - b),
    (lambda a, b, c, m: tensors.multiply(a, c), lambda a, b, c, m: a * c),
    (lambda a, b, c, m: tensors.divide(a, 3), lambda a, b, c, m: a / Fraction(3)),
    (lambda a, b, c, m: tensors.maximum(a, b), lambda a, b, c, m: np.maximum(a, b)),
    (lambda a, b, c, m: tensors.minimum(a, b), lambda a, b, c, m: np.minimum(a, b)),
    (lambda a, b, c, m: tensors.minimum(c, a), lambda a, b, c, m: np.minimum(c, a)),
    (lambda a, b, c, m: tensors.clip(a, c, m[0]), lambda a, b, c, m: np.minimum(np.maximum(a, c), m[0])),
    (lambda a, b, c, m: tensors.clip(a, b, c), lambda a, b, c, m: np.minimum(np.maximum(a, b), c)),
    (lambda a, b, c, m: matmul(m, a), lambda a, b, c, m: m @ a),
    (lambda a, b, c, m: tensors.relu(matmul(a, m)), lambda a, b, c, m: np.maximum(a @ m, 0)),
    (lambda a, b, c, m: tensors.subtract(b, tensors.reduce("max", a, None, True)), lambda a, b, c, m: b - max(a)),
    (lambda a, b, c, m: np.array([a[2], b[0], c.item(0)], object),) * 2,
    (lambda a, b, c, m: a[[1, 1, 0]],) * 2,
]


def random_graph(chance):
    def constants(*shape):
        return np.array(chance.choices(NUMBERS, k=np.prod(shape))).reshape(shape)

    return [
        (
            chance.choice(STEPS),
            chance.randint(max(0, at - 1), at),
            chance.randint(0, at),
            constants(WIDTH),
            constants(WIDTH, WIDTH),
        )
        for at in range(chance.randint(1, 10))
    ]


def run(graph, x, as_defined):
    values, convert = [x], fractions if as_defined else np.asarray
    for step, first, second, vector, matrix in graph:
        values.append(step[as_defined](values[first], values[second], convert(vector), convert(matrix)))
    return values[-1]


def test_lowered_graphs_compute_the_same_function():
    chance = random.Random(0)
    for _ in range(ROUNDS):
        graph = random_graph(chance)
        network = lower(lambda given, graph=graph: [run(graph, given[0], False)], [Input((WIDTH,))])
        points = [
            [Fraction(chance.randint(-30, 30), chance.choice([1, 7])) for _ in range(WIDTH)] for _ in range(6)
        ]
        assert network.exact(points) == [run(graph, np.array(point), True).tolist() for point in points]
