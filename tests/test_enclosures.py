"""Each enclosure that soundness rests on, held to exact values. A verdict alone would seldom show a gap."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from besovcheck.provers.arithmetic import Floats, Rationals, float_below
from besovcheck.provers.boxes import _bound, _enclose
from besovcheck.provers.cells.cutting import cut
from besovcheck.provers.cells.mesh import VERTICES, Mesh
from besovcheck.provers.cells.peaks import Simplices, _interior_excess, peaks
from besovcheck.provers.cells.walk import walk
from besovcheck.provers.interface import Budget, Question
from besovcheck.provers.problem import Problem
from besovcheck.provers.sharing import _slabs
from besovcheck.provers.taylor import expand, rounding_of_target
from besovcheck_properties.targets import Box, Polynomial, TensorBSpline
from besovcheck_reference.exact import exact
from besovcheck_reference.networks import paper
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network
from prover_cases import dense_network, random_network, rescaled

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def problem_of(network, target, box=None):
    return Problem.of(Question(network, target, box or Box.cube(target.dim), Fraction(1)), Budget())


def flat(dim):
    return Network.from_arrays([([[Fraction(1, 2**80)] * dim], [0])])


def random_target(rng, dim):
    if rng.random() < 0.3:
        return TensorBSpline(dim, rng.randint(1, 6))
    powers = (tuple(rng.choice([0, 1, 1, 2, 4]) for _ in range(dim)) for _ in range(rng.randint(1, 3)))
    return Polynomial(dim, {each: Fraction(rng.choice([-5, -1, 2, 7]), 3) for each in powers})


def shares(dim, steps):
    """Convex weights on a lattice."""
    every = itertools.product(range(steps + 1), repeat=dim + 1)
    return [[Fraction(part, steps) for part in parts] for parts in every if sum(parts) == steps]


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_the_taylor_remainder(dim):
    rng = random.Random(dim)
    for _ in range(40):
        problem = problem_of(flat(dim), target := random_target(rng, dim))
        centre = [Fraction(rng.randint(2, 8), 10) for _ in range(dim)]
        radius = [Fraction(rng.randint(1, 4), 20) for _ in range(dim)]
        model = expand(
            problem, Rationals.array(centre)[:, None], Rationals.array(radius)[:, None], np.ones((dim, 1), int)
        )
        for signs in itertools.product([-1, 0, 1], repeat=dim):
            moves = [sign * length for sign, length in zip(signs, radius, strict=True)]
            [value] = target.exact([tuple(x + move for x, move in zip(centre, moves, strict=True))])
            assert abs(value - exact(model.at(Rationals.array(moves)[:, None])[0])) <= exact(model.rest[0])


@pytest.mark.parametrize("degree", [3, 4, 7])
def test_the_taylor_remainder_on_each_piece_of_a_spline(degree):
    problem = problem_of(flat(1), target := TensorBSpline(1, degree))
    for cell, offset in itertools.product(range(degree + 1), [Fraction(1, 8), Fraction(1, 2), Fraction(7, 8)]):
        centre, radius = Rationals.array([cell + offset])[:, None], Rationals.array([Fraction(1, 8)])[:, None]
        model = expand(problem, centre, radius, np.array([[cell + 1]]))
        for sign in (1, -1):
            [value] = target.exact([(cell + offset + Fraction(sign, 8),)])
            assert abs(value - exact(model.at(sign * radius)[0])) <= exact(model.rest[0])


def test_a_triangle_gets_an_excess_exactly_where_the_target_is_a_bowl():
    bumps = np.array(list(itertools.product(range(-4, 5), repeat=3))).T
    a, b, c = bumps
    # The Hessian along the two edges from the first vertex.
    is_bowl = np.linalg.det(np.array([[2 * a, a + b - c], [a + b - c, 2 * b]]).T) > 0.5
    excess = _interior_excess(Rationals.array(bumps.ravel().tolist()).reshape(bumps.shape), True)
    assert list(map(exact, 4 * excess)) == (is_bowl * abs(bumps).min(axis=0)).tolist()


def test_the_places_of_a_mesh_drift_by_no_more_than_it_says():
    sides = ((Fraction(1000, 3), Fraction(2000, 3)), (Fraction(1, 7), Fraction(1000, 7)))
    network = Network.from_arrays([([["1/3", "1/11"]], [-170]), ([[1]], None)])
    problem = problem_of(network, Polynomial.product(2), Box(sides))
    mesh = Mesh.of(problem, [sides], problem.floats)
    for found, side, drift in zip(mesh.places, sides, mesh.drift, strict=False):
        assert 0 < max(min(abs(exact(x) - end) for end in side) for x in found) <= exact(drift)
    finer, _ = cut(mesh, problem.floats, Budget())
    assert (finer.drift >= mesh.drift + np.spacing(mesh.places.max(axis=1))).all()
    assert (finer.errors >= mesh.errors + np.spacing(abs(mesh.values).max())).all()


@pytest.mark.parametrize("centre", [0, 1])
def test_the_form_on_a_box_allows_for_a_rounded_slope(centre):
    problem = problem_of(Network.from_arrays([([[Fraction(10**9, 3)]], None)]), Polynomial.square())
    value, terms, rest, _ = _enclose(problem, np.full((1, 1), float(centre)), np.ones((1, 1)), Budget())
    assert 0 < abs(problem.network(centre + 1) - exact(value[0]) - exact(terms[0, 0])) <= exact(rest[0])


def test_halving_a_simplex_keeps_its_errors_and_adds_its_rounding():
    corners, errors = np.array([[[0.1], [0.7]], [[1e9], [0.3]]]), np.array([2.0**-30, 1.0])
    halves = Simplices(corners, np.zeros(1, int), errors).halved()
    for ends, found, before, after in zip(corners, halves.corners, errors, halves.errors, strict=True):
        lost = abs(exact(found[0, 0]) - sum(map(exact, ends[:, 0])) / 2)
        assert 0 < lost <= exact(after) - exact(before)


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("drift", [0, 2**-20, 16])
def test_what_floats_and_drift_lose_of_the_target(dim, drift):
    rng = random.Random(dim)
    for _ in range(60):
        target, scale = random_target(rng, dim), rng.choice([1, 10**9])
        if isinstance(target, Polynomial):
            target = Polynomial(dim, {powers: weight * scale for powers, weight in target.terms.items()})
            cells = [rng.choice([0, 1, -30]) for _ in range(dim)]
        else:
            cells = [rng.randint(0, target.degree) for _ in range(dim)]
        point = [Fraction(cell + rng.uniform(0.01, 0.99)) for cell in cells]
        problem, centres = problem_of(flat(dim), target), Floats.array(point)[:, None]
        rows = np.array(cells)[:, None] + 1
        found = exact(expand(problem, centres, 0 * centres, rows).value[0])
        allowed = rounding_of_target(problem, centres, 0 * centres, rows, np.full(dim, float(drift)))
        moved = itertools.product(*((x - Fraction(drift), x + Fraction(drift)) for x in point))
        assert max(abs(value - found) for value in target.exact(list(moved))) <= exact(allowed)


def test_a_goal_is_rounded_down_to_a_float():
    for goal in (Fraction(1, 10), Fraction(1, 3), Fraction(1, 4), Fraction(3, 2**1075), Fraction(10**400)):
        assert float_below(goal) <= goal < math.nextafter(float_below(goal), math.inf)


def test_the_error_of_the_outputs_joins_the_bound_on_a_simplex():
    simplices = Simplices(np.zeros((2, 2, 1)), np.zeros(1, int), np.array([0, 1e6]))
    assert peaks(problem_of(flat(1), Polynomial.square()), simplices, np.ones((1, 1), int)).rounding > 1e6


@pytest.mark.parametrize("axis", [0, 1])
def test_the_drift_of_each_axis_joins_the_bound_on_a_simplex(axis):
    problem = problem_of(flat(2), Polynomial(2, {(1 - axis, axis): Fraction(1)}))
    simplices = Simplices(np.zeros((3, 3, 1)), np.zeros(1, int), np.identity(3)[axis] / 8)
    assert peaks(problem, simplices, np.ones((2, 1), int)).rounding >= 1 / 8


def test_the_rounding_of_the_target_joins_the_bound_on_a_box(monkeypatch):
    monkeypatch.setattr("besovcheck.provers.boxes.rounding_of_target", lambda *_: 1e6)
    _bound(problem_of(flat(1), Polynomial.square()), box := np.array([[0], [1], [1], [np.inf], [0]]), Budget())
    assert box[-2, 0] >= 1e6 + 1


@pytest.mark.parametrize("side", [(Fraction(5), Fraction(6)), (-math.inf, Fraction(1)), (-math.inf, math.inf)])
def test_slabs_tile_the_box(side):
    box = Box((side, (Fraction(-9), Fraction(9))))
    slabs = _slabs(problem_of(flat(2), Polynomial.product(2), box))
    lows, highs = zip(*(slab.sides[0] for slab in slabs), strict=True)
    assert (lows[0], highs[-1]) == side
    assert lows[1:] == highs[:-1]
    assert all(low < high for low, high in zip(lows, highs, strict=True))
    assert {slab.sides[1] for slab in slabs} == {box.sides[1]}


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_the_bound_on_a_simplex(dim):
    rng = random.Random(dim)
    bowl = Polynomial(dim, {tuple(2 * (axis == at) for at in range(dim)): Fraction(1) for axis in range(dim)})
    for case in range(30):
        target = bowl if case % 3 == 0 else random_target(rng, dim)
        places = [tuple(Fraction(rng.randint(0, 16), 16) for _ in range(dim)) for _ in range(dim + 1)]
        if case == 0:
            places = [tuple(Fraction(axis == at) for at in range(dim)) for axis in range(dim)] + [
                (Fraction(1),) * dim
            ]
        outputs = [value + Fraction(rng.randint(-1, 1) * (case % 2), 50) for value in target.exact(places)]
        rows = [*zip(*places, strict=True), outputs]
        corners = Rationals.array(itertools.chain(*rows)).reshape(dim + 1, dim + 1, 1)
        found = peaks(
            problem_of(flat(dim), target),
            Simplices(corners, np.zeros(1, int), np.zeros(0)),
            np.ones((dim, 1), int),
        )
        for weights in shares(dim, 12 if dim < 3 else 4):
            *point, output = (sum(weight * x for weight, x in zip(weights, row, strict=True)) for row in rows)
            assert abs(output - target.exact([tuple(point)])[0]) <= exact(found.bounds[0])


@pytest.mark.parametrize("kind", ["rationals", "near ties", "wide", "teeth", "subnormal"])
def test_the_error_that_a_mesh_carries(kind):
    rng = random.Random(kind)
    for _ in range(1 if kind == "teeth" else 12):
        if kind == "teeth":
            network = Network((*Network.from_arrays([([["1/3"]], ["1/7"])]).layers, *paper.square(9).layers[:-2]))
            network = Network((*network.layers, *Network.from_arrays([([[2, -4, 2, 0]], None)]).layers))
        else:
            network = random_network(rng, [1, 4, 4, 4], "rationals" if kind == "subnormal" else kind)
        if kind == "subnormal":
            *hidden, last = rescaled(network, rng, [-1070]).layers
            network = Network((*hidden, *Network.from_arrays([([[2**800] * last.shape[1]], None)]).layers))
        problem = problem_of(network, Polynomial.square())
        first = Mesh.of(problem, [problem.sides], problem.floats)
        for mesh in filter(None, walk(first, len(network.layers), problem.floats, Budget())):
            places, values = (list(map(Fraction, row[0].tolist())) for row in (mesh.places, mesh.values))
            segments = mesh.cells[VERTICES].T.tolist()
            outputs = network.exact([[(places[a] + places[b]) / 2] for a, b in segments])
            for (a, b), [output] in zip(segments, outputs, strict=True):
                if abs(places[a] - places[b]) > 1e-6:
                    slope = abs((values[a] - values[b]) / (places[a] - places[b]))
                    allowed = Fraction(mesh.errors[0]) + 2 * slope * Fraction(mesh.drift[0])
                    assert abs(output - (values[a] + values[b]) / 2) <= allowed


@pytest.mark.parametrize("values", [[-1e-9, 1.0, 0.5], [-1e-9, 1.0, -1.0]], ids=["left uncut", "snapped"])
def test_a_sign_change_too_small_to_cut_joins_the_error(values):
    problem = problem_of(flat(1), Polynomial.square())
    places, cells = np.array([[0.0, 0.5, 1.0], [1.0] * 3]), np.array([[0, 0], [2, 2], [0, 1], [1, 2]])
    mesh = Mesh(0, places, np.array([values]), cells, np.array([1e-6]), np.zeros(2))
    finer, is_done = cut(mesh, problem.floats, Budget())
    assert is_done
    assert finer.errors[0] >= 1e-6 + 1e-9


@pytest.mark.parametrize("sizes", [(2, 6, 6), (1, 1500), (3, 150, 20)])
def test_the_form_on_a_box(sizes):
    dim, rng = sizes[0], np.random.default_rng(0)
    network = dense_network(sizes)
    if len(sizes) == 2:
        # All gaps on one side, and more of them than are followed.
        network = Network.from_arrays([([[1]] * 1500, [-0.5] * 1500), ([[1] * 1500], None)])
    problem = problem_of(network, Polynomial.product(dim))
    value, terms, rest, _ = _enclose(problem, np.full((dim, 1), 0.5), np.full((dim, 1), 0.5), Budget())
    moves = np.vstack([np.zeros(dim), np.ones(dim), rng.uniform(-1, 1, (30, dim))])
    linear = value + moves @ terms[:dim, 0]
    assert (abs(network.evaluate(0.5 + moves / 2)[:, 0] - linear) <= abs(terms[dim:]).sum() + rest).all()


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_the_bound_on_a_box(dim):
    rng = random.Random(dim)
    for _ in range(30):
        problem = problem_of(flat(dim), random_target(rng, dim))
        sides = [sorted(rng.sample(range(9), 2)) for _ in range(dim)]
        box = np.array([*(end / 8 for ends in zip(*sides, strict=True) for end in ends), *[1] * dim, np.inf, 0])[
            :, None
        ]
        _bound(problem, box, Budget())
        corners = itertools.product(*([Fraction(end, 8) for end in side] for side in sides))
        assert problem.question.worst_of(list(corners)).lower <= box[-2, 0]


@pytest.mark.parametrize("kinks", [0, 3])
def test_lumped_gaps_pass_through_later_layers(kinks, monkeypatch):
    monkeypatch.setattr("besovcheck.provers.boxes._MOST_KINKS", kinks)
    rng = random.Random(kinks)
    for _ in range(60):
        network = random_network(rng, [1, *(rng.randint(1, 2) for _ in range(3))], "rationals")
        value, terms, rest, _ = _enclose(
            problem_of(network, Polynomial.square()), np.zeros((1, 1)), np.full((1, 1), 2.0), Budget()
        )
        for step in range(-8, 9):
            linear = exact(value[0]) + exact(terms[0, 0]) * Fraction(step, 8)
            assert abs(network(Fraction(step, 4)) - linear) <= sum(map(exact, [*abs(terms[1:, 0]), rest[0]]))


def nearly_equal_pair(rng, dim):
    """A network and a target that agree at one point but for rounding, which is then all that a bound holds."""
    network = random_network(rng, [dim, *[3] * rng.randint(0, 2)], rng.choice(["rationals", "wide"]))
    point, target = tuple(Fraction(rng.random()) for _ in range(dim)), random_target(rng, dim)
    if isinstance(target, Polynomial):
        target = Polynomial(
            dim, {powers: weight * rng.choice([1, 10**9]) for powers, weight in target.terms.items()}
        )
    shift = target.exact([point])[0] - network(*point) + Fraction(rng.choice([-1, 1]), 2**70)
    *hidden, last = network.layers
    [(terms, bias)] = last.units(Fraction)
    last = Layer.from_entries(last.shape, [(0, *term) for term in terms], [bias + shift])
    return problem_of(Network((*hidden, last)), target), point


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_rounding_is_allowed_for_where_nothing_else_is_left(dim):
    rng = random.Random(dim)
    for _ in range(40):
        problem, point = nearly_equal_pair(rng, dim)
        if problem.dim < dim:
            continue
        error = problem.question.worst_of([point]).lower
        box = np.array([*map(float, point * 2), *[1] * dim, np.inf, 0])[:, None]
        _bound(problem, box, Budget())
        assert error <= box[-2, 0]
        first = Mesh.of(problem, [tuple((x, x + Fraction(1, 2**90)) for x in point)], problem.floats)
        for mesh in filter(None, walk(first, len(problem.network.layers), problem.floats, Budget())):
            found = peaks(problem, Simplices.of(mesh), np.ones((dim, 1), int))
            assert error <= exact(found.bounds.max()) + exact(found.rounding)
