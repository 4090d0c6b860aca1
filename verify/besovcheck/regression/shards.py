"""Splitting a run over the jobs of a CI matrix, and joining their reports."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from besovcheck.regression.reading import read_report
from besovcheck.report import Report, Result
from besovcheck_reference.errors import InputError
from besovcheck_reference.files import PathLike


@dataclass(frozen=True)
class Shard:
    index: int
    count: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", str(text).strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"a shard is I/N with 1 <= I <= N, such as 2/4; got {text!r}")
        return cls(int(match[1]), int(match[2]))

    def take(self, ids: Sequence[str], runs: Callable[[str], bool]) -> tuple[list[str], dict[str, Any]]:
        """This shard's ids, and the record by which `merge` puts them back. Those that run are dealt first."""
        if (running := sum(map(runs, ids))) < self.count:
            raise InputError(f"{self.count} shards are too many for the {running} properties that would run")
        dealt = sorted(range(len(ids)), key=lambda place: not runs(ids[place]))
        places = sorted(dealt[self.index - 1 :: self.count])
        return [ids[place] for place in places], {**vars(self), "total": len(ids), "places": places}


def merge(paths: Sequence[PathLike]) -> Report:
    """The report that one run would have given. Every shard must be there, once."""
    shards: dict[int, tuple[PathLike, Report]] = {}
    for path in paths:
        report = read_report(path)
        if "shard" not in report.details:
            raise InputError(f"{path} is not a shard's report; make one with `besovcheck run --shard I/N`")
        index = report.details["shard"]["index"]
        if shards:
            _require_same_run(*next(iter(shards.values())), path, report)
        if index in shards:
            raise InputError(f"{shards[index][0]} and {path} are both shard {index}")
        shards[index] = path, report
    if not shards:
        raise InputError("there is no report to merge")
    reports = [report for _, report in shards.values()]
    details = dict(reports[0].details)
    count, total = (details["shard"][name] for name in ("count", "total"))
    if absent := next((index for index in range(1, count + 1) if index not in shards), None):
        raise InputError(f"shard {absent}/{count} is missing: {len(shards)} of the {count} were given")
    placed: dict[int, Result] = {}
    unplaced: list[Result] = []
    for report in reports:
        places = report.details["shard"]["places"]
        placed.update(zip(places, report.results, strict=False))
        unplaced += report.results[len(places) :]
    if (found := len({result.id for result in placed.values()})) != total:
        raise InputError(f"the shards hold {found} results where the run has {total}; run them again")
    del details["shard"]
    return Report((*(placed[place] for place in sorted(placed)), *unplaced), details)


def _require_same_run(first_path: PathLike, first: Report, path: PathLike, report: Report) -> None:
    one, other = _identity(first), _identity(report)
    for name in {**one, **other}:
        if one.get(name) != other.get(name):
            values = f"{one.get(name)!r} and {other.get(name)!r}"
            raise InputError(f"{first_path} and {path} are of different runs: they have the {name} {values}")


def _identity(report: Report) -> dict[str, Any]:
    shard = report.details["shard"]
    counts = {"shard count": shard["count"], "number of results": shard["total"]}
    return {**report.details, "shard": None, **counts, **shard["fingerprint"]}
