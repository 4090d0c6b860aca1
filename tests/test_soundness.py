"""No prover's upper bound may fall below an exactly evaluated error.

BESOVCHECK_SOUNDNESS=100 runs a hundred times as many cases, and `-rP` shows the counts.
"""

import math
import os
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

import foreign_networks as foreign
from besovcheck.provers.algebra import prove_by_algebra
from besovcheck.provers.boxes import prove_by_boxes
from besovcheck.provers.cells import prove_by_cells
from besovcheck.provers.interface import Question
from besovcheck.provers.search import search
from besovcheck_properties.targets import Box, OtherNetwork, Polynomial, TensorBSpline
from besovcheck_reference.networks import compact, paper
from prover_cases import WEIGHTS, brackets_of, decided_by, mutated, random_network, rescaled, true_error

EFFORT = int(os.environ.get("BESOVCHECK_SOUNDNESS", "1"))
PROVERS = {
    "cells": prove_by_cells,
    "boxes": prove_by_boxes,
    "algebra": lambda problem, budget: prove_by_algebra(problem.question, budget),
}
CLOSE = Fraction(1, 10**6)


def report(counts):
    print(", ".join(f"{name}: {count}" for name, count in counts.items()))


def random_box(rng, dim, endless=0.0):
    def side():
        low = Fraction(rng.randint(-9, 6), rng.choice([1, 3, 4]))
        high = low + rng.choice([0, Fraction(1, 2**60), Fraction(1, 3), 1, 1, 2, 2, 5, 5, 1000])
        return -math.inf if rng.random() < endless else low, math.inf if rng.random() < endless else high

    return Box(tuple(side() for _ in range(dim)))


def random_polynomial(rng, dim, degree):
    terms = {}
    for _ in range(rng.randint(0, 4)):
        axes = [rng.randrange(dim) for _ in range(rng.randint(0, degree))]
        terms[tuple(map(axes.count, range(dim)))] = Fraction(rng.choice([-7, -3, -1, 1, 2, 5]), rng.randint(1, 6))
    return Polynomial(dim, terms)


def cross_check(question, counts, steps, truth=None):
    """Each upper bound that any prover ever gives, against each exact error that any decider finds."""
    found = {name: brackets_of(prover, question, steps) for name, prover in PROVERS.items()}
    searched = brackets_of(search, replace(question, width=CLOSE), steps // 8)
    lower = max((bracket.lower for brackets in [*found.values(), searched] for bracket in brackets), default=0)
    assert truth is None or lower <= truth
    # The algebra works towards eps, so it is also asked for the known error itself, and for far more.
    for eps in (lower, 4 * lower):
        found["algebra"] += brackets_of(PROVERS["algebra"], replace(question, eps=eps), steps)
    counts["cases"] += 1
    is_endless = any(bracket.is_endless for bracket in found["cells"])
    for name, brackets in found.items():
        uppers = [bracket.upper for bracket in brackets if bracket.upper is not None]
        assert not (uppers and is_endless), name
        assert all(upper >= (lower if truth is None else truth) for upper in uppers), name
        counts[f"bounded by {name}"] += any(bracket.method not in (None, "evaluation") for bracket in brackets)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_against_exact_enumeration(kind):
    counts = Counter()
    for seed in range(15 * EFFORT):
        rng = random.Random(f"{kind} {seed}")
        sizes = rng.choice([(1, 3, 3), (1, 2, 2, 2), (2, 4), (2, 2, 2), (2, 3, 2), (3, 2, 2)])
        dim = sizes[0]
        target = random_polynomial(rng, dim, 2 if dim < 3 else 1)
        question = Question(random_network(rng, sizes, kind), target, random_box(rng, dim), Fraction(0))
        truth = true_error(question)
        cross_check(replace(question, width=CLOSE), counts, 30_000, truth)
        # The hardest questions of all: eps at the true error, and a hair below it.
        at, below = replace(question, eps=truth), replace(question, eps=truth * (1 - Fraction(1, 2**90)))
        proved = decided_by(prove_by_cells, at, 100_000 if dim == 2 else 2_000_000).proves(truth)
        assert proved or (dim == 2 and target.terms.keys() >= {(2, 0), (0, 2)}), seed
        counts["proved at the true error"] += proved
        if truth:
            cross_check(below, counts, 20_000, truth)
            assert not proved or decided_by(prove_by_cells, below).refutes(below.eps), seed
    report(counts)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_each_prover_against_the_others(kind):
    counts = Counter()
    for seed in range(15 * EFFORT):
        rng = random.Random(f"others {kind} {seed}")
        dim = rng.choice([1, 1, 2, 2, 2, 3, 4])
        network = random_network(rng, [dim, *(rng.randint(1, 7) for _ in range(rng.randint(0, 3)))], kind)
        target = rng.choice(
            [
                random_polynomial(rng, dim, 5),
                TensorBSpline(dim, rng.randint(1, 5)),
                OtherNetwork(mutated(network, rng)),
                OtherNetwork(random_network(rng, [dim, *[3] * rng.randint(0, 3)], kind)),
            ]
        )
        box = random_box(rng, dim, rng.choice([0, 0, 0.4]))
        cross_check(Question(network, target, box, Fraction(0), Fraction(1, 1000)), counts, 60_000)
    assert counts["bounded by cells"] >= counts["cases"] // 3
    report(counts)


def _square(network):
    return network, Polynomial.square(), Box.cube(1)


def _product(network):
    return network, Polynomial.product(network.inputs), Box.cube(network.inputs)


def _spline(network, degree):
    return network, TensorBSpline(network.inputs, degree), Box.everywhere(network.inputs)


PROVABLE = {
    "squares": lambda: [
        _square(compact.square(5)),
        _square(paper.square(4)),
        *(_square(foreign.square_network(3, square)) for square in foreign.SQUARES),
    ],
    "products": lambda: [
        _product(compact.product(2, Fraction(1, 256))),
        _product(paper.product(2, Fraction(1, 64))),
        _product(compact.product(3, Fraction(1, 16))),
        *(_product(foreign.product_network(2, 2, polarisation=name)) for name in foreign.POLARISATIONS),
    ],
    "splines": lambda: [
        _spline(compact.bspline(1, 3, Fraction(1, 50)), 3),
        _spline(compact.bspline(2, 1, Fraction(1, 20)), 1),
        _spline(compact.bspline(2, 2, Fraction(1, 4)), 2),
        _spline(paper.bspline(1, 2, Fraction(1, 2)), 2),
        _spline(foreign.spline_network(1, 2, 2), 2),
    ],
}


@pytest.mark.parametrize("family", PROVABLE)
def test_one_weight_mutants(family):
    counts, originals = Counter(), PROVABLE[family]()
    for seed in range(40 * EFFORT):
        rng = random.Random(f"{family} {seed}")
        network, target, box = rng.choice(originals)
        network = mutated(network, rng)
        if seed % 4 == 1:
            network = foreign.disguise(network, seed)
        elif seed % 8 == 2:
            network = rescaled(network, rng, rng.choice([[-1000, 0, 1000], [-1060, -1000], [-400, 400]]))
        question = Question(network, target, box, Fraction(0), Fraction(1, 1000))
        if isinstance(target, TensorBSpline) and seed % 3 == 0:
            question = Question(network, Polynomial.constant(box.dim), rng.choice(target.outside), Fraction(0))
        cross_check(question, counts, 80_000)
    assert counts["bounded by cells"] >= counts["cases"] // 3
    report(counts)
