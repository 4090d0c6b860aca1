"""Source text of small, correct implementations, for tests to build on."""

SPLINE = """
import numpy as np

def right(m, x):
    if m == 0:
        return 1.0 * ((x >= 0) & (x < 1))
    values = [right(0, x - j) for j in range(m + 1)]
    for n in range(1, m + 1):
        values = [((x - j) * values[j] + (n + 1 - x + j) * values[j + 1]) / n for j in range(m + 1 - n)]
    return values[0]
"""

BASIS = f"""{SPLINE}
def basis(m, k, x, extra=0):
    return right(m, 2**k * x[..., None] - np.arange(-m, 2**k + extra))
"""

SQUARE = """
import numpy as np

def teeth_for(eps):
    return next(teeth for teeth in range(1, 64) if 4.0 ** -(teeth + 1) <= eps)

def square(teeth, start=1.0, sign=-1.0, scale=1.0, shift=0.0):
    layers = [(np.full((3, 1), scale), np.array([0, 0, -0.5]) + shift)]
    for i in range(1, teeth + 1):
        total = [start if i == 1 else 1, sign * 2 / 4**i, sign * -4 / 4**i]
        layers.append((np.array([total, [0, 2, -4], [0, 2, -4]]), np.array([0, 0, -0.5])))
    return [*layers[:-1], (np.array([total]), np.zeros(1))]
"""

COUNT = """
def count(d, m, K):
    sizes = [1] * (K + 1)
    for _ in range(d):
        sizes = [sum((2**k + m) * sizes[level - k] for k in range(level + 1)) for level in range(K + 1)]
    return sizes[K]
"""
