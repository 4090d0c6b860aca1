from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import besovcheck
from besovcheck import InputError, reference, takes


def calls_of(declare):
    calls = []

    def bspline(m, x):
        calls.append((m, x))
        return reference.bspline(m, np.array(x.tolist(), ndmin=1))

    report = besovcheck.run(SimpleNamespace(bspline=declare(bspline)), select="bspline.values", profile="quick")
    return calls, report


def test_no_case_lies_outside_the_declared_ranges_and_the_report_says_what_was_covered():
    torch = pytest.importorskip("torch")
    calls, report = calls_of(takes("torch", dtype=torch.float32, degree=(2, 3), domain=("1/10", 2)))
    assert report.ok
    assert {(m, x.dtype) for m, x in calls} == {(2, torch.float32), (3, torch.float32)}
    assert all(Fraction(1, 10) <= Fraction(point) <= 2 for _, x in calls for point in x.tolist())
    assert report.details["functions"] == {"bspline": "torch float32, domain 1/10 to 2, degree 2 to 3"}
    assert "degree 2–3" in report["bspline.values"].message


def test_an_exact_function_gets_numbers_of_200_bits():
    calls, report = calls_of(takes("exact", degree=3))
    assert report.ok
    assert {m for m, _ in calls} == {3}
    assert max(point.denominator.bit_length() for _, x in calls for point in x) >= 200


def test_a_range_that_leaves_no_case_is_no_pass():
    calls, report = calls_of(takes(degree=(-3, -1)))
    assert (calls, report.exit_status) == ([], 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"numbers": "jax"}, "numbers must be one of"),
        ({"dtype": "float16"}, "dtype must be one of"),
        ({"order": (1, 2)}, "order is not a parameter"),
        ({"degree": (3, 1)}, "needs lowest <= highest, got 3 and 1"),
        ({"eps": 0.5}, "must be an integer or a pair"),
        ({"numbers": print}, "takes needs arguments"),
    ],
)
def test_a_bad_declaration_is_refused_at_once(arguments, cause):
    with pytest.raises(InputError, match=cause):
        takes(**arguments)
