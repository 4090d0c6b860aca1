"""Proofs and property tests for Suzuki's theory of deep ReLU networks in Besov spaces."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from besovcheck import properties as properties
    from besovcheck import reference as reference
    from besovcheck.approximation import approximate as approximate
    from besovcheck.certification import certify as certify
    from besovcheck.experiments import rates as rates
    from besovcheck.loaders import load as load
    from besovcheck.pytest_support import parametrize as parametrize
    from besovcheck.report import Report as Report
    from besovcheck.report import Result as Result
    from besovcheck.report import Verdict as Verdict
    from besovcheck.runner import run as run
    from besovcheck.writers import save as save
    from besovcheck_reference.declaration import takes as takes
    from besovcheck_reference.errors import InputError as InputError
    from besovcheck_reference.networks.network import Network as Network

# Imported on first use, so that a command pays only for what its work needs.
_HOMES = {
    "InputError": "besovcheck_reference.errors",
    "Network": "besovcheck_reference.networks.network",
    "Report": "besovcheck.report",
    "Result": "besovcheck.report",
    "Verdict": "besovcheck.report",
    "approximate": "besovcheck.approximation",
    "certify": "besovcheck.certification",
    "load": "besovcheck.loaders",
    "parametrize": "besovcheck.pytest_support",
    "rates": "besovcheck.experiments",
    "run": "besovcheck.runner",
    "save": "besovcheck.writers",
    "takes": "besovcheck_reference.declaration",
}
_SUBMODULES = ("properties", "reference")


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*_HOMES, *_SUBMODULES]
