"""All that a process needs to check a property, as data that JSON holds."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from besovcheck.profiles import PROFILES
from besovcheck.settings import REFERENCE, Settings


@dataclass(frozen=True)
class Job:
    implementation: str | None
    program: Sequence[str] | None
    folder: str
    profile: str
    seed: int
    timeout: float
    directory: str | None = None
    """The working directory, which a later `chdir` does not move. Without one, each host uses its own."""
    search_path: Sequence[str] = ()
    """The caller's `sys.path`, so that a module is found wherever the caller would find it."""
    witnesses: Mapping[str, Any] = field(default_factory=dict)
    """For a property's id, the "case" that refuted it in the baseline, and what the "functions" took then."""
    curves: bool = False
    concurrent: bool = False
    """Whether other processes run the implementation at the same time."""

    @classmethod
    def of(cls, settings: Settings, curves: bool = False) -> "Job":
        return cls(
            settings.implementation or (None if settings.program else REFERENCE),
            settings.program,
            settings.folder,
            settings.profile,
            settings.seed,
            settings.timeout or PROFILES[settings.profile].timeout,
            str(Path.cwd()),
            [os.fspath(folder) for folder in sys.path],
            curves=curves,
        )

    @property
    def is_reference(self) -> bool:
        return self.implementation == REFERENCE

    @property
    def name(self) -> str:
        return self.implementation or shlex.join(self.program or ())
