"""Further implementations in the reference: the paper's style, and the code paths for other kinds of number."""

from types import SimpleNamespace

from besovcheck_reference.public import approximation, counting, estimation, networks, spaces, splines

__all__ = ["VARIANTS"]

VARIANTS: dict[str, SimpleNamespace] = {}
for area in (networks, splines, counting, spaces, approximation, estimation):
    for name, functions in getattr(area, "VARIANT_FUNCTIONS", {}).items():
        vars(VARIANTS.setdefault(name, SimpleNamespace())).update(functions)
