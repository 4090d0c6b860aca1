"""A fitted scikit-learn MLPRegressor or MLPClassifier."""

import sys
from dataclasses import replace
from typing import Any

from besovcheck.loaders.formats import pairs
from besovcheck_reference.errors import InputError
from besovcheck_reference.networks.network import Network

_FORWARD = ("predict", "predict_proba", "_predict", "_forward_pass_fast")


def accepts(source: object) -> bool:
    return "sklearn.base" in sys.modules and isinstance(source, sys.modules["sklearn.base"].BaseEstimator)


def read(model: Any, inputs: object) -> Network:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    name = type(model).__name__
    if not isinstance(model, MLPRegressor | MLPClassifier):
        raise InputError(
            f"of scikit-learn's estimators only MLPRegressor and MLPClassifier can be read, not {name}"
        )
    base = MLPRegressor if isinstance(model, MLPRegressor) else MLPClassifier
    for method in _FORWARD:
        if method in vars(model) or getattr(type(model), method, None) is not getattr(base, method, None):
            raise InputError(f"this {name} overrides {method}, so its weights do not tell what it computes")
    if not hasattr(model, "coefs_"):
        raise InputError(f"this {name} is not fitted")
    if base is MLPRegressor and model.out_activation_ != "identity":
        raise InputError(f"the output activation {model.out_activation_!r} is not piecewise linear")
    layers = [(weight.T, bias) for weight, bias in zip(model.coefs_, model.intercepts_, strict=True)]
    if model.activation == "relu" or len(layers) == 1:
        network = pairs.read(layers, inputs)
    elif model.activation == "identity":
        network = _merged(layers)
    else:
        raise InputError(f"the activation {model.activation!r} is not piecewise linear")
    if base is MLPRegressor:
        return network
    note = f"The outputs are the classifier's scores before its {model.out_activation_} function."
    return replace(network, notes=(*network.notes, note))


def _merged(layers: list[tuple[Any, Any]]) -> Network:
    from besovcheck.loaders.lowering.batches import Input, lower
    from besovcheck.loaders.lowering.matrices import matmul
    from besovcheck.loaders.lowering.tensors import Tensor, add

    def graph(values: list[Tensor]) -> list[Tensor]:
        for weight, bias in layers:
            values = [add(matmul(weight, values[0]), bias)]
        return values

    return lower(graph, [Input(layers[0][0].shape[1:])])
