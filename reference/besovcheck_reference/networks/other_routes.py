"""The routes that only large networks take, as functions that the properties can check on small ones."""

from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import import_extra
from besovcheck_reference.exact import ExactArray
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.lemma1 import float_outputs, torch_module
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.point_evaluation import evaluate_point

_WIDTH = 2100
"""Between two layers this wide, numpy and torch both hold the weights sparsely."""


@takes("exact")
def outputs_point_by_point(network: Network, x: ExactArray) -> list[list[Fraction]]:
    return [evaluate_point(network.layers, point) for point in x]


@takes("exact")
def sparse_outputs(network: Network, x: ExactArray, dtype: str) -> NDArray[Any]:
    return float_outputs(_widened(network), x, dtype)


@takes("exact")
def sparse_torch_outputs(network: Network, x: ExactArray, dtype: str) -> Any:
    points = import_extra("torch", "torch").from_numpy(x.astype(dtype))
    return torch_module(_widened(network), dtype)(points).detach().numpy()


def _widened(network: Network) -> Network:
    """The same function, with idle units added to each hidden layer."""
    sides = [network.inputs, *[_WIDTH] * (len(network.layers) - 1), network.outputs]
    layers = []
    for layer, inputs, outputs in zip(network.layers, sides, sides[1:], strict=False):
        units = layer.units(Fraction)
        entries = [(row, column, weight) for row, (terms, _) in enumerate(units) for column, weight in terms]
        biases = [bias for _, bias in units] + [0] * (outputs - len(units))
        layers.append(Layer.from_entries((outputs, inputs), entries, biases))
    return Network(tuple(layers))
