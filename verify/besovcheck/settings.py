"""The settings of a run, and reading them from `[tool.besovcheck]`."""

import math
import os
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from besovcheck.importing import names_file
from besovcheck.profiles import PROFILES
from besovcheck.suggestions import did_you_mean, nearest
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.files import read_text

REFERENCE = "besovcheck.reference"
FILE_NAME = "pyproject.toml"


@dataclass(frozen=True)
class Settings:
    implementation: str | None = None
    """A Python file, or a module's name."""
    program: tuple[str, ...] | None = None
    """A command that speaks the JSON-lines protocol."""
    profile: str = "ci"
    seed: int = 0
    timeout: float | None = None
    expected: Mapping[str, str] = field(default_factory=dict)
    """Why each of these properties is known to fail."""
    folder: str = "."
    """Where a module is looked for, and where a program runs."""

    def overridden(self, **given: Any) -> "Settings":
        """With each value that is not None checked and put in."""
        return replace(self, **{name: _checked(name, value) for name, value in given.items() if value is not None})

    def about(self, implementation: str | None = None, program: object = None) -> "Settings":
        """For the implementation named here, which does not inherit another's expected failures."""
        chosen = replace(self, implementation=None, program=None, folder=".")
        chosen = chosen.overridden(implementation=implementation, program=program)
        if self._identity() == chosen._identity():
            return replace(chosen, folder=self.folder)
        return chosen if self._identity() is None else replace(chosen, expected={})

    def _identity(self) -> object:
        if self.implementation and names_file(self.implementation):
            return Path(self.implementation).resolve()
        return self.implementation or self.program


_KEYS = [member.name for member in fields(Settings) if member.name != "folder"]


def find_settings(start: Path) -> Settings:
    """The settings in the nearest pyproject.toml, looking upwards."""
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file():
            return _read(Path(os.path.relpath(folder / FILE_NAME)))
    return Settings()


def tool_tables(path: Path) -> dict[str, Any]:
    try:
        tools = tomllib.loads(read_text(path)).get("tool", {})
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: its tables or lists are nested too deeply") from None
    return tools if isinstance(tools, dict) else {}


def _read(path: Path) -> Settings:
    tools = tool_tables(path)
    if "besovcheck" not in tools:
        if misspelt := [name for name in tools if nearest(name, ["besovcheck"], 0.85)]:
            raise InputError(f"{path}: [tool.{misspelt[0]}] is not read; did you mean [tool.besovcheck]?")
        return Settings()
    try:
        return _from_table(tools["besovcheck"], path.parent)
    except InputError as error:
        raise InputError(f"{path}: [tool.besovcheck]: {error}") from None


def _from_table(table: object, folder: Path) -> Settings:
    if not isinstance(table, dict):
        raise InputError("it must be a table")
    for key in table:
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS) or f"; the settings are {', '.join(_KEYS)}"
            raise InputError(f"unknown setting {key!r}{hint}")
    settings = Settings(folder=str(folder)).overridden(**table)
    if settings.implementation and settings.program:
        raise InputError("give implementation or program, not both")
    if settings.implementation and names_file(settings.implementation):
        # A path written on Windows reads the same everywhere.
        return replace(settings, implementation=(folder / settings.implementation.replace("\\", "/")).as_posix())
    return settings


def _checked(name: str, value: Any) -> Any:
    match name:
        case "implementation" if not (isinstance(value, str) and value):
            raise InputError(f"implementation must be a file or a module's name, got {value!r}")
        case "profile" if not (isinstance(value, str) and value in PROFILES):
            raise InputError(f"profile must be one of {', '.join(PROFILES)}; got {value!r}")
        case "timeout" if type(value) not in (int, float) or not 0 < value <= math.inf:
            raise InputError(f"timeout must be a positive number of seconds, got {value!r}")
        case "seed":
            return require_integer("seed", value, 0)
        case "program":
            return _command(value)
        case "expected":
            return dict(_reasons(value))
    return value


def _command(value: object) -> tuple[str, ...]:
    try:
        words = shlex.split(value, posix=os.name == "posix") if isinstance(value, str) else value
    except ValueError as error:
        raise InputError(f"program {value!r}: {str(error).lower()}") from None
    if not isinstance(words, list | tuple) or not words or not all(isinstance(word, str) for word in words):
        raise InputError(f'program must be a command, such as "node splines.js"; got {value!r}')
    return tuple(words)


def _reasons(table: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    if not isinstance(table, Mapping):
        raise InputError('expected must map each id to its reason, as in {"bspline.support" = "why"}')
    for key, reason in table.items():
        if isinstance(reason, Mapping):
            # TOML reads an unquoted dotted id as nested tables.
            yield from _reasons(reason, f"{prefix}{key}.")
        elif isinstance(reason, str) and reason.strip():
            yield f"{prefix}{key}", reason
        else:
            raise InputError(f"the expected failure {prefix}{key} needs a reason in words, got {reason!r}")
