"""The splines of torch-interpol, in float32. `besovcheck run examples/interpol_splines.py` passes."""

from interpol.splines import Spline

import besovcheck


# They are centred at 0, and written out up to degree 7. That of degree 0 is open at both ends.
@besovcheck.takes("torch", dtype="float32", degree=(1, 7))
def bspline(m, x):
    return Spline(m).weight(x - (m + 1) / 2)
