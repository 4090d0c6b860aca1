"""The plots. They use no pyplot, so they open no window and leave the caller's figures alone."""

import io
import warnings

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from PIL import Image

from besovcheck.experiments.contenders import NAMES
from besovcheck.experiments.results import Experiment, Series, Sketch
from besovcheck.experiments.slopes import Theory
from besovcheck.printable import printable
from besovcheck_reference.exact import brief

# Okabe and Ito's colours, which stay apart under colour blindness.
_COLOURS = dict(
    zip(NAMES, ("#0072b2", "#d55e00", "#e69f00", "#cc79a7", "#009e73", "#0072b2", "#56b4e9"), strict=True)
)
_COLOURS |= {"adaptive": "#0072b2", "whole levels": "#d55e00"}
_OTHER_COLOURS = ("#000000", "#7f3fbf", "#8c564b", "#7f7f7f")
_MARKERS = "osD^vP*X"
_SHOWN_SAMPLES = 2**12
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,
    "svg.hashsalt": "besovcheck",
}


def image(experiment: Experiment, format: str) -> bytes:
    """The same bytes for the same numbers, whatever the user's matplotlibrc says."""
    buffer = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        metadata = {"Date": None, "Creator": None}
        _overview(experiment).savefig(buffer, format=format, dpi=110, metadata=metadata)
    return _with_palette(buffer) if format == "png" else buffer.getvalue()


def _with_palette(png: io.BytesIO) -> bytes:
    """The same picture in 256 colours, at under half the size."""
    buffer = io.BytesIO()
    Image.open(png).convert("RGB").quantize().save(buffer, "png")
    return buffer.getvalue()


def _overview(experiment: Experiment) -> Figure:
    """The errors against the size, with what explains them beside it: the fits, or the errors against d."""
    if experiment.sketch:
        figure = Figure((10, 4.8), layout="constrained")
        halves = figure.add_gridspec(1, 2)
        left, right = (figure.add_subfigure(halves[side]) for side in range(2))
        _against_size(left.subplots(), experiment)
        names = list(experiment.sketch.estimates)
        panels = right.subplots(len(names), sharex=True, sharey=True, squeeze=False)[:, 0]
        for axes, name in zip(panels, names, strict=True):
            _fit(axes, experiment.sketch, name, _colour(experiment, name))
        panels[0].set_title(f"One sample of n = {len(experiment.sketch.x)}, the truth (black) and each fit")
    elif len(experiment.dims) > 1:
        figure = Figure((10, 4.4), layout="constrained")
        first, second = figure.subplots(1, 2)
        _against_dim(first, experiment)
        _against_size(second, experiment)
    else:
        figure = Figure((5.5, 4.4), layout="constrained")
        _against_size(figure.subplots(), experiment)
    return figure


def _colour(experiment: Experiment, name: str) -> str:
    others = list(dict.fromkeys(each.estimator for each in experiment.series if each.estimator not in _COLOURS))
    return _COLOURS.get(name) or _OTHER_COLOURS[others.index(name) % len(_OTHER_COLOURS)]


def _against_size(axes: Axes, experiment: Experiment) -> None:
    dim = experiment.dims[-1]
    shown = [series for series in experiment.series if series.dim == dim]
    for number, series in enumerate(shown):
        label = f"{series.estimator}: {series.slope.value:.2f}"
        _errors(axes, experiment, number, series.estimator, series.sizes, series.errors, label)
    firsts: dict[Theory, Series] = {}
    for series in shown:
        if series.theory:
            firsts.setdefault(series.theory, series)
    for dashes, (theory, series) in zip(("--", ":"), firsts.items(), strict=False):
        _theory(axes, theory, series, dashes)
    sizes = shown[0].sizes
    axes.set_xscale("log")
    axes.set_xticks(ticks := sizes[:: -(-len(sizes) // 7)], map(str, ticks))
    axes.set_xticks([], minor=True)
    axes.set_xlabel("samples n" if experiment.variable == "n" else "terms N")
    _finish(axes, experiment, experiment.title if dim == 1 else f"Against n, at d = {dim}")


def _against_dim(axes: Axes, experiment: Experiment) -> None:
    for number, name in enumerate(dict.fromkeys(series.estimator for series in experiment.series)):
        own = [series for series in experiment.series if series.estimator == name]
        dims, errors = tuple(series.dim for series in own), tuple(series.errors[-1] for series in own)
        _errors(axes, experiment, number, name, dims, errors, name)
    axes.set_xticks(experiment.dims)
    axes.set_xlabel("dimension d")
    _finish(axes, experiment, f"Against d, at n = {experiment.series[0].sizes[-1]}")


def _errors(
    axes: Axes,
    experiment: Experiment,
    number: int,
    name: str,
    places: tuple[int, ...],
    errors: tuple[tuple[float, ...], ...],
    label: str,
) -> None:
    """The mean, and a band from the least repeat to the greatest."""
    table, colour = np.array(errors), _colour(experiment, name)
    axes.fill_between(places, table.min(axis=1), table.max(axis=1), color=colour, alpha=0.12, linewidth=0)
    marker = _MARKERS[number % len(_MARKERS)]
    axes.plot(places, table.mean(axis=1), color=colour, marker=marker, markersize=4, label=_label(label))


def _theory(axes: Axes, theory: Theory, series: Series, dashes: str) -> None:
    """The theorems leave the constant open, so the line goes through the middle of the series."""
    logs = np.log(series.sizes)
    line = np.exp(np.mean(np.log(series.means)) + float(theory.slope) * (logs - logs.mean()))
    label = f"{theory.source}: {brief(theory.slope)}"
    axes.plot(series.sizes, line, dashes, color="black", linewidth=1.1, label=label)


def _finish(axes: Axes, experiment: Experiment, title: str) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set(title=title, ylabel="risk" if experiment.variable == "n" else "error in L²")
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2)


def _fit(axes: Axes, sketch: Sketch, name: str, colour: str) -> None:
    inside = (sketch.window[0] <= sketch.x) & (sketch.x <= sketch.window[1])
    x, y = sketch.x[inside][:_SHOWN_SAMPLES], sketch.y[inside][:_SHOWN_SAMPLES]
    axes.plot(x, y, ".", color="#cfcfcf", markersize=2, rasterized=True)
    axes.plot(sketch.grid, sketch.truth, color="black", linewidth=0.6)
    axes.plot(sketch.grid, sketch.estimates[name], color=colour, linewidth=1)
    axes.set(xlim=sketch.window, ylim=(min(y, default=-1), max(y, default=1)))
    axes.text(
        1.01,
        0.5,
        _label(name, 20).replace(" ", "\n", 1).replace("–", "–\n", 1),
        color=colour,
        va="center",
        transform=axes.transAxes,
    )


def _label(text: str, longest: int = 36) -> str:
    # matplotlib drops from the legend a label that starts with an underscore.
    shown = printable(text).lstrip("_")
    return shown if len(shown) <= longest else f"{shown[: longest - 9]}…{shown[-8:]}"
