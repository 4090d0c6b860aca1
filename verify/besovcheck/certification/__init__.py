"""Proving or refuting that one network is within ε of a target on a whole domain (docs/certify.md)."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from besovcheck.certification import arguments
from besovcheck.certification.lemma1 import Support, size_result
from besovcheck.certification.sampled import sampled_errors
from besovcheck.certification.wording import error_result, sampled_note
from besovcheck.provers.curves import error_curve
from besovcheck.provers.interface import Bracket, Budget, Question
from besovcheck.provers.portfolio import Watcher, bracket_error, sharpened
from besovcheck.report import Report, Result
from besovcheck_properties.targets import OtherNetwork, TensorBSpline
from besovcheck_reference.errors import InputError, require_integer

DEFAULT_TIMEOUT = 60

Progress = Callable[[str, Bracket], None]
"""Told the id of the result that is being decided, and the best bounds so far."""


def certify(
    network: Any,
    target: str,
    operand: Any = None,
    *,
    eps: Any = None,
    degree: int | None = None,
    domain: Any = None,
    width: Any = None,
    timeout: Any = DEFAULT_TIMEOUT,
    workers: int | None = None,
    curve: bool = False,
    progress: Progress = lambda id, bracket: None,
) -> Report:
    """Decide whether |network − target| ≤ eps on the whole domain, for the real function that the weights define.

    `network` is anything that `load` reads. `target` is "square", "product", "bspline", "polynomial" with a
    formula as its `operand`, or "network" with a second network. `width`, such as "1%", asks for the sup error
    itself, bracketed that closely. `curve` adds the error curve that an HTML report draws.

    >>> hat = [([[1], [1], [1]], [0, -1, -2]), ([[1, -2, 1]], [0])]
    >>> [str(result.verdict) for result in certify(hat, "bspline", degree=1, eps="1e-3").results]
    ['proved', 'proved', 'proved']
    >>> certify([([[1]], [0])], "square", eps="1/5")["error"].witness
    {'x': (Fraction(1, 2),)}
    """
    deadline = time.monotonic() + (seconds := arguments.seconds_of(timeout))
    arguments.check_target(target, operand, degree, domain)
    if eps is None and width is None:
        raise InputError("give eps to decide a bound, or width to bracket the error")
    accuracy = Fraction(0) if eps is None else arguments.accuracy_of(eps)
    share = None if width is None else arguments.width_of(width)
    sides = None if domain is None else arguments.sides_of(domain)
    budget = Budget(
        deadline=deadline, cores=_cores() if workers is None else require_integer("workers", workers, 1)
    )
    loaded = arguments.scalar_network(network, "the network", len(sides) if sides and len(sides) > 1 else None)
    wanted = arguments.target_of(target, operand, degree, loaded.inputs)
    question = Question(loaded, wanted, arguments.box_of(sides, wanted), accuracy, share)

    bracket, support = _decide(question, budget, progress)
    why = f"time ran out after {seconds:g} s" if time.monotonic() > deadline else "no prover can do more"
    results = [error_result(question, bracket, _name(target, operand, question), eps is not None, why)]
    if support and isinstance(wanted, TensorBSpline):
        reached = accuracy if eps is not None else bracket.upper or bracket.lower
        results += [support.result(why), size_result(loaded, wanted, reached)]
    notes = list(loaded.notes)
    if isinstance(wanted, OtherNetwork):
        notes += [f"the second network: {note}" for note in wanted.network.notes]
    results[0] = _illustrated(results[0], question, bracket, Budget(deadline=deadline + 0.25), curve)
    if (errors := results[0].details.get("sampled")) and (errors["float32"], errors["float64"]) != (None, None):
        notes.append(sampled_note(errors))
    details = {
        "file": os.fspath(network) if isinstance(network, str | os.PathLike) else None,
        "target": _name(target, operand, question),
        "domain": str(question.box),
        "sides": question.box.sides,
        "eps": None if eps is None else accuracy,
        "size": loaded.size.as_json(),
        "notes": notes,
    }
    return Report(tuple(results), details)


def _decide(question: Question, budget: Budget, progress: Progress) -> tuple[Bracket, Support | None]:
    """The support is the easier claim. It goes first, with part of the time, and gets what the error leaves."""
    watch: Watcher = partial(progress, "error")
    support = Support(question.network, question.target) if isinstance(question.target, TensorBSpline) else None
    leaks = []
    if support:
        part = replace(budget, deadline=(budget.deadline + 2 * time.monotonic()) / 3)
        leaks = support.decide(part, partial(progress, "support"), [], rounds=1)
    bracket = bracket_error(question, budget, leaks, watch)
    if support:
        support.decide(budget, partial(progress, "support"), [bracket.witness] if bracket.witness else [])
    return sharpened(question, bracket, budget), support


def _illustrated(result: Result, question: Question, bracket: Bracket, budget: Budget, curve: bool) -> Result:
    """The result with whatever time allows of its sampled float errors and its curve."""
    with budget.enforced(), np.errstate(all="ignore"):
        result = result.with_details(sampled=sampled_errors(question, bracket.witness, budget))
        if curve:
            result = result.with_details(curve=error_curve(question, bracket.witness))
    return result


def _name(target: str, operand: Any, question: Question) -> str:
    dim = question.box.dim
    if isinstance(question.target, TensorBSpline):
        return _product([f"N_{question.target.degree}(x{axis + 1})" for axis in range(dim)])
    if target == "network":
        return os.fspath(operand) if isinstance(operand, str | os.PathLike) else "the second network"
    if target == "polynomial":
        return " ".join(operand.split()) if len(operand) <= 200 else "the polynomial"
    return "x1^2" if target == "square" else _product([f"x{axis + 1}" for axis in range(dim)])


def _product(factors: list[str]) -> str:
    return "*".join(factors if len(factors) <= 3 else [factors[0], "…", factors[-1]])


def _cores() -> int:
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
