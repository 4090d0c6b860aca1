from fractions import Fraction

from besovcheck import reference, takes
from besovcheck_reference.networks import compact
from besovcheck_reference.networks.bounds import teeth_for
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

TINY = Fraction(1, 2**200)


def altered(build, scale=1, shift=0):
    @takes("exact")
    def mutant(*arguments):
        *hidden, last = build(*arguments).layers
        [(terms, bias)] = last.units(Fraction)
        entries = [(0, column, weight * scale) for column, weight in terms]
        return Network((*hidden, Layer.from_entries(last.shape, entries, [bias * scale + shift])))

    return mutant


@takes("exact")
def square_that_rounds_eps_to_a_float(eps):
    return compact.square(teeth_for(Fraction(float(eps))))


@takes("exact")
def product_that_forgets_that_errors_add(dim, eps):
    return reference.product_network(dim, min(1, eps * (dim - 1) ** 2), "paper")


@takes("exact")
def spline_with_a_tooth_too_few(dim, degree, eps):
    return reference.bspline_network(dim, degree, min(1, 4 * eps))


@takes("exact")
def spline_with_a_layer_too_many(dim, degree, eps):
    network = reference.bspline_network(dim, degree, eps, "paper")
    return Network((*network.layers, Layer.from_dense([[1]])))


@takes("exact")
def module_without_its_small_weights(network, dtype):
    module = reference.torch_module(network, dtype)
    for parameter in module.parameters():
        parameter.data[parameter.abs() <= 1e-6] = 0
    return module


@takes("exact")
def module_that_went_through_float32(network, dtype):
    return reference.torch_module(network.rounded("float32"), dtype)


@takes("exact")
def outputs_with_inputs_of_200_bits(network, x):
    return network.exact([[Fraction(round(part * 2**200), 2**200) for part in point] for point in x])


@takes("exact")
def outputs_that_went_through_float32(network, x, dtype):
    return reference.float_outputs(network.rounded("float32"), x, dtype)


@takes("exact")
def bounds_for_twice_the_error(dim, degree, eps):
    return reference.lemma1_bounds(dim, degree, min(1, 2 * eps))


MUTANTS = [
    ("square.error", {"square_network": square_that_rounds_eps_to_a_float}),
    ("square.zero", {"strict_square_network": altered(reference.square_network, shift=TINY)}),
    ("square.range", {"strict_square_network": altered(reference.square_network, scale=1 + TINY)}),
    ("square.torch", {"torch_module": module_without_its_small_weights}),
    ("product.error", {"product_network": product_that_forgets_that_errors_add}),
    ("product.zero", {"strict_product_network": altered(reference.product_network, shift=TINY)}),
    ("product.range", {"strict_product_network": altered(reference.product_network, scale=1 + TINY)}),
    ("product.size", {"paper_product_network": reference.product_network}),
    ("product.torch", {"torch_module": module_without_its_small_weights}),
    ("lemma1.error", {"bspline_network": spline_with_a_tooth_too_few}),
    ("lemma1.support", {"bspline_network": altered(reference.bspline_network, shift=TINY)}),
    ("lemma1.range", {"bspline_network": altered(reference.bspline_network, shift=-TINY)}),
    ("lemma1.size", {"bspline_network": spline_with_a_layer_too_many}),
    ("lemma1.bounds", {"lemma1_bounds": bounds_for_twice_the_error}),
    ("lemma1.exact", {"exact_outputs": outputs_with_inputs_of_200_bits}),
    ("lemma1.floats", {"float_outputs": outputs_that_went_through_float32}),
    ("lemma1.torch", {"torch_module": module_that_went_through_float32}),
]
