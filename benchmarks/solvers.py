"""General solvers, asked whether a network's error reaches a threshold anywhere on a box.

The encoding favours them. Each unit's range is measured beforehand and not timed, so a unit of one sign costs
no binary variable and every big-M is as small as it can be. Their tolerances are the tightest that they accept.
SCIP gets the target as it is, one polynomial piece at a time. HiGHS and Marabou are linear, so they get it as a
second, finer network, which needs far fewer binary variables than an interpolant does.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from besovcheck import Network
from besovcheck.provers.interface import Budget, Question
from besovcheck.provers.problem import Problem, spline_table

_PADDING = 1e-9


class Ranged(NamedTuple):
    network: Network
    ranges: list[np.ndarray]
    """For each hidden layer, the least and the greatest value of each unit before its ReLU."""


class Task(NamedTuple):
    problem: Problem
    """On a bounded box."""
    ranged: Ranged
    finer: Ranged
    finer_error: float


Search = Callable[[Task, float], list[float] | None]
"""Returns a point at which the error is said to reach the threshold, or None if there is said to be none."""


def ranged(question: Question, network: Network) -> Ranged:
    """The ranges seen at a million points, the faces and corners among them, widened by a hundredth."""
    problem = Problem.on(question, network)
    lows, highs = np.array(problem.sides, float).T[:, :, None]
    ranges = [np.tile([[np.inf], [-np.inf]], layer.shape[0]) for layer in network.layers[:-1]]
    for seed in range(50):
        shares = np.random.default_rng(seed).uniform(-0.01, 1.01, (problem.dim, 20_000)).clip(0, 1)
        for known, sums in zip(ranges, problem.sums(lows + (highs - lows) * shares, Budget()), strict=False):
            known[:] = np.minimum(known[0], sums.min(axis=1)), np.maximum(known[1], sums.max(axis=1))
    return Ranged(network, [known + abs(known) * [[-0.01], [0.01]] for known in ranges])


def _encoded(model: Any, ranged: Ranged, inputs: list[Any]) -> Any:
    """The output, as a linear expression in the model's variables."""
    values = inputs
    for layer, ranges in zip(ranged.network.layers, [*ranged.ranges, None], strict=True):
        sums = [
            model.linear([(values[at], weight) for at, weight in terms], bias)
            for terms, bias in layer.units(float)
        ]
        if ranges is not None:
            values = [
                _unit(model, total, low, high) for total, low, high in zip(sums, *ranges.tolist(), strict=True)
            ]
    return sums[0]


def _unit(model: Any, total: Any, low: float, high: float) -> Any:
    slack = _PADDING * (high - low)
    if high <= slack:
        return model.variable(0, 0)
    if low >= -slack:
        return model.named(total, 0, high + slack)
    return model.relu(total, low - slack, high + slack)


class _Milp:
    """The big-M encoding, for a solver whose variables add and compare as expressions."""

    def __init__(
        self, variable: Callable[..., Any], binary: Callable[[], Any], require: Callable[[Any], Any]
    ) -> None:
        self.variable, self._binary, self.require = variable, binary, require
        self._zero = variable(0, 0)

    def linear(self, terms: list[tuple[Any, float]], bias: float) -> Any:
        return sum((weight * value for value, weight in terms), self._zero + bias)

    def named(self, total: Any, low: float, high: float) -> Any:
        value = self.variable(low, high)
        self.require(value == total)
        return value

    def relu(self, total: Any, low: float, high: float) -> Any:
        value, is_on = self.variable(0, high), self._binary()
        for condition in (value >= total, value <= total - low + low * is_on, value <= high * is_on):
            self.require(condition)
        return value


def scip(task: Task, threshold: float) -> list[float] | None:
    import pyscipopt

    for sign, piece in ((sign, piece) for piece in task.problem.pieces(1000) or () for sign in (1, -1)):
        solver = pyscipopt.Model()
        solver.hideOutput()
        solver.setParam("numerics/feastol", 1e-9)
        model = _Milp(
            lambda low, high, s=solver: s.addVar(lb=low, ub=high),
            lambda s=solver: s.addVar(vtype="B"),
            solver.addCons,
        )
        inputs = [model.variable(float(low), float(high)) for low, high in piece]
        target = sum(math.prod(term) for term in _terms(task.problem, piece, inputs))
        model.require(sign * (_encoded(model, task.ranged, inputs) - target) >= threshold)
        solver.optimize()
        if solver.getNSols():
            return [solver.getVal(x) for x in inputs]
        _require_finished(solver.getStatus() == "infeasible", solver.getStatus())
    return None


def _terms(problem: Problem, piece: Any, inputs: list[Any]) -> Iterator[list[Any]]:
    def factor(axis: int, degree: int) -> Any:
        if problem.spline_degree is None:
            return inputs[axis] ** degree
        knot = math.floor(piece[axis][0])
        coefficients = spline_table(degree, False)[:, knot + 1].tolist()
        return sum(coefficient * (inputs[axis] - knot) ** power for power, coefficient in enumerate(coefficients))

    for factors, weight in problem.terms.items():
        yield [float(weight), *(factor(axis, degree) for axis, degree in factors)]


def highs(task: Task, threshold: float) -> list[float] | None:
    import highspy

    for sign in (1, -1):
        solver = highspy.Highs()
        solver.silent()
        options = {"threads": 1, "small_matrix_value": 1e-12}
        for name, value in (
            options | dict.fromkeys(("mip_feasibility_tolerance", "primal_feasibility_tolerance"), 1e-10)
        ).items():
            solver.setOptionValue(name, value)
        model = _Milp(solver.addVariable, solver.addBinary, solver.addConstr)
        inputs = [model.variable(float(low), float(high)) for low, high in task.problem.sides]
        error = _encoded(model, task.ranged, inputs) - _encoded(model, task.finer, inputs)
        model.require(sign * error >= threshold - task.finer_error)
        solver.run()
        if (status := solver.getModelStatus()) == highspy.HighsModelStatus.kOptimal:
            return [solver.val(x) for x in inputs]
        _require_finished(status == highspy.HighsModelStatus.kInfeasible, status)
    return None


class _Marabou:
    """Marabou takes equations and ReLUs as they are."""

    def __init__(self, core: Any) -> None:
        self._core, self.query = core, core.InputQuery()
        self._numbers = itertools.count()

    def variable(self, low: float, high: float) -> int:
        number = next(self._numbers)
        self.query.setNumberOfVariables(number + 1)
        self.query.setLowerBound(number, low)
        self.query.setUpperBound(number, high)
        return number

    def linear(self, terms: list[tuple[int, float]], bias: float) -> Any:
        return terms, bias

    def named(self, total: Any, low: float, high: float) -> int:
        (terms, bias), value, equation = total, self.variable(low, high), self._core.Equation()
        for variable, weight in [*terms, (value, -1)]:
            equation.addAddend(weight, variable)
        equation.setScalar(-bias)
        self.query.addEquation(equation)
        return value

    def relu(self, total: Any, low: float, high: float) -> int:
        before, after = self.named(total, low, high), self.variable(0, high)
        self._core.addReluConstraint(self.query, before, after)
        return after


def marabou(task: Task, threshold: float) -> list[float] | None:
    from maraboupy import Marabou, MarabouCore

    for sign in (1, -1):
        model = _Marabou(MarabouCore)
        inputs = [model.variable(float(low), float(high)) for low, high in task.problem.sides]
        # Marabou 2.0 crashes or hangs on these queries once their inputs are marked as a network's.
        outputs = [model.named(_encoded(model, ranged, inputs), -2, 2) for ranged in (task.ranged, task.finer)]
        model.named(([(outputs[0], sign), (outputs[1], -sign)], 0), threshold - task.finer_error, 4)
        status, values, _ = MarabouCore.solve(model.query, Marabou.createOptions(verbosity=0), "")
        if status == "sat":
            return [values[x] for x in inputs]
        _require_finished(status == "unsat", status)
    return None


def _require_finished(is_finished: bool, status: object) -> None:
    if not is_finished:
        raise RuntimeError(f"the solver stopped with {status}")


SOLVERS: dict[str, tuple[str, Search]] = {
    "SCIP": ("pyscipopt", scip),
    "HiGHS": ("highspy", highs),
    "Marabou": ("maraboupy.Marabou", marabou),
}
"""Each solver's module, which is imported before the clock starts, and its search."""
