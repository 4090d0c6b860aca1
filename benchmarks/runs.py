"""The time and peak memory of a run, through each interface.

python benchmarks/runs.py [--ci]    # --ci adds the whole suite at the ci profile
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import BESOVCHECK, command_cost, print_table

EXAMPLES = Path(__file__).parents[1] / "examples"
SINGLE = EXAMPLES / "scipy_basis_element.py"
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
PLUGIN_TEST = f"""
import besovcheck

@besovcheck.parametrize({str(SINGLE)!r}, profile="quick")
def test(check): check()
"""


def commands(folder: Path) -> Iterator[tuple[str, str, tuple[object, ...]]]:
    quick = (*BESOVCHECK, "run", "--profile", "quick")
    yield "the reference, quick", "20", quick
    if "--ci" in sys.argv:
        yield "the reference, ci", "120", (*BESOVCHECK, "run")
    for name in ("scipy_basis_element", "sklearn_spline_transformer", "interpol_splines", "torch_square"):
        yield f"{name}.py, quick", "3", (*quick, EXAMPLES / f"{name}.py")
    call = f"import besovcheck; besovcheck.run({str(SINGLE)!r}, profile='quick')"
    yield f"{SINGLE.name}, from Python", "3", (sys.executable, "-c", call)
    (folder / "test_plugin.py").write_text(PLUGIN_TEST, encoding="utf-8")
    yield f"{SINGLE.name}, in pytest", "3", (*PYTEST, folder / "test_plugin.py")
    (folder / "test_other.py").write_text("def test(): assert True", encoding="utf-8")
    yield "another test, with the plugin installed", "", (*PYTEST, folder / "test_other.py")
    yield "another test, without it", "", (*PYTEST, "-p", "no:besovcheck", folder / "test_other.py")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = (
            (name, target, *command_cost(*command, repeats=1 if "reference" in name else 3))
            for name, target, command in commands(Path(folder))
        )
        print_table(("run", "target, s", "seconds", "MB, largest process", "exit status"), rows)


if __name__ == "__main__":
    main()
