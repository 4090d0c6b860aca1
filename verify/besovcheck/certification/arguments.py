"""Turning what a user gives `certify` into a question, or into one line that says what is wrong with it."""

import reprlib
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from besovcheck.certification.polynomials import parse_polynomial
from besovcheck.loaders import load
from besovcheck_properties.targets import Box, OtherNetwork, Polynomial, Target, TensorBSpline
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import Extended, brief, exact, extended, nearest_float
from besovcheck_reference.networks.network import Network

TARGETS = ("square", "product", "bspline", "polynomial", "network")
DEFAULT_DEGREE = 3
MAX_DEGREE = 100
MAX_SPLINE_INPUTS = 1024

_OPERANDS = {"polynomial": 'its formula, such as "x1*x2 - x1^2/3"', "network": "a second network"}


def check_target(name: object, operand: object, degree: object, domain: object) -> None:
    """Refuse what is wrong whatever the network, before a large file is read."""
    if not isinstance(name, str) or name not in TARGETS:
        raise InputError(f"the target must be one of {', '.join(TARGETS)}, got {reprlib.repr(name)}")
    if name in _OPERANDS and (operand is None or (name == "polynomial" and not isinstance(operand, str))):
        raise InputError(f"the target {name} needs {_OPERANDS[name]}")
    if name not in _OPERANDS and operand is not None:
        raise InputError(f"the target {name} takes no further argument, got {reprlib.repr(operand)}")
    if name in _OPERANDS and domain is None:
        raise InputError(f"the target {name} needs a domain, such as --domain=0:1")
    if degree is not None and name != "bspline":
        raise InputError(f"a degree is for bspline, not for {name}")


def scalar_network(source: Any, role: str, inputs: int | None = None) -> Network:
    network = load(source, inputs)
    if network.outputs != 1:
        raise InputError(f"{role} has {network.outputs} outputs; certify needs one")
    return network


def target_of(name: str, operand: Any, degree: int | None, dim: int) -> Target:
    if name == "polynomial":
        return parse_polynomial(operand, dim)
    if name == "bspline":
        if dim > MAX_SPLINE_INPUTS:
            raise InputError(f"a B-spline may have up to {MAX_SPLINE_INPUTS} inputs, but the network has {dim}")
        return TensorBSpline(
            dim, require_integer("degree", DEFAULT_DEGREE if degree is None else degree, 1, MAX_DEGREE)
        )
    if name == "network":
        if (other := scalar_network(operand, "the second network", dim)).inputs != dim:
            raise InputError(f"the networks differ in their number of inputs: {dim} and {other.inputs}")
        return OtherNetwork(other)
    if name == "square" and dim != 1:
        raise InputError(f"a square has one input, but the network has {dim}")
    if name == "product" and dim == 1:
        raise InputError("a product has at least two inputs, but the network has 1")
    return Polynomial.square() if name == "square" else Polynomial.product(dim)


def box_of(sides: list[tuple[Extended, Extended]] | None, target: Target) -> Box:
    if sides is None:
        return Box.everywhere(target.dim) if isinstance(target, TensorBSpline) else Box.cube(target.dim)
    if len(sides) not in (1, target.dim):
        raise InputError(f"the domain has {len(sides)} sides; give one for all inputs, or {target.dim}")
    return Box(tuple(sides * (target.dim // len(sides))))


def sides_of(domain: Any) -> list[tuple[Extended, Extended]]:
    """Read "LO:HI", (lo, hi), or several of them in a list or between commas.

    >>> sides_of("-1:1,0:inf") == sides_of([(-1, 1), "0:inf"])
    True
    """
    parts = _parts(domain, ",")
    is_pair = len(parts) == 2 and not isinstance(domain, str) and all(len(_parts(end, ":")) == 1 for end in parts)
    return [_side(side) for side in ([parts] if is_pair else parts)]


def _parts(value: Any, separator: str) -> list[Any]:
    if isinstance(value, str):
        return list(value.split(separator))
    return list(value) if isinstance(value, Iterable) and getattr(value, "shape", None) != () else [value]


def _side(side: Any) -> tuple[Extended, Extended]:
    if len(ends := _parts(side, ":")) != 2:
        raise InputError(
            f"a side of the domain is written LO:HI, such as 0:1 or -inf:inf, got {reprlib.repr(side)}"
        )
    low, high = (extended(end, "the domain") for end in ends)
    if low > high or (low == high and isinstance(low, float)):
        raise InputError(f"the domain's side {brief(low)}:{brief(high)} is empty")
    return low, high


def accuracy_of(eps: Any) -> Fraction:
    if (accuracy := exact(eps, "eps")) < 0:
        raise InputError(f"eps must be at least 0, got {brief(accuracy)}")
    return accuracy


def width_of(width: Any) -> Fraction:
    """A share, which may be written as a percentage."""
    is_percentage = isinstance(width, str) and width.rstrip().endswith("%")
    share = exact(width.rstrip()[:-1], "width") / 100 if is_percentage else exact(width, "width")
    if share <= 0:
        raise InputError(f"width must be above 0, got {brief(share)}")
    return share


def seconds_of(timeout: Any) -> float:
    if (seconds := extended(timeout, "timeout")) <= 0:
        raise InputError(f"timeout must be above 0 seconds, got {brief(seconds)}")
    return nearest_float(seconds)
