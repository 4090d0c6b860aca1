"""Helper processes that talk in JSON lines, and that outlive neither a run nor a crash of their parent."""

import ctypes
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, Self

_MARK = b"besovcheck "
"""Starts each message, since Python's start-up files may print before a helper has taken its pipe aside."""
_KEPT_OUTPUT = 1 << 20
_POLL_SECONDS = 0.05

Message = list[Any]


def _encoded(message: Message) -> bytes:
    return _MARK + json.dumps(message).encode() + b"\n"


class Helper:
    """The parent's end of `python -m MODULE`."""

    def __init__(
        self, module: str, directory: str | None = None, environment: Mapping[str, str] | None = None
    ) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._guard = None
        if os.name == "posix":
            # Its pipe closes however this process ends. It then kills its group: the helper and all it started.
            guard = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
            self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            cwd=directory,
            env=environment,
            process_group=self._guard.pid if self._guard else None,
        )
        self._messages: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if _MARK in line and line.endswith(b"\n"):
                    self._messages.put(json.loads(line.partition(_MARK)[2]))

    def send(self, *message: Any) -> None:
        assert self._process.stdin
        # A helper that has died is reported by `receive`.
        with suppress(OSError):
            self._process.stdin.write(_encoded(list(message)))
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Message:
        """The next message, or ["silent"], or ["died", how]."""
        # Counting polls, unlike reading a clock, leaves out any time for which the machine was suspended.
        waited = 0.0
        while waited < seconds:
            with suppress(queue.Empty):
                return self._messages.get(timeout=_POLL_SECONDS)
            waited += _POLL_SECONDS
            if self._process.poll() is not None:
                self._listener.join(1)
                if self._messages.empty():
                    return ["died", self._last_words()]
            elif os.fstat(self._output.fileno()).st_size > _KEPT_OUTPUT:
                self._output.truncate(0)
                self._output.seek(0)
        return ["silent"]

    def _last_words(self) -> str:
        status = self._process.returncode
        names = {-number.value: number.name for number in signal.Signals}
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - 4096))
        last = self._output.read().decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([names.get(status, f"exit status {status}"), *(line[:200] for line in last)])

    def close(self, grace: float = 0) -> None:
        """End the helper, which has `grace` seconds to tidy up and leave by itself."""
        try:
            with suppress(OSError, subprocess.TimeoutExpired):
                assert self._process.stdin
                self._process.stdin.close()
                self._process.wait(grace)
        finally:
            self._process.kill()
            if self._guard:
                self._guard.communicate(b"\n")
            self._process.wait()
            self._output.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None if os.name == "posix" else "ucrtbase")


class Parent:
    """The helper's end. From here on, whatever the helper prints, even from C, stays out of the pipe."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb", closefd=False)
        self._replies = os.fdopen(os.dup(1), "wb", closefd=False)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        # A descriptor of its own, since the user's code may point the standard ones at its own files.
        self._output = os.dup(2)

    def take_output(self) -> str:
        """The start of what was printed since the last time."""
        for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
            with suppress(OSError, ValueError):
                stream.flush()
        _c_library().fflush(None)
        if not os.lseek(self._output, 0, os.SEEK_CUR):
            return ""
        os.lseek(self._output, 0, os.SEEK_SET)
        printed = os.read(self._output, 200)
        os.ftruncate(self._output, os.lseek(self._output, 0, os.SEEK_SET))
        return printed.decode(errors="replace").strip()

    def send(self, *message: Any) -> None:
        self._replies.write(_encoded(list(message)))
        self._replies.flush()

    def receive(self) -> Message | None:
        line = self._requests.readline()
        return json.loads(line.removeprefix(_MARK)) if line else None
