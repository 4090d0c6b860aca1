"""Which experiments there are, and how much effort each profile spends on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import inf

from besovcheck.experiments import problems
from besovcheck.experiments.contenders import (
    ADAPTIVE,
    FULL_GRID,
    KERNEL_RIDGE,
    NADARAYA_WATSON,
    SPARSE_GRID,
    SPLINE_SIEVE,
    Contender,
)
from besovcheck.experiments.slopes import Theory
from besovcheck_reference.errors import InputError
from besovcheck_reference.estimation.rates import Ball, besov_rate, linear_rate, mixed_rate
from besovcheck_reference.exact import brief
from besovcheck_reference.networks.lemma1 import Number

SIGNALS = ("blocks", "bumps", "heavisine", "doppler")
MODELS = ("additive", "tensor")
IDS = ("spikes", "smooth", *SIGNALS, *MODELS, "approximation")
DIMS = (1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Effort:
    spike_sizes: tuple[int, ...]
    sizes: tuple[int, ...]
    """For the fixed targets in one dimension."""
    cube_sizes: tuple[int, ...]
    """For the targets in several, where kernel ridge costs n³."""
    budgets: tuple[int, ...]
    repeats: int
    training: int
    """The network is trained for this many steps, times √n."""


def _powers(first: int, last: int, step: int = 1) -> tuple[int, ...]:
    return tuple(2**power for power in range(first, last + 1, step))


EFFORTS = {
    "quick": Effort(_powers(10, 14), _powers(9, 12), (64, 160, 400), _powers(6, 10), 3, 6),
    "ci": Effort(_powers(10, 16), _powers(9, 13), (128, 256, 512, 1024), _powers(6, 11), 6, 16),
    "thorough": Effort(_powers(10, 18), _powers(9, 16), _powers(8, 11), _powers(6, 12), 10, 40),
}


@dataclass(frozen=True)
class Plan:
    id: str
    title: str
    family: problems.Family
    dims: tuple[int, ...]
    sizes: tuple[int, ...]
    contenders: tuple[Contender, ...]
    theory: Callable[[Contender, int], Theory | None]
    window: float = 1
    """How much of [0,1] a sketch shows, around the highest peak."""


def spike_ball(s: Number, p: Number) -> Ball:
    """The ball of the spikes and of the approximation experiment, if both theorems cover it."""
    ball = Ball.within("Theorem 2", 1, s, p, 1, mixed=False)
    linear_rate(s, p, 1)
    if ball.s > problems.MAX_SPIKE_SMOOTHNESS or ball.p > 2:
        raise InputError(
            f"the spikes are drawn for s ≤ {problems.MAX_SPIKE_SMOOTHNESS} and p ≤ 2, "
            f"got s = {brief(ball.s)} and p = {brief(ball.p)}"
        )
    return ball


def plans(effort: Effort, ball: Ball, network: Sequence[Contender], own: Sequence[Contender]) -> list[Plan]:
    on_line = (ADAPTIVE, *network, KERNEL_RIDGE, NADARAYA_WATSON, SPLINE_SIEVE, *own)
    on_cube = (SPARSE_GRID, FULL_GRID, KERNEL_RIDGE, *own)

    def line(id: str, title: str, target: Callable[[int], problems.Function], s: int, p: int) -> Plan:
        family = partial(problems.fixed, target)
        return Plan(id, title, family, (1,), effort.sizes, on_line, partial(_on_one_function, Fraction(s), p))

    def cube(model: str) -> Plan:
        title = f"The {'sum' if model == 'additive' else 'product'} of d cusps (s = 1, p = 2), at degree 1"
        family = partial(problems.fixed, partial(problems.cusps, model))
        return Plan(model, title, family, DIMS, effort.cube_sizes, on_cube, _on_cusps)

    title = f"Spikes that narrow with n (s = {brief(ball.s)}, p = {brief(ball.p)})"
    worst_case = partial(problems.spikes, ball)
    return [
        Plan("spikes", title, worst_case, (1,), effort.spike_sizes, on_line, partial(_on_worst_case, ball), 1 / 5),
        line("smooth", "A smooth function (s = 2, p = 2)", problems.smooth, 2, 2),
        *(
            line(name, f"Donoho and Johnstone's {name} (s = 1, p = 1)", partial(problems.signal, name), 1, 1)
            for name in SIGNALS
        ),
        *map(cube, MODELS),
    ]


def _on_worst_case(ball: Ball, contender: Contender, dim: int) -> Theory:
    if contender.kind == "linear":
        return Theory("Proposition 3", linear_rate(ball.s, ball.p, ball.q), "lower")
    return Theory("Theorem 2", besov_rate(dim, ball.s, ball.p, ball.q), "upper")


def _on_one_function(s: Fraction, p: int, contender: Contender, dim: int) -> Theory | None:
    """Proposition 3 bounds a worst case from below, which says nothing of any one function."""
    return (
        None if contender.kind == "linear" and p < 2 else Theory("Theorem 2", besov_rate(dim, s, p, inf), "upper")
    )


def _on_cusps(contender: Contender, dim: int) -> Theory | None:
    if contender.name == FULL_GRID.name:
        return Theory("Theorem 2", besov_rate(dim, 1, 2, inf), "upper")
    return None if contender.kind == "linear" else Theory("Theorem 3", mixed_rate(dim, 1, 2, inf), "upper")
