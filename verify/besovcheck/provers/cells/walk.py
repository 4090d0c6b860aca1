"""Taking a mesh through the network, depth first, so that memory stays small."""

from collections.abc import Callable, Iterator

from besovcheck.provers.arithmetic import Arithmetic
from besovcheck.provers.cells.cutting import cut
from besovcheck.provers.cells.mesh import Mesh
from besovcheck.provers.interface import Budget


class TooManyCellsError(Exception):
    """The steps that are left cannot pay for the cells that are already in sight."""


def walk(
    mesh: Mesh,
    layers: int,
    arithmetic: Arithmetic,
    budget: Budget,
    sieve: Callable[[Mesh], Mesh | None] = lambda mesh: mesh,
) -> Iterator[Mesh | None]:
    """Meshes of the last layer that together cover the first, with None between steps.

    `sieve` sees each mesh before its ReLU, and returns what should go on.
    """
    stack = [mesh]
    while stack:
        mesh = stack.pop()
        if mesh.depth == layers - 1:
            yield mesh
            continue
        spent = budget.spent
        stack += step(mesh, arithmetic, budget, sieve)
        if (budget.spent - spent) * (layers - 1 - mesh.depth) > 2 * mesh.share * budget.steps:
            raise TooManyCellsError
        yield None


def step(mesh: Mesh, arithmetic: Arithmetic, budget: Budget, sieve: Callable[[Mesh], Mesh | None]) -> list[Mesh]:
    if mesh.places.shape[1] > mesh.room and mesh.cells.shape[1] > 1:
        budget.spend(40 + mesh.values.size / 400 + mesh.cells.size / 100)
        return mesh.halves()
    mesh, is_done = cut(mesh, arithmetic, budget)
    if not is_done:
        return [mesh]
    if (kept := sieve(mesh)) is None:
        return []
    budget.spend(30 + arithmetic.cost_of(kept.depth + 1) * (kept.places.shape[1] + 10))
    return [kept.advanced(arithmetic)]
