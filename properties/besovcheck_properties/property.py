"""A property is data: a statement, the cases to try it on, and a body that yields claims."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from besovcheck_properties.claims import Claim
from besovcheck_properties.implementation import Implementation

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Case = Mapping[str, Any]
"""The keyword arguments of a body.

A case is stored as a witness and replayed, so its values are plain data: ints, Fractions, ±inf, bools, words,
and tuples of those. A float input is a Fraction that the declared dtype holds exactly.
"""

Body = Callable[..., Iterator[Claim]]
Strategy = Callable[[Implementation], "SearchStrategy[Case]"]
Pinned = Callable[[Implementation], Iterable[Case]]


@dataclass(frozen=True)
class Property:
    id: str
    statement: str
    source: str
    """Where the statement stands in the paper, or what it is derived from."""
    needs: tuple[str, ...]
    """The functions that an implementation must define."""
    body: Body
    given: Strategy | None
    pinned: Pinned | None
    """Cases that run first whatever the seed. A baseline records the sizes and errors that they measure."""
    tolerance: str | None
    """How the allowance for rounding is derived, where there is one."""
    expected: str | None
    """Why the statement is known to be false."""

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]


def states(
    id: str,
    *,
    source: str,
    needs: Sequence[str],
    given: Strategy | None = None,
    pinned: Pinned | None = None,
    tolerance: str | None = None,
    expected: str | None = None,
) -> Callable[[Body], Property]:
    """Turn `body(implementation, **case)` into a property. The body's docstring is the statement."""

    def define(body: Body) -> Property:
        statement = " ".join((body.__doc__ or "").split())
        return Property(id, statement, source, tuple(needs), body, given, pinned, tolerance, expected)

    return define
