"""Each command beside its Python call, at the usual size and ten times that, and the first run of all."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from timing import BESOVCHECK, command_cost, print_table

USER_CODE = """
import numpy as np

def f(x):
    return np.sqrt(np.abs(x - 0.37)).sum(axis=1)

def bspline(m, x):
    pieces = [((x >= j) & (x < j + 1)) * 1.0 for j in range(m + 1)]
    for r in range(1, m + 1):
        pieces = [((x - j) * pieces[j] + (r + 1 + j - x) * pieces[j + 1]) / r for j in range(m + 1 - r)]
    return pieces[0]
"""
PLUGIN_TEST = "import besovcheck\n@besovcheck.parametrize('mine.py')\ndef test(check): check()"
Row = tuple[str, str, str | None]
"""A name, a command and the Python call that does the same. Later rows read the files of earlier ones."""


def rows() -> Iterator[Row]:
    for name in ("--help", "list", "explain lemma1.error"):
        yield name, name, None
    for dim in (2, 20):
        yield (
            f"build, d = {dim}",
            f"build bspline --dim {dim} --degree 4 --eps 3e-8 -o {dim}.json",
            f"besovcheck.save(besovcheck.reference.bspline_network({dim}, 4, '3e-8'), '{dim}.json')",
        )
        yield (
            f"certify, d = {dim}",
            f"certify {dim}.json bspline --degree 4 --eps 3e-8",
            f"assert besovcheck.certify('{dim}.json', 'bspline', degree=4, eps='3e-8').ok",
        )
    for terms in (900, 9000):
        yield (
            f"approximate, {terms} terms",
            f"approximate mine.py:f --dim 2 --degree 3 --smoothness 3/2 -p 1 --terms {terms} -o {terms}.json",
            f"besovcheck.approximate(mine.f, dim=2, degree=3, smoothness='3/2', p=1, terms={terms}, "
            f"output='{terms}.json')",
        )
        yield (
            f"inspect, {terms} terms",
            f"inspect {terms}.json --at=1/3,1/7",
            f"besovcheck.load('{terms}.json')('1/3', '1/7')",
        )
    for profile in ("quick", "ci"):
        yield (
            f"run, one function, {profile}",
            f"run mine.py --profile {profile} --report {profile}.json --report page.html",
            f"assert besovcheck.run('mine.py', profile='{profile}').ok",
        )
    yield "run against a baseline", "run mine.py --profile quick --baseline quick.json", None


def python(call: str) -> tuple[str, ...]:
    return sys.executable, "-c", f"import besovcheck, mine; {call}"


def cost(*command: str) -> tuple[float, float]:
    seconds, megabytes, status = command_cost(*command)
    if status:
        raise SystemExit(f"{shlex.join(command)} exited {status}")
    return seconds, megabytes


def first_runs(folder: Path) -> Iterator[tuple[object, ...]]:
    """pip compiles Python's bytecode, but not numba's loop. An install that cannot cache it pays at every run."""
    command = next(command for name, command, _ in rows() if name == "approximate, 9000 terms")
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    for name in ("nothing compiled", "the next run"):
        yield f"approximate, 9000 terms: {name}", *cost(*BESOVCHECK, *command.split())


def plugin_runs() -> Iterator[tuple[object, ...]]:
    pytest = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--besovcheck-profile"
    for profile in ("quick", "ci"):
        yield f"pytest, one function, {profile}", *cost(*pytest, profile)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("mine.py").write_text(USER_CODE, encoding="utf-8")
        Path("test_mine.py").write_text(PLUGIN_TEST, encoding="utf-8")
        measured = (
            (name, *cost(*BESOVCHECK, *command.split()), *(cost(*python(call)) if call else ("", "")))
            for name, command, call in rows()
        )
        print_table(("job", "command, s", "MB", "from Python, s", "MB"), measured)
        print_table(("job", "seconds", "MB"), (*plugin_runs(), *first_runs(Path(folder))))


if __name__ == "__main__":
    main()
