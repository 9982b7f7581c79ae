import json
from fractions import Fraction
from pathlib import Path

import pytest

from tests.support import GAUSSIAN, gram, newton_coefficients, real

DATA = "x,label\n0,no\n0.8,yes\n2,no\n"
SOLVE = "solve data.csv --loss logistic --kernel gaussian:width=1 --lambda 0.2 --out ref.json"


def test_a_reference_encloses_the_minimizer_at_rows_and_at_further_points(verify):
    done = verify(SOLVE, "--at at.csv --digits 60", data_csv=DATA, at_csv="x\n0.5\n-7\n")
    reference, x = json.loads(Path("ref.json").read_text()), [[0], ["0.8"], [2]]
    expected = gram(GAUSSIAN, [*x, ["0.5"], [-7]], x) * newton_coefficients("logistic", GAUSSIAN, x, [-1, 1, -1], "0.2")
    assert done.status == 0
    assert "'yes'" in done.out
    for (low, high), value in zip(reference["fitted"] + reference["predictions"], expected, strict=True):
        assert real(low) <= value <= real(high)
        assert Fraction(high) - Fraction(low) <= Fraction("1e-60")


def test_only_an_earlier_reference_is_replaced(verify):
    assert verify(SOLVE, data_csv=DATA).status == 0
    first = Path("ref.json").read_bytes()
    assert verify(SOLVE).status == 0
    assert Path("ref.json").read_bytes() == first
    assert verify(SOLVE.replace("ref.json", "data.csv")).status == 2
    assert Path("data.csv").read_text() == DATA


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("--lambda 0", "lambda"),
        ("--kernel gaussian:gamma=1", "sklearn_gamma"),
        ("--target y", "data.csv"),
        ("--digits 0", "digits"),
    ],
)
def test_bad_options_exit_2(verify, change, message):
    done = verify(SOLVE, change, data_csv=DATA)
    assert done.status == 2
    assert message in done.err
    assert not Path("ref.json").exists()
