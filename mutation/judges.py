"""What is mutated, and what judges it. Judges run in a fork, and only there import the project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pytest

Starting = Callable[[str], None]
Finding = tuple[str, str]
"""An outcome and its message."""

SURVIVED: Finding = ("survived", "")
PROVER_TESTS = (
    *("soundness", "algebra", "algebra_steps", "cells", "enclosures"),
    *("search", "slack", "user_constructions"),
)
UNIT_TESTS = (
    *("exact", "declaration", "networks", "load_files", "bsplines", "expansion", "decomposition", "counting"),
    *("spaces", "function_norms", "truncation", "approximate", "estimation"),
)


def by_properties(checks: Sequence[str] | None, starting: Starting) -> Finding:
    """As `besovcheck run --profile quick`, up to the first refutation."""
    from besovcheck import reference
    from besovcheck.engine import PROFILES, check
    from besovcheck.report import Verdict
    from besovcheck.running.entries import entries

    unshrunk = replace(PROFILES["quick"], shrinks=1)
    known, finding = entries(with_variants=True), SURVIVED
    for id in known if checks is None else checks:
        starting(id)
        entry = known[id]
        result = check(entry.prop, reference.VARIANTS[entry.variant] if entry.variant else reference, 0, unshrunk)
        if result.failed:
            return "raised" if " raised " in result.message else "refuted", result.message
        if result.verdict is Verdict.UNDECIDED:
            finding = "undecided", f"{id}: {result.message}"
    return finding


def by_tests(names: Sequence[str], checks: Sequence[str] | None, starting: Starting) -> Finding:
    failures = []

    class Plugin:
        def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
            if checks is not None:
                by_id = {item.nodeid: item for item in items}
                items[:] = [by_id[id] for id in checks]

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            starting(nodeid)

        def pytest_exception_interact(self, call: Any) -> None:
            failures.append(call.excinfo)

    files = [f"tests/test_{name}.py" for name in names]
    options = ["-x", "--tb=no", "--assert=plain", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
    if (status := pytest.main([*files, *options], plugins=[Plugin()])) == pytest.ExitCode.OK:
        return SURVIVED
    if not failures:
        return "raised", f"pytest ended with {status!r}"
    is_wrong = failures[0].errisinstance((AssertionError, pytest.fail.Exception))
    return "refuted" if is_wrong else "raised", failures[0].exconly()


@dataclass(frozen=True)
class Mode:
    sources: str
    judge: Callable[[Sequence[str] | None, Starting], Finding]
    """Runs the named checks in their order, or all, and calls `starting` before each."""


MODES = {
    "reference": Mode("reference", by_properties),
    "units": Mode("reference", partial(by_tests, UNIT_TESTS)),
    "provers": Mode("verify/besovcheck/provers", partial(by_tests, PROVER_TESTS)),
}
