"""Imports run one way: reference ← properties ← verify."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported_packages(folder):
    nodes = [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {module.partition(".")[0] for module in modules if "besovcheck" in module}


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [("reference", {"besovcheck_reference"}), ("properties", {"besovcheck_reference", "besovcheck_properties"})],
)
def test_a_layer_imports_nothing_above_it(folder, allowed):
    assert imported_packages(folder) == allowed
