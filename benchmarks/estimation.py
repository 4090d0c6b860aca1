"""The estimators against scikit-learn, their risk on spikes, and the cost of `besovcheck rates`.

python benchmarks/estimation.py [PROFILE ...]     (quick by default; ci takes minutes, and thorough up to an hour)
"""

import sys
from functools import partial

import numpy as np
from sklearn.kernel_ridge import KernelRidge as LibraryKernelRidge
from timing import BESOVCHECK, best_seconds, command_cost, print_table

import besovcheck
from besovcheck.experiments import problems, tuning
from besovcheck.experiments.plans import spike_ball
from besovcheck.reference import AdaptiveSplines

DENSE_SIZE = 10**4
"""About the most that scikit-learn's kernel ridge can fit in 4 GB."""
SECONDS_ALLOWED = {"quick": 45, "ci": 300, "thorough": 3600}
SPIKES = partial(problems.spikes, spike_ball(1, 1))
DOPPLER = partial(problems.fixed, partial(problems.signal, "doppler"))
ADDITIVE = partial(problems.fixed, partial(problems.cusps, "additive"))


def fitted(estimator, problem, repeats):
    seconds = best_seconds(lambda: estimator.fit(problem.x, problem.y), repeats)
    return seconds, problem.risk(estimator.predict(problem.test_points))


def large_fits():
    cases = [("spikes", SPIKES, 1, 10**6), ("doppler", DOPPLER, 1, 10**6), ("additive", ADDITIVE, 5, 10**4)]
    for name, family, dim, size in cases:
        problem = problems.draw(family, dim, size, np.random.default_rng(1))
        yield name, dim, size, *fitted(AdaptiveSplines(), problem, 2), "5" if dim == 1 else ""


def against_the_library():
    problem = problems.draw(SPIKES, 1, DENSE_SIZE, np.random.default_rng(1))
    banded = tuning.kernel_ridge(problem)
    library = LibraryKernelRidge(alpha=banded.alpha, kernel="rbf", gamma=0.5 / banded.bandwidth**2)
    dense_seconds, dense_risk = fitted(library, problem, 1)
    yield "scikit-learn's KernelRidge, at its best tuning", dense_seconds, 1.0, dense_risk
    for name, estimator in (
        ("our banded KernelRidge, the same tuning", banded),
        ("AdaptiveSplines", AdaptiveSplines()),
    ):
        seconds, risk = fitted(estimator, problem, 3)
        yield name, seconds, dense_seconds / seconds, risk


def risks_on_spikes():
    sizes = [DENSE_SIZE >> halvings for halvings in range(4)]
    experiment = besovcheck.rates("quick", seed=1, only="spikes", sizes=sizes, repeats=8)["spikes"]
    best = min(series.means[-1] for series in experiment.series if series.theory.bound == "lower")
    for series in experiment.series:
        slope = "{:.2f} ({:.2f} to {:.2f})".format(*series.slope)
        yield (
            series.estimator,
            series.means[-1],
            series.means[-1] / best,
            slope,
            series.theory.slope,
            series.outcome,
        )


def commands(profiles):
    for profile in profiles:
        cost = command_cost(*BESOVCHECK, "rates", "--profile", profile, "-n", 2)
        # The command and its two workers, each counted as the largest of them.
        yield profile, cost.seconds, SECONDS_ALLOWED[profile], 3 * cost.megabytes, cost.status


if __name__ == "__main__":
    # First, because a child's peak memory starts from its parent's.
    print_table(("rates", "seconds", "allowed", "MB, at most", "exit"), commands(sys.argv[1:] or ["quick"]))
    print_table(("AdaptiveSplines on", "d", "n", "seconds", "risk", "seconds allowed"), large_fits())
    print_table((f"spikes, n = {DENSE_SIZE}", "seconds", "times as fast", "risk"), against_the_library())
    header = (f"spikes, n = {DENSE_SIZE}", "risk", "over the best linear", "slope", "theory", "outcome")
    print_table(header, risks_on_spikes())
