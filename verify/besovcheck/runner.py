"""Running the properties against an implementation."""

import os

from besovcheck.engine import PROFILES, check
from besovcheck.importing import import_source
from besovcheck.report import Report
from besovcheck_properties.catalogue import catalogue


def run(implementation: object = None, *, select: str = "", profile: str = "ci", seed: int = 0) -> Report:
    source = "besovcheck.reference" if implementation is None else implementation
    functions = import_source(source) if isinstance(source, str | os.PathLike) else source
    chosen = [prop for prop in catalogue() if select in prop.id]
    return Report(tuple(check(prop, functions, seed, PROFILES[profile]) for prop in chosen))
