"""Mirrored pairs are folded just where the loss is even."""

import pytest

from verify import Problem, minimize
from verify.solve.smooth import folded
from verify.trusted.numbers.balls import precision

LOPSIDED = [{"until": 1, "value": "z**2"}, {"value": "2*z - 1"}]


@pytest.mark.parametrize(
    ("loss", "terms"),
    [
        ("logistic-regression", 5),
        ("huber:alpha=1", 5),
        ({"name": "pieces", "argument": "residual", "pieces": LOPSIDED}, 10),
    ],
)
def test_folding(loss, terms):
    problem = Problem(
        [0, 0, 1, 2], [3, -1, 0, 7], loss=loss, kernel="gaussian:width=1", lam="0.1", pairwise="difference"
    )
    with precision(128):
        assert len(folded(problem.objective).terms) == terms
    assert minimize(problem, 30).reached
