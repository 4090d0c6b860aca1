"""Public names: networks."""

from collections.abc import Callable
from functools import partial, update_wrapper

from besovcheck_reference.networks.lemma1 import (
    bspline_network,
    clip_network,
    exact_outputs,
    float_outputs,
    lemma1_bounds,
    paper_product_network,
    product_bounds,
    product_network,
    square_network,
    strict_product_network,
    strict_square_network,
    torch_module,
)
from besovcheck_reference.networks.network import Network, Size
from besovcheck_reference.networks.other_routes import outputs_point_by_point, sparse_outputs, sparse_torch_outputs

__all__ = [
    "Network",
    "Size",
    "bspline_network",
    "clip_network",
    "exact_outputs",
    "float_outputs",
    "lemma1_bounds",
    "paper_product_network",
    "product_bounds",
    "product_network",
    "square_network",
    "strict_product_network",
    "strict_square_network",
    "torch_module",
]

_STYLED: tuple[Callable[..., Network], ...] = (
    square_network,
    product_network,
    bspline_network,
    strict_square_network,
    strict_product_network,
)
VARIANT_FUNCTIONS = {
    "paper": {
        "torch_module": torch_module,
        **{build.__name__: update_wrapper(partial(build, style="paper"), build) for build in _STYLED},
    },
    "large": {"exact_outputs": outputs_point_by_point, "float_outputs": sparse_outputs},
    "torch": {"float_outputs": sparse_torch_outputs},
}
