"""Checking properties in this process."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from besovcheck.diagnosis.conventions import diagnose
from besovcheck.diagnosis.script import script
from besovcheck.engine import Examination, examine
from besovcheck.profiles import PROFILES
from besovcheck.provers.interface import Question
from besovcheck.report import Result, Verdict, plain, revived
from besovcheck.running.checker import Offer
from besovcheck.running.entries import Entry, entries
from besovcheck.running.job import Job
from besovcheck.settings import REFERENCE
from besovcheck.subject import SharedFileError, Subject
from besovcheck.suggestions import nearest
from besovcheck_properties.catalogue import function_names
from besovcheck_properties.claims import WithinError
from besovcheck_properties.property import Case, Property


class LocalChecker:
    def __init__(self, job: Job, functions: object = None, subject: Callable[..., Subject] = Subject) -> None:
        self._job, self._subject = job, subject
        self._functions: Any = importlib.import_module(REFERENCE) if functions is None else functions
        self._diagnosis = cache(lambda function: diagnose(function, self._functions, subject))

    def offer(self) -> Offer:
        subject, known = Subject(self._functions), function_names()
        functions = {name: str(subject.takes(name)) for name in known if subject.provides(name)}
        others = [name for name in dir(self._functions) if name not in known and not name.startswith("_")]
        absent = [name for name in known if name not in functions]
        # Beside functions that are checked, only a near miss is likely to be a slip.
        resembled = ((name, nearest(name, absent, 0.9 if functions else 0.6)) for name in others)
        return Offer(functions, {name: meant for name, meant in resembled if meant and subject.provides(name)})

    def check(self, id: str) -> Result | None:
        result = self.examine(id)
        return result and self.diagnosed(result)

    def examine(self, id: str) -> Result | None:
        job, entry = self._job, entries(self._job.is_reference)[id]
        functions = self._functions.VARIANTS[entry.variant] if entry.variant else self._functions
        subject = self._subject(functions, job.concurrent)
        try:
            found = examine(entry.prop, subject, job.seed, PROFILES[job.profile], self._witness(entry, subject))
        except SharedFileError:
            return None
        result = replace(found.result, id=id).with_details(**self._extras(entry.prop, found, subject))
        return replace(result, witness=revived(plain(result.witness)), details=plain(result.details))

    def diagnosed(self, result: Result) -> Result:
        if result.verdict is not Verdict.REFUTED or self._job.is_reference:
            return result
        diagnoses = filter(None, map(self._diagnosis, entries(False)[result.id].prop.needs))
        if (diagnosis := next(diagnoses, None)) is None:
            return result
        if self._job.program:
            diagnosis = diagnosis.replace("Add this line after it", "In Python, this line would adapt it")
        return result.with_details(diagnosis=diagnosis)

    def close(self) -> None:
        pass

    def _witness(self, entry: Entry, subject: Subject) -> Case | None:
        """The baseline's witness, unless the property or what the function takes has changed since."""
        if (saved := self._job.witnesses.get(entry.id)) is None:
            return None
        case: Case = revived(saved["case"])
        try:
            inspect.signature(entry.prop.body).bind(subject, **case)
        except TypeError:
            return None
        for takes, function in ((subject.takes(name), name) for name in entry.prop.needs):
            if saved["functions"].get(function, str(takes)) != str(takes):
                return None
        return case

    def _extras(self, prop: Property, found: Examination, subject: Subject) -> dict[str, Any]:
        extras: dict[str, Any] = {}
        refuted = found.failure is not None and found.result.verdict is Verdict.REFUTED
        if found.failure and refuted and (text := script(self._job, prop, found.failure, subject)):
            extras["script"] = text
        claim, decision = found.drawn or (None, None)
        if self._job.curves and decision and isinstance(claim, WithinError):
            from besovcheck.provers.curves import error_curve

            extras["curve"] = error_curve(
                Question(claim.network, claim.target, claim.box, claim.eps), decision.worst
            )
        return extras
