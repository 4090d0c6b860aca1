"""Trying the cases of one property, and adding up what they show."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from besovcheck.decide import TIE_BITS, Decision, decide_all, recorded
from besovcheck.profiles import Profile
from besovcheck.provers.interface import Budget
from besovcheck.report import Result, Verdict
from besovcheck.subject import Exchange, ProtocolError, Subject
from besovcheck_properties.claims import Claim, Noted, WithinError
from besovcheck_properties.implementation import MisbehaviourError, OutOfRangeError
from besovcheck_properties.property import Case, Property
from besovcheck_reference.errors import MissingExtraError
from besovcheck_reference.exact import rounded

Decided = tuple[Claim | None, Decision]
"""A claim with its decision. There is no claim where the implementation misbehaved."""

_SHOWN_REMARKS = 4
_SHOWN_RANGES = ("dim", "degree", "level")


def decisions(prop: Property, subject: Subject, case: Case, budget: Budget) -> Iterator[Decided]:
    subject.begin(case)
    try:
        yield from decide_all(prop.body(subject, **case), budget)
    except MisbehaviourError as error:
        yield None, Decision(Verdict.REFUTED, str(error))
    except (OutOfRangeError, MissingExtraError, ProtocolError, UnsatisfiedAssumption):
        raise
    except Exception as error:
        yield None, Decision(Verdict.UNDECIDED, own_failure("judge this case", error))


def own_failure(task: str, error: Exception) -> str:
    """Our own code failed, perhaps on a result of an unforeseen kind. That neither passes nor refutes."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"besovcheck could not {task}: {type(error).__name__}: {error} ({place})"


@dataclass(frozen=True)
class Failure:
    case: Case
    claim: Claim | None
    decision: Decision
    exchanges: tuple[Exchange, ...]


@dataclass
class Tally:
    prop: Property
    subject: Subject
    profile: Profile
    cases: int = 0
    provable: int = 0
    proved: int = 0
    steps: float = 0
    """The provers' work so far."""
    tolerance: Fraction = Fraction(0)
    tied: bool = False
    failure: Failure | None = None
    remarks: dict[str, None] = field(default_factory=dict)
    tried: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    """The least and the greatest value of the dimension, the degree and the level."""
    measurements: list[dict[str, Any]] = field(default_factory=list)

    @property
    def refuted(self) -> bool:
        return self.failure is not None and self.failure.decision.verdict is Verdict.REFUTED

    def run(self, case: Case) -> list[Decided]:
        """The case's claims, up to the first that is refuted."""
        budget, shrinking = Budget(self.profile.proof_steps), self.refuted
        decided = []
        for claim, decision in decisions(self.prop, self.subject, case, budget):
            decided.append((claim, decision))
            if decision.verdict is Verdict.REFUTED:
                self.failure = Failure(case, claim, decision, tuple(self.subject.exchanges))
                break
            if decision.verdict is Verdict.UNDECIDED and self.failure is None:
                self.failure = Failure(case, claim, decision, tuple(self.subject.exchanges))
        self.steps += self.profile.proof_steps - budget.steps
        if not shrinking:
            self._count(case, decided)
        return decided

    def measure(self, case: Case, decided: list[Decided]) -> None:
        """Record the first size and the first error that a pinned case measured."""
        measured: dict[str, Any] = {}
        for claim, decision in decided:
            if decision.measured.keys() - measured.keys():
                measured |= recorded(claim, decision, Budget(self.profile.proof_steps))
        if measured:
            self.measurements.append({"case": case, **measured})

    def _count(self, case: Case, decided: list[Decided]) -> None:
        self.remarks.update((claim.what, None) for claim, _ in decided if isinstance(claim, Noted))
        if all(isinstance(claim, Noted) for claim, _ in decided):
            return
        self.cases += 1
        on_boxes = {decision.verdict for claim, decision in decided if isinstance(claim, WithinError)}
        self.provable += bool(on_boxes)
        self.proved += on_boxes == {Verdict.PROVED}
        self.tolerance = max(self.tolerance, *(getattr(claim, "tolerance", Fraction(0)) for claim, _ in decided))
        self.tied |= any(decision.tied for _, decision in decided)
        for name, value in case.items():
            if name in _SHOWN_RANGES and type(value) is int:
                low, high = self.tried.get(name, (value, value))
                self.tried[name] = min(low, value), max(high, value)

    def result(self) -> Result:
        notes = list(self.subject.notes.values())
        optional = {"tried": self.tried, "measurements": self.measurements, "notes": notes}
        details = {"cases": self.cases, **{name: value for name, value in optional.items() if value}}
        if failure := self.failure:
            decision, measured = failure.decision, failure.decision.measured
            witness = {**failure.case, **decision.witness}
            bracket = measured.get("lower"), measured.get("upper")
            message = "; ".join([decision.message, *notes])
            details["case"] = failure.case
            return Result(self.prop.id, decision.verdict, message, witness, *bracket, details)
        if not self.cases:
            reason = "; ".join(self.remarks) or "no case lies within the declared ranges"
            return Result(self.prop.id, Verdict.SKIPPED, reason)
        parts = [f"{self.cases} case{'s' * (self.cases != 1)}"]
        if self.provable:
            details["proved"] = self.proved
            parts.append(f"{self.proved} proved on their whole domain")
        for name in _SHOWN_RANGES:
            if (ends := self.tried.get(name)) is not None:
                parts.append(f"{name} {'–'.join(map(str, dict.fromkeys(ends)))}")
        if self.tolerance:
            parts.append(f"tolerance ≤ {rounded(self.tolerance, 2)}")
        if self.tied:
            parts.append(f"equalities within 2^-{TIE_BITS}")
        message = "; ".join([", ".join(parts), *list(self.remarks)[:_SHOWN_REMARKS], *notes])
        return Result(self.prop.id, Verdict.PASSED, message, details=details)
