"""The pytest plugin. It adds two options, and imports nothing until a test file uses `besovcheck.parametrize`."""

import sys

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("besovcheck")
    group.addoption(
        "--besovcheck-profile", choices=("quick", "ci", "thorough"), help="the effort for each property"
    )
    group.addoption("--besovcheck-seed", type=int, metavar="N", help="fixes the generated cases")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if support := sys.modules.get("besovcheck.pytest_support"):
        support.configure(config, items)
