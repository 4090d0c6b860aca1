"""Exact evaluation of many points at once.

Each unit gets a fixed scale that makes its weights integers, and each point one denominator. A unit's
numerators at many points then sit side by side, as lanes of one long integer, so that a single big-integer
addition serves all the points, and a ReLU is a mask made from the lanes' sign bits.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpz

from besovcheck_reference.exact import to_fmpq
from besovcheck_reference.networks.layer import Layer

_PACKED_BITS = 2**17  # a few of these fit the first-level cache
_LAYER_BITS = 2**31  # the memory that one layer's values may take


class _Unit(NamedTuple):
    terms: list[tuple[int, int]]
    bias: int
    needs_relu: bool


class _Point(NamedTuple):
    place: int
    numerators: list[int]
    denominator: int
    bits: int


class IntegerProgram:
    def __init__(self, layers: Sequence[Layer]) -> None:
        # A unit's value is its integer times its scale, over the point's denominator.
        scales = [fmpq(1)] * layers[0].shape[1]
        # Bounds on each integer, in units of the point's largest numerator or denominator.
        lows, highs = [-1] * len(scales), [1] * len(scales)
        self._layers: list[list[_Unit]] = []
        reach = 1
        for depth, layer in enumerate(layers, start=1):
            units, next_scales, next_highs = [], [], []
            for terms, bias in layer.units(to_fmpq):
                scale, (offset, *weights) = _primitive([bias, *(weight * scales[at] for at, weight in terms)])
                integer_terms = [(at, weight) for (at, _), weight in zip(terms, weights, strict=True)]
                low, high = min(offset, 0), max(offset, 0)
                for at, weight in integer_terms:
                    low += weight * (lows[at] if weight > 0 else highs[at])
                    high += weight * (highs[at] if weight > 0 else lows[at])
                reach = max(reach, high, -low)
                units.append(_Unit(integer_terms, offset, low < 0 and depth < len(layers)))
                next_scales.append(scale)
                next_highs.append(high)
            self._layers.append(units)
            scales, lows, highs = next_scales, [0] * len(units), next_highs
        self._output_scales = [(int(scale.p), int(scale.q)) for scale in scales]
        self._headroom = reach.bit_length() + 1
        self._packed_bits = min(_PACKED_BITS, _LAYER_BITS // max(map(len, self._layers)))

    def run(self, points: Sequence[Sequence[Fraction]]) -> list[list[Fraction]]:
        outputs: list[list[Fraction]] = [[] for _ in points]
        for batch in self._batches([_over_one_denominator(*pair) for pair in enumerate(points)]):
            for lanes, (numerator, denominator) in zip(self._run_batch(batch), self._output_scales, strict=True):
                for point, lane in zip(batch, lanes, strict=True):
                    outputs[point.place].append(Fraction(lane * numerator, point.denominator * denominator))
        return outputs

    def _batches(self, points: list[_Point]) -> Iterator[list[_Point]]:
        """Points of like size, the longest last, so that one long point does not widen every lane."""
        batch: list[_Point] = []
        for point in sorted(points, key=lambda point: point.bits):
            if batch and len(batch) * (point.bits + self._headroom) > self._packed_bits:
                yield batch
                batch = []
            batch.append(point)
        if batch:
            yield batch

    def _run_batch(self, batch: list[_Point]) -> list[list[int]]:
        lane_bytes = (batch[-1].bits + self._headroom + 7) // 8
        sign_place = 8 * lane_bytes - 1
        half = 1 << sign_place

        def pack(lanes: Sequence[int]) -> fmpz:
            joined = b"".join((lane + half).to_bytes(lane_bytes, "little") for lane in lanes)
            return fmpz(int.from_bytes(joined, "little"))

        signs = pack([0] * len(batch))
        ones = pack([point.denominator for point in batch]) - signs
        values = [pack(lanes) - signs for lanes in zip(*(point.numerators for point in batch), strict=True)]
        for units in self._layers:
            below, values = values, []
            starts: dict[tuple[int, bool], fmpz] = {}
            for terms, bias, needs_relu in units:
                if (total := starts.get((bias, needs_relu))) is None:
                    total = starts[bias, needs_relu] = bias * ones + signs if needs_relu else bias * ones
                for at, weight in terms:
                    if weight == 1:
                        total = total + below[at] if total else below[at]
                    elif weight == -1:
                        total = total - below[at]
                    else:
                        total = total + weight * below[at]
                if needs_relu:
                    positive = total & signs
                    total &= positive - (positive >> sign_place)
                values.append(total)
        length = lane_bytes * len(batch)
        return [
            [int.from_bytes(joined[at : at + lane_bytes], "little") - half for at in range(0, length, lane_bytes)]
            for joined in (int(value + signs).to_bytes(length, "little") for value in values)
        ]


def _primitive(numbers: list[fmpq]) -> tuple[fmpq, list[int]]:
    """A positive scale, and the coprime integers that it turns into `numbers`."""
    ratios = [(int(number.p), int(number.q)) for number in numbers]
    common = math.gcd(*(top for top, _ in ratios)) or 1
    multiple = math.lcm(*(bottom for _, bottom in ratios))
    return fmpq(common, multiple), [top // common * (multiple // bottom) for top, bottom in ratios]


def _over_one_denominator(place: int, point: Sequence[Fraction]) -> _Point:
    denominator = math.lcm(*(value.denominator for value in point))
    numerators = [value.numerator * (denominator // value.denominator) for value in point]
    return _Point(place, numerators, denominator, max(map(int.bit_length, [denominator, *numerators])))
