"""What `besovcheck rates` finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from besovcheck.experiments.slopes import CONFIDENCE, Interval, Outcome, Theory, fit_slope
from besovcheck.report import plain
from besovcheck_reference.estimation.regressor import Floats
from besovcheck_reference.files import PathLike

FORMAT = "besovcheck.rates"
VERSION = 1


@dataclass(frozen=True)
class Series:
    """The errors of one estimator in one dimension: a row of repeats for each size."""

    estimator: str
    dim: int
    sizes: tuple[int, ...]
    errors: tuple[tuple[float, ...], ...]
    theory: Theory | None

    @property
    def means(self) -> list[float]:
        return [float(np.mean(row)) for row in self.errors]

    @cached_property
    def slope(self) -> Interval:
        return fit_slope(self.sizes, self.errors)

    @property
    def outcome(self) -> Outcome | None:
        """None where no theorem speaks."""
        return self.theory.judge(self.slope, self.sizes) if self.theory else None

    def as_json(self) -> dict[str, Any]:
        theory = self.theory and {
            "source": self.theory.source,
            "bound": self.theory.bound,
            "slope": self.theory.slope,
            "log_power": self.theory.rate.log_power,
        }
        derived = {"means": self.means, "slope": self.slope._asdict(), "theory": theory, "outcome": self.outcome}
        return {
            "estimator": self.estimator,
            "dim": self.dim,
            "sizes": self.sizes,
            "errors": self.errors,
            **derived,
        }


@dataclass(frozen=True)
class Sketch:
    """One sample, with the truth and each estimate on a grid."""

    x: Floats
    y: Floats
    grid: Floats
    truth: Floats
    estimates: Mapping[str, Floats]
    window: tuple[float, float]
    """The part of [0,1] that is worth showing."""


@dataclass(frozen=True)
class Experiment:
    id: str
    title: str
    variable: str
    """What the sizes count: "n" for samples or "N" for terms."""
    series: tuple[Series, ...]
    remarks: tuple[str, ...] = ()
    sketch: Sketch | None = field(default=None, compare=False, repr=False)

    @property
    def dims(self) -> list[int]:
        return sorted({series.dim for series in self.series})

    def of(self, estimator: str, dim: int = 1) -> Series:
        return {(series.estimator, series.dim): series for series in self.series}[estimator, dim]

    def as_json(self) -> dict[str, Any]:
        series = [series.as_json() for series in self.series]
        return {
            "id": self.id,
            "title": self.title,
            "variable": self.variable,
            "series": series,
            "remarks": self.remarks,
        }


@dataclass(frozen=True)
class RatesReport:
    profile: str
    seed: int
    experiments: tuple[Experiment, ...]
    notes: tuple[str, ...] = ()

    def __getitem__(self, id: str) -> Experiment:
        return {experiment.id: experiment for experiment in self.experiments}[id]

    def counts(self) -> dict[Outcome, int]:
        outcomes = [series.outcome for experiment in self.experiments for series in experiment.series]
        return {outcome: outcomes.count(outcome) for outcome in Outcome}

    def as_json(self) -> dict[str, Any]:
        setting = {"profile": self.profile, "seed": self.seed, "confidence": CONFIDENCE, "notes": self.notes}
        experiments = [experiment.as_json() for experiment in self.experiments]
        document: dict[str, Any] = plain({**setting, "experiments": experiments})
        return {"format": FORMAT, "version": VERSION, **document}

    def save(self, path: PathLike) -> None:
        """Write a .json, .md or .html report, or the first plot as .png or .svg, whole or not at all."""
        from besovcheck.experiments.writing import write

        write(self, path)
