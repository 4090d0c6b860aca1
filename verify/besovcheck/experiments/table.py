"""An experiment as rows of text, for the terminal and for the reports."""

from besovcheck.experiments.results import Experiment, RatesReport, Series
from besovcheck.experiments.slopes import CONFIDENCE
from besovcheck_reference.exact import brief

CAVEAT = (
    "The theorems bound a worst case, for a minimiser that nobody can compute, so an experiment never proves or "
    "refutes them. The linear estimators are tuned on the true risk; the others see the data only. "
    "Gradient descent only approximates the paper's minimiser."
)


def header(experiment: Experiment) -> list[str]:
    error = "risk" if experiment.variable == "n" else "error"
    largest = f"{error} at {experiment.variable} = {experiment.series[0].sizes[-1]}"
    return ["estimator", largest, "slope", f"{CONFIDENCE:.0%} interval", "theory", "outcome"]


def rows(experiment: Experiment) -> list[list[str]]:
    return [
        [
            series.estimator + f", d = {series.dim}" * (len(experiment.dims) > 1),
            f"{series.means[-1]:.3g}",
            f"{series.slope.value:.2f}",
            f"{series.slope.low:.2f} to {series.slope.high:.2f}",
            theory_text(series),
            series.outcome or "",
        ]
        for series in experiment.series
    ]


def theory_text(series: Series) -> str:
    if (theory := series.theory) is None:
        return ""
    return f"{'≤' if theory.bound == 'upper' else '≥'} {brief(theory.slope)} ({theory.source})"


def summary(report: RatesReport) -> str:
    agree, disagree, inconclusive = report.counts().values()
    return (
        f"Slopes against the theory: {agree} agree, {disagree} disagree, {inconclusive} inconclusive "
        f"(profile {report.profile}, seed {report.seed})."
    )
