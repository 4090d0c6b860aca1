"""The errors that a user can act on."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Bad usage or unreadable input. The message is one line that names the cause."""


class MissingExtraError(InputError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed: run `pip install '.[{extra}]'` in the besovcheck checkout"
        ) from error


def require_integer(name: str, value: object, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an int, or refuse it by name."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{name} must be an integer, got {value!r}")
    number: int = value.__index__()
    if number < minimum:
        raise InputError(f"{name} must be at least {minimum}, got {number}")
    if maximum is not None and number > maximum:
        raise InputError(f"{name} must be at most {maximum}, got {number}")
    return number
