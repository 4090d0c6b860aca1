"""Exact evaluation against a sparse mpmath loop, and the time to build networks."""

import random
from fractions import Fraction

import mpmath
from timing import best_seconds, print_table

from besovcheck.reference import Network, bspline_network, product_network


def by_mpmath(network, points):
    layers = [
        layer.units(lambda value: mpmath.mpf(value.numerator) / value.denominator) for layer in network.layers
    ]
    zero, outputs = mpmath.mpf(0), []
    for point in points:
        values = [mpmath.mpf(x.numerator) / x.denominator for x in point]
        for depth, units in enumerate(layers):
            below = [max(value, zero) for value in values] if depth else values
            values = [sum((weight * below[at] for at, weight in terms), bias) for terms, bias in units]
        outputs.append(values)
    return outputs


def evaluation_row(name, network, side):
    rng = random.Random(0)
    points = [[Fraction(rng.getrandbits(200), 2**200) * side for _ in range(network.inputs)] for _ in range(1000)]
    # A new Network each time, so that its preparation is timed too.
    ours = best_seconds(lambda: Network(network.layers).exact(points), 3)
    with mpmath.workprec(300):
        peer = best_seconds(lambda: by_mpmath(network, points), 1)
    return name, ours, peer, peer / ours


def main():
    networks = [
        ("compact (8, 3, 1e-9)", bspline_network(8, 3, "1e-9"), 4),
        ("compact (2, 3, 1e-4)", bspline_network(2, 3, "1e-4"), 4),
        ("paper (1, 3, 1e-3)", bspline_network(1, 3, "1e-3", "paper"), 4),
        ("product (16, 1e-9)", product_network(16, "1e-9"), 1),
    ]
    header = ["1,000 points of 200 bits", "exact, s", f"mpmath ({mpmath.libmp.BACKEND}), s", "ratio"]
    print_table(header, (evaluation_row(*entry) for entry in networks))
    builds = [(32, 3, "1e-12", "compact"), (320, 3, "1e-12", "compact"), (8, 3, "1e-9", "paper")]
    print_table(["build", "s"], ((case, best_seconds(lambda: bspline_network(*case), 2)) for case in builds))  # noqa: B023


if __name__ == "__main__":
    main()
