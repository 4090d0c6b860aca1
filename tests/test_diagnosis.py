import subprocess
import sys
from types import SimpleNamespace

import pytest

import besovcheck
from besovcheck.diagnosis.conventions import diagnose
from besovcheck.subject import Subject
from user_code import BASIS, COUNT, SPLINE, SQUARE

NETWORKS = """
from besovcheck.adapters import substituted
from besovcheck.reference import bspline_network as right
"""
FLOAT32 = f"{SPLINE}import besovcheck\nbspline = besovcheck.takes(dtype='float32', degree=(1, 5))"
SCALAR = """
def bspline(m, x):
    if m == 0 or not 0 <= x < m + 1:
        return 0 <= x < 1
    return (x * bspline(m - 1, x) + (m + 1 - x) * bspline(m - 1, x - 1)) / m
import besovcheck
bspline = besovcheck.takes(degree=(0, 4))(bspline)
"""
TRUNCATED_POWERS = """
import math, numpy as np
def bspline(m, x):
    total = sum((-1) ** j * math.comb(m + 1, j) * (x >= j) * abs(x - j) ** m for j in range(m + 2))
    return total / math.factorial(m) * (x < m + 1)
"""
HABITS = [
    ("bspline", TRUNCATED_POWERS, "loses digits"),
    ("bspline", SCALAR, "one number at a time"),
    ("bspline", f"{SPLINE}def bspline(m, x): return right(m, x).astype('float32')", "works in float32"),
    ("bspline", f"{SPLINE}def bspline(n, x): return right(n - 1, x)", "takes the order"),
    ("bspline", f"{SPLINE}def bspline(m, x): return right(m, x + (m + 1) / 2)", "is centred"),
    ("bspline", f"{SPLINE}def bspline(m, x): return right(m, x * (m + 1))", "is scaled to [0,1]"),
    ("bspline", f"{SPLINE}def bspline(n, x): return right(n - 1, x + n / 2)", "meant, and is centred"),
    ("bspline", f"{FLOAT32}(lambda n, x: right(n - 1, x))", "takes('numpy', dtype='float32', degree=('1', '5'))"),
    ("bspline_basis", f"{BASIS}def bspline_basis(m, k, x): return basis(m, k, x, 1)", "2^k + m + 1 positions"),
    ("bspline_basis", f"{BASIS}def bspline_basis(m, k, x): return basis(m, k - 1, x)", "levels from 1"),
    ("square_network", f"{SQUARE}def square_network(e): return square(teeth_for(4 * e))", "one tooth short"),
    ("square_network", f"{SQUARE}def square_network(e): return square(teeth_for(e), 0, 1)", "x − x²"),
    (
        "square_network",
        f"{SQUARE}def square_network(e): return square(teeth_for(e), scale=0.5, shift=0.5)",
        "works on [−1,1]",
    ),
    (
        "square_network",
        f"{SQUARE}def square_network(e): return [(w.T, b) for w, b in square(teeth_for(e))]",
        "(in, out)",
    ),
    (
        "bspline_network",
        f"{NETWORKS}def bspline_network(d, m, e): return substituted(right(d, m, e), d, m + 1)",
        "is scaled to [0,1]",
    ),
    ("sparse_grid_size", f"{COUNT}def sparse_grid_size(d, m, K): return count(d, m + 1, K)", "2^k + m + 1"),
    ("sparse_grid_size", f"{COUNT}def sparse_grid_size(d, m, K): return count(d, m, K - 1)", "levels from 1"),
]


def functions(source):
    exec(source, namespace := {})
    return SimpleNamespace(**namespace)


@pytest.mark.parametrize(("function", "source", "habit"), HABITS, ids=[habit for *_, habit in HABITS])
def test_a_convention_is_named_and_its_line_makes_the_properties_pass(function, source, habit):
    diagnosis = diagnose(function, functions(source), Subject)
    assert habit in diagnosis
    adapted = functions(f"{source}\n{diagnosis.partition('after it: ')[2]}")
    select = {"bspline_network": "lemma1.support", "sparse_grid_size": "sparse_grid.count"}.get(function, "")
    report = besovcheck.run(adapted, profile="quick", select=select)
    assert report.ok, [result.message for result in report.results if result.failed]


@pytest.mark.parametrize("fault", ["right(m, x) + 1e-9", "right(m, x) ** 2", "1 / 0"])
def test_a_plain_fault_gets_no_diagnosis(fault):
    assert diagnose("bspline", functions(f"{SPLINE}def bspline(m, x): return {fault}"), Subject) is None


def test_a_count_of_points_and_the_printed_lemma_3_are_recognised():
    counting = SimpleNamespace(sparse_grid_size=lambda d, m, level: [1, 5, 17, 49, 129][level])
    assert "family interior points" in diagnose("sparse_grid_size", counting, Subject)
    assert "Lemma 3 as printed" in diagnose("log_covering_bound", functions(f"FAULT = 1{COVERING}"), Subject)


def test_a_crash_during_the_diagnosis_keeps_the_refutation(project):
    source = "import os\ndef bspline(m, x): return os._exit(1) if x[0] == -13 / 8 else right(m, x) + 1"
    result = project.run(project.write("mine.py", SPLINE, source), "-k", "bspline.values").results[
        "bspline.values"
    ]
    assert result["message"].startswith("N_")


TORCH = f"""{SQUARE}
import torch
def square_network(eps):
    modules = []
    for weight, bias in square(teeth_for(eps * (1 + FAULT))):
        linear = torch.nn.Linear(1, 1)
        linear.weight.data, linear.bias.data = torch.tensor(weight), torch.tensor(bias)
        linear.out_features, linear.in_features = weight.shape
        modules += [linear, torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1])
"""
COVERING = """
from math import log
def log_covering_bound(L, W, S, B, t):
    return S * log(L * max(B, 1) ** (L - 1) * (W + 1) ** (2 * L) / t) if FAULT else 1e300
"""
POINTS = "def sparse_grid_points(d, level): return [[0.5] * d] * (1 + FAULT * (level == 2))"
FAULTS = [
    ("covering.bound", COVERING),
    ("sparse_grid.points_distinct", POINTS),
    ("bspline.partition_of_unity", f"{SPLINE}def bspline(m, x): return right(m, x) * (1 + FAULT / 1e9)"),
    ("bspline.support", f"{SPLINE}def bspline(m, x): return right(m, x) + FAULT / 1e30"),
    ("bspline.basis", f"{BASIS}def bspline_basis(m, k, x): return basis(m, k, x, FAULT)"),
    ("square.error", f"{SQUARE}def square_network(eps): return square(teeth_for(eps * (1 + FAULT)))"),
    ("square.error", TORCH),
    ("sparse_grid.count", f"{COUNT}def sparse_grid_size(d, m, K): return count(d, m, K) + FAULT"),
]


def test_a_script_stands_in_for_a_function_argument(project):
    project.write("mine.py", "import numpy as np\ndef quasi_interpolant(f, d, m, k): return f(np.zeros((50, d)))")
    script = project.run("mine.py", "-k", "reproduces").results["decomposition.reproduces"]["script"]
    assert b"the shape is (50,)" in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr


@pytest.mark.parametrize(("id", "source"), FAULTS, ids=[id for id, _ in FAULTS])
def test_a_script_needs_no_besovcheck_and_fails_until_the_repair(project, id, source):
    if source is TORCH:
        pytest.importorskip("torch")
    script = project.run(project.write("mine.py", "FAULT = 1", source), "-k", id).results[id]["script"]
    command = [sys.executable, "-c", f"import sys; sys.modules['besovcheck'] = None\n{script}"]
    assert b"AssertionError" in subprocess.run(command, capture_output=True).stderr
    project.write("mine.py", "FAULT = 0", source)
    assert subprocess.run(command).returncode == 0
