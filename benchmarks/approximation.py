"""Sparse grids beside Tasmanian's, the cost of `besovcheck approximate`, and the rate on a cusp.

Tasmanian is optional: `pip install Tasmanian` compiles for some minutes.
"""

import importlib.util
import itertools
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import BESOVCHECK, best_seconds, command_cost, print_table

import besovcheck
from besovcheck.importing import import_source
from besovcheck.reference import approximating_expansion, sparse_grid_size

FUNCTIONS = Path(__file__).parent.parent / "examples" / "functions.py"
cusp = import_source(FUNCTIONS).cusp
DEGREE = 3


def bump(x):
    return np.exp(-3 * ((x - 0.4) ** 2).sum(axis=1))


def wave(x):
    return np.cos(1 + x @ np.linspace(2, 4, x.shape[1]))


def ours(function, dim, level):
    terms = sparse_grid_size(dim, DEGREE, level)
    return approximating_expansion(
        function, dim=dim, degree=DEGREE, smoothness=2, terms=terms, mixed=True, linear=True
    )


def tasmanian(function, dim, depth, rule):
    import Tasmanian

    grid = Tasmanian.makeLocalPolynomialGrid(dim, 1, depth, DEGREE, rule)
    grid.setDomainTransform(np.array([[0.0, 1.0]] * dim))
    grid.loadNeededValues(function(grid.getNeededPoints())[:, None])
    return lambda x: grid.evaluateBatch(x)[:, 0]


def cost(build, x):
    """Seconds to build, and to build and then evaluate."""
    return best_seconds(build, 3), best_seconds(lambda: build()(x), 2)


def sparse_grids():
    """Ours is the coarsest grid whose error is at most that of Tasmanian's; of its two rules the faster counts."""
    for function, (dim, depth, count) in itertools.product(
        (bump, wave), ((2, 9, 200_000), (3, 8, 100_000), (5, 6, 20_000))
    ):
        x = np.random.default_rng(0).random((count, dim))
        sample = x[:4000]

        def error(build, function=function, sample=sample):
            return float(np.sqrt(np.mean((build()(sample) - function(sample)) ** 2)))

        rows = []
        for rule in ("localp", "semi-localp"):
            theirs = partial(tasmanian, function, dim, depth, rule)
            wanted = error(theirs)
            mine = next(
                build for k in itertools.count() if error(build := partial(ours, function, dim, k)) <= wanted
            )
            (my_build, my_total), (their_build, their_total) = cost(mine, x), cost(theirs, x)
            figures = (wanted, error(mine), 1e3 * my_build, 1e3 * their_build, 1e3 * my_total, 1e3 * their_total)
            rows.append((function.__name__, dim, count, rule, *figures, their_total / my_total))
        yield min(rows, key=lambda row: row[-1])


def command(folder):
    """Lemma 2 spends only part of a budget, so the time is set against the terms really kept."""
    for budget in (4000, 8000, 14000):
        terms = len(approximating_expansion(cusp, dim=2, degree=DEGREE, smoothness=2, p=1, terms=budget))
        flags = ("--dim", 2, "--degree", DEGREE, "--smoothness", 2, "-p", 1, "--terms", budget)
        run = command_cost(*BESOVCHECK, "approximate", f"{FUNCTIONS}:cusp", *flags, "-o", folder / "cusp.json")
        megabytes = (folder / "cusp.json").stat().st_size / 1e6
        yield terms, run.seconds, 1e3 * run.seconds / terms, run.megabytes, megabytes, run.status


def saved_error(folder, budget, linear):
    """The L² error of the file, by the trapezium rule on points that crowd towards the cusp."""
    path = folder / "line.json"
    besovcheck.approximate(
        cusp, dim=1, degree=DEGREE, smoothness="3/2", p=1, terms=budget, linear=linear, output=path
    )
    offsets = np.geomspace(1e-9, 1, 1000)
    x = np.unique(np.concatenate([0.3 - offsets, 0.3 + offsets]).clip(0, 1))[:, None]
    return float(np.trapezoid((besovcheck.load(path).evaluate(x)[:, 0] - cusp(x)) ** 2, x[:, 0]) ** 0.5)


def rates(folder):
    budgets = (32, 128, 512, 2048)
    for linear in (False, True):
        errors = [saved_error(folder, budget, linear) for budget in budgets]
        yield "linear" if linear else "adaptive", *errors, float(np.polyfit(np.log(budgets), np.log(errors), 1)[0])


if __name__ == "__main__":
    if importlib.util.find_spec("Tasmanian"):
        times = ("our build, ms", "its build, ms", "our total, ms", "its total, ms")
        print_table(("function", "d", "points", "rule", "its error", "our error", *times, "ratio"), sparse_grids())
    with tempfile.TemporaryDirectory() as name:
        print_table(("method", "N = 32", "128", "512", "2048", "slope"), rates(Path(name)))
        print_table(("terms", "seconds", "ms a term", "peak MB", "file MB", "exit"), command(Path(name)))
