import itertools
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from besovcheck import takes
from besovcheck.engine import PROFILES, check
from besovcheck.reference import sparse_grid_points
from besovcheck.report import Verdict
from besovcheck_properties.catalogue import catalogue

PROPERTIES = [prop for prop in catalogue() if prop.needs == ("sparse_grid_points",)]
FAMILIES = {
    "midpoint": ("midpoint first", [1, 5, 13, 29, 65]),
    "interior": ("interior points", [1, 5, 17, 49, 129]),
    "ends": ("end points at level 0", [4, 8, 17, 37, 81]),
    "boundary": ("SG++ with boundary", [4, 9, 21, 49, 113]),
}


def results(points):
    functions = SimpleNamespace(sparse_grid_points=points)
    return {prop.id.rpartition("_")[2]: check(prop, functions, 0, PROFILES["quick"]) for prop in PROPERTIES}


def refuted(points):
    found = results(points)
    assert {result.verdict for result in found.values()} <= {Verdict.PASSED, Verdict.REFUTED}
    return {name for name, result in found.items() if result.failed}


FORMS = {
    "rows": lambda x: x,
    "columns": lambda x: x.T,
    "lists": lambda x: x[::-1].tolist(),
    "a set": lambda x: set(map(tuple, x)),
    "cosines": lambda x: 1e-9 * np.cos(np.pi * x),
    "noise": lambda x: (x + 0.1) * (1 + 2e-16 * np.random.default_rng(len(x)).integers(-3, 4, x.shape)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_named_in_any_form(family, form):
    name, sizes = FAMILIES[family]
    assert [len(sparse_grid_points(2, level, family)) for level in range(5)] == sizes
    found = results(lambda d, level: FORMS[form](sparse_grid_points(d, level, family)))
    assert all(result.verdict is Verdict.PASSED for result in found.values()), found
    assert f"family: {name}" in found["count"].message


def test_levels_may_start_at_one():
    def interior(d, level):
        return sparse_grid_points(d, level - 1, "interior") if level else []

    for points in (interior, takes(level=(1, 6))(interior)):
        assert not refuted(points)
        message = results(points)["count"].message
        assert "interior points" in message and "levels counted from 1" in message


def test_a_rule_without_a_name_is_checked_by_its_own_counts():
    def thirds(d, level):
        grids = (k for k in itertools.product(range(level + 1), repeat=d) if sum(k) == level)
        return {x for k in grids for x in itertools.product(*(np.arange(3**part) / 3**part for part in k))}

    assert not refuted(thirds)
    assert "none that has a name" in results(thirds)["count"].message


def full_grid(d, level):
    return list(itertools.product(sparse_grid_points(1, min(level, 3))[:, 0], repeat=d))


def with_a_point_moved(d, level):
    points = sparse_grid_points(d, level).copy()
    if d > 1 and level > 1:
        points[(points[:, 0] == 0) & (points[:, 1] == 0), :2] = 0.25
    return points


@pytest.mark.parametrize(
    ("points", "faults"),
    [
        (full_grid, {"count"}),
        (lambda d, level: sparse_grid_points(d, min(level, 3)), {"count"}),
        (with_a_point_moved, {"count", "distinct"}),
        (lambda d, level: np.vstack([sparse_grid_points(d, k) for k in range(level + 1)]), {"count", "distinct"}),
    ],
)
def test_faults_are_told_apart(points, faults):
    assert refuted(points) == faults


@pytest.mark.parametrize(
    "points",
    [
        lambda d, _: np.full((1, d), np.nan),
        lambda d, _: np.zeros((7, 9)),
        lambda *_: "grid",
        lambda *_: [],
        lambda *_: None,
    ],
)
def test_what_is_no_grid_is_refuted(points):
    assert refuted(points) == {"count", "distinct", "nested"}


def test_the_chaospy_example_passes():
    pytest.importorskip("chaospy")
    points = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "chaospy_grid.py"))["sparse_grid_points"]
    assert not refuted(points)
    assert "midpoint first" in results(points)["count"].message


def test_gauss_legendre_grids_are_not_nested():
    chaospy = pytest.importorskip("chaospy")

    def points(d, level):
        return chaospy.generate_quadrature(level, chaospy.Iid(chaospy.Uniform(), d), rule="legendre", sparse=True)[
            0
        ]

    assert "nested" in refuted(takes(dim=(2, 2))(points))
