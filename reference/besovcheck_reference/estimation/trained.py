"""Least squares over a sparse, bounded, clipped ReLU network, by gradient descent in torch."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from besovcheck_reference.errors import InputError, import_extra, require_integer
from besovcheck_reference.estimation.clipping import clipped, response_bound
from besovcheck_reference.estimation.regressor import Floats, Regressor, positive_float
from besovcheck_reference.exact import exact
from besovcheck_reference.networks.network import Network, Size

MAX_PARAMETERS = 2**24


@dataclass(eq=False)
class TrainedNetwork(Regressor):
    """A network in Φ(depth, width, nonzeros, magnitude), trained by Adam and clipped to [−bound, bound].

    This only approximates the estimator of Theorems 2 and 3, which is the exact minimiser over that class.
    Nobody can compute that one, and the theorems say nothing of what gradient descent finds.

    After `fit`, `network_` is the member of the class, and `network()` is the same with its clipping.
    """

    depth: int = 4
    width: int = 32
    nonzeros: int = 1000
    magnitude: float = 64.0
    bound: float | None = None
    """F. By default the largest |y|, and at least 1."""
    steps: int = 2000
    learning_rate: float = 0.02
    random_state: int = 0

    def _fit(self, x: Floats, y: Floats) -> None:
        positive_float("magnitude", self.magnitude)
        size = Size(
            require_integer("depth", self.depth, 1, 1000),
            require_integer("width", self.width, x.shape[1]),
            require_integer("nonzeros", self.nonzeros, 1),
            exact(self.magnitude),
        )
        sides = [x.shape[1], *[size.width] * (size.depth - 1), 1]
        if (count := sum((before + 1) * after for before, after in pairwise(sides))) > MAX_PARAMETERS:
            raise InputError(f"training holds all {count} parameters, past the limit of {MAX_PARAMETERS}")
        self.bound_ = response_bound(self.bound, y)
        schedule = require_integer("steps", self.steps, 1), positive_float("learning_rate", self.learning_rate)
        random = np.random.default_rng(require_integer("random_state", self.random_state, 0))
        import_extra("torch", "torch")
        from besovcheck_reference.estimation.descent import descend

        self.network_ = Network.from_arrays(descend(x, y, sides, size, self.bound_, *schedule, random))

    def _predict(self, x: Floats) -> Floats:
        return np.asarray(self.network_.evaluate(x)[:, 0].clip(-self.bound_, self.bound_))

    def network(self) -> Network:
        self._fitted_dim()
        return clipped(self.network_, Fraction(self.bound_))
