"""Running a judge in a fork of this process, under limits of time and memory."""

import gc
import importlib
import multiprocessing
import os
import resource
import signal
import sys
import time
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import coverage

from mutation.judges import SURVIVED, Finding, Mode

ROOTS = ("reference", "properties", "verify")
IMPORTING = ""
"""Stands for a check until the first one starts."""

_LIBRARIES = ("flint", "hypothesis.strategies", "mpmath", "scipy.linalg", "scipy.sparse", "torch")
_MEMORY = 4 << 30
_SLOWDOWN, _GRACE_SECONDS = 5, 3
_IDLE_SECONDS = 600


def warm_up(tree: Path) -> None:
    """Import the libraries once for all forks, and point the project's imports at the private tree."""
    os.environ["OMP_NUM_THREADS"] = "1"
    for name in _LIBRARIES:
        importlib.import_module(name)
    sys.path[:0] = roots = [str(tree / root) for root in ROOTS]
    os.environ.update(PYTHONPATH=os.pathsep.join(roots), PYTHONDONTWRITEBYTECODE="1")
    sys.dont_write_bytecode = True
    os.chdir(tree)
    gc.freeze()


def survey(mode: Mode) -> dict[str, Any]:
    """For each check of the unmutated tree, its CPU seconds and the lines that it runs."""

    def work(send: Callable[[Any], None]) -> None:
        tracer = coverage.Coverage(data_file=None, config_file=False, include=f"{Path(mode.sources).resolve()}/*")
        starts = {IMPORTING: time.process_time()}

        def starting(check: str) -> None:
            _clear_caches()
            starts[check] = time.process_time()
            tracer.switch_context(check)

        with tracer.collect():
            finding = mode.judge(None, starting)
        ends = [*list(starts.values())[1:], time.process_time()]
        seconds = {check: end - start for (check, start), end in zip(starts.items(), ends, strict=True)}
        data = tracer.get_data()
        lines = {os.path.relpath(file): data.contexts_by_lineno(file) for file in data.measured_files()}
        send((finding, {"seconds": seconds, "lines": lines}))

    messages, status = _forked(work)
    finding, found = messages[0] if messages else (f"exit status {status}", None)
    if finding != SURVIVED:
        sys.exit(f"the unmutated tree fails its judge: {finding}")
    return dict(found)


def trial(mode: Mode, checks: list[str], seconds: Mapping[str, float]) -> tuple[str, Finding]:
    """The last check that was started, and what the judge found."""

    def work(send: Callable[[Any], None]) -> None:
        def starting(check: str) -> None:
            send(check)
            signal.setitimer(signal.ITIMER_PROF, _SLOWDOWN * seconds[check] + _GRACE_SECONDS)
            signal.alarm(_IDLE_SECONDS)

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        starting(IMPORTING)
        try:
            send(mode.judge(checks, starting))
        except Exception as error:
            send(("raised", repr(error)))

    messages, status = _forked(work)
    if isinstance(messages[-1], tuple):
        return messages[-2], messages[-1]
    is_late = -status in (signal.SIGPROF, signal.SIGALRM)
    return messages[-1], ("hung", "") if is_late else ("raised", f"exit status {status}")


def _forked(work: Callable[[Callable[[Any], None]], None]) -> tuple[list[Any], int]:
    """All that `work` sent, and its exit status."""

    def quietly(pipe: Connection) -> None:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        work(pipe.send)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=quietly, args=(sender,))
    child.start()
    sender.close()
    messages = []
    try:
        while True:
            messages.append(receiver.recv())
    except EOFError:
        child.join()
    return messages, child.exitcode or 0


def _clear_caches() -> None:
    """A cached result would hide its lines from every check but the first."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("besovcheck_reference", "besovcheck.provers")):
            for member in vars(module).values():
                if hasattr(member, "cache_clear"):
                    member.cache_clear()
