"""Public names: splines."""

from besovcheck_reference.declaration import takes
from besovcheck_reference.splines.cardinal import bspline, bspline_basis, local_basis, tensor_bspline
from besovcheck_reference.splines.expansion import Expansion

__all__ = ["Expansion", "bspline", "bspline_basis", "local_basis", "tensor_bspline"]

_GENERIC = (bspline, bspline_basis)
VARIANT_FUNCTIONS = {
    "float64": {function.__name__: takes("numpy", degree=(0, 24))(function) for function in _GENERIC},
    "mpmath": {function.__name__: takes("mpmath")(function) for function in _GENERIC},
}
