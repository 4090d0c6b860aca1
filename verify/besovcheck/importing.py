"""Importing a user's code, given as a file or as a module's name."""

import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from besovcheck_reference.errors import InputError
from besovcheck_reference.files import PathLike


def names_file(source: PathLike) -> bool:
    """Whether the source is a path rather than a dotted module name."""
    name = os.fspath(source)
    return name.lower().endswith(".py") or not all(part.isidentifier() for part in name.split("."))


def import_source(source: PathLike, folder: PathLike = ".") -> ModuleType:
    """Run a Python file, or import a module, and say in one line why if that fails.

    As under `python FILE` and `python -m MODULE`, the file's folder, or else `folder`, joins `sys.path`.
    """
    name = os.fspath(source)
    if names_file(name) and not Path(name).is_file():
        raise InputError(f"cannot read {name}: {'it is a folder' if Path(name).is_dir() else 'no such file'}")
    if not names_file(name) and Path(name).suffix and Path(name).is_file():
        raise InputError(
            f"{name} is not a Python file; a network file is checked by `besovcheck certify`, "
            "and a program by `besovcheck run --program`"
        )
    try:
        with without_bytecode():
            if names_file(name):
                return _run_file(Path(name).resolve())
            _search_first(Path(folder).resolve())
            return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {name}: {_cause(error, name)}") from error


@contextmanager
def without_bytecode() -> Iterator[None]:
    """Keep __pycache__ out of the user's folders."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _run_file(path: Path) -> ModuleType:
    # Under a name of its own, a file called patsy.py or random.py does not replace that module.
    name = f"_besovcheck_{path.stem.replace('.', '_')}"
    module = ModuleType(name)
    module.__file__ = str(path)
    module.__spec__ = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(path)))
    sys.modules[name] = module
    _search_first(path.parent)
    # Compiled afresh: cached bytecode misses an edit of the same length made within a second.
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    return module


def _cause(error: BaseException, name: str) -> str:
    own = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(Path(name).resolve())
    ]
    return f"{type(error).__name__}: {error}" + (f" (line {own[-1].lineno})" if own else "")
