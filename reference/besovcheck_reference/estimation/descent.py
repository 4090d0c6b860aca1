"""Projected gradient descent over Φ(L,W,S,B)."""

import math
from itertools import pairwise

import numpy as np
import torch

from besovcheck_reference.errors import InputError
from besovcheck_reference.estimation.regressor import Floats
from besovcheck_reference.networks.network import Size

_BATCH = 256
_PRUNINGS = 16
"""The surplus weights go in this many rounds, over the second quarter of the training."""
_MOMENTUM, _MEMORY = 0.9, 0.99


def descend(
    x: Floats,
    y: Floats,
    sides: list[int],
    size: Size,
    bound: float,
    steps: int,
    learning_rate: float,
    random: np.random.Generator,
) -> list[tuple[Floats, Floats]]:
    """Weights and biases with at most S entries that are not 0, none of them larger than B.

    All parameters are views of one vector, so that a step of Adam and both projections are a few operations.
    Torch's own random state is left alone.
    """
    shapes = [shape for before, after in pairwise(sides) for shape in ((after, before), (after,))]
    limit = float(size.magnitude)
    limit = limit if limit <= size.magnitude else math.nextafter(limit, 0)
    inputs, responses = torch.tensor(x, dtype=torch.float64), torch.tensor(y, dtype=torch.float64)
    vector = torch.from_numpy(_initial(x, sides, random)).clamp_(-limit, limit)
    parts = torch.split(vector, [math.prod(shape) for shape in shapes])
    parameters = [part.view(shape).detach().requires_grad_() for part, shape in zip(parts, shapes, strict=True)]
    layers = list(zip(parameters[::2], parameters[1::2], strict=True))
    mean, square, kept = torch.zeros_like(vector), torch.zeros_like(vector), torch.ones_like(vector)
    surplus = max(len(vector) - size.nonzeros, 0)
    prunings = {steps * (_PRUNINGS + done) // (4 * _PRUNINGS): done for done in range(1, _PRUNINGS + 1)}
    for step in range(steps):
        batch = torch.from_numpy(random.integers(len(x), size=_BATCH) if len(x) > _BATCH else np.arange(len(x)))
        with torch.enable_grad():
            loss = _clipped_loss(layers, inputs[batch], responses[batch], bound)
            gradient = torch.cat([part.reshape(-1) for part in torch.autograd.grad(loss, parameters)])
        mean.lerp_(gradient, 1 - _MOMENTUM)
        square.lerp_(gradient.square(), 1 - _MEMORY)
        pace = learning_rate * min(1, 20 * (step + 1) / steps) * math.cos(math.pi / 2 * step / steps) ** 2
        pace *= math.sqrt(1 - _MEMORY ** (step + 1)) / (1 - _MOMENTUM ** (step + 1))
        vector.addcdiv_(mean, square.sqrt().add_(1e-12), value=-pace).clamp_(-limit, limit)
        if step in prunings:
            # Removing a weight w raises the loss by about w² times the mean square of its gradient.
            saliency = vector.square() * square + kept - 1
            kept[saliency.argsort(stable=True)[: surplus * prunings[step] // _PRUNINGS]] = 0
        vector *= kept
    if not vector.isfinite().all():
        raise InputError("training overflowed; rescale y, or lower magnitude or depth")
    return [(weight.detach().numpy(), bias.detach().numpy()) for weight, bias in layers]


def _clipped_loss(
    layers: list[tuple[torch.Tensor, torch.Tensor]], inputs: torch.Tensor, responses: torch.Tensor, bound: float
) -> torch.Tensor:
    values = inputs
    for depth, (weight, bias) in enumerate(layers):
        values = torch.nn.functional.linear(values.relu() if depth else values, weight, bias)
    # The gradient passes through the clipping, or an output that starts beyond the bound could never return.
    outputs = values[:, 0]
    outputs = outputs + (outputs.detach().clamp(-bound, bound) - outputs.detach())
    return torch.nn.functional.mse_loss(outputs, responses)


def _initial(x: Floats, sides: list[int], random: np.random.Generator) -> Floats:
    """Each unit has its kink at a sample and a spread of 1 over the data, so that none starts dead."""
    parts, values = [], x[random.integers(len(x), size=_BATCH)]
    for before, after in pairwise(sides[:-1]):
        weight = random.normal(size=(after, before))
        weight /= np.maximum((values @ weight.T).std(axis=0), 0.1)[:, None]
        bias = -(weight * values[random.integers(_BATCH, size=after)]).sum(axis=1)
        values = np.maximum(values @ weight.T + bias, 0)
        parts += [weight.ravel(), bias]
    return np.concatenate([*parts, random.normal(size=sides[-2] + 1) / (4 * sides[-2])])
