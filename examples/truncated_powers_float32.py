"""The paper's formula for N_m, in float32. `besovcheck run examples/truncated_powers_float32.py` refutes it.

Its terms grow like x^m and cancel, so N_7(8.75) comes out near −1.4e-4, where 0 is right.
"""

from math import comb, factorial

import numpy as np

import besovcheck


@besovcheck.takes("numpy", dtype="float32", degree=(1, 7), domain=(-10, 10))
def bspline(m, x):
    return sum((-1) ** j * comb(m + 1, j) * np.maximum(x - j, 0) ** m for j in range(m + 2)) / factorial(m)
