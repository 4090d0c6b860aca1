"""One implementation under test: what it offers, and each result with all that a reader needs beside it."""

import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from besovcheck.report import Result, Verdict
from besovcheck.running.checker import Offer
from besovcheck.running.job import Job
from besovcheck.settings import REFERENCE, Settings, find_settings
from besovcheck.suggestions import did_you_mean, nearest
from besovcheck_reference.errors import InputError

if TYPE_CHECKING:
    from besovcheck.running.entries import Entry


def resolve(implementation: object, program: object, start: Path) -> tuple[Settings, object]:
    """The project's settings for what the caller named, and the live object if that is what was given."""
    settings = find_settings(start)
    if implementation is not None and program is not None:
        raise InputError("give an implementation or a program, not both")
    if program is not None:
        return settings.about(program=program), None
    if implementation is None:
        return (settings if settings.implementation or settings.program else settings.about(REFERENCE)), None
    if isinstance(implementation, str | os.PathLike):
        return settings.about(os.fspath(implementation)), None
    if isinstance(implementation, ModuleType) and implementation.__name__ == REFERENCE:
        return settings.about(REFERENCE), None
    file = getattr(implementation, "__file__", None) if isinstance(implementation, ModuleType) else None
    name = getattr(implementation, "__name__", type(implementation).__name__)
    if file and name != settings.implementation:
        name = os.path.relpath(file)
    return settings.about(name if file else f"<{name}>"), implementation


@dataclass(frozen=True)
class Plan:
    settings: Settings
    job: Job
    offer: Offer
    baseline: str | None = None

    def __post_init__(self) -> None:
        if not self.offer.functions:
            meant = self.offer.misspelt
            closest = max(meant, key=lambda name: nearest(name, [meant[name]], 0.8) is not None, default=None)
            hint = f"; it has {closest}: did you mean {meant[closest]}?" if closest else ""
            listing = hint or " (`besovcheck list --functions` describes them)"
            raise InputError(f"{self.job.name} defines none of the functions that besovcheck checks{listing}")
        for id in self.settings.expected:
            if id not in self.entries:
                raise InputError(f"the expected failure {id} is no property{did_you_mean(id, self.entries)}")

    @cached_property
    def entries(self) -> dict[str, "Entry"]:
        from besovcheck.running.entries import entries

        return entries(self.job.is_reference)

    def skipped(self, id: str) -> Result | None:
        """The result of a property that this implementation gives nothing to check."""
        needs = self.entries[id].prop.needs
        if missing := [name for name in needs if name not in self.offer.functions]:
            return Result(id, Verdict.SKIPPED, f"needs {', '.join(missing)}", details={"missing": missing})
        if not needs and not self.job.is_reference:
            return Result(
                id, Verdict.SKIPPED, "concerns the paper, not an implementation", details={"missing": []}
            )
        return None

    def completed(self, result: Result) -> Result:
        entry = self.entries[result.id]
        result = result.with_details(statement=entry.prop.statement, source=entry.prop.source)
        if entry.variant:
            result = result.with_details(variant=entry.variant)
        if result.id in self.settings.expected and result.verdict is not Verdict.SKIPPED:
            result = result.expecting(self.settings.expected[result.id])
        if result.failed or result.verdict is Verdict.UNDECIDED:
            result = result.with_details(replay=self._replay(result.id))
        return result

    def details(self) -> dict[str, Any]:
        job = self.job
        notes = [f"{name} is not checked; did you mean {meant}?" for name, meant in self.offer.misspelt.items()]
        optional = {"functions": {} if job.is_reference else self.offer.functions, "notes": notes}
        present = {name: value for name, value in optional.items() if value}
        return {"implementation": job.name, "profile": job.profile, "seed": job.seed, **present}

    def _replay(self, id: str) -> str:
        job = self.job
        if job.name.startswith("<"):
            return f"besovcheck.run(implementation, select={id!r}, profile={job.profile!r}, seed={job.seed})"
        words = ["besovcheck", "run"]
        # What the settings name outside the current folder is found only through them.
        if job.folder == "." or job.name.endswith(".py"):
            words += ["--program", job.name] if job.program else [job.name]
        words += ["-k", id, "--profile", job.profile, "--seed", str(job.seed)]
        if self.settings.timeout:
            words += ["--timeout", f"{job.timeout:g}"]
        if self.baseline and id in job.witnesses:
            words += ["--baseline", self.baseline]
        return shlex.join(words)
