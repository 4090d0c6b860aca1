"""Checking one property against one implementation. The result depends on the seed and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any
from unittest import mock

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.internal.conjecture import providers

from besovcheck.decide import TIE_BITS, Decision, decide
from besovcheck.provers.interface import Budget
from besovcheck.report import Result, Verdict
from besovcheck.subject import Subject
from besovcheck_properties.claims import WithinError
from besovcheck_properties.implementation import MisbehaviourError, OutOfRangeError
from besovcheck_properties.property import Case, Property
from besovcheck_reference.errors import MissingExtraError
from besovcheck_reference.exact import rounded


@dataclass(frozen=True)
class Profile:
    cases: int
    """Generated cases for each property."""
    proof_steps: int
    """The provers' budget for each case."""


PROFILES = {
    "quick": Profile(15, 300_000),
    "ci": Profile(100, 1_000_000),
    "thorough": Profile(1000, 10_000_000),
}


class _RefutedError(Exception):
    pass


@dataclass
class _Tally:
    """What the cases of one property have shown so far."""

    prop: Property
    subject: Subject
    profile: Profile
    cases: int = 0
    provable: int = 0
    proved: int = 0
    tolerance: Fraction = Fraction(0)
    tied: bool = False
    failure: tuple[Case, Decision] | None = None
    measurements: list[dict[str, Any]] = field(default_factory=list)

    def run(self, case: Case) -> list[Decision]:
        budget = Budget(self.profile.proof_steps)
        decisions, on_boxes = [], []
        for claim, decision in self._decisions(case, budget):
            if decision.verdict is Verdict.REFUTED:
                self.failure = case, decision
                raise _RefutedError
            if decision.verdict is Verdict.UNDECIDED and self.failure is None:
                self.failure = case, decision
            if isinstance(claim, WithinError):
                on_boxes.append(decision.verdict)
            self.tolerance = max(self.tolerance, getattr(claim, "tolerance", self.tolerance))
            self.tied |= decision.tied
            decisions.append(decision)
        self.cases += bool(decisions)
        self.provable += bool(on_boxes)
        self.proved += set(on_boxes) == {Verdict.PROVED}
        return decisions

    def _decisions(self, case: Case, budget: Budget) -> Iterator[tuple[object, Decision]]:
        try:
            for claim in self.prop.body(self.subject, **case):
                yield claim, decide(claim, budget)
        except MisbehaviourError as error:
            yield None, Decision(Verdict.REFUTED, str(error))

    def result(self) -> Result:
        details: dict[str, Any] = {"cases": self.cases}
        if self.prop.expected:
            details["expected"] = self.prop.expected
        if self.measurements:
            details["measurements"] = self.measurements
        if self.failure:
            case, decision = self.failure
            is_expected = self.prop.expected and decision.verdict is Verdict.REFUTED
            verdict = Verdict.EXPECTED if is_expected else decision.verdict
            return Result(self.prop.id, verdict, decision.message, {**case, **decision.witness}, details=details)
        if not self.cases:
            return Result(self.prop.id, Verdict.SKIPPED, "no case lies within the declared ranges")
        parts = [f"{self.cases} case{'s' * (self.cases != 1)}"]
        if self.provable:
            details["proved"] = self.proved
            parts.append(f"{self.proved} proved on their whole domain")
        if self.tolerance:
            parts.append(f"tolerance ≤ {rounded(self.tolerance, 2)}")
        if self.tied:
            parts.append(f"equalities within 2^-{TIE_BITS}")
        return Result(self.prop.id, Verdict.PASSED, ", ".join(parts), details=details)


def check(prop: Property, functions: object, seed: int, profile: Profile) -> Result:
    subject = Subject(functions)
    if missing := [name for name in prop.needs if not subject.provides(name)]:
        return Result(prop.id, Verdict.SKIPPED, f"needs {', '.join(missing)}")
    tally = _Tally(prop, subject, profile)
    try:
        # A failure that does not repeat was still seen, and the tally holds it.
        with suppress(_RefutedError, Flaky):
            _run_pinned(tally)
            _run_generated(tally, seed)
    except (OutOfRangeError, MissingExtraError) as error:
        if tally.failure is None:
            return Result(prop.id, Verdict.SKIPPED, str(error))
    return tally.result()


def _run_pinned(tally: _Tally) -> None:
    for case in tally.prop.pinned(tally.subject) if tally.prop.pinned else ():
        if measured := {name: value for decision in tally.run(case) for name, value in decision.measured.items()}:
            tally.measurements.append({"case": case, **measured})


def _run_generated(tally: _Tally, seed: int) -> None:
    if tally.prop.given is None:
        return

    @hypothesis.seed(f"{seed} {tally.prop.id}")
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=tally.profile.cases,
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(tally.prop.given(tally.subject))
    def try_case(case: Case) -> None:
        if strains := [decision.strain for decision in tally.run(case) if decision.strain is not None]:
            hypothesis.target(max(strains))

    with _without_local_constants():
        try_case()


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in literals from whichever source files are imported, which no seed fixes."""
    nothing = providers.Constants()  # type: ignore[attr-defined]
    providers.CONSTANTS_CACHE.cache.clear()
    with mock.patch.object(providers, "_get_local_constants", lambda: nothing):
        yield
