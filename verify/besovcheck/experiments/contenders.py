"""The estimators that an experiment compares."""

import copy
import math
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal
from uuid import UUID, uuid4

from besovcheck.experiments import tuning
from besovcheck.experiments.problems import Problem
from besovcheck.importing import import_source
from besovcheck_reference.errors import InputError
from besovcheck_reference.estimation.adaptive import AdaptiveSplines
from besovcheck_reference.estimation.trained import TrainedNetwork


@dataclass(frozen=True)
class Contender:
    name: str
    kind: Literal["adaptive", "linear", "own"]
    build: Callable[[Problem, int], Any]
    """An unfitted estimator, from the problem and a seed. Only a linear one looks at the true function."""


def _splines(problem: Problem, seed: int, **tuning: Any) -> AdaptiveSplines:
    return AdaptiveSplines(**tuning)


def _tuned(tune: Callable[[Problem], Any], problem: Problem, seed: int) -> Any:
    return tune(problem)


def _trained(effort: int, problem: Problem, seed: int) -> TrainedNetwork:
    return TrainedNetwork(steps=effort * math.isqrt(len(problem.x)), random_state=seed)


ADAPTIVE = Contender("adaptive spline", "adaptive", _splines)
SPARSE_GRID = Contender("sparse grid", "adaptive", partial(_splines, degree=1, grid="sparse"))
FULL_GRID = Contender("full grid", "adaptive", partial(_splines, degree=1, grid="full"))
KERNEL_RIDGE = Contender("kernel ridge", "linear", partial(_tuned, tuning.kernel_ridge))
NADARAYA_WATSON = Contender("Nadaraya–Watson", "linear", partial(_tuned, tuning.nadaraya_watson))
SPLINE_SIEVE = Contender("spline sieve", "linear", partial(_tuned, tuning.spline_sieve))
TRAINED_NAME = "trained network"
NAMES = (
    *(contender.name for contender in (ADAPTIVE, KERNEL_RIDGE, NADARAYA_WATSON, SPLINE_SIEVE)),
    TRAINED_NAME,
    SPARSE_GRID.name,
    FULL_GRID.name,
)


def trained(effort: int) -> Contender:
    """A network that is trained for effort·√n steps."""
    return Contender(TRAINED_NAME, "adaptive", partial(_trained, effort))


def own(name: str, given: Any) -> Contender:
    """A user's estimator: an object with fit and predict, what makes one when called, or "FILE.py:NAME"."""
    if name in NAMES:
        raise InputError(f"the name {name!r} belongs to one of our estimators; give yours another")
    given = _Reference(given) if isinstance(given, str) else given
    try:
        _fresh(given, None, 0)
    except InputError as error:
        raise InputError(f"estimator {name}: {error}") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"estimator {name}: making one raised {type(error).__name__}: {error}") from error
    return Contender(name, "own", partial(_fresh, given))


def _fresh(given: Any, problem: Problem | None, seed: int) -> Any:
    source = _named(given) if isinstance(given, _Reference) else given
    is_maker = isinstance(source, type) or (callable(source) and not hasattr(source, "fit"))
    estimator = source() if is_maker else copy.deepcopy(source)
    if not all(callable(getattr(estimator, method, None)) for method in ("fit", "predict")):
        raise InputError(
            f"it needs the methods fit(x, y) and predict(x), which a {type(estimator).__name__} lacks"
        )
    if hasattr(estimator, "get_params"):
        tuning = estimator.get_params().items()
        unseeded = [key for key, value in tuning if key.endswith("random_state") and value is None]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
    elif getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
    return estimator


@dataclass(frozen=True)
class _Reference:
    """What travels to a worker in place of an object from a file, which it could not import by name."""

    text: str
    folder: Path = field(default_factory=Path.cwd)
    run: UUID = field(default_factory=uuid4)
    """Workers outlive a run, and the file may be edited before the next."""


@lru_cache(maxsize=32)
def _named(reference: _Reference) -> Any:
    source, _, name = reference.text.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError("write it as FILE.py:NAME or MODULE:NAME")
    with chdir(reference.folder):
        module = import_source(source)
    if not hasattr(module, name):
        raise InputError(f"{source} does not define {name}")
    return getattr(module, name)
