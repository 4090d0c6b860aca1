"""One network for the difference of two."""

from itertools import zip_longest

from flint import fmpq

from besovcheck.provers.interface import Budget
from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.layer import Layer
from besovcheck_reference.networks.network import Network

_Form = dict[int, fmpq]
"""An affine function of one layer's units, with its constant at _BIAS."""
_BIAS = -1
_ONE = fmpq(1)


def difference(first: Network, second: Network, budget: Budget) -> Network:
    """first − second, exactly. Units that agree up to a positive scale become one, so shared parts cancel.

    >>> absolute = Network.from_arrays([([[1], [-1]], None), ([[1, 1]], None)])
    >>> rescaled = Network.from_arrays([([[-4], [2]], None), ([["1/4", "1/2"]], None)])
    >>> difference(absolute, rescaled, Budget()).size.nonzeros
    0
    """
    sides: list[list[_Form]] = [[{axis: _ONE} for axis in range(first.inputs)]] * 2
    stack: list[list[_Form]] = []
    depth = max(len(first.layers), len(second.layers))
    for number, pair in enumerate(zip_longest(first.layers, second.layers), start=1):
        sides = [_applied(layer, side, budget) if layer else side for layer, side in zip(pair, sides, strict=True)]
        if number < depth:
            units: dict[tuple[tuple[int, fmpq], ...], int] = {}
            sides = [
                [
                    _rectified(form, units) if number < len(network.layers) else _carried(form, units)
                    for form in side
                ]
                for network, side in zip((first, second), sides, strict=True)
            ]
            stack.append([dict(key) for key in units])
    stack.append([_sum([(_ONE, sides[0][0]), (-_ONE, sides[1][0])])])
    return _assembled(stack, first.inputs, budget)


def _applied(layer: Layer, forms: list[_Form], budget: Budget) -> list[_Form]:
    results = []
    for terms, bias in layer.units(to_fmpq):
        budget.spend(10 + 5 * len(terms))
        results.append(_sum([(bias, {_BIAS: _ONE}), *((weight, forms[at]) for at, weight in terms)]))
    return results


def _sum(parts: list[tuple[fmpq, _Form]]) -> _Form:
    total: _Form = {}
    for factor, form in parts:
        for at, weight in form.items():
            total[at] = total[at] + factor * weight if at in total else factor * weight
    return {at: weight for at, weight in total.items() if weight}


def _rectified(form: _Form, units: dict[tuple[tuple[int, fmpq], ...], int]) -> _Form:
    if form.keys() <= {_BIAS}:
        return {at: weight for at, weight in form.items() if weight > 0}
    scale = max(map(abs, form.values()))
    key = tuple((at, form[at] / scale) for at in sorted(form))
    return {units.setdefault(key, len(units)): scale}


def _carried(form: _Form, units: dict[tuple[tuple[int, fmpq], ...], int]) -> _Form:
    return _sum([(sign, _rectified(_sum([(sign, form)]), units)) for sign in (_ONE, -_ONE)])


def _assembled(stack: list[list[_Form]], inputs: int, budget: Budget) -> Network:
    """The network of the units that the output reads."""
    layers, forms = [], stack[-1]
    for below in [*reversed(stack[:-1]), None]:
        read = range(inputs) if below is None else sorted({at for form in forms for at in form} - {_BIAS})
        columns = {at: column for column, at in enumerate(read)}
        entries = [(row, columns[at], form[at]) for row, form in enumerate(forms) for at in form if at != _BIAS]
        budget.spend(60 + 4 * len(entries))
        shape = len(forms), max(1, len(read))
        layers.append(Layer.from_entries(shape, entries, [form.get(_BIAS, 0) for form in forms]))
        forms = [below[at] for at in read] if below and read else [{}]
    return Network(tuple(reversed(layers)))
