"""Running the experiments on every core."""

import importlib.util
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from pickle import PicklingError
from typing import Any

from besovcheck.experiments import contenders
from besovcheck.experiments.approximating import approximation_experiment
from besovcheck.experiments.measuring import SKETCH_GRID, Measurement, Trial
from besovcheck.experiments.plans import EFFORTS, IDS, Plan, plans, spike_ball
from besovcheck.experiments.remarks import remarks
from besovcheck.experiments.results import Experiment, RatesReport, Series, Sketch
from besovcheck.experiments.slopes import require_enough
from besovcheck.streams import printing_to_stderr
from besovcheck_reference.errors import InputError, import_extra, require_integer
from besovcheck_reference.networks.lemma1 import Number

Progress = Callable[[str, int, int], None]
"""Told after each fit of the experiment's id, the number of fits done, and their total."""

MIN_SIZE, MAX_SIZE = 16, 2**20
MAX_CUBE_SIZE = 2**13
"""Kernel ridge is dense for d ≥ 2, and each worker needs 1.6 GB at this size."""
MAX_REPEATS = 1000
_SKETCHED_SIZE = 2**12
_DEFAULT_WORKERS = 8
"""The most that start unasked. Each imports torch."""


def rates(
    profile: str = "ci",
    *,
    seed: int = 0,
    only: str | Iterable[str] = IDS,
    estimators: Mapping[str, Any] | None = None,
    sizes: Iterable[int] | None = None,
    repeats: int | None = None,
    smoothness: Number = 1,
    p: Number = 1,
    workers: int | None = None,
    progress: Progress | None = None,
) -> RatesReport:
    """Measure how the risk of each estimator falls, and hold the slopes against the theorems.

    `only` names the experiments to run, and `estimators` adds your own, by name. `sizes` and `repeats` replace the
    profile's. `smoothness` and `p` choose the ball of the spikes and of the approximation experiment. The samples
    depend on the seed alone.
    """
    if profile not in EFFORTS:
        raise InputError(f"profile must be one of {', '.join(EFFORTS)}, got {profile!r}")
    effort, ball, ids = EFFORTS[profile], spike_ball(smoothness, p), _chosen(only)
    seed = require_integer("seed", seed, 0)
    repeats = require_integer("repeats", effort.repeats if repeats is None else repeats, 2, MAX_REPEATS)
    workers = None if workers is None else require_integer("workers", workers, 1, 256)
    if not isinstance(estimators := estimators or {}, Mapping):
        raise InputError('estimators must be a dict from names to estimators, as in {"mine": MyEstimator()}')
    with printing_to_stderr():
        own = [contenders.own(str(name), given) for name, given in estimators.items()]
    network = [contenders.trained(effort.training)] if importlib.util.find_spec("torch") else []
    planned = [plan for plan in plans(effort, ball, network, own) if plan.id in ids]
    if sizes is not None:
        planned = _resized(planned, sizes)
    if any(max(plan.dims) > 1 for plan in planned):
        import_extra("sklearn", "rates")
    notes = []
    if not network and any(plan.dims == (1,) for plan in planned):
        notes.append("the trained network is left out: run `pip install '.[torch]'` in the besovcheck checkout")

    trials = [trial for plan in planned for trial in _trials(plan, repeats, seed)]
    measured = []
    for trial, measurement in zip(trials, _measurements(trials, workers), strict=True):
        measured.append((trial, measurement))
        if progress:
            progress(trial.experiment, len(measured), len(trials))
    experiments = [
        _gathered(plan, [pair for pair in measured if pair[0].experiment == plan.id]) for plan in planned
    ]
    if "approximation" in ids:
        experiments.append(approximation_experiment(ball, effort.budgets, repeats, seed))
    return RatesReport(profile, seed, tuple(experiments), tuple(notes))


def _chosen(only: str | Iterable[str]) -> set[str]:
    ids = {name.strip() for name in (only.split(",") if isinstance(only, str) else only)}
    if (unknown := ids - set(IDS)) or not ids:
        raise InputError(f"there is no experiment {min(unknown, default='')!r}; choose from {', '.join(IDS)}")
    return ids


def _resized(planned: Sequence[Plan], given: Iterable[int]) -> list[Plan]:
    sizes = tuple(sorted({require_integer("a sample size", size, MIN_SIZE, MAX_SIZE) for size in given}))
    require_enough(sizes)
    if sizes[-1] > MAX_CUBE_SIZE and (dense := [plan.id for plan in planned if max(plan.dims) > 1]):
        raise InputError(
            f"kernel ridge limits {' and '.join(dense)} to {MAX_CUBE_SIZE} samples, got {sizes[-1]}; "
            "choose smaller sizes, or only other experiments"
        )
    return [replace(plan, sizes=sizes) for plan in planned]


def _trials(plan: Plan, repeats: int, seed: int) -> Iterator[Trial]:
    """From the smallest sample up, so that a user's broken estimator stops the run early."""
    sketched = min(plan.sizes, key=lambda size: abs(size - _SKETCHED_SIZE)) if plan.dims == (1,) else None
    for dim, size, repeat, contender in itertools.product(plan.dims, plan.sizes, range(repeats), plan.contenders):
        yield Trial(plan.id, plan.family, contender, dim, size, repeat, seed, size == sketched and not repeat)


def _measurements(trials: Sequence[Trial], workers: int | None) -> Iterator[Measurement]:
    joblib = import_extra("joblib", "rates")
    count = workers or min(joblib.cpu_count(), _DEFAULT_WORKERS)
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(count, return_as="generator", batch_size=1, pre_dispatch="8*n_jobs")
        try:
            yield from parallel(joblib.delayed(Trial.run)(trial) for trial in trials)
        except PicklingError as error:
            raise InputError(
                "an estimator cannot be sent to a worker; pass its class, or use one worker"
            ) from error
        except BrokenExecutor as error:
            raise InputError("a worker died: an estimator crashed, or memory ran out") from error


def _gathered(plan: Plan, measured: Sequence[tuple[Trial, Measurement]]) -> Experiment:
    series = []
    failures: dict[str, str] = {}
    for contender, dim in itertools.product(plan.contenders, plan.dims):
        fits = [
            (trial, fit) for trial, fit in measured if (trial.contender.name, trial.dim) == (contender.name, dim)
        ]
        if failed := next((fit.failure for _, fit in fits if fit.failure), None):
            failures.setdefault(contender.name, f"left out where it failed: {failed}")
            continue
        errors = tuple(tuple(fit.risk for trial, fit in fits if trial.size == size) for size in plan.sizes)
        series.append(Series(contender.name, dim, plan.sizes, errors, plan.theory(contender, dim)))
    said = (*remarks(plan.contenders, series), *failures.values())
    return Experiment(plan.id, plan.title, "n", tuple(series), said, _sketch(plan, measured))


def _sketch(plan: Plan, measured: Sequence[tuple[Trial, Measurement]]) -> Sketch | None:
    if not (curves := [(trial, fit.curve) for trial, fit in measured if fit.curve is not None]):
        return None
    problem, estimates = curves[0][0].problem(), {trial.contender.name: curve for trial, curve in curves}
    grid, truth = SKETCH_GRID[:, 0], problem.truth(SKETCH_GRID)
    start = min(max(grid[abs(truth).argmax()] - plan.window / 2, 0), 1 - plan.window)
    return Sketch(problem.x[:, 0], problem.y, grid, truth, estimates, (start, start + plan.window))
