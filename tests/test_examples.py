import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import besovcheck

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(example, library):
    pytest.importorskip(library)
    return besovcheck.run(SimpleNamespace(**runpy.run_path(EXAMPLES / f"{example}.py")), profile="quick")


@pytest.mark.parametrize(
    ("example", "library"),
    [
        ("scipy_design_matrix", "scipy"),
        ("sklearn_spline_transformer", "sklearn"),
        ("patsy_bs", "patsy"),
        ("interpol_splines", "interpol"),
        ("torch_square", "torch"),
        ("chaospy_grid", "chaospy"),
    ],
)
def test_a_right_library_passes(example, library):
    report = run(example, library)
    assert report.ok, [result.message for result in report.results if result.explanation()]


def test_scipys_extrapolation_is_found_and_named():
    result = run("scipy_basis_element", "scipy")["bspline.support"]
    assert result.verdict == "refuted"
    assert "extrapolates" in result.details["diagnosis"]


def test_scikit_learns_linear_extrapolation_is_found():
    pytest.importorskip("sklearn")
    import numpy as np

    basis = runpy.run_path(EXAMPLES / "sklearn_linear_extrapolation.py")["bspline_basis"]
    if basis(1, 1, np.full((1, 2), 0.25))[0, 1].tolist() == [0.5, 0.5, 0]:
        pytest.skip("this scikit-learn has mended the fault")
    result = run("sklearn_linear_extrapolation", "sklearn")["bspline.basis"]
    assert (result.verdict, result.witness["degree"], len(result.witness["x"][0])) == ("refuted", 1, 2)


def test_cancellation_in_float32_is_found():
    report = run("truncated_powers_float32", "numpy")
    assert report["bspline.values"].verdict == report["bspline.support"].verdict == "refuted"
