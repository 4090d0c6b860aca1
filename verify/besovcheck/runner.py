"""Running the properties against an implementation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from besovcheck.regression.baseline import Baseline
from besovcheck.regression.shards import Shard
from besovcheck.report import Report, Result
from besovcheck.running.checker import Checker, open_checker
from besovcheck.running.distribution import distribute, fingerprint, gateways_for
from besovcheck.running.job import Job
from besovcheck.running.plan import Plan, resolve
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.files import PathLike

_MOST_WORKERS = 1024


def run(
    implementation: object = None,
    *,
    program: str | Sequence[str] | None = None,
    select: str = "",
    profile: str | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    expected: Mapping[str, str] | None = None,
    baseline: PathLike | None = None,
    workers: int | None = None,
    gateways: Sequence[str] = (),
    shard: str | None = None,
    curves: bool = False,
    progress: Callable[[Result, int], None] | None = None,
) -> Report:
    """Check an implementation: a path, a module's name, or any object that has the functions.

    A path, a name or a `program` runs in a supervised child process, and a live object in this one. What is
    left out comes from `[tool.besovcheck]`; without that, the reference is checked at the `ci` profile.
    `select` is a `-k` expression, and `curves` adds the error curves that an HTML report draws.

    >>> run(select="square.zero", profile="quick").ok
    True
    """
    settings, live = resolve(implementation, program, Path.cwd())
    settings = settings.overridden(profile=profile, seed=seed, timeout=timeout, expected=expected)
    if workers is not None:
        workers = require_integer("the number of workers", workers, 0, _MOST_WORKERS)
    if live is not None and (gateways or (workers or 0) > 1):
        raise InputError("a live object cannot be sent to workers; give its file or its module's name")
    part = None if shard is None else Shard.parse(shard)
    earlier = None if baseline is None else Baseline.read(baseline)
    job = Job.of(settings, curves)
    if earlier:
        job = replace(job, witnesses=earlier.witnesses)
    with closing(open_checker(job, live)) as checker:
        # Imported while the child starts.
        from besovcheck.running.entries import chosen, entries

        ids = chosen(list(entries(job.is_reference)), select)
        plan = Plan(settings, job, checker.offer(), earlier.path if earlier else None)
        details: dict[str, object] = plan.details() | ({"select": select} if select else {})
        if part:
            ids, record = part.take(ids, lambda id: plan.skipped(id) is None)
            details["shard"] = {**record, "fingerprint": fingerprint(job)}
        results = {id: skipped for id in ids if (skipped := plan.skipped(id))}
        pending = [id for id in ids if id not in results]
        spread = gateways_for(job, len(pending), workers, gateways) if live is None else []
        for result in _results(job, checker, pending, spread):
            results[result.id] = result
            if progress:
                progress(result, len(pending))
    report = Report(tuple(plan.completed(results[id]) for id in ids), details)
    if earlier:
        report = earlier.compared(report, () if part and part.index > 1 else earlier.gone(plan.entries, select))
    return report


def _results(job: Job, checker: Checker, ids: Sequence[str], gateways: Sequence[str]) -> Iterator[Result]:
    left = dict.fromkeys(ids)
    if gateways:
        checker.close()
        for result in distribute(job, ids, gateways):
            del left[result.id]
            yield result
    yield from filter(None, map(checker.check, left))
