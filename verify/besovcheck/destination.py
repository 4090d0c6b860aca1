"""Checking where a result will be written, before the work starts."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from besovcheck_reference.errors import InputError
from besovcheck_reference.files import PathLike

_Format = TypeVar("_Format")


def format_for(path: PathLike, formats: Mapping[str, _Format]) -> _Format:
    """The format that the path's suffix names, if a file can be written there."""
    import tempfile

    target = Path(path)
    if (suffix := target.suffix.lower()) not in formats:
        raise InputError(f"cannot write {path}: the name must end in one of {', '.join(formats)}")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except FileNotFoundError:
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return formats[suffix]
