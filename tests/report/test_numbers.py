from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.report.latex import number
from verify.report.numbers import apart, down, exact, log10, up


@pytest.mark.parametrize(
    ("value", "lower", "upper"),
    [
        ("0.123456", "0.1234", "0.1235"),
        ("3e-9", "3e-9", "3e-9"),
        ("-2.00001", "-2.001", "-2.000"),
        ("123456", "1.234e5", "1.235e5"),
        ("0.99999", "0.9999", "1.000"),
        ("1.00001e-999999999", "1.000e-999999999", "1.001e-999999999"),
        ("0", "0", "0"),
    ],
)
def test_rounding(value, lower, upper):
    assert (down(Decimal(value)).text, up(Decimal(value)).text) == (lower, upper)


@given(st.integers(-(10**30), 10**30), st.integers(-400, 400))
def test_shown_ends_enclose_the_number_closely(mantissa, exponent):
    text = f"{mantissa}e{exponent}"
    lower, upper = Fraction(down(Decimal(text)).text), Fraction(up(Decimal(text)).text)
    assert lower <= Fraction(text) <= upper
    assert upper - lower <= abs(Fraction(text)) / 1000


def test_a_narrow_violation_gets_the_digits_that_show_it():
    larger, smaller = apart(Decimal("2.5"), Decimal("2.4" + "9" * 60 + "75"))
    assert Fraction(5, 2) >= Fraction(larger.text) > Fraction(smaller.text) >= Fraction("2.4" + "9" * 60 + "75")


def test_a_long_exact_number_is_marked_as_rounded():
    assert exact("1/3") == ["1/3"]
    sign, shown = exact("1/3" + "0" * 40)
    assert (sign, shown.text) == ("≈", "3.3333333e-41")


def test_logarithms_reach_past_the_range_of_floats():
    assert log10(Decimal("2e-5000")) == pytest.approx(-4999.69897, abs=1e-5)


def test_numbers_in_latex():
    assert list(map(number, ["3e-9", "1e5", "1,000"])) == [r"3{\cdot}10^{-9}", "10^{5}", "1{,}000"]
