"""What a run can check, and choosing among it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from besovcheck.suggestions import did_you_mean
from besovcheck_properties.catalogue import FAMILIES, catalogue
from besovcheck_properties.property import Property
from besovcheck_reference.errors import InputError


@dataclass(frozen=True)
class Entry:
    prop: Property
    variant: str | None = None
    """The name of one of the reference's further implementations."""

    @property
    def id(self) -> str:
        return f"{self.prop.id}.{self.variant}" if self.variant else self.prop.id


@cache
def entries(with_variants: bool) -> dict[str, Entry]:
    """Each property by its id, followed by the reference's variants that have its functions."""
    variants: dict[str, object] = {}
    if with_variants:
        from besovcheck_reference.public import VARIANTS

        variants.update(VARIANTS)
    found = []
    for prop in catalogue():
        having = (name for name, held in variants.items() if prop.needs and {*prop.needs} <= vars(held).keys())
        found += [Entry(prop, variant) for variant in (None, *having)]
    return {entry.id: entry for entry in found}


def selected(ids: Sequence[str], expression: str) -> list[str]:
    """The ids that a `-k` expression matches, as in pytest.

    >>> selected(["square.error", "square.zero", "product.error"], "Square and not zero")
    ['square.error']
    """
    words = expression.lower().split()
    if not words:
        return list(ids)
    if len(words) == 1 and words[0].replace(".", "_").isidentifier() and words[0] not in ("and", "or", "not"):
        # The usual case does not pay for importing pytest.
        return [id for id in ids if words[0] in id.lower()]
    from _pytest.mark import expression as language

    try:
        compiled = language.Expression.compile(expression)
    except (getattr(language, "ParseError", SyntaxError), RecursionError) as error:
        raise InputError(f"-k {expression!r} is not an expression: {getattr(error, 'msg', error)}") from None

    def matches(id: str) -> bool:
        return compiled.evaluate(lambda word, /, **_: word.lower() in id.lower())

    return list(filter(matches, ids))


def chosen(ids: Sequence[str], expression: str) -> list[str]:
    """As `selected`, but an empty choice is refused."""
    if not (matching := selected(ids, expression)):
        hint = did_you_mean(expression, [*ids, *FAMILIES]) or "; `besovcheck list` shows the ids"
        raise InputError(f"-k {expression!r} selects no property{hint}")
    return matching
