"""Exact numbers, and files that are written whole."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import ends, exact, parse, text
from besovcheck_reference.files import read_text, replacing, write_text


@pytest.mark.parametrize("typed", ["0.001", "1e-3", "1E-3", " 1/1000 ", "+.1e-2", "10^-3", "10**-3"])
def test_numbers_are_exact_as_typed(typed):
    assert parse(typed) == Fraction(1, 1000)


@pytest.mark.parametrize("typed", ["", "nan", "1/0", "0^-1", "1e999999999", "2^-999999999", "0,5", "1e", "٣"])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(InputError):
        parse(typed)


def test_infinity_keeps_its_sign():
    assert (parse("-inf"), parse("inf")) == (-math.inf, math.inf)


def test_numbers_longer_than_python_reads_make_the_round_trip():
    number = Fraction(3**10_000, 2**20_000)
    assert parse(text(number)) == number


@pytest.mark.parametrize("number", [0.1, np.float64(0.1), np.array(0.1), mpmath.mpf(0.1)])
def test_a_float_is_read_without_rounding(number):
    assert exact(number) == Fraction(3602879701896397, 2**55)


def test_an_enclosure_too_long_to_write_down_is_widened():
    low, high = ends(arb(2) ** -(2**240))
    assert low <= 0 < high < Fraction(1, 2**5000)
    assert ends(arb(2) ** 2**240) == (-math.inf, math.inf)


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "résumé.txt"
    write_text(path, "\ufeffold")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert read_text(path) == "old"
    assert list(tmp_path.iterdir()) == [path]
