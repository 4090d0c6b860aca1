"""Start checking a project: add [tool.besovcheck] to pyproject.toml, and write a file to adapt your code in."""

import argparse
import json
from pathlib import Path

from besovcheck_reference.errors import InputError
from besovcheck_reference.files import read_text, replacing, write_text

_SETTINGS = """\
[tool.besovcheck]
# A Python file or module. For another language, give instead: program = "node splines.js"
implementation = {implementation}
# quick, ci or thorough: 15, 100 or 1000 cases a property.
profile = "ci"
# seed = 0
# timeout = 30  # the seconds after which a call has hung

[tool.besovcheck.expected]
# Known failures, each with its reason. One that stops failing fails the run.
# "bspline.support" = "extrapolates on purpose"
"""
_ADAPTER = '''\
"""What `besovcheck run` checks. Define the functions that you have; the rest are skipped."""


# A function gets ints, floats and float64 arrays, unless it declares otherwise:
# @besovcheck.takes("torch", dtype="float32", degree=(1, 5))
def bspline(m, x):
    """N_m, of degree m and support [0, m+1], at each entry of x. Replace the body with a call of your code."""
    values = [1.0 * ((x >= j) & (x < j + 1)) for j in range(m + 1)]
    for n in range(1, m + 1):
        values = [((x - j) * values[j] + (n + 1 + j - x) * values[j + 1]) / n for j in range(m + 1 - n)]
    return values[0]
'''
_SUGGESTED = (
    "bspline_basis",
    "square_network",
    "product_network",
    "bspline_network",
    "sparse_grid_size",
    "log_covering_bound",
    "sequence_norm",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="besovcheck_adapter.py", metavar="FILE.py", help="kept as it is, if it exists"
    )


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.settings import FILE_NAME, tool_tables

    project, adapter = Path(FILE_NAME), Path(arguments.file)
    if adapter.suffix != ".py":
        raise InputError(f"the implementation must be a .py file, got {arguments.file}")
    if project.exists() and "besovcheck" in tool_tables(project):
        raise InputError(f"{project} already has [tool.besovcheck]")
    section = _SETTINGS.format(implementation=json.dumps(adapter.as_posix(), ensure_ascii=False))
    contents = _extended(project, section)
    written = [project] if adapter.exists() else [adapter, project]
    if adapter in written:
        write_text(adapter, _starter())
    with replacing(project) as scratch:
        scratch.write_bytes(contents)
    names = [path.as_posix() for path in written]
    print(
        json.dumps({"written": names}) if arguments.json else f"Wrote {' and '.join(names)}. Next: besovcheck run"
    )
    return 0


def _extended(project: Path, section: str) -> bytes:
    """The file's own bytes, then the section with the same line ends."""
    import tomllib

    if not project.exists():
        return section.encode()
    try:
        tomllib.loads(f"{read_text(project)}\n{section}")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"cannot add [tool.besovcheck] to {project}: {error}") from None
    before = project.read_bytes()
    addition = "\n" * (2 - before.endswith(b"\n")) + section
    return before + addition.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode()


def _starter() -> str:
    import textwrap

    from besovcheck.manual import describe_function

    blocks = [_ADAPTER]
    for function in map(describe_function, _SUGGESTED):
        summary = textwrap.fill(
            f'"""{function["summary"]}"""', 100, initial_indent="#     ", subsequent_indent="#     "
        )
        blocks.append(f"# def {function['signature']}:\n{summary}\n")
    return "\n\n".join([*blocks, "# `besovcheck list --functions` describes the others.\n"])
