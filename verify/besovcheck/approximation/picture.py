"""A picture of a function, the error of its expansion, and where the terms lie."""

import math
from typing import TYPE_CHECKING

import numpy as np

from besovcheck.destination import format_for
from besovcheck_reference.errors import InputError, import_extra
from besovcheck_reference.files import PathLike, replacing
from besovcheck_reference.splines.arithmetic import Array
from besovcheck_reference.splines.expansion import Expansion
from besovcheck_reference.splines.levels import weight_of
from besovcheck_reference.splines.sampling import Function, sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = {f".{name}": name for name in ("png", "svg", "pdf")}
_DECADES = 6
"""How far below the largest error its scale reaches."""


def check_picture(path: PathLike, dim: int) -> str:
    """The format of the picture, or a refusal before any work is spent."""
    if dim > 2:
        raise InputError(f"a plot needs one or two dimensions, got {dim}")
    import_extra("matplotlib", "plot")
    return format_for(path, _FORMATS)


def draw(function: Function, expansion: Expansion, path: PathLike) -> None:
    kind = check_picture(path, expansion.dim)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 8) if expansion.dim == 1 else (14, 4.2), layout="constrained")
    (_on_the_line if expansion.dim == 1 else _on_the_square)(figure, function, expansion)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=110)


def _grid(count: int) -> Array:
    """Off the simple fractions, where people put poles."""
    return (np.arange(count) + math.sqrt(0.3)) / count


def _terms(expansion: Expansion) -> tuple[Array, Array, Array]:
    """The middle of each term's support, held to the cube; its level's weight; its coefficient."""
    rows = [np.empty((0, expansion.dim + 2))]
    for level, (levels, positions, values) in zip(expansion.levels, expansion.terms(), strict=True):
        middles = ((positions + (expansion.degree + 1) / 2) / np.exp2(levels)).clip(0, 1)
        rows.append(np.column_stack([middles, np.full(len(values), weight_of(level)), values]))
    table = np.concatenate(rows)
    return table[:, :-2], table[:, -2], table[:, -1]


def _on_a_log_scale(errors: Array) -> tuple[Array, float, float]:
    """The sizes, and the ends of their scale."""
    sizes = np.abs(errors)
    top = 2 * max(float(sizes.max()), 1e-16)
    return sizes.clip(top / 10**_DECADES), top / 10**_DECADES, top


def _on_the_line(figure: "Figure", function: Function, expansion: Expansion) -> None:
    from matplotlib.ticker import MaxNLocator

    middles, weights, coefficients = _terms(expansion)
    beside_terms = middles[:, 0] + np.exp2(-weights) * np.sqrt(0.1)
    x = np.union1d(_grid(4000), beside_terms[beside_terms < 1])
    wanted, found = sample(function, [x]), expansion(x)
    top, middle, bottom = figure.subplots(3, sharex=True)
    top.plot(x, wanted, color="0.75", linewidth=3, label="function")
    top.plot(x, found, linewidth=1, label="expansion")
    top.set(title="Function", xlim=(-0.01, 1.01))
    top.legend()
    errors, low, high = _on_a_log_scale(wanted - found)
    middle.set(title="Error", ylabel="|function − expansion|", yscale="log", ylim=(low, high))
    middle.plot(x, errors, linewidth=0.7, color="C3")
    dots = bottom.scatter(middles[:, 0], weights, c=np.log10(np.abs(coefficients)), s=12, rasterized=True)
    bottom.set(title=f"{len(expansion)} terms kept", xlabel="x", ylabel="level")
    bottom.yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(dots, label="log₁₀ |coefficient|")


def _on_the_square(figure: "Figure", function: Function, expansion: Expansion) -> None:
    from matplotlib.ticker import MaxNLocator

    x, y = np.meshgrid(_grid(400), _grid(400))
    wanted = sample(function, [x, y])
    errors, low, high = _on_a_log_scale(
        wanted - expansion(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    )
    left, middle, right = figure.subplots(1, 3, sharey=True)
    figure.colorbar(left.imshow(wanted, origin="lower", extent=(0, 1, 0, 1)))
    image = middle.imshow(errors, "magma", "log", vmin=low, vmax=high, origin="lower", extent=(0, 1, 0, 1))
    figure.colorbar(image)
    middles, weights, _ = _terms(expansion)
    dots = right.scatter(*middles.T, c=weights, s=5, linewidths=0, cmap="turbo", rasterized=True, clip_on=False)
    figure.colorbar(dots, label="level", ticks=MaxNLocator(integer=True))
    titles = ("Function", "|function − expansion|", f"{len(expansion)} terms kept")
    for axes, title in zip((left, middle, right), titles, strict=True):
        axes.set(title=title, xlabel="x₁", xlim=(0, 1), ylim=(0, 1), aspect="equal")
    left.set_ylabel("x₂")
