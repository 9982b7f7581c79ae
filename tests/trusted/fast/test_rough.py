"""The products in float64 against Arb, and the blocks and shares that they are made of."""

import pickle
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trusted.fast.cases import COORDINATES, gaussian, points_of, settings_of, vector_of
from verify.trusted.certificates.gram import ArbGram
from verify.trusted.fast import passes, rough
from verify.trusted.fast.products import LimbGram
from verify.trusted.numbers.balls import ball, precision, upper
from verify.trusted.problem.kernel import gaussian_rates
from verify.trusted.problem.pairs import matrix_between


def matrix_of(kernel, points):
    return rough.RoughMatrix(gaussian_rates(kernel, len(points[0])), points)


def worst_entry(kernel, points):
    """As a share of the bound."""
    matrix = matrix_of(kernel, points)
    whole, rest = rough.block(matrix.left, matrix.right, np.empty(4 * len(points) ** 2), slice(None), slice(None))
    assert (whole == np.rint(whole)).all()
    assert 0 <= whole.min() <= whole.max() <= 2**24
    assert abs(rest).max() < 0.51
    with precision(200):
        pairs = zip(whole.ravel().tolist(), rest.ravel().tolist(), strict=True)
        true = matrix_between(kernel, points, points).entries()
        return max(upper(abs((arb(w) + r) / 2**24 - k)) for (w, r), k in zip(pairs, true, strict=True)) / matrix.error


@pytest.mark.parametrize("kind", COORDINATES)
@settings(max_examples=8, deadline=None, derandomize=True)
@given(data=st.data())
def test_a_product_holds_that_of_arb(kind, data):
    kernel, points = data.draw(settings_of(kind, st.integers(1, 24)))
    shape = data.draw(st.sampled_from([(1, 0, 0), (53, 900, 0), (200, -900, 120)]))
    vector = vector_of(len(points), shape[0], len(points), *shape[1:])
    vector[-1] *= data.draw(st.sampled_from([1, 0, arb(1, 1e-9)]))
    with precision(128):
        found = matrix_of(kernel, points).enclose(vector)
    with precision(512):
        true = ArbGram(kernel, points).enclose([entry.lower() for entry in vector])
        assert found is None or all(ours.contains(arbs) for ours, arbs in zip(found, true, strict=True))


@pytest.mark.parametrize(("width", "features"), [(30, 1), (3, 10), (1, 2), ("0.3", 1), ("0.01", 1), (12, 150)])
def test_each_entry_is_within_the_bound(width, features):
    assert worst_entry(gaussian(width), points_of("float64", 50, features)) < 1


def test_the_bound_has_little_to_spare_and_needs_its_term_for_distant_points():
    assert worst_entry(gaussian(30), points_of("float64", 50)) > Fraction(1, 8)
    near = points_of("float64", 30)
    points = type(near)([*near, *points_of("float64", 31, offset=100)])
    assert Fraction(5, 2**64) / matrix_of(gaussian(1), points).error < worst_entry(gaussian(1), points) < 1


def test_it_declines_what_it_cannot_do():
    points, vector = points_of("short decimals", 9), vector_of(9, 53)
    matrix = matrix_of(gaussian(3), points)
    with precision(128):
        radius = upper(matrix.enclose(vector)[0].rad())
        assert radius < 1e-17
        assert matrix.enclose(vector, radius)
        assert matrix.enclose(vector, radius / 2) is None
        assert matrix.enclose([*vector[1:], arb.nan()]) is None
        assert matrix_of(gaussian("1e-5"), points).enclose(vector) is None
        with pytest.raises(ValueError, match="does not fit"):
            LimbGram(gaussian(3), points).enclose_roughly(vector[1:])


def test_it_declines_more_points_than_its_sums_allow(monkeypatch):
    monkeypatch.setattr(rough, "_MOST_POINTS", 8)
    assert matrix_of(gaussian(3), points_of("short decimals", 9)).enclose(vector_of(9, 53)) is None


def test_the_table_holds_the_exponential():
    high, low = rough.table()
    with precision(200):
        for j in [*range(0, len(high) - 1, 97), len(high) - 2]:
            assert abs((arb(high[j]) + low[j]) / 2**24 - (-ball(Fraction(j, rough.STEPS))).exp()) < 2.0**-97
        assert high[-1] == low[-1] == 0
        assert (-ball(Fraction(len(high) - 2, rough.STEPS))).exp() < 2.0**-69


@pytest.mark.parametrize("size", [1, 7, 23])
def test_the_shares_cover_the_needed_columns_once(size):
    for needed in (np.arange(size) % 3 < 2, np.ones(size, bool)):
        covered, every = np.zeros((size, size)), np.arange(size)
        for share in range(3):
            for rows, columns, mirrored, _ in passes.blocks(lambda *_: None, needed, 2, (share, 3)):
                covered[np.ix_(every[rows], every[columns])] += 1
                covered[np.ix_(every[columns], every[rows])] += mirrored
        assert (covered == needed).all()


@contextmanager
def spreading(spread):
    token = passes.SPREAD.set(spread)
    try:
        yield
    finally:
        passes.SPREAD.reset(token)


def shared_product(spread):
    points, vector = points_of("short decimals", 300), [*vector_of(290, 90), *[arb(0)] * 10]
    with precision(128), spreading(spread):
        return LimbGram(gaussian(2), points, keep=False).enclose_roughly(vector), points, vector


def test_shares_that_travel_and_return_in_any_order_give_the_same_balls(monkeypatch):
    monkeypatch.setattr(passes, "SHARE_ROWS", 100)
    found, points, vector = shared_product(lambda jobs: [pickle.loads(pickle.dumps(job))() for job in jobs[::-1]])
    assert [a.repr() for a in found] == [a.repr() for a in shared_product(None)[0]]
    with precision(160):
        true = ArbGram(gaussian(2), points).enclose(vector)
    assert all(ours.contains(arbs) for ours, arbs in zip(found, true, strict=True))


@pytest.mark.parametrize(
    "spread",
    [
        lambda jobs: [job() for job in jobs[:-1]],
        lambda jobs: [job() for job in [*jobs, jobs[0]]],
        lambda jobs: [job() for job in [jobs[1], *jobs]],
        lambda jobs: [((0, place), job()[1]) for place, job in enumerate(jobs)],
    ],
    ids=["one missing", "one twice, late", "one twice, early", "of another pass"],
)
def test_a_wrong_set_of_shares_is_refused(spread, monkeypatch):
    monkeypatch.setattr(passes, "SHARE_ROWS", 100)
    with pytest.raises(ValueError, match="part of the Gram matrix"):
        shared_product(spread)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sets(st.integers(0, 39), max_size=12))
def test_some_rows_are_those_of_the_whole_product(seed, rows):
    points, vector = points_of("float64", 40, seed=seed), vector_of(40, 100, seed)
    vector[seed % 7 :: 2] = [arb(0)] * len(vector[seed % 7 :: 2])
    with precision(128):
        gram = LimbGram(gaussian(1), points)
        some, whole = gram.enclose_at(vector, sorted(rows)), gram.enclose(vector)
        later = gram.expansion_at(gaussian(1), points, vector, points)
    assert [a.repr() for a in [*some, *later]] == [whole[row].repr() for row in [*sorted(rows), *range(40)]]


def test_a_pass_in_limbs_is_the_same_in_shares_that_travel(monkeypatch):
    monkeypatch.setattr(passes, "SHARE_ROWS", 40)
    monkeypatch.setattr("verify.trusted.fast.products._BLOCK_LIMBS", 1)
    points, integers, sent = points_of("short decimals", 130), list(range(-60, 70)), []

    def spread(jobs):
        sent.extend(jobs)
        return [pickle.loads(pickle.dumps(job))() for job in jobs]

    with precision(128), spreading(spread):
        kept, shared = (LimbGram(gaussian(2), points, keep).times(integers) for keep in (True, False))
    assert kept == shared
    assert len(sent) == 3
