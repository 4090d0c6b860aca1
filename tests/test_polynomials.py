import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from besovcheck import InputError
from besovcheck.certification.polynomials import parse_polynomial


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x1*x2 - x1^2/3", "14/3"),
        ("x*y - x**2/3", "14/3"),
        (" x_1 · x_2 − x_1²/3\n", "14/3"),
        ("x1¹⁰", "1024"),
        ("-x1^2", "-4"),
        ("2^-3*x1", "1/4"),
        ("2^3^2", "512"),
        ("1/2/4*x2", "3/8"),
        ("0.1 + 1e-1 + .5E+1 + 2.", "36/5"),
        ("x1 - -x2", "5"),
        ("(x1 - x2)^0 + 0*x1", "1"),
        ("x1/(x2 - x2 + 4)", "1/2"),
    ],
)
def test_a_formula_means_what_it_says(text, value):
    assert parse_polynomial(text, 2).exact([(Fraction(2), Fraction(3))]) == [Fraction(value)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found the end"),
        ("x1 +", "found the end"),
        ("(x1", "expected an operator or )"),
        ("2x1", "found 'x1'"),
        ("x3", "2 inputs, x1 … x2"),
        ("x0", "'x0' is not a variable"),
        ("z", "'z' is not a variable"),
        ("x + x2", "write a power as x^2"),
        ("sin(x1)", "'sin' is not a variable"),
        ("1/x1", "divides by a variable"),
        ("x1^-1", "divides by a variable"),
        ("x1/(1-1)", "divides by zero"),
        ("x1^0.5", "whole number"),
        ("2^x1", "whole number"),
        ("0,5*x1", "found ','"),
        ("nan", "not a variable"),
        ("__import__('os')", "not a variable"),
        ("x1^1000", "degree in x1 is past"),
        ("9^9^9^9", "exponent is past"),
        ("(10^9999)^9999", "bits"),
        ("1e999999999", "digits"),
        pytest.param("(" * 5000 + "x1" + ")" * 5000, "nested", id="brackets"),
        pytest.param("1^" * 5000 + "1", "nested", id="powers"),
        pytest.param("x1+" * 100_000, "longer than", id="long"),
        ("(1 + x1 + x2)^250", "operations"),
    ],
)
def test_a_bad_formula_is_refused_by_its_cause(text, cause):
    with pytest.raises(InputError) as refusal:
        parse_polynomial(text, 2)
    assert cause in str(refusal.value)
    assert len(str(refusal.value)) < 200


def test_random_formulas_keep_their_value():
    rng, point = random.Random(0), (Fraction(2, 7), Fraction(-5, 3))

    def formula(depth):
        if depth == 0:
            return rng.choice([("x1", point[0]), ("x2", point[1]), ("3", 3), ("0.25", Fraction(1, 4)), ("0", 0)])
        (a, x), (b, y) = formula(depth - 1), formula(rng.randrange(depth))
        return rng.choice(
            [
                (f"{a} + {b}", x + y),
                (f"{a}-({b})", x - y),
                (f"({a})*({b})", x * y),
                (f"-({a})^2/3", Fraction(-x * x) / 3),
            ]
        )

    for _ in range(300):
        text, value = formula(4)
        assert parse_polynomial(text, 2).exact([point]) == [value]


PIECES = st.sampled_from([*"xy+-*/^()._e 0129", "x1", "x2", "**", "²", "٣", "\0", "1e9", "99"])


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(PIECES, max_size=14).map("".join) | st.text(max_size=12))
def test_any_text_gives_a_polynomial_or_one_line(text):
    try:
        assert all(parse_polynomial(text, 2).terms.values())
    except InputError as error:
        assert "\n" not in str(error)
