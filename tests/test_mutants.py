import importlib
import pkgutil
from functools import partial
from types import SimpleNamespace

import pytest

import mutants
from besovcheck import reference
from besovcheck.engine import PROFILES, check
from besovcheck.report import Verdict
from besovcheck_properties.catalogue import catalogue

PROPERTIES = {prop.id: prop for prop in catalogue()}
MUTANTS = [
    pair
    for module in pkgutil.iter_modules(mutants.__path__, "mutants.")
    for pair in importlib.import_module(module.name).MUTANTS
]


def test_ids_are_unique_and_every_property_has_a_mutant():
    assert len(PROPERTIES) == len(catalogue())
    assert {id for id, _ in MUTANTS} == set(PROPERTIES)


@pytest.mark.parametrize(("id", "swapped"), MUTANTS, ids=[id for id, _ in MUTANTS])
def test_property_catches_its_mutant(id, swapped):
    prop = PROPERTIES[id]
    result = check(prop, SimpleNamespace(**{**vars(reference), **swapped}), 0, PROFILES["ci"])
    assert result.failed, result.message
    assert result.verdict is (Verdict.PASSED if prop.expected else Verdict.REFUTED)
    assert " raised " not in result.message, "a mutant must be wrong, not crash"


@pytest.mark.parametrize("id", PROPERTIES)
def test_property_raises_no_alarm_on_right_code_that_declares_nothing(id):
    prop = PROPERTIES[id]
    undeclared = {name: partial(getattr(reference, name)) for name in prop.needs}
    result = check(prop, SimpleNamespace(**undeclared), 1, PROFILES["quick"])
    assert result.verdict in (Verdict.PASSED, Verdict.PROVED, Verdict.EXPECTED, Verdict.SKIPPED), result.message
    assert not result.failed
