"""The networks of Lemma 1 and its proof, in either style, for parameters as users give them."""

from collections.abc import Iterable
from fractions import Fraction
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, import_extra, require_integer
from besovcheck_reference.exact import brief, exact
from besovcheck_reference.networks import compact, paper
from besovcheck_reference.networks.bounds import ceiling_log2, lemma1_size, product_size, teeth_for
from besovcheck_reference.networks.network import Network, Size
from besovcheck_reference.networks.wires import assemble, clip, inputs

if TYPE_CHECKING:
    import torch
    from numpy.typing import ArrayLike, NDArray

Style = Literal["compact", "paper"]
Number = Fraction | float | str

MAX_EPS_BITS = 4096
MAX_TEETH = 500_000
"""The most teeth, roughly, that one network may have. Building that many takes about a minute and 2 GB."""


def clip_network(top: Number) -> Network:
    """φ_M(x) = η(x) − η(x − M), which is x held to [0, M].

    >>> clip_network(2).exact([[-1], [1], [3]])
    [[Fraction(0, 1)], [Fraction(1, 1)], [Fraction(2, 1)]]
    """
    if (limit := exact(top, "top")) <= 0:
        raise InputError(f"top must be positive, got {brief(limit)}")
    [x] = inputs(1)
    return assemble([x], clip(x, limit))


@takes("exact")
def square_network(eps: Number, style: Style = "compact") -> Network:
    """A network within ε of x² on [0,1]."""
    network: Network = _builder(style).square(teeth_for(_accuracy(eps)))
    return network


@takes("exact")
def product_network(dim: int, eps: Number, style: Style = "compact") -> Network:
    """A network within ε of x_1 ⋯ x_d on [0,1]^d, and exactly 0 where a factor is 0."""
    dim, accuracy = require_integer("dim", dim, 2), _accuracy(eps)
    _require_buildable(dim, ceiling_log2(dim / accuracy))
    network: Network = _builder(style).product(dim, accuracy)
    return network


@takes("exact")
def bspline_network(dim: int, degree: int, eps: Number, style: Style = "compact") -> Network:
    """Lemma 1's network: within ε of N_m(x_1) ⋯ N_m(x_d) on ℝ^d, and exactly 0 outside [0, m+1]^d."""
    dim, degree, accuracy = require_integer("dim", dim, 1), require_integer("degree", degree, 1), _accuracy(eps)
    bits = ceiling_log2(dim / accuracy)
    if style == "paper":
        _require_buildable(dim * degree * (degree + 2), bits + 3 * degree)
    else:
        _require_buildable(dim * (2 + degree**2 // 8), bits + 8)
    network: Network = _builder(style).bspline(dim, degree, accuracy)
    return network


@takes("exact")
def paper_product_network(dim: int, eps: Number) -> Network:
    """A product network that also claims the size bound of the paper's Appendix A."""
    return product_network(dim, eps, "paper")


@takes("exact")
def strict_square_network(eps: Number, style: Style = "compact") -> Network:
    """A square network that also claims to be exactly 0 at 0, and to stay in [0,1]."""
    return square_network(eps, style)


@takes("exact")
def strict_product_network(dim: int, eps: Number, style: Style = "compact") -> Network:
    """A product network that also claims to be exactly 0 where a factor is 0, and to stay in [0,1]."""
    return product_network(dim, eps, style)


@takes("exact")
def torch_module(network: Network, dtype: str) -> "torch.nn.Module":
    """The network as a torch module in "float32" or "float64"."""
    return network.to_torch(getattr(import_extra("torch", "torch"), dtype))


@takes("exact")
def exact_outputs(network: Network, x: Iterable[Iterable[Any]]) -> list[list[Fraction]]:
    """The network's exact outputs at the rows of x."""
    return network.exact(x)


@takes("exact")
def float_outputs(network: Network, x: "ArrayLike", dtype: str) -> "NDArray[Any]":
    """The network's outputs at the rows of x, computed in "float32" or "float64"."""
    return network.evaluate(x, dtype)


@takes("exact")
def lemma1_bounds(dim: int, degree: int, eps: Number) -> Size:
    """The (L₀, W₀, S₀, B₀) of Lemma 1.

    >>> str(lemma1_bounds(2, 3, "1/100"))
    'L=111 W=184 S=3758016 B=128'
    """
    return lemma1_size(require_integer("dim", dim, 1), require_integer("degree", degree, 1), _accuracy(eps))


@takes("exact")
def product_bounds(dim: int, eps: Number) -> Size:
    """The size that Appendix A states for a product of d factors.

    >>> str(product_bounds(2, "9/16"))
    'L=9 W=12 S=1296 B=1'
    """
    return product_size(require_integer("dim", dim, 2), _accuracy(eps))


def _builder(style: str) -> ModuleType:
    if style not in ("compact", "paper"):
        raise InputError(f"style must be compact or paper, got {style!r}")
    return compact if style == "compact" else paper


def _accuracy(eps: Number) -> Fraction:
    accuracy = exact(eps, "eps")
    if not 0 < accuracy <= 1:
        raise InputError(f"eps must be above 0 and at most 1, got {brief(accuracy)}")
    if accuracy * 2**MAX_EPS_BITS < 1:
        raise InputError(f"eps must be at least 2^-{MAX_EPS_BITS}, got {brief(accuracy)}")
    return accuracy


def _require_buildable(products: int, bits: int) -> None:
    # A product has two chains of teeth, and each tooth gains two bits.
    if products * bits > MAX_TEETH:
        raise InputError(
            f"this network needs about {brief(products * bits)} teeth, past the limit of {MAX_TEETH}; "
            "lower dim or degree, or raise eps"
        )
