"""Networks as other people build them, for the provers. They share no construction with the reference."""

import math
import random
from fractions import Fraction

from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.wires import assemble, clip, inputs, relu

HALF = Fraction(1, 2)


def by_one(wire):
    return relu(wire)


def by_two(wire):
    return relu(wire) - relu(0 - wire)


def hold(wire, depth, carrier):
    while wire.depth < depth:
        wire = carrier(wire)
    return wire


def tooth_of_two(t):
    return 2 * relu(t) - 4 * relu(t - HALF)


def tooth_of_three(t):
    return 2 * relu(t) - 4 * relu(t - HALF) + 2 * relu(t - 1)


def tooth_by_abs(t):
    return 1 - relu(2 * t - 1) - relu(1 - 2 * t)


def yarotsky(tooth, carrier=by_one):
    def square(x, teeth):
        value = x
        for level in range(1, teeth + 1):
            x = tooth(x)
            value = carrier(value) - x / 4**level
        return value

    return square


def shrinking(x, teeth):
    value, parabola = x, x * 0
    for level in range(1, teeth + 1):
        x = relu(x / 2) - relu(x - Fraction(2, 4**level))
        value, parabola = relu(value), relu(parabola) + x
    return value - parabola


SQUARES = {
    "two units": yarotsky(tooth_of_two),
    "three units": yarotsky(tooth_of_three),
    "absolute value": yarotsky(tooth_by_abs),
    "carried by two": yarotsky(tooth_of_three, by_two),
    "shrinking": shrinking,
}


def by_three_squares(square, x, y, teeth):
    return 2 * square((x + y) / 2, teeth) - square(x, teeth) / 2 - square(y, teeth) / 2


def by_three_halved_squares(square, x, y, teeth):
    return 2 * (square((x + y) / 2, teeth) - square(x / 2, teeth) - square(y / 2, teeth))


def by_two_squares(square, x, y, teeth):
    return square(relu(x + y) / 2, teeth) - square((relu(x - y) + relu(y - x)) / 2, teeth)


def by_shifted_squares(square, x, y, teeth):
    a = (x - y + 1) / 2
    squares = square((x + y) / 2, teeth) - square(a, teeth)
    return squares + hold(a, squares.depth, by_one) - Fraction(1, 4)


POLARISATIONS = {
    "three squares": by_three_squares,
    "three halved squares": by_three_halved_squares,
    "two squares": by_two_squares,
    "shifted squares": by_shifted_squares,
}


def multiply(factors, teeth, square="three units", polarisation="two squares", chain=False, clipped=False):
    def times(x, y):
        depth = max(x.depth, y.depth)
        carrier = by_two if square == "carried by two" else by_one
        x, y = hold(x, depth, carrier), hold(y, depth, carrier)
        value = POLARISATIONS[polarisation](SQUARES[square], x, y, teeth)
        return clip(value, 1) if clipped else value

    while len(factors) > 1:
        product = times(*factors[:2])
        factors = [product, *factors[2:]] if chain else [*factors[2:], product]
    return factors[0]


def square_network(teeth, square="three units"):
    [x] = inputs(1)
    return assemble([x], SQUARES[square](x, teeth))


def product_network(dim, teeth, **how):
    factors = inputs(dim)
    return assemble(factors, multiply(factors, teeth, **how))


def spline_network(dim, degree, teeth, **how):
    """Appendix A's sum of truncated powers with its correction, from any kind of product."""
    span = degree + 1

    def powers(x):
        ramps = [clip((x - knot) / span, 1 - Fraction(knot, span)) for knot in range(span)]
        terms = [
            (-1) ** knot * math.comb(span, knot) * multiply([ramp] * degree, teeth, **how)
            for knot, ramp in enumerate(ramps)
        ]
        return sum(terms[1:], terms[0]) * Fraction(span**degree, math.factorial(degree))

    [x] = inputs(1)
    drift = assemble([x], powers(x))(span)
    coordinates, factors = inputs(dim), []
    for x in coordinates:
        value = powers(x)
        factors.append(clip(value - drift * hold(clip(x, span) / span, value.depth, by_one), 1))
    return assemble(coordinates, clip(multiply(factors, teeth, **how), 1))


def disguise(network, seed=0):
    """The same function, with the units shuffled and each rescaled by a positive rational."""
    rng = random.Random(seed)
    places, scales, layers = range(network.inputs), [1] * network.inputs, []
    for layer in network.layers:
        count = layer.shape[0]
        new_places, new_scales = list(range(count)), [1] * count
        if layer is not network.layers[-1]:
            rng.shuffle(new_places)
            new_scales = [Fraction(rng.randint(1, 999), rng.randint(1, 999)) for _ in range(count)]
        entries, biases = [], [0] * count
        for row, (terms, bias) in enumerate(layer.units(Fraction)):
            biases[new_places[row]] = bias * new_scales[row]
            entries += [
                (new_places[row], places[at], weight * new_scales[row] / scales[at]) for at, weight in terms
            ]
        layers.append(Layer.from_entries(layer.shape, entries, biases))
        places, scales = new_places, new_scales
    return Network(tuple(layers))
