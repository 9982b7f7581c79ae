"""Claims about n rows, and claims with symbols of their own."""

from fractions import Fraction

import pytest

import verify
from verify import Claim, InputError, Verdict
from verify.refutation.conditions import values_to_fix

SAME = "lam1 == lam2 and delta == 0"


def fixed(when, **symbols):
    return [dict(each) for each in values_to_fix(Claim("mine", "sup", "1", when, symbols))]


@pytest.mark.parametrize(
    ("when", "values"),
    [
        ("lam1 == 1/sqrt(n)", {"n": 64, "lam1": Fraction(1, 8)}),
        ("lam1 == n**(-1/3)", {"n": 64, "lam1": Fraction(1, 4)}),
        ("lam2 == 1/sqrt(n + 1) and tv <= 2/n", {"n": 99, "lam2": Fraction(1, 10), "tv": Fraction(2, 99)}),
        ("n == 7", {"n": 7}),
        ("n > 5000", {"n": 5001}),
        ("kappa**2 == 2", {"kappa_squared": 2}),
    ],
)
def test_the_condition_is_solved(when, values):
    assert values in fixed(when)


def test_own_symbols_take_only_allowed_values():
    found = fixed("n == 8 and m == n - k", k="k > 2 and k < 3", m="")
    assert found
    assert all(2 < each["k"] < 3 and each["m"] == 8 - each["k"] for each in found if each.get("n") == 8)
    assert fixed("k < 0", k="k > 0") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "rows"),
    [
        # The true bound is ℓκ²/√n, which exceeds this only past n = 400.
        (Claim("mine", "sup", "20*lip*kappa**2/n", f"tv <= 2/n and {SAME} and lam1 == 1/sqrt(n)"), 1024),
        (Claim("mine", "sup", "lip*kappa**2/(lam1*n)", f"n == 9 and tv == 2*k/n and {SAME}", {"k": "k >= 1"}), 9),
    ],
)
def test_rows_are_repeated_as_far_as_it_takes(claim, rows):
    example = verify.refute(claim, seconds=60).example
    again = verify.compare(example.first, example.second, claims=[example.claim], digits=20)
    assert (again.checks["mine"].verdict, example.first.measure.rows) == (Verdict.VIOLATED, rows)


def test_only_refute_takes_own_symbols():
    problem = verify.Problem([0], [1], loss="hinge", kernel="gaussian:width=1", lam=1)
    with pytest.raises(InputError, match="only `refute` takes `symbols`"):
        verify.compare(problem, problem, claims=[Claim("mine", "sup", "k", symbols={"k": "k > 0"})])
    with pytest.raises(InputError, match="symbols: tv already has a meaning"):
        Claim("mine", "sup", "tv", symbols={"tv": ""})
