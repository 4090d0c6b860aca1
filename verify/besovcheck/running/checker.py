"""What a run asks of an implementation, wherever it lives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from besovcheck.report import Result
from besovcheck.running.job import Job


@dataclass(frozen=True)
class Offer:
    functions: Mapping[str, str]
    """What each function that the implementation defines takes, in words."""
    misspelt: Mapping[str, str]
    """For a name that it defines, the function that this resembles."""


class Checker(Protocol):
    def offer(self) -> Offer: ...

    def check(self, id: str) -> Result | None:
        """None if the job is concurrent, and this property can only be checked by one process alone."""

    def close(self) -> None: ...


def open_checker(job: Job, live: object = None) -> Checker:
    """A live object, and the reference, are checked in this process. All else is supervised in another."""
    if live is None and not job.is_reference:
        from besovcheck.running.supervision import Supervisor

        return Supervisor(job)
    from besovcheck.running.local import LocalChecker

    return LocalChecker(job, live)
