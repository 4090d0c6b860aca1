import importlib.util
import json
import subprocess
import sys
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import besovcheck
from besovcheck.cli import main
from besovcheck.experiments import problems, tuning
from besovcheck.experiments.plans import spike_ball
from besovcheck.experiments.slopes import Interval, Theory, fit_ratio, fit_slope
from besovcheck.reference import AdaptiveSplines, KernelRidge, Rate

SMALL = {"sizes": (32, 64, 128), "repeats": 2, "workers": 1}
FLAGS = ["rates", "--only", "smooth", "--sizes", "32,64,2^7", "--repeats", "2"]
HOSTILE = "<b>$\\x$ [red]|\x1b[2J"
MINE = """
import os
import numpy as np
print("importing")

class Mean:
    def fit(self, x, y):
        os.system("echo fitting")
        self.mean = y.mean()
    def predict(self, x):
        return np.full(len(x), self.mean)

class Missing(Mean):
    def predict(self, x):
        return np.full(len(x), np.nan)

class Short(Mean):
    def predict(self, x):
        return np.zeros(3)

class Raises(Mean):
    def fit(self, x, y):
        raise KeyError("oops")

class Dies(Mean):
    def fit(self, x, y):
        os._exit(1)

number = 3
"""


class Line:
    def fit(self, x, y):
        self.line = np.polyfit(x.reshape(len(y)), y, 1)

    def predict(self, x):
        return np.polyval(self.line, x)


@pytest.fixture(scope="module")
def report():
    only = ["spikes", "smooth", "additive", "approximation"]
    return besovcheck.rates("quick", only=only, estimators={HOSTILE: Line}, **SMALL)


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "besovcheck", *arguments], capture_output=True, text=True)


def test_intervals_cover_the_true_slope_and_ratio():
    random, sizes = np.random.default_rng(0), 2 ** np.arange(8, 13)
    draws = random.chisquare(20, (1000, 5, 3)) * sizes[:, None] ** -0.7
    slopes, ratios = [fit_slope(sizes, errors) for errors in draws], [fit_ratio(*errors[:2]) for errors in draws]
    assert 0.93 < np.mean([low < -0.7 < high for _, low, high in slopes]) < 0.97
    assert 0.93 < np.mean([low < 2**0.7 < high for _, low, high in ratios]) < 0.97


@pytest.mark.parametrize(
    ("bound", "low", "high", "outcome"),
    [
        ("upper", -2, -0.41, "agrees"),
        ("upper", -2, -0.39, "inconclusive"),
        ("upper", -0.21, 0, "inconclusive"),
        ("upper", -0.19, 0, "disagrees"),
        ("lower", -0.59, 0, "agrees"),
        ("lower", -0.61, 0, "inconclusive"),
        ("lower", -2, -0.81, "disagrees"),
    ],
)
def test_outcomes_allow_for_logarithms(bound, low, high, outcome):
    theory = Theory("", Rate(Fraction(1, 2), Fraction(2)), bound)
    # From 2^10 to 2^20, one logarithm tilts a line by 1/10.
    assert theory.judge(Interval((low + high) / 2, low, high), [2**10, 2**20]) == outcome


@pytest.mark.parametrize(("s", "p"), [(1, 1), (2, 1), ("3/2", "3/2"), (1, 2)])
def test_spikes_stay_in_one_ball_as_they_narrow(s, p):
    ball, x = spike_ball(s, p), np.linspace(0, 1, 2**16 + 1)[:, None]

    def norm(size):
        values = problems.spikes(ball, 1, size, np.random.default_rng(0))(x)
        thirds = [np.diff(values[:: 2**step], 3) for step in range(14)]
        moduli = [np.mean(np.abs(third) ** float(ball.p)) ** float(1 / ball.p) for third in thirds]
        return sum(modulus * 2 ** float((16 - step) * ball.s) for step, modulus in enumerate(moduli))

    assert 2 / 3 < norm(2**20) / norm(2**10) < 3 / 2


def test_tuning_is_as_good_as_a_fine_grid_and_the_adaptive_estimator_still_wins():
    problem = problems.draw(partial(problems.spikes, spike_ball(1, 1)), 1, 8192, np.random.default_rng(0))

    def risk(estimator):
        return problem.risk(estimator.fit(problem.x, problem.y).predict(problem.test_points))

    tuned = risk(tuning.kernel_ridge(problem))
    assert tuned < 1.01 * min(
        risk(KernelRidge(2 ** (-k / 2), 3.0**a)) for k in range(16, 26) for a in range(-2, 3)
    )
    assert risk(AdaptiveSplines()) < 0.6 * tuned


def test_each_series_meets_the_theorem_that_covers_it(report):
    spikes, additive = report["spikes"], report["additive"]
    assert spikes.of("adaptive spline").theory.slope == Fraction(-2, 3)
    assert (spikes.of("kernel ridge").theory.slope, spikes.of("kernel ridge").theory.bound) == (-0.5, "lower")
    assert [additive.of(name, 5).theory.slope * 21 for name in ("sparse grid", "full grid")] == [-14, -6]
    assert report["smooth"].of(HOSTILE).slope.low < 0 < report["smooth"].of(HOSTILE).slope.high
    assert [series.outcome for series in report["approximation"].series] == ["agrees", "agrees"]


def test_remarks_name_the_loser_and_an_estimator_that_was_left_out(report):
    assert any(remark.startswith(f"{HOSTILE} loses to") for remark in report["smooth"].remarks)
    assert any(
        remark.startswith("trained network") and "kernel ridge" in remark for remark in report["smooth"].remarks
    )
    assert [series.dim for series in report["additive"].series if series.estimator == HOSTILE] == [1]
    assert "raised ValueError" in report["additive"].remarks[-1]


def test_reports_keep_a_name_as_text(report, tmp_path):
    for suffix in ("json", "md", "html", "png", "svg"):
        report.save(tmp_path / f"rates.{suffix}")
    assert json.loads((tmp_path / "rates.json").read_text()) == report.as_json()
    page = (tmp_path / "rates.html").read_text()
    assert page.count("data:image/png") == 4 and "&lt;b&gt;" in page and "<b>" not in page and "\x1b" not in page
    assert r"| `<b>$\x$ [red]\|\x1b[2J` |" in (tmp_path / "rates.md").read_text()
    assert (tmp_path / "rates.png").read_bytes().startswith(b"\x89PNG")


def test_a_failed_write_leaves_the_old_report(report, tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "rates.json").write_text("old")
    monkeypatch.setattr("pathlib.Path.write_bytes", fill_the_disk)
    with pytest.raises(besovcheck.InputError, match="No space left"):
        report.save(tmp_path / "rates.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_workers_and_other_experiments_do_not_change_the_result(report, mine):
    done = command(*FLAGS, "--profile", "quick", "--json", "-n", "2", "--estimator", "mine.py:Mean")
    document = json.loads(done.stdout)
    assert (done.returncode, document["format"], document["version"]) == (0, "besovcheck.rates", 1)
    assert "fitting" in done.stderr and "36 of 36 fits" in done.stderr
    *ours, own = document["experiments"][0]["series"]
    assert own["estimator"] == "Mean"
    for series in ours:
        np.testing.assert_allclose(series["errors"], report["smooth"].of(series["estimator"]).errors, rtol=1e-6)


def test_the_seed_fixes_a_random_estimator_and_torch_is_optional(monkeypatch):
    from sklearn.tree import ExtraTreeRegressor

    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: None if name == "torch" else find(name, *rest)
    )
    tree = ExtraTreeRegressor()
    first, again, other = (
        besovcheck.rates(only="blocks", seed=seed, estimators={"tree": tree}, **SMALL) for seed in (1, 1, 2)
    )
    assert first == again and first.experiments != other.experiments and tree.random_state is None
    assert "[torch]" in first.notes[0]


def test_the_terminal_shows_slopes_beside_the_theory(capsys):
    assert main(["rates", "--profile", "quick", "--only", "approximation"]) == 0
    assert "≥ -1/2 (linear width)  agrees" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--sizes 100,200,200", "at least 3 different sizes, got 2"),
        ("--sizes 100,200,1.5", "whole numbers"),
        ("--sizes 100,200,1e9", "at most 1048576"),
        ("--sizes 100,200,1e5 --only tensor", "kernel ridge limits tensor"),
        ("--repeats 1", "repeats must be at least 2"),
        ("--seed -1", "seed must be at least 0"),
        ("-n 0", "workers must be at least 1"),
        ("--only spike", "no experiment 'spike'"),
        ("--smoothness 1/2", "Theorem 2 needs s >"),
        ("--smoothness 3/4", "Proposition 3 needs s > 1/p"),
        ("-p inf", "p ≤ 2"),
        ("--report rates.xml", "must end in"),
        ("--report nowhere/rates.json", "does not exist"),
        ("--estimator mine.py", "FILE.py:NAME"),
        ("--estimator absent.py:Mean", "no such file"),
        ("--estimator mine.py:Median", "does not define Median"),
        ("--estimator mine.py:number", "needs the methods"),
        ("--estimator mine.py:Missing", "Missing predicted NaN"),
        ("--estimator mine.py:Short", "Short predicted the shape (3,)"),
        ("--estimator mine.py:Raises", "Raises raised KeyError: 'oops' (on smooth, n = 32, d = 1)"),
    ],
)
def test_bad_input_is_refused_with_the_cause(mine, capsys, flags, cause):
    assert main([*FLAGS, "-n", "1", *flags.split()]) == 2
    output = capsys.readouterr()
    assert not output.out and cause in output.err.splitlines()[-1]


def test_a_dying_worker_is_reported(mine):
    done = command(*FLAGS, "-n", "2", "--estimator", "mine.py:Dies")
    assert done.returncode == 2 and "a worker died" in done.stderr and "Traceback" not in done.stderr
