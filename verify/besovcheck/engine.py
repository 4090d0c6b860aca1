"""Checking one property against one implementation. The result depends on the seed and nothing else."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from besovcheck.profiles import PROFILES as PROFILES
from besovcheck.profiles import Profile as Profile
from besovcheck.report import Result, Verdict, plain
from besovcheck.sampling import sample
from besovcheck.subject import ProtocolError, Subject
from besovcheck.tally import Decided, Failure, Tally, own_failure
from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_properties.property import Case, Property
from besovcheck_reference.errors import MissingExtraError


@dataclass(frozen=True)
class Examination:
    result: Result
    failure: Failure | None = None
    drawn: Decided | None = None
    """The claim that is worth drawing, if it is about a network's error: the failed one, or a pinned one."""


def check(prop: Property, functions: object, seed: int, profile: Profile) -> Result:
    return examine(prop, Subject(functions), seed, profile).result


def examine(
    prop: Property, subject: Subject, seed: int, profile: Profile, first: Case | None = None
) -> Examination:
    """Try `first`, which is an earlier witness, then the pinned cases, then generated ones."""
    if missing := [name for name in prop.needs if not subject.provides(name)]:
        return Examination(Result(prop.id, Verdict.SKIPPED, f"needs {', '.join(missing)}"))
    tally = Tally(prop, subject, profile)
    pinned = None
    try:
        with _lenient_arithmetic():
            if first is not None:
                tally.run(first)
            if not tally.refuted:
                # A witness that no longer refutes leaves no trace, so the report is as without a baseline.
                tally = Tally(prop, subject, profile)
                pinned = _run_pinned(tally)
                _run_generated(tally, seed)
    except (OutOfRangeError, MissingExtraError) as error:
        if tally.failure is None:
            return Examination(Result(prop.id, Verdict.SKIPPED, str(error)))
    except ProtocolError:
        raise
    except Exception as error:
        if not tally.refuted:
            return Examination(Result(prop.id, Verdict.UNDECIDED, own_failure("make its cases", error)))
    result = tally.result()
    return Examination(
        result.expecting(prop.expected) if prop.expected else result,
        tally.failure,
        (tally.failure.claim, tally.failure.decision) if tally.failure else pinned,
    )


@contextmanager
def _lenient_arithmetic() -> Iterator[None]:
    """The user's process may have turned warnings, or numpy's underflows, into errors. Ours are harmless."""
    with warnings.catch_warnings(), np.errstate(all="warn", under="ignore"):
        filters: Any = warnings.filters
        filters[:] = [("default" if action == "error" else action, *rest) for action, *rest in filters]
        yield


def _run_generated(tally: Tally, seed: int) -> None:
    prop = tally.prop
    if prop.given is None or (tally.refuted and prop.expected):
        return
    if not (tally.refuted and tally.failure):
        sample(tally, prop.given(tally.subject), seed)
        return
    # Only a generated case can be shrunk, so a pinned witness gives way to a shorter one that is.
    second = Tally(prop, tally.subject, tally.profile)
    sample(second, prop.given(tally.subject), seed)
    if second.refuted and second.failure:
        tally.failure = min(tally.failure, second.failure, key=lambda failure: len(repr(plain(failure.case))))


def _run_pinned(tally: Tally) -> Decided | None:
    """Run and measure the pinned cases, and return their first claim about an error that is not 0."""
    erring: list[Decided] = []
    for case in tally.prop.pinned(tally.subject) if tally.prop.pinned else ():
        if tally.refuted:
            break
        decided = tally.run(case)
        tally.measure(case, decided)
        erring = erring or [(claim, decision) for claim, decision in decided if decision.measured.get("lower")]
    return erring[0] if erring else None
