"""Letting the workers of the user's own pytest-xdist session take turns."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_LONGEST_WAIT_SECONDS = 86_400


@contextmanager
def taking_turns() -> Iterator[None]:
    # SQLite's is the standard library's one file lock that works everywhere and ends with its process.
    path = Path(tempfile.gettempdir(), f"besovcheck-{os.environ.get('PYTEST_XDIST_TESTRUNUID')}.lock")
    with closing(sqlite3.connect(path, timeout=_LONGEST_WAIT_SECONDS)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield
