import math

import numpy as np

from plain_norms import lp, norm_with


def in_single_precision(values, p):
    return float(np.float32(lp(values, p)))


def sum_for_infinity(values, p):
    return lp(values, 1 if p == math.inf else p)


def mean_for_sum(values, p):
    return lp(values, p) / np.size(values) ** (1 / p)


def no_root_below_one(values, p):
    return lp(values, p) ** min(p, 1)


def signed_maximum(values, p):
    return max(np.max(values), 0) if p == math.inf else lp(values, p)


def exponent_halved_up_to_one(values, p):
    return lp(values, p / 2 if p <= 1 else p)


MUTANTS = [
    (id, {"sequence_norm": norm_with(**change)})
    for id, change in [
        ("embedding.norm", {"inner": in_single_precision}),
        ("embedding.larger_q", {"outer": sum_for_infinity}),
        ("embedding.larger_p", {"weight": lambda s, w, n, p: 2 ** (s * w - w / p)}),
        ("embedding.smaller_p", {"inner": mean_for_sum}),
        ("embedding.smaller_s", {"outer": exponent_halved_up_to_one}),
        ("embedding.coefficient", {"inner": signed_maximum}),
        ("embedding.triangle", {"inner": exponent_halved_up_to_one}),
        ("embedding.tail", {"inner": no_root_below_one}),
        ("embedding.tensor", {"depth": max}),
    ]
]
