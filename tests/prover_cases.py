"""Networks and an exact oracle for testing the provers. The oracle shares no code with them."""

import itertools
import random
from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from besovcheck.provers.interface import Bracket, Budget
from besovcheck.provers.problem import Problem
from besovcheck_reference.exact import exact, to_fmpq
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.wires import assemble, carry, in_pairs, inputs, relu, total


def brackets_of(decider, question, steps=2_000_000):
    """All that one decider yields until the question is answered."""
    budget, found, best = Budget(steps), [], Bracket()
    with budget.enforced(), np.errstate(all="ignore"):
        problem = Problem.of(question, budget)
        for bracket in decider(problem, budget) if problem.dim else [problem.at_its_point()]:
            found.append(bracket)
            if question.is_answered_by(best := best.tightened(bracket)):
                break
    return found


def decided_by(decider, question, steps=2_000_000):
    best = Bracket()
    for bracket in brackets_of(decider, question, steps):
        best = best.tightened(bracket)
    return best


WEIGHTS = {
    "ties": lambda rng: Fraction(rng.randint(-2, 2), rng.choice([1, 1, 2])),
    "rationals": lambda rng: Fraction(rng.randint(-30, 30), rng.randint(1, 30)),
    "floats": lambda rng: Fraction(rng.gauss(0, 1)),
    "near ties": lambda rng: rng.randint(-2, 2) + Fraction(rng.randint(-1, 1), 2 ** rng.randint(40, 70)),
    "wide": lambda rng: Fraction(rng.gauss(0, 1)) * Fraction(2) ** rng.choice([-40, -20, 0, 0, 0, 20, 40]),
    "extreme": lambda rng: rng.randint(-3, 3) * Fraction(2) ** rng.choice([-1074, -1060, -1000, 0, 0, 0, 1000]),
}


def random_network(rng, sizes, kind):
    draw = WEIGHTS[kind]
    shapes = itertools.pairwise([*sizes, 1])
    return Network.from_arrays(
        ([[draw(rng) for _ in range(columns)] for _ in range(rows)], [draw(rng) for _ in range(rows)])
        for columns, rows in shapes
    )


def dense_network(sizes, seed=0):
    """Float32 weights at the scale of a fresh initialisation, with the first kinks spread over the unit cube."""
    rng, pairs = np.random.default_rng(seed), []
    for columns, rows in itertools.pairwise([*sizes, 1]):
        weight = rng.normal(size=(rows, columns)) / np.sqrt(columns)
        bias = rng.normal(size=rows) / 20 if pairs else -(weight * rng.random((rows, columns))).sum(axis=1)
        pairs.append((weight.astype("float32"), bias.astype("float32")))
    return Network.from_arrays(pairs)


def rescaled(network, rng, exponents):
    """The same function, with each hidden unit scaled by a power of two."""
    scales, layers = [1] * network.inputs, []
    for layer in network.layers:
        is_last = layer is network.layers[-1]
        new = [Fraction(2) ** (0 if is_last else rng.choice(exponents)) for _ in range(layer.shape[0])]
        units = layer.units(Fraction)
        entries = [(row, at, w * new[row] / scales[at]) for row, (terms, _) in enumerate(units) for at, w in terms]
        layers.append(
            Layer.from_entries(layer.shape, entries, [b * s for (_, b), s in zip(units, new, strict=True)])
        )
        scales = new
    return Network(tuple(layers))


def mutated(network, rng):
    """One weight or bias changed, by anything from its sign to its 70th bit."""
    depth = rng.randrange(len(network.layers))
    layer = network.layers[depth]
    units = layer.units(Fraction)
    entries = {(row, at): weight for row, (terms, _) in enumerate(units) for at, weight in terms}
    entries |= {(row, -1): bias for row, (_, bias) in enumerate(units)}
    stray = rng.randrange(layer.shape[0]), rng.randrange(layer.shape[1])
    place = stray if rng.random() < 0.15 else rng.choice(list(entries))
    nudge = Fraction(rng.choice([-1, 1]), 2 ** rng.choice([1, 3, 6, 10, 16, 30, 53, 70]))
    old = entries.get(place, 0)
    entries[place] = rng.choice(
        [old + nudge, old + nudge, old * (1 + nudge) or nudge, -old or nudge, 0 if old else 1]
    )
    biases = [entries.pop((row, -1)) for row in range(layer.shape[0])]
    changed = Layer.from_entries(layer.shape, [(*place, weight) for place, weight in entries.items()], biases)
    return Network((*network.layers[:depth], changed, *network.layers[depth + 1 :]))


def with_addition(network, addition):
    """network + addition(inputs), where the addition is a wire that is never negative."""
    coordinates = wires = inputs(network.inputs)
    for depth, layer in enumerate(network.layers):
        below = [relu(wire) for wire in wires] if depth else wires
        wires = [
            total([below[0] * 0, *(w * below[at] for at, w in terms)]) + b for terms, b in layer.units(Fraction)
        ]
    [output], extra = wires, addition(coordinates)
    while output.depth < extra.depth:
        output = relu(output) - relu(0 - output)
    return assemble(coordinates, output + carry(extra, output.depth))


def absolute(wire):
    return relu(wire) + relu(0 - wire)


def _larger(x, y):
    depth = max(x.depth, y.depth)
    return relu(carry(x, depth) - carry(y, depth)) + relu(carry(y, depth))


def _rotated(moves):
    rng = random.Random(1)
    return [total([Fraction(rng.randint(-9, 9), 7) * move for move in moves]) for _ in moves]


def _late(moves):
    for _ in range(7):
        moves = [relu(move + 9) - 9 for move in moves]
    return moves


SPIKES = {
    "diamond": lambda moves, half: relu(1 - total([absolute(move) for move in moves]) / half),
    "rotated": lambda moves, half: relu(1 - total([absolute(move) for move in _rotated(moves)]) / half),
    "late": lambda moves, half: relu(1 - total([absolute(move) for move in _late(moves)]) / half),
    "pyramid": lambda moves, half: relu(1 - in_pairs([absolute(move) for move in moves], _larger) / half),
    "hats": lambda moves, half: relu(
        total([relu(move / half + 1) - 2 * relu(move / half) + relu(move / half - 1) for move in moves])
        - (len(moves) - 1)
    ),
    "cube": lambda moves, half: relu(
        1 - total([relu(move - half / 2) + relu(0 - move - half / 2) for move in moves]) * 2 / half
    ),
    "clipped": lambda moves, half: (
        1 - relu(distance := total([absolute(move) for move in moves]) / half) + relu(distance - 1)
    ),
}


def with_spike(network, shape, centre, width, height=1):
    def spike(coordinates):
        return SPIKES[shape]([x - at for x, at in zip(coordinates, centre, strict=True)], width / 2) * height

    return with_addition(network, spike)


def true_error(question):
    """The sup error of a tiny network against a polynomial of degree at most 2, on a bounded box.

    It is reached where the error, under some pattern of signs, is stationary on some intersection of the
    units' kinks and the box's faces. So every pattern is tried with every intersection.
    """
    dim, points = question.box.dim, set()
    gradient = [[fmpq(0)] * (dim + 1) for _ in range(dim)]
    for powers, weight in question.target.terms.items():
        axes = [axis for axis, power in enumerate(powers) for _ in range(power)]
        for axis, other in {0: [], 1: [(*axes, dim)], 2: [axes, axes[::-1]]}[len(axes)]:
            gradient[axis][other] += to_fmpq(weight)
    identity = [[fmpq(axis == at) for at in range(dim + 1)] for axis in range(dim)]
    faces = {
        (*identity[axis][:dim], -to_fmpq(end)) for axis, side in enumerate(question.box.sides) for end in side
    }
    bends = any(any(row[:dim]) for row in gradient)
    systems = {
        (tuple(output[:dim]) if count < dim else (fmpq(0),) * dim, frozenset(chosen))
        for kinks, output in _patterns(question.network.layers, identity)
        for count in range(0 if bends else dim, dim + 1)
        for chosen in itertools.combinations(faces | kinks, count)
    }
    for slopes, chosen in systems:
        rows = [[*gradient[axis][:dim], *(plane[axis] for plane in chosen)] for axis in range(dim)]
        rows += [[*plane[:dim], *[0] * len(chosen)] for plane in chosen]
        sides = [[slopes[axis] - gradient[axis][dim]] for axis in range(dim)] + [[-plane[dim]] for plane in chosen]
        with suppress(ZeroDivisionError):
            points.add(tuple(map(exact, fmpq_mat(rows).solve(fmpq_mat(sides)).entries()[:dim])))
    return question.worst_of(list(points)).lower


def _patterns(layers, below):
    """For each pattern of signs: all units' planes, and the output's."""
    width = len(below[0])
    planes = [
        tuple(
            sum((w * below[at][i] for at, w in terms), bias if i == width - 1 else fmpq(0)) for i in range(width)
        )
        for terms, bias in layers[0].units(to_fmpq)
    ]
    if len(layers) == 1:
        yield set(), planes[0]
        return
    for signs in itertools.product([0, 1], repeat=len(planes)):
        active = [[entry * sign for entry in plane] for plane, sign in zip(planes, signs, strict=True)]
        for kinks, output in _patterns(layers[1:], active):
            yield kinks | {plane for plane in planes if any(plane[:-1])}, output
