import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from besovcheck import InputError, reference
from besovcheck.engine import PROFILES, check
from besovcheck.reference import AdaptiveSplines, KernelRidge, NadarayaWatson, SplineSieve, TrainedNetwork
from besovcheck_properties.catalogue import catalogue
from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.estimation.atoms import combination
from besovcheck_reference.estimation.dictionary import Dictionary
from besovcheck_reference.networks.network import Size
from besovcheck_reference.spaces.gallery import doppler

ESTIMATORS = [AdaptiveSplines(), KernelRidge(), NadarayaWatson(), SplineSieve(), TrainedNetwork(steps=300)]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)


def wave(x):
    return np.sin(5 * x[:, 0]) * (1 + x[:, -1])


def sample(function, count, dim=1, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    x = random.random((count, dim))
    return x, function(x) + noise * random.standard_normal(count)


def risk(estimator, function):
    x = np.random.default_rng(99).random((4000, estimator.n_features_in_))
    return np.mean((estimator.predict(x) - function(x)) ** 2)


@pytest.mark.parametrize(
    ("rate", "arguments", "wanted"),
    [
        (reference.besov_rate, (3, 2, 1, 1), ("4/7", "2")),
        (reference.linear_rate, (2, 1, "inf"), ("3/4", "0")),
        (reference.linear_rate, (2, "inf", 1), ("4/5", "0")),
        (reference.mixed_rate, (5, 1, 2, "inf"), ("2/3", "22/3")),
        (reference.mixed_rate, (5, 1, 1, "inf"), ("2/3", "6")),
        (reference.minimax_rate, (5, 1, 1, "inf"), ("2/3", "4")),
        (reference.minimax_rate, (5, 1, 1, "1/4"), ("2/3", "0")),
    ],
)
def test_rates(rate, arguments, wanted):
    assert rate(*arguments) == tuple(map(Fraction, wanted))


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (reference.besov_rate, (2, 1, 1, 1), r"Theorem 2 needs s > d\(1/p − 1/2\)₊ = 1, got s = 1"),
        (reference.besov_rate, (1, 1, 0, 1), "p must be positive"),
        (reference.besov_rate, (1, math.nan, 1, 1), "s is NaN"),
        (reference.linear_rate, (1, 1, 2), "s > 1/p or s = p = q = 1"),
        (reference.linear_rate, (3, "1/2", 2), "p ≥ 1 and q ≥ 1"),
        (reference.mixed_rate, (9, "1/2", 1, 1), "Theorem 3 needs"),
        (reference.minimax_rate, (9, "1/2", 1, 1), "Theorem 4 needs"),
        (reference.dimension_free_rate, ("1.44", 2, "inf"), "s > u·log₂e"),
        (reference.besov_architecture, (1, 1, 1, 1, 1), "n must be at least 2"),
        (reference.besov_architecture, (10**6, 1, "0.5000001", 1, 1), "more than 65536 bits"),
        (reference.mixed_architecture, (10**6, 2, "0.5000001", 1, 1), "more than 65536 bits"),
    ],
)
def test_parameters_outside_a_theorem_are_refused(function, arguments, cause):
    with pytest.raises(InputError, match=cause):
        function(*arguments)


def test_ceilings_are_exact_where_floats_are_not():
    assert [reference.besov_terms(10**60 + step, 1, 1, 2, 2) for step in (0, 1)] == [10**20, 10**20 + 1]
    assert [reference.mixed_level(2**300 + step, 1, 1, 2, 2) for step in (0, 1)] == [100, 101]


def test_mixed_architecture_counts_the_terms_that_the_truncation_keeps():
    plan = reference.mixed_architecture(10**6, 3, "3/2", 1, 2)
    setting = Setting.read(3, plan.degree, "3/2", 1, 2, True)
    assert [Schedule.adaptive(setting, plan.terms - less).whole for less in (0, 1)] == [plan.level, plan.level - 1]


@every_estimator
@pytest.mark.parametrize("dim", [1, 2])
def test_estimators_learn(estimator, dim):
    assert risk(estimator.fit(*sample(wave, 1000, dim)), wave) < 0.015


@every_estimator
def test_estimators_work_inside_scikit_learn(estimator):
    from sklearn.base import clone, is_regressor
    from sklearn.model_selection import cross_val_score

    assert is_regressor(estimator) and clone(estimator).get_params() == estimator.get_params()
    assert cross_val_score(estimator, *sample(wave, 400), cv=2).min() > 0.9


@every_estimator
def test_one_sample_and_both_ends_of_the_cube(estimator):
    assert np.isfinite(estimator.fit([1], [2]).predict([0, 1])).all()
    assert estimator.predict(np.zeros((0, 1))).shape == (0,)


@every_estimator
@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([0.1, math.nan], [1, 2], "x is NaN in row 1"),
        ([0.1, 0.2], [math.inf, 2], "y is infinite in row 0"),
        ([0.1, 0.2], np.ma.masked_equal([1, -999], -999), "y is NaN in row 1"),
        ([[0.1, 0.2], [0.3, 1.5]], [1, 2], r"cube \[0,1\]\^d, but row 1 holds 1.5"),
        ([0.1, 0.2], [1], "one value for each of the 2 rows"),
        ([], [], "no rows"),
        (["a"], [1], "real numbers"),
        ([0.5], [1j], "real numbers"),
        ([0.5], [1e200], "overflows"),
    ],
)
def test_bad_data_is_refused(estimator, x, y, cause):
    with pytest.raises(InputError, match=cause):
        estimator.fit(x, y)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: AdaptiveSplines().predict([0.5]), "not fitted"),
        (lambda: KernelRidge().fit([0.5], [1]).predict([[0.5, 0.5]]), "2 columns"),
        (lambda: KernelRidge().fit([0.5], [1]).predict([-0.1]), "cube"),
        (lambda: KernelRidge(bandwidth=0).fit([0.5], [1]), "bandwidth must be positive"),
        (lambda: KernelRidge().fit(np.zeros((20_000, 2)), np.zeros(20_000)), "at most 12000"),
        (lambda: SplineSieve(cells=1000).fit(np.zeros((2, 3)), [0, 1]), "past the limit"),
        (lambda: AdaptiveSplines(grid="full").fit(np.zeros((2, 12)), [0, 1]), "take the sparse grid"),
        (lambda: AdaptiveSplines(level=30).fit([0, 1], [0, 1]), "lower level"),
        (lambda: AdaptiveSplines().set_params(order=2), "order is not a parameter"),
        (lambda: TrainedNetwork(width=1).fit([[0, 1]], [0]), "width must be at least 2"),
    ],
)
def test_bad_use_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_kernel_ridge_in_a_plane_has_the_kernel_that_it_has_on_a_line():
    x, y = sample(wave, 300)
    in_a_plane = KernelRidge(0.05, 0.1).fit(np.hstack([x, 0 * x]), y).predict(np.hstack([x, 0 * x]))
    np.testing.assert_allclose(KernelRidge(0.05, 0.1).fit(x, y).predict(x), in_a_plane, atol=1e-4)


@pytest.mark.parametrize(("dim", "cells", "degree"), [(1, 7, 0), (1, 50, 3), (2, 5, 1), (3, 2, 2)])
def test_the_sieve_is_ridge_regression_on_scipys_splines(dim, cells, degree):
    from scipy.interpolate import NdBSpline

    x, y = sample(wave, 400, dim)
    x[:2] = [[0], [1]]
    design = NdBSpline.design_matrix(x, (np.arange(-degree, cells + degree + 1) / cells,) * dim, degree).toarray()
    weights = np.linalg.solve(design.T @ design + 0.01 * np.eye(design.shape[1]), design.T @ y)
    np.testing.assert_allclose(SplineSieve(cells, degree, 0.01).fit(x, y).predict(x), design @ weights, atol=1e-9)


def test_the_score_is_the_share_of_variance_explained():
    mean = SplineSieve(cells=1, degree=0).fit([0.5], [1])
    assert mean.score([0.1, 0.9], [0, 4]) == pytest.approx(1 - 10 / 8, abs=1e-4)


@pytest.mark.parametrize(("bandwidth", "alpha"), [(0.002, 1), (0.05, 1e-3), (2, 1e-2)])
def test_banded_kernel_ridge_is_scikit_learns(bandwidth, alpha):
    from sklearn import kernel_ridge

    (x, y), points = sample(wave, 300), np.linspace(0, 1, 501)[:, None]
    wanted = (
        kernel_ridge.KernelRidge(alpha=alpha, kernel="rbf", gamma=0.5 / bandwidth**2).fit(x, y).predict(points)
    )
    np.testing.assert_allclose(KernelRidge(bandwidth, alpha).fit(x, y).predict(points), wanted, atol=1e-4)


def test_fast_nadaraya_watson_is_the_direct_sum():
    x, y = sample(wave, 300)
    direct = NadarayaWatson().fit(np.hstack([x, 0 * x]), y).predict(np.hstack([x, 0 * x]))
    np.testing.assert_allclose(NadarayaWatson().fit(x, y).predict(x), direct, atol=1e-6)


@pytest.mark.parametrize(("dim", "sparse", "level"), [(1, False, 4), (2, False, 2), (2, True, 7), (3, True, 3)])
def test_shortlist_is_what_trying_every_atom_gives(dim, sparse, level):
    x, y = sample(wave, 300, dim)
    dictionary = Dictionary(x, 1, sparse, level)
    atoms, ranks = dictionary.shortlist(y, np.array(dictionary.sizes))
    columns = np.array([combination(atom[None], np.ones(1), 1, x) for atom in atoms])
    gains = (columns @ y) ** 2 / (columns**2).sum(axis=1)
    best, best_ranks = dictionary.shortlist(y, np.ones(len(dictionary.sizes), int))
    assert len(best) > 3
    for atom, rank in zip(best, best_ranks, strict=True):
        assert (atom == atoms[np.where(ranks == rank, gains, 0).argmax()]).all()


@pytest.mark.parametrize(("count", "dim", "grid"), [(500, 3, "sparse"), (500, 2, "full"), (140_000, 1, "full")])
def test_adaptive_fit_is_least_squares_on_the_terms_of_its_expansion(count, dim, grid):
    x, y = sample(wave, count, dim)
    estimate = AdaptiveSplines(degree=2, grid=grid, bound=100).fit(x, y)
    residual = y - estimate.expansion()(x)
    np.testing.assert_allclose(estimate.predict(x), y - residual, atol=1e-9)
    for atom in estimate.atoms_:
        assert abs(combination(atom[None], np.ones(1), 2, x) @ residual) < 1e-9 * count


@pytest.mark.parametrize(("scale", "shift"), [(1e-100, 0), (1e100, 0), (1, 1e9)])
def test_adaptive_fit_does_not_depend_on_units(scale, shift):
    x, y = sample(wave, 500)
    plain, moved = (AdaptiveSplines(bound=1e120).fit(x, values).predict(x) for values in (y, scale * y + shift))
    np.testing.assert_allclose((moved - shift) / scale, plain, atol=1e-4)


def test_adaptive_fit_finds_few_variables_among_many_and_nothing_in_noise():
    def interaction(x):
        return np.sin(2 * np.pi * x[:, 2]) * np.sin(2 * np.pi * x[:, 5])

    assert risk(AdaptiveSplines().fit(*sample(interaction, 2000, 8)), interaction) < 0.003
    assert len(AdaptiveSplines().fit(*sample(lambda x: 0 * x[:, 0], 5000)).atoms_) <= 3
    assert len(AdaptiveSplines(terms=7).fit(*sample(doppler(), 2000, noise=0)).atoms_) == 7


def test_adaptive_fit_takes_many_samples_at_few_places():
    x = np.arange(150_000) % 7 / 6
    np.testing.assert_allclose(
        AdaptiveSplines().fit(x, np.cos(9 * x)).predict(x[:7]), np.cos(9 * x[:7]), atol=1e-4
    )


@pytest.mark.parametrize("dim", [1, 2])
def test_compiled_estimate_is_clipped_close_and_in_the_class_of_its_terms(dim):
    x, y = sample(wave, 300, dim)
    estimate = AdaptiveSplines(degree=2, bound=1).fit(x, y)
    network, terms = estimate.network("1/100"), len(estimate.expansion())
    values = network.evaluate(x)[:, 0]
    assert np.abs(values - estimate.predict(x)).max() <= 0.01 and np.abs(values).max() == pytest.approx(1)
    block = reference.lemma1_bounds(dim, 2, "1/100")
    assert not network.size.excess_over(Size(block.depth, terms * block.width, terms * block.nonzeros, 2**10))


def test_trained_network_is_seeded_clipped_and_leaves_torch_alone():
    import torch

    (x, y), state = sample(wave, 300), torch.get_rng_state()
    tuning = {"nonzeros": 200, "magnitude": "1/3", "bound": 0.5, "steps": 60}
    with torch.no_grad():
        first, again, other = (TrainedNetwork(**tuning, random_state=seed).fit(x, y) for seed in (0, 0, 1))
    assert first.network_ == again.network_ != other.network_ and torch.equal(state, torch.get_rng_state())
    assert not first.network_.size.excess_over(Size(4, 32, 200, Fraction(1, 3)))
    np.testing.assert_allclose(first.network().evaluate(x)[:, 0], first.predict(x), atol=1e-12)
    assert np.abs(first.predict(x)).max() == 0.5


def test_properties_skip_what_needs_an_extra_and_run_the_rest():
    script = """
import sys
sys.modules.update(torch=None, sklearn=None, joblib=None, matplotlib=None)
from besovcheck import reference
from besovcheck.engine import PROFILES, check
from besovcheck_properties.catalogue import catalogue
results = [check(prop, reference, 0, PROFILES["quick"]) for prop in catalogue() if prop.family == "estimation"]
print([(result.id, str(result.verdict)) for result in results if result.verdict != "passed"])
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.strip() == "[('estimation.trained', 'skipped')]"


class PlainFloats:
    """The rates and estimators as a user would write them, which no property may take for wrong."""

    def u(self, p, q):
        return max((1 if p >= 2 else 0.5) - 1 / q, 0)

    def besov_rate(self, d, s, p, q):
        return 2 * s / (2 * s + d), 2

    def besov_terms(self, n, d, s, p, q):
        return int(n ** (d / (2 * s + d)))

    def linear_rate(self, s, p, q):
        v = 2 / min(p, 2) - 1
        return (2 * s - v) / (2 * s + 1 - v), 0

    def mixed_rate(self, d, s, p, q):
        return 2 * s / (2 * s + 1), 2 * (d - 1) * (self.u(p, q) + s) / (2 * s + 1) + 2

    def minimax_rate(self, d, s, p, q):
        return 2 * s / (2 * s + 1), 2 * (d - 1) * max(s + 0.5 - 1 / q, 0) / (2 * s + 1)

    def mixed_level(self, n, d, s, p, q):
        logs = (2 * self.u(p, q) - 1) * (d - 1) * math.log2(math.log(n))
        return max(1, math.ceil((math.log(n, 2) + logs) / (1 + 2 * s)))

    def dimension_free_rate(self, s, p, q):
        u, c = self.u(p, q), math.log2(math.e)
        return (2 * s - 2 * u * c) / (2 * s + 1 + (1 - 2 * u) * c), 2

    def dimension_free_level(self, n, s, p, q):
        return math.ceil(math.log(n, 2) / (1 + 2 * s + (1 - 2 * self.u(p, q)) * math.log2(math.e)))

    def kernel_ridge_fit(self, x, y, points):
        weights = np.linalg.solve(np.exp(-((x - x.T) ** 2)) + 1e-6 * np.eye(len(x)), y)
        return np.exp(-((points - x.T) ** 2)) @ weights

    def adaptive_fit(self, x, y, points, bound):
        from sklearn.tree import DecisionTreeRegressor

        return DecisionTreeRegressor(max_depth=3).fit(x, y).predict(points).clip(-bound, bound)


def test_plain_float_code_raises_no_false_alarm():
    family = [prop for prop in catalogue() if prop.family == "estimation"]
    verdicts = [check(prop, PlainFloats(), 0, PROFILES["ci"]).verdict for prop in family]
    assert set(verdicts) == {"passed", "skipped"} and verdicts.count("passed") == 8
