"""Who wins at the largest sample, in words."""

from collections.abc import Iterator, Sequence

from besovcheck.experiments.contenders import KERNEL_RIDGE, TRAINED_NAME, Contender
from besovcheck.experiments.results import Series
from besovcheck.experiments.slopes import fit_ratio


def remarks(contenders: Sequence[Contender], series: Sequence[Series]) -> Iterator[str]:
    """In the highest dimension: the trained network against kernel ridge, the others against the best rival."""
    dim = max(each.dim for each in series)
    by_name = {each.estimator: each for each in series if each.dim == dim}
    rivals = [by_name[contender.name] for contender in contenders if contender.kind == "linear"]
    best = min(rivals, key=lambda rival: rival.means[-1])
    for contender in contenders:
        if contender.kind != "linear" and contender.name in by_name:
            rival = by_name[KERNEL_RIDGE.name] if contender.name == TRAINED_NAME else best
            yield _comparison(by_name[contender.name], rival)


def _comparison(series: Series, rival: Series) -> str:
    ratio = fit_ratio(series.errors[-1], rival.errors[-1])
    verb = "beats" if ratio.high < 1 else "loses to" if ratio.low > 1 else "cannot be told from"
    where = f"n = {series.sizes[-1]}" + f", d = {series.dim}" * (series.dim > 1)
    return (
        f"{series.estimator} {verb} {rival.estimator} at {where}: "
        f"{ratio.value:.3g} times the risk ({ratio.low:.2g} to {ratio.high:.2g})"
    )
