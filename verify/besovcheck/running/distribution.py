"""Spreading properties over pytest-xdist's workers."""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from besovcheck.importing import names_file
from besovcheck.profiles import PROFILES
from besovcheck.report import Result
from besovcheck.running.job import Job
from besovcheck.running.processes import Helper
from besovcheck_reference.errors import InputError

_CASES_PER_WORKER = 450
"""Fewer take less time than a worker's start."""
_MOST_DEFAULT_WORKERS = 8
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gateways_for(job: Job, properties: int, workers: int | None, gateways: Sequence[str]) -> list[str]:
    """The execnet gateways to use. There are none if this process does best alone."""
    if workers is None:
        worthwhile = properties * PROFILES[job.profile].cases // _CASES_PER_WORKER
        workers = 0 if gateways else min(cores(), worthwhile, _MOST_DEFAULT_WORKERS)
    local = ["popen"] * min(workers, properties)
    return [*local, *gateways] if properties and (gateways or len(local) > 1) else []


def fingerprint(job: Job) -> dict[str, str]:
    """What must be the same on every host, or in every shard, for its results to count."""
    from importlib.metadata import version

    marks = {"version of besovcheck": version("besovcheck")}
    if job.implementation and names_file(job.name) and Path(job.name).is_file():
        source = Path(job.name).read_bytes().replace(b"\r\n", b"\n")
        marks[f"copy of {job.name}"] = hashlib.sha256(source).hexdigest()[:16]
    return marks


def distribute(job: Job, ids: Sequence[str], gateways: Sequence[str]) -> Iterator[Result]:
    """Results as they come. A property that must be checked by one process alone has none."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    # The workers already fill the cores. execnet would put the user's folder ahead of the standard library.
    environment = {**dict.fromkeys(_THREAD_LIMITS, "1"), **inherited, "PYTHONSAFEPATH": "1"}
    with Helper("besovcheck.running.xdist_session", job.directory, environment) as controller:
        order = {
            "job": vars(replace(job, directory=None, concurrent=True)),
            # The catalogue opens with cheap properties. Last, they keep every worker busy to the end.
            "ids": ids[::-1],
            "fingerprint": fingerprint(job),
        }
        controller.send("order", order, gateways)
        while True:
            match controller.receive(math.inf):
                case ["result", document]:
                    yield Result.from_json(document)
                case ["refused", cause]:
                    raise InputError(cause)
                case ["died", how]:
                    raise InputError(f"the workers stopped ({how})")
                case ["finished"]:
                    return
