import math
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

import plain_norms
from besovcheck import InputError, Network, reference, takes
from besovcheck.engine import PROFILES, check
from besovcheck.report import Verdict
from besovcheck_properties.catalogue import catalogue
from besovcheck_properties.oracles.grid_counts import grid_count, grid_pairs

PROPERTIES = {prop.id: prop for prop in catalogue()}


def checked(id, **functions):
    return check(PROPERTIES[id], SimpleNamespace(**functions), 0, PROFILES["quick"])


@pytest.mark.parametrize(
    ("grid", "size"), [((2, 2, 3), 193), ((5, 3, 4), 333844), ((5, 4, 10), 184054779), ((1, 0, 0), 1)]
)
def test_sizes(grid, size):
    assert reference.sparse_grid_size(*grid) == size


def test_a_large_size_agrees_with_the_series():
    assert reference.sparse_grid_size(100, 3, 2000) == grid_count(100, 3, 2000)


def test_numpy_integers_do_not_overflow():
    assert reference.sparse_grid_size(*np.array([30, 12, 70])) == grid_count(30, 12, 70)


@pytest.mark.parametrize("shape", [(1, 0, 4), (2, 0, 4), (3, 2, 3), (4, 1, 2)])
def test_ranks_follow_the_listing(shape):
    grid = reference.SparseGrid(*shape)
    pairs = list(grid)
    assert sorted(pairs) == sorted(grid_pairs(*shape))
    assert [grid[rank] for rank in range(len(grid))] == pairs
    assert [grid.index(pair) for pair in pairs] == list(range(len(grid)))
    assert grid[-1] == pairs[-1]


def test_a_huge_grid_is_never_stored():
    grid = reference.SparseGrid(12, 3, 200)
    assert grid.index(grid[grid.size // 3]) == grid.size // 3
    assert ((200,) + (0,) * 11, (2**200 - 1,) + (-3,) * 11) in grid
    for outside in [((200,) + (0,) * 11, (2**200,) + (0,) * 11), ((17,) * 12, (0,) * 12), ((0,), (0,))]:
        assert outside not in grid
    with pytest.raises(IndexError):
        grid[grid.size]


def test_the_dimension_factor_at_its_ends():
    assert [reference.dimension_factor(*pair) for pair in [(0, 5), (7, 1), (0, 1), (4, 5)]] == [1, 1, 1, 256]


@pytest.mark.parametrize(
    "arguments",
    [(1, 1, 1, 5, 1), (3, 4, 9, "1/2", "1e-3"), (4, 2, 100, 3, 7), (9, 30, 50, 100, "2^-40"), (3, 3, 0, 1, 1)],
)
def test_the_logarithm_is_that_of_the_count_rounded_up(arguments):
    count, logarithm = reference.covering_bound(*arguments), reference.log_covering_bound(*arguments)
    assert math.log(count) <= logarithm * (1 + 2**-52) <= math.log(count) * (1 + 2**-48)


def test_a_class_too_large_to_count_has_a_logarithm():
    arguments = 200, 10**6, 10**9, 10**9, "1e-5"
    assert (
        reference.printed_log_covering_bound(*arguments) / 2 < reference.log_covering_bound(*arguments) < math.inf
    )
    with pytest.raises(InputError, match="use log_covering_bound"):
        reference.covering_bound(*arguments)


def test_a_whole_small_class_rounds_into_the_counted_cover():
    values = [Fraction(n, 8) for n in range(-40, 41)]
    networks = [[([[a]], [b])] for value in values for a, b in [(value, 0), (0, value)]]
    centres = [reference.round_to_cover(network, 1, 1, 5, 1) for network in networks]
    assert len({(centre(0), centre(1)) for centre in centres}) == reference.covering_bound(1, 1, 1, 5, 1)
    for network, centre in zip(map(Network.from_arrays, networks), centres, strict=True):
        assert max(abs(network(x) - centre(x)) for x in (0, 1)) <= 1


@pytest.mark.parametrize("arguments", [(1, 1, 1, 5, 1), (1, 3, 2, 1, "1/5"), (2, 2, 3, 3, 1), (1, 2, 9, 1, 1)])
def test_every_pair_of_a_family_is_apart(arguments):
    family = reference.separated_family(*arguments)
    values = [[member(*x) for x in family.points] for member in family]
    assert len(values) == family.size <= reference.covering_bound(*arguments)
    for one, other in combinations(values, 2):
        assert max(abs(a - b) for a, b in zip(one, other, strict=True)) > 2 * Fraction(arguments[-1])


def test_lemma_3_as_printed_is_refuted_with_its_family():
    def printed(L, W, S, B, t):
        return S * math.log(L * max(B, 1) ** (L - 1) * (W + 1) ** (2 * L) / t)

    result = checked("covering.bound", log_covering_bound=printed)
    assert result.verdict is Verdict.REFUTED
    constants = sorted(Network.from_arrays(member)(0) for member in result.witness["family"])
    assert constants == [Fraction(n, 2) for n in (-10, -5, 0, 5, 10)]


@pytest.mark.parametrize(
    "bound",
    [
        lambda *_: math.inf,
        lambda *arguments: 10 * plain_norms.log_covering_bound(*arguments) + 3,
        lambda L, W, S, B, t: 2 * S * L * math.log((B + 1) * (W + 1)) + S * math.log(4 * L / t) + math.log(L),
        lambda *arguments: math.log(reference.separated_family(*arguments).size),
    ],
)
def test_a_bound_passes_however_loose_or_tight(bound):
    assert checked("covering.bound", log_covering_bound=bound).verdict is Verdict.PASSED


@pytest.mark.parametrize("value", [math.nan, -math.inf, None, -1.0])
def test_a_bound_that_is_no_bound_is_refuted(value):
    assert checked("covering.bound", log_covering_bound=lambda *_: value).verdict is Verdict.REFUTED


def test_counts_in_machine_integers_are_refuted():
    def size(d, m, K):
        with np.errstate(over="ignore"):
            return sum(np.prod(2 ** np.array(k) + m) for k in plain_norms.levels(d, K))

    assert checked("sparse_grid.large_count", sparse_grid_size=size).verdict is Verdict.REFUTED


def endless(d, m, K):
    while True:
        yield (0,) * d, (-m,) * d


def raising(d, m, K):
    yield 1 / 0


@pytest.mark.parametrize("indices", [endless, raising, lambda *_: 7, lambda *_: [], lambda *_: [[0.5, 1]]])
def test_a_broken_listing_is_refuted(indices):
    assert checked("sparse_grid.indices", sparse_grid_indices=indices).verdict is Verdict.REFUTED


def test_a_listing_may_be_an_array():
    def indices(d, m, K):
        return np.array([(*k, *j) for k, j in grid_pairs(d, m, K)])

    assert checked("sparse_grid.indices", sparse_grid_indices=indices).verdict is Verdict.PASSED


def test_declared_ranges_are_kept():
    @takes(dim=(2, 3), degree=(1, 1), level=(2, 40))
    def size(d, m, K):
        assert 2 <= d <= 3 and m == 1 and 2 <= K <= 40
        return reference.sparse_grid_size(d, m, K)

    for id in ("count", "large_count", "bounds"):
        assert checked(f"sparse_grid.{id}", sparse_grid_size=size).verdict is Verdict.PASSED


@pytest.mark.parametrize("id", ["x1", "x2", "x3_budget", "x3_rate", "x7"])
def test_errata_are_refuted_as_expected(id):
    assert checked(f"erratum.{id}", **vars(reference)).verdict is Verdict.EXPECTED


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("sparse_grid_size", (0, 1, 1), "dim must be at least 1"),
        ("sparse_grid_size", (2, 1, 1.5), "level must be an integer"),
        ("sparse_grid_size", (2, 1, 10**9), "level must be at most"),
        ("sparse_grid_points", (50, 20), "past the limit"),
        ("sparse_grid_points", (2, 2, "gauss"), "family must be one of"),
        ("log_covering_bound", (1, 1, 1, 1, 0), "radius must be positive"),
        ("log_covering_bound", (1, 1, 1, math.nan, 1), "magnitude is NaN"),
        ("round_to_cover", ([([[3]], [1])], 1, 1, 2, 1), "nonzeros and magnitude too large"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(reference, function)(*arguments)
