"""Drawing a property's cases with Hypothesis, and shrinking a witness, by the seed alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import hypothesis
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.internal.conjecture import providers
from hypothesis.strategies import SearchStrategy

from besovcheck.report import Verdict, plain
from besovcheck.tally import Tally
from besovcheck_properties.property import Case

_ROUNDS = 12
_SHRINKING_BUDGETS = 5
"""Shrinking ends once the provers have spent this many cases' budgets on it."""
_DRAWS_PER_SHRINK = 4


class _RefutedError(Exception):
    pass


class _Enough(BaseException):
    """Leaves Hypothesis at once, as only a BaseException can."""


def sample(tally: Tally, cases: SearchStrategy[Case], seed: int) -> None:
    """Try the profile's number of distinct cases that claim something, or all that can be found.

    Hypothesis counts repeats, so it is asked again until there are enough or nothing new comes.
    """
    search = _Search(tally, tally.cases + tally.profile.cases)
    # A failure that does not repeat (Flaky) was still seen, and the tally holds it.
    with _without_local_constants(), suppress(_Enough, _RefutedError, Flaky, Unsatisfiable):
        for attempt in range(_ROUNDS):
            before = tally.cases
            _explore(search, cases, f"{seed} {tally.prop.id} {attempt}")
            if tally.cases == before:
                break


@dataclass
class _Search:
    tally: Tally
    wanted: int
    outcomes: dict[str, tuple[bool, float | None]] = field(default_factory=dict)
    """For each case seen, whether it refutes, and how near it came to that."""
    shrinks: float = 0

    def try_case(self, case: Case) -> None:
        tally, key = self.tally, repr(plain(case))
        if self.shrinks >= tally.profile.shrinks or (not tally.refuted and tally.cases >= self.wanted):
            raise _Enough
        if key not in self.outcomes:
            self.outcomes[key] = self._outcome(case)
        elif tally.refuted:
            self.shrinks += 1 / _DRAWS_PER_SHRINK
        refutes, strain = self.outcomes[key]
        if refutes:
            raise _RefutedError
        if strain is not None:
            hypothesis.target(strain)

    def _outcome(self, case: Case) -> tuple[bool, float | None]:
        tally, profile = self.tally, self.tally.profile
        shrinking, steps = tally.refuted, tally.steps
        decided = tally.run(case)
        if shrinking:
            # Counted in work, not in seconds, so that the witness is the same on every machine.
            budgets = (tally.steps - steps) / profile.proof_steps
            self.shrinks += max(1, profile.shrinks * budgets / _SHRINKING_BUDGETS)
        strains = [decision.strain for _, decision in decided if decision.strain is not None]
        return any(decision.verdict is Verdict.REFUTED for _, decision in decided), max(strains, default=None)


def _explore(search: _Search, cases: SearchStrategy[Case], seed: str) -> None:
    # Every setting is given, so that no Hypothesis profile of the user's has a say.
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=search.tally.profile.cases,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink),
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(cases)
    def try_case(case: Case) -> None:
        search.try_case(case)

    try_case()


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in literals from whichever source files are imported, which no seed fixes."""
    nothing = providers.Constants()  # type: ignore[attr-defined]
    providers.CONSTANTS_CACHE.cache.clear()
    original, providers._get_local_constants = providers._get_local_constants, lambda: nothing
    try:
        yield
    finally:
        providers._get_local_constants = original
