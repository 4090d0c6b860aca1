"""Every property, found in the modules of `families`."""

import importlib
import pkgutil
from functools import cache

from besovcheck_properties import families
from besovcheck_properties.property import Property

FAMILIES = (
    "bspline",
    "square",
    "product",
    "lemma1",
    "sparse_grid",
    "embedding",
    "decomposition",
    "approximation",
    "covering",
    "estimation",
    "erratum",
)


@cache
def catalogue() -> tuple[Property, ...]:
    """The properties, in the order of their families."""
    modules = pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
    members = (member for module in modules for member in vars(importlib.import_module(module.name)).values())
    found = dict.fromkeys(member for member in members if isinstance(member, Property))
    return tuple(sorted(found, key=lambda prop: FAMILIES.index(prop.family)))


def function_names() -> list[str]:
    """The functions that an implementation may define."""
    return list(dict.fromkeys(name for prop in catalogue() for name in prop.needs))
