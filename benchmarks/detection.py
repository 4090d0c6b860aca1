"""On how many seeds the quick profile finds the faults of published code, and passes the clean controls.

python benchmarks/detection.py [FAULT_SEEDS [CONTROL_SEEDS]]    # 20 and 200 for the full count
"""

import argparse
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.interpolate import BSpline
from timing import print_table

import besovcheck

EXAMPLES = Path(__file__).parents[1] / "examples"
FAULTS = ("sklearn_linear_extrapolation", "scipy_basis_element", "truncated_powers_float32")
CONTROLS = ("scipy_design_matrix", "sklearn_spline_transformer", "patsy_bs")


def example(name: str) -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


def basis_element(m: int, x: np.ndarray) -> np.ndarray:
    return np.nan_to_num(BSpline.basis_element(np.arange(m + 2), extrapolate=False)(x))


def seeds_with_status(implementation: object, status: int, seeds: int) -> int:
    reports = (besovcheck.run(implementation, profile="quick", seed=seed) for seed in range(seeds))
    return sum(report.exit_status == status for report in reports)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fault_seeds", type=int, nargs="?", default=20)
    parser.add_argument("control_seeds", type=int, nargs="?", default=20)
    seeds = parser.parse_args()
    controls = {name: example(name) for name in CONTROLS}
    controls["basis_element(extrapolate=False)"] = SimpleNamespace(bspline=basis_element)
    trials = [(name, example(name), "refuted", 1, seeds.fault_seeds) for name in FAULTS]
    trials += [(name, control, "passed", 0, seeds.control_seeds) for name, control in controls.items()]
    rows = [
        (name, wanted, seeds_with_status(implementation, status, count), count)
        for name, implementation, wanted, status, count in trials
    ]
    print_table(("implementation", "should be", "was, on seeds", "of"), rows)
    return int(any(hits != count for *_, hits, count in rows))


if __name__ == "__main__":
    sys.exit(main())
