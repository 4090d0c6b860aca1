"""Functions that compute another known quantity, which no adapter turns into the one asked for."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from besovcheck.subject import Subject
from besovcheck_properties.oracles.grid_counts import combined_count
from besovcheck_properties.point_sets import FAMILIES
from besovcheck_reference.counting.covering import printed_log_covering_bound


def _point_count(subject: Subject) -> str | None:
    found = [subject.number("sparse_grid_size", 2, 1, level) for level in range(1, 5)]
    for family, nodes in FAMILIES.items():
        added = [after - before for before, after in pairwise((0, *nodes))]
        counts = [combined_count([added, added], level) for level in range(5)]
        if found in (counts[1:], counts[:-1]):
            return (
                f"sparse_grid_size counts the points of a grid, of the family {family}, where B-splines are "
                "meant. To check such a grid, define sparse_grid_points(dim, level) instead"
            )
    return None


def _printed_bound(subject: Subject) -> str | None:
    classes = [(1, 1, 1, Fraction(5), Fraction(1)), (3, 4, 20, Fraction(2), Fraction(1, 8))]
    pairs = ((subject.number("log_covering_bound", *size), printed_log_covering_bound(*size)) for size in classes)
    if all(math.isclose(found, printed, rel_tol=1e-5) for found, printed in pairs):
        return (
            "log_covering_bound follows Lemma 3 as printed, whose grid forgets the range [−B,B]. "
            "See `besovcheck explain erratum.x1`; besovcheck.reference.log_covering_bound is the corrected bound"
        )
    return None


LOOKALIKES: dict[str, Callable[[Subject], str | None]] = {
    "sparse_grid_size": _point_count,
    "log_covering_bound": _printed_bound,
}
