"""A folder that holds a private copy of the project, its coverage, and the outcomes so far."""

import compileall
import difflib
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import Any

from mutation.judges import Mode
from mutation.mutants import Mutant, mutants_of
from mutation.trial import IMPORTING, ROOTS, survey, trial, warm_up

Record = dict[str, Any]
CAUGHT = ("refuted", "raised", "hung")
_PROJECT = Path(__file__).resolve().parent.parent


class Campaign:
    def __init__(self, mode: Mode, folder: Path, refresh: bool) -> None:
        self._mode, self._tree, self._log = mode, folder / "tree", folder / "outcomes.jsonl"
        self._pristine, surveyed = folder / "pristine", folder / "coverage.json"
        if refresh or not surveyed.exists():
            surveyed.unlink(missing_ok=True)
            _copy(_PROJECT, self._pristine)
        # A run that was killed may have left a mutant in the tree.
        _copy(self._pristine, self._tree)
        compileall.compile_dir(self._tree, quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
        warm_up(self._tree)
        if not surveyed.exists():
            surveyed.write_text(json.dumps(survey(mode)))
        self._coverage = json.loads(surveyed.read_text())
        self._log.touch()
        records = [json.loads(line) for line in self._log.read_text().splitlines()]
        if refresh:
            records = [record for record in records if record["outcome"] in CAUGHT]
            self._log.write_text("".join(json.dumps(record) + "\n" for record in records))
        self.records: dict[str, Record] = {record["id"]: record for record in records}

    def mutants(self) -> Iterator[Mutant]:
        for file in sorted((self._tree / self._mode.sources).rglob("*.py")):
            yield from mutants_of(self._tree, file.relative_to(self._tree).as_posix())

    def judge(self, mutant: Mutant) -> Record:
        file = self._tree / mutant.path
        source = file.read_text(encoding="utf-8")
        mutated = mutant.applied_to(source)
        check, (outcome, message) = "", ("unreached", "")
        if checks := self._checks(mutant):
            file.write_text(mutated, encoding="utf-8")
            check, (outcome, message) = trial(self._mode, checks, self._coverage["seconds"])
            file.write_text(source, encoding="utf-8")
        changes = list(difflib.unified_diff(source.split("\n"), mutated.split("\n"), n=0))[3:]
        record = {"id": mutant.id, "path": mutant.path, "line": mutant.line, "outcome": outcome}
        record["change"] = [f"{line[0]} {line[1:].strip()}" for line in changes]
        record |= {"check": check if outcome in CAUGHT else None, "message": message[:300]}
        with self._log.open("a") as log:
            print(json.dumps(record), file=log)
        self.records[mutant.id] = record
        return record

    def _checks(self, mutant: Mutant) -> list[str]:
        """The checks that run the mutant's statement: first the cheap ones, and those that caught its like."""
        lines, seconds = self._coverage["lines"].get(mutant.path, {}), self._coverage["seconds"]
        checks = {check for line in mutant.statement for check in lines.get(str(line), ())}
        if checks and (mutant.is_definition or IMPORTING in checks):
            # A constant or a default may matter to whatever runs its module.
            checks = {check for running in lines.values() for check in running} - {IMPORTING} or {*seconds}
        catches = Counter(record["check"] for record in self.records.values() if record["path"] == mutant.path)
        return sorted(checks - {IMPORTING}, key=lambda check: (seconds[check] / (1 + 4 * catches[check]), check))


def _copy(project: Path, tree: Path) -> None:
    shutil.rmtree(tree, ignore_errors=True)
    for name in (*ROOTS, "tests", "examples"):
        shutil.copytree(project / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(project / "pyproject.toml", tree)
