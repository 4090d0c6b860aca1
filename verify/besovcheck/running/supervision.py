"""Checking properties in a child process, whose hangs and crashes are findings like any other."""

import time
from dataclasses import dataclass
from typing import Any

from besovcheck.report import Result, Verdict, revived
from besovcheck.running.checker import Offer
from besovcheck.running.job import Job
from besovcheck.running.processes import Helper, Message
from besovcheck_reference.errors import InputError

_OWN_WORK_SECONDS = 300
"""The longest silence allowed while only besovcheck's code runs."""
_LEAST_IMPORT_SECONDS = 30
_TIDYING_SECONDS = 2
"""For the implementation's exit handlers."""


@dataclass
class _Call:
    function: str
    text: str
    recipe: str | None
    started: float


class Supervisor:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._child: Helper | None = None
        self._offer: Offer | None = None
        self._idle = False
        self._slowest: dict[str, float] = {}
        self._hung: set[str] = set()
        self._start()

    def _start(self) -> Helper:
        if self._child is None:
            self._child, self._offer = Helper("besovcheck.running.child", self._job.directory), None
            self._child.send("job", vars(self._job))
        return self._child

    def _receive(self, seconds: float) -> Message:
        message = self._start().receive(seconds)
        if message[0] in ("refused", "silent", "died"):
            self.close()
        if message[0] == "refused":
            raise InputError(message[1])
        return message

    def offer(self) -> Offer:
        self._start()
        seconds: float = _OWN_WORK_SECONDS
        while self._offer is None:
            match self._receive(seconds):
                case ["importing"]:
                    seconds = max(self._job.timeout, _LEAST_IMPORT_SECONDS)
                case ["offer", offer]:
                    self._offer, self._idle = Offer(**offer), True
                case ["died", how]:
                    raise InputError(f"cannot load {self._job.name}: it ended the process ({how})")
                case ["silent"]:
                    raise InputError(
                        f"cannot load {self._job.name}: it was not ready after {seconds:g} s (see --timeout)"
                    )
        return self._offer

    def check(self, id: str) -> Result | None:
        self.offer()
        self._idle = False
        self._start().send("check", id)
        case: Any = None
        call: _Call | None = None
        result: Result | None = None
        while True:
            seconds = self._patience(call.function) if call else max(self._job.timeout, _OWN_WORK_SECONDS)
            match self._receive(seconds):
                case ["case", case]:
                    pass
                case ["call", function, text, recipe]:
                    call = _Call(function, text, recipe, time.monotonic())
                case ["returned"] if call:
                    taken = time.monotonic() - call.started
                    self._slowest[call.function], call = max(taken, self._slowest.get(call.function, 0)), None
                case ["result", document]:
                    result = document and Result.from_json(document)
                case ["diagnosed", document]:
                    self._idle = True
                    return Result.from_json(document) if document else None
                case ["died", how]:
                    return result or self._lost(id, case, call, f"ended the process ({how})")
                case ["silent"]:
                    if call and not result:
                        self._hung.add(call.function)
                    return result or self._lost(
                        id, case, call, f"did not return within {seconds:.3g} s (see --timeout)"
                    )

    def _patience(self, function: str) -> float:
        """A function that has hung once stands refuted, so the other properties wait less for it."""
        if function not in self._hung:
            return self._job.timeout
        return min(self._job.timeout, max(2, self._job.timeout / 10, 10 * self._slowest.get(function, 0)))

    def _lost(self, id: str, case: Any, call: _Call | None, event: str) -> Result:
        if call is None:
            return Result(id, Verdict.UNDECIDED, f"outside any call, checking this case {event}", revived(case))
        from besovcheck.diagnosis.script import script_for_lost_call

        message = f"{call.text} {event}; required a result"
        details = {"case": case}
        if call.recipe:
            details["script"] = script_for_lost_call(id, message, call.recipe, self._job.timeout)
        return Result(id, Verdict.REFUTED, message, revived(case), details=details)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close(_TIDYING_SECONDS if self._idle else 0)
        self._idle = False
