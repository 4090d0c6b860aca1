"""One fit of one estimator to one sample, which is the unit of work."""

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from besovcheck.experiments import problems
from besovcheck.experiments.contenders import Contender
from besovcheck.streams import printing_to_stderr
from besovcheck_reference.errors import InputError
from besovcheck_reference.estimation.regressor import Floats

SKETCH_GRID = np.linspace(0, 1, 2**12 + 1)[:, None]
_RISK_FLOOR, _RISK_CEILING = 1e-100, 1e100
"""Slopes and ratios need logarithms and squares of a risk."""


class Measurement(NamedTuple):
    risk: float = np.nan
    curve: Floats | None = None
    failure: str | None = None
    """How a user's estimator went wrong at d ≥ 2. Many are for one variable only, so the run goes on."""


@dataclass(frozen=True)
class Trial:
    experiment: str
    family: problems.Family
    contender: Contender
    dim: int
    size: int
    repeat: int
    seed: int
    sketched: bool

    def problem(self) -> problems.Problem:
        """The same for every estimator, whatever else is run, and on whichever worker."""
        return problems.draw(self.family, self.dim, self.size, np.random.default_rng(self._seeds))

    def run(self) -> Measurement:
        if self.contender.kind != "own":
            return self._measure()
        try:
            with printing_to_stderr():
                return self._measure()
        except _UnusableError as error:
            cause = str(error)
        except (Exception, SystemExit) as error:
            cause = f"raised {type(error).__name__}: {error}"
        failure = f"{self.contender.name} {cause} (on {self.experiment}, n = {self.size}, d = {self.dim})"
        if self.dim == 1:
            raise InputError(f"estimator {failure}")
        return Measurement(failure=failure)

    @property
    def _seeds(self) -> np.random.SeedSequence:
        name = zlib.crc32(self.experiment.encode())
        return np.random.SeedSequence(self.seed, spawn_key=(name, self.dim, self.size, self.repeat))

    def _measure(self) -> Measurement:
        problem = self.problem()
        estimator = self.contender.build(problem, int(self._seeds.spawn(1)[0].generate_state(1)[0]))
        estimator.fit(problem.x, problem.y)
        with np.errstate(over="ignore"):
            risk = problem.risk(_predictions(estimator, problem.test_points))
        if not _RISK_FLOOR < risk < _RISK_CEILING:
            raise _UnusableError(f"had a risk of {risk:.3g}, which no slope can be fitted to")
        return Measurement(risk, _predictions(estimator, SKETCH_GRID) if self.sketched else None)


class _UnusableError(Exception):
    pass


def _predictions(estimator: Any, points: Floats) -> Floats:
    given = estimator.predict(points.copy())
    values = np.asarray(given.detach() if hasattr(given, "detach") else given, np.float64)
    if values.shape not in ((len(points),), (len(points), 1)):
        raise _UnusableError(f"predicted the shape {values.shape} for {len(points)} points")
    if not np.isfinite(values).all():
        raise _UnusableError("predicted NaN or infinity")
    return values.ravel()
