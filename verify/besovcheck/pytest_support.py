"""One pytest test for each property."""

import atexit
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pytest

from besovcheck.importing import names_file
from besovcheck.printable import printable
from besovcheck.report import Result, Verdict
from besovcheck.running.checker import Checker, open_checker
from besovcheck.running.entries import chosen
from besovcheck.running.job import Job
from besovcheck.running.plan import Plan, resolve
from besovcheck.running.turns import taking_turns
from besovcheck.settings import Settings
from besovcheck_reference.errors import InputError

_Test = TypeVar("_Test", bound=Callable[..., Any])


class _Suite:
    """One implementation, which all of its tests share."""

    def __init__(self, settings: Settings, live: object) -> None:
        self._live = live
        self._open(settings)

    def _open(self, settings: Settings) -> None:
        job = replace(Job.of(settings), concurrent="PYTEST_XDIST_WORKER" in os.environ)
        self.checker: Checker = open_checker(job, self._live)
        atexit.register(self.checker.close)
        self.plan = Plan(settings, job, self.checker.offer())

    def override(self, profile: str | None, seed: int | None) -> None:
        if (settings := self.plan.settings.overridden(profile=profile, seed=seed)) != self.plan.settings:
            self.checker.close()
            self._open(settings)

    def result(self, id: str) -> Result:
        return self.plan.completed(self.plan.skipped(id) or self.checker.check(id) or self._alone(id))

    def _alone(self, id: str) -> Result:
        with taking_turns():
            checker = open_checker(replace(self.plan.job, concurrent=False), self._live)
            try:
                result = checker.check(id)
            finally:
                checker.close()
        assert result
        return result


@dataclass(frozen=True)
class Check:
    """Calling it checks one property. The test then passes, fails, is skipped or is an expected failure."""

    id: str
    suite: _Suite

    def __call__(self) -> Result:
        __tracebackhide__ = True
        result = self.suite.result(self.id)
        if facts := result.explanation():
            lines = (f"  {label:10} {printable(fact)}" for label, fact in facts.items())
            heading = f"{result.id} {result.verdict}: {printable(result.message)}"
            pytest.fail("\n".join([heading, *lines]), pytrace=False)
        if result.verdict is Verdict.SKIPPED:
            pytest.skip(printable(result.message))
        if result.verdict is Verdict.EXPECTED:
            pytest.xfail(printable(result.details["expected"]))
        return result

    def __repr__(self) -> str:
        return f"<check {self.id}>"


def parametrize(
    implementation: object = None,
    *,
    program: str | Sequence[str] | None = None,
    select: str = "",
    profile: str | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    expected: Mapping[str, str] | None = None,
) -> Callable[[_Test], _Test]:
    """Turn `def test(check): check()` into one test for each property. The arguments are those of `run`.

    A relative path is looked for beside the test file, then in the current folder.
    """
    if inspect.isfunction(implementation):
        raise InputError('parametrize needs its parentheses, as in @besovcheck.parametrize("mine.py")')

    def decorate(test: _Test) -> _Test:
        folder = Path(inspect.getfile(inspect.unwrap(test))).resolve().parent
        settings, live = resolve(_beside(folder, implementation), program, folder)
        suite = _Suite(settings.overridden(profile=profile, seed=seed, timeout=timeout, expected=expected), live)
        ids = chosen([*suite.plan.entries], select)
        if all(skips := [suite.plan.skipped(id) for id in ids]):
            raise InputError(f"everything would be skipped: {skips[0] and skips[0].message}")
        marked: _Test = pytest.mark.parametrize("check", [Check(id, suite) for id in ids], ids=ids)(test)
        return marked

    return decorate


def _beside(folder: Path, implementation: object) -> object:
    is_path = isinstance(implementation, str | os.PathLike) and names_file(implementation)
    if is_path and (path := folder / str(implementation)).is_file():
        return os.path.relpath(path)
    return implementation


def configure(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Apply the command line's options, and end the children with the session."""
    parameters = (item.callspec.params.get("check") for item in items if hasattr(item, "callspec"))
    for suite in {check.suite for check in parameters if isinstance(check, Check)}:
        suite.override(config.getoption("besovcheck_profile"), config.getoption("besovcheck_seed"))
        config.add_cleanup(suite.checker.close)
