"""Sparse grids given as sets of points."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise

from besovcheck_properties.claims import Claim, Equal, Holds, Noted
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.point_sets import FAMILIES, FUNCTION, TOLERANCE, PointSets
from besovcheck_properties.property import Body, Case, Property, states
from besovcheck_properties.strategies.numbers import integer_range


def _dimensions(implementation: Implementation) -> list[Case]:
    dims = integer_range(implementation.takes(FUNCTION), "dim", 1, 5)
    # The plane first: it tells the families apart, and its witnesses are easy to read.
    return [{"dim": dim} for dim in sorted(dims, key=lambda dim: dim != 2)]


def _states(id: str) -> Callable[[Body], Property]:
    source = "Smolyak's construction, which Theorem 5 uses"
    return states(id, source=source, needs=[FUNCTION], pinned=_dimensions, tolerance=TOLERANCE)


def _none_of(grids: PointSets, level: int, places: list[int], fault: str, required: str) -> Holds:
    """The claim that no point of a level is at fault."""
    point = grids.points[level][places[0]].tolist() if places else []
    found = f"{len(grids.points[level])} points with {len(places)} {fault}, such as {tuple(point)}"
    at = {"level": level, "x": tuple(map(Fraction, point))}
    return Holds(f"{FUNCTION}({grids.dim}, {level})", not places, found, required, at=at)


@_states("sparse_grid.points_distinct")
def distinct(implementation: Implementation, dim: int) -> Iterator[Claim]:
    """No point is listed twice, even with different rounding errors."""
    grids = PointSets.read(implementation, dim)
    for level in grids.points:
        first: dict[tuple[int, ...], int] = {}
        repeats = [place for place, row in enumerate(grids.rows(level)) if first.setdefault(row, place) != place]
        yield _none_of(grids, level, repeats, "repeated", "no duplicates")


@_states("sparse_grid.points_nested")
def nested(implementation: Implementation, dim: int) -> Iterator[Claim]:
    """Each level's points are among the next level's."""
    grids = PointSets.read(implementation, dim)
    for level, finer in pairwise(grids.points):
        kept = set(grids.rows(finer))
        lost = [place for place, row in enumerate(grids.rows(level)) if row not in kept]
        yield _none_of(grids, level, lost, f"missing from level {finer}", "nested grids")


@_states("sparse_grid.points_count")
def count(implementation: Implementation, dim: int) -> Iterator[Claim]:
    """A grid has as many points as its family's: those whose coordinates' levels add up to at most its own."""
    grids = PointSets.read(implementation, dim)
    levels, families = grids.levels, [grids.family(axis) for axis in range(dim)]
    for level in levels:
        call, at = f"{FUNCTION}({dim}, {level})", {"level": level}
        for axis, (family, nodes) in enumerate(zip(families, grids.node_counts(level), strict=True)):
            # A rule of slow growth stays at one size for some levels, so any of its family's sizes will do.
            if family and nodes not in FAMILIES[family]:
                what = f"the number of nodes along x{axis + 1} in {call}, of the family “{family}”,"
                yield Equal(what, nodes, FAMILIES[family][level - levels[0]], at=at)
        named = f", of the family “{families[0]}”," if families[0] else ""
        yield Equal(f"the size of {call}{named}", len(grids.points[level]), grids.rule_count(level), at=at)
        early = (grids.costs(level) > level - levels[0]).nonzero()[0].tolist()
        yield _none_of(grids, level, early, "from finer levels", "none")
    if dim == _dimensions(implementation)[0]["dim"]:
        names = " × ".join(dict.fromkeys(family or "none that has a name" for family in families))
        sizes = ", ".join(str(len(points)) for points in grids.points.values())
        counted = ", levels counted from 1" * (levels[0] == 1 and not len(grids.points.get(0, ())))
        yield Noted(f"family: {names}{counted} ({sizes} points at d = {dim})")
