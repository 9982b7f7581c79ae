from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import GAUSSIAN, holds, mp, random_problem
from verify import Problem, minimize

KINKED = ["hinge", "pinball:tau=0.3", "epsilon-insensitive:epsilon=0", "epsilon-insensitive:epsilon=0.5"]


def fitted(x, y, **others):
    minimizer = minimize(Problem(x, y, **{"kernel": GAUSSIAN, **others}))
    assert minimizer.reached
    return minimizer.enclose()


def test_no_point_at_the_kink():
    # Both slopes are −1, so a = ±1/(4λ).
    first, second = fitted([0, 1], [1, -1], loss="hinge", lam=1)
    assert holds(first, (1 - mp.exp(-1)) / 4)
    assert holds(second, (mp.exp(-1) - 1) / 4)


def test_every_point_at_the_kink():
    y = [0, 2, -1, 3]
    assert all(v in e for v, e in zip(y, fitted([0, 1, 2, 3], y, loss="pinball:tau=0.5", lam="1e-6"), strict=True))


def test_a_share_exactly_at_the_end_of_its_range():
    # Unconstrained, f = 1/(2λ) = 1: on the kink, with the whole slope.
    assert 1 in fitted([0], [1], loss="hinge", lam="1/2")[0]


def test_one_input_gives_the_quantile():
    assert all(3 in e for e in fitted([0] * 10, range(1, 11), loss="pinball:tau=0.25", lam="1e-9"))


def test_a_gram_matrix_of_rank_one():
    # f = w·x, and the smallest margin decides: w = 2.
    x = ["0.5", "1", "2", "-0.5", "-3"]
    enclosures = fitted(x, [1, 1, 1, -1, -1], loss="hinge", kernel="linear", box=[-3, 3], lam="1e-4")
    assert all(2 * Fraction(v) in e for v, e in zip(x, enclosures, strict=True))


def test_mostly_equal_targets_on_a_nearly_singular_gram_matrix():
    y = [3 if i % 20 == 7 else 0 for i in range(40)]
    enclosures = fitted([Fraction(i, 13) for i in range(40)], y, loss="pinball:tau=0.5", lam="1e-4")
    assert sum(0 in e for e in enclosures) > 10


def test_a_curved_loss_with_a_kink():
    # φ = |z| + Huber's: beyond the kink 1 + (y − t) = 2λt, and at it any slope in [−1, 1] serves.
    pieces = [{"until": -1, "value": "-2*z - 1/2"}, {"until": 0, "value": "z**2/2 - z"}]
    pieces += [{"until": 1, "value": "z**2/2 + z"}, {"value": "2*z - 1/2"}]
    loss = {"name": "pieces", "argument": "residual", "pieces": pieces}
    assert Fraction(2, 3) in fitted([0], [1], loss=loss, lam=1)[0]
    assert 1 in fitted([0], [1], loss=loss, lam="0.4")[0]
    assert minimize(random_problem(loss, rows=12, lam="0.01")).reached


def test_a_curved_loss_with_a_kink_where_f_can_hardly_move():
    # The constant t is just below 0, so the slopes at the targets −1, 0, 1 and 2 are −1, 1 − 2t, 4 and 4.
    pieces = [{"until": 0, "value": "-z"}, {"until": 1, "value": "z*z + z"}, {"value": "4*z - 2"}]
    y = [1, 0, 2, 0, 2, -1, 1, 2, 2, 0, -1, 2, 0, 1, 1, -1, 2, 1, 0, -1, 0, -1, 0, -1, 2]
    powers = [2, 1, 3, 2, -7, -4, 0, -3, 1, 2, 5, -9, -10, 2, 1, -5, -4, -8, -2, -4, 5, -10, -7, 4, -1]
    weights = [Fraction(10) ** power for power in powers]
    p = {k: sum(w for w, own in zip(weights, y, strict=True) if own == k) / sum(weights) for k in set(y)}
    loss = {"name": "pieces", "argument": "residual", "pieces": pieces}
    found = fitted(range(len(y)), y, loss=loss, kernel="constant", lam=10**8, weights=weights)
    assert (p[0] - p[-1] + 4 * (p[1] + p[2])) / (2 * 10**8 + 2 * p[0]) in found[0]


@given(
    rows=st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 1), st.integers(0, 2)), min_size=1, max_size=9),
    loss=st.sampled_from(KINKED),
    lam=st.sampled_from(["1", "1/4", "0.01", "1e-8"]),
    kernel=st.sampled_from(["gaussian:width=1", "gaussian:width=300", "linear"]),
    pairs=st.booleans(),
)
def test_degenerate_problems_reach_their_digits(rows, loss, lam, kernel, pairs):
    x, y, weights = zip(*rows, (0, 1, 1), strict=True)
    pairwise = ("ranking" if loss == "hinge" else "difference") if pairs else None
    y = [v or 1 for v in y] if loss == "hinge" and not pairs else y
    problem = Problem(x, y, weights=weights, loss=loss, kernel=kernel, lam=lam, pairwise=pairwise, box=[0, 4])
    assert minimize(problem).reached


@pytest.mark.parametrize("digits", [1, 400])
def test_few_and_many_digits(digits):
    minimizer = minimize(random_problem("hinge", rows=12, lam="0.01"), digits)
    assert minimizer.reached
    assert minimizer.enclose()[0].width < Fraction(1, 10**digits)


@pytest.mark.parametrize(("lam", "at_kink"), [("0.4", True), ("1", False)])
def test_a_kink_between_pieces_that_are_no_parabolas(lam, at_kink):
    # φ′ = 2 − 1/(1 + z)² right of 0, so it jumps from −1 to 1 there, and 2λt = φ′(1 − t).
    pieces = [{"until": 0, "value": "z**2/(1-z) - z"}, {"value": "z**2/(1+z) + z"}]
    (found,) = fitted([0], [1], loss={"name": "pieces", "argument": "residual", "pieces": pieces}, lam=lam)
    assert holds(found, 1 if at_kink else mp.findroot(lambda t: 2 * t - 2 + 1 / (2 - t) ** 2, 0.7))
