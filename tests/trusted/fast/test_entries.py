"""Each step of the bound on one entry, against exact arithmetic or Arb at a higher precision."""

from fractions import Fraction

import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support import KERNELS
from tests.trusted.fast.cases import COORDINATES, gaussian, points_of, settings_of, whole
from verify.model.kernel import read_kernel
from verify.trusted.fast.formulas import entries_of
from verify.trusted.fast.lattice import Lattice, SquaredDistances, lattice_of
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.problem.kernel import gaussian_rates
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Space


def integer_exponents(lattice):
    rows = list(zip(*lattice.columns, strict=True))
    return [sum(w * (a - b) ** 2 for w, a, b in zip(lattice.weights, x, y, strict=True)) for x in rows for y in rows]


def entry_errors(kernel, points, plan):
    """In units of the last place."""
    every = slice(0, len(points))
    entries = whole(plan.block(every, every).reshape(plan.limbs, -1))
    with precision(plan.places + 64):
        values = values_between(kernel, points, points)
        return [abs(value * 2**plan.places - entry) for value, entry in zip(values, entries, strict=True)]


@pytest.mark.parametrize("kind", COORDINATES)
@settings(max_examples=18)
@given(st.data(), st.sampled_from([2, 40, 64, 128, 256, 400, 900]))
def test_every_entry_is_within_the_bound(kind, data, bits):
    kernel, points = data.draw(settings_of(kind, st.integers(1, 9)))
    plan = entries_of(kernel, points, bits)
    assume(plan)
    assert all(error <= plan.error for error in entry_errors(kernel, points, plan))


@pytest.mark.parametrize(("kind", "bits"), [("short decimals", 4700), ("float64", 1500), ("nearly equal", 900)])
def test_entries_of_many_digits(kind, bits):
    kernel, points = gaussian(3), points_of(kind, 6)
    plan = entries_of(kernel, points, bits)
    assert all(error <= plan.error for error in entry_errors(kernel, points, plan))


@pytest.mark.parametrize("bits", [64, 256])
def test_a_quarter_of_the_bound_would_not_hold(bits):
    # Values just below 1 have full limbs, which lose most.
    kernel, points = gaussian("1e3"), points_of("short decimals", 30)
    plan = entries_of(kernel, points, bits)
    assert any(4 * error > plan.error for error in entry_errors(kernel, points, plan))


@pytest.mark.parametrize("features", [1, 3, 40])
def test_rounding_to_a_grid_moves_no_value_by_half_a_unit(features):
    kernel, points, places = gaussian(features), points_of("unlike denominators", 12, features), 48
    lattice = lattice_of(points, gaussian_rates(kernel, features), places)
    with precision(200):
        pairs = zip(integer_exponents(lattice), values_between(kernel, points, points), strict=True)
        moves = [abs((-ball(lattice.unit * n)).exp() - value) * 2**places for n, value in pairs]
    assert all(move < arb("0.43") for move in moves)
    assert any(move > arb("0.001") for move in moves)


def test_short_decimals_and_floats_are_not_rounded():
    rates = [Fraction(1, 9), Fraction(100, 49)]
    for points in (points_of("short decimals", 5, offset=10**30), points_of("float64", 5)):
        lattice = lattice_of(points, rates, 264)
        exact = [sum(r * (a - b) ** 2 for r, a, b in zip(rates, x, y, strict=True)) for x in points for y in points]
        assert [lattice.unit * n for n in integer_exponents(lattice)] == exact


@given(st.randoms(use_true_random=False), st.integers(1, 170), st.integers(1, 6))
def test_squared_distances_are_exact(draw, length, features):
    columns = [[0, 2**length - 1, *(draw.getrandbits(length) for _ in range(3))] for _ in range(features)]
    lattice = Lattice(columns, [draw.getrandbits(draw.choice([1, 20])) for _ in columns], Fraction(1))
    assert whole(SquaredDistances(lattice).limbs(slice(0, 5), slice(0, 5))) == integer_exponents(lattice)


@pytest.mark.parametrize("bits", [25, 26, 27])
def test_squared_distances_are_exact_on_both_sides_of_what_float64_holds(bits):
    lattice = Lattice([[0, 2**bits - 1, 2**bits - 2, 2**bits - 5]], [1], Fraction(1))
    assert whole(SquaredDistances(lattice).limbs(slice(0, 4), slice(0, 4))) == integer_exponents(lattice)


def test_squared_distances_that_would_not_be_exact_are_refused(monkeypatch):
    monkeypatch.setattr("verify.trusted.fast.lattice._SUM_BITS", 25)
    with pytest.raises(ValueError, match="exact"):
        SquaredDistances(Lattice([[0, 1000]], [1], Fraction(1)))


def test_gaussians_are_recognised_and_nothing_else():
    found = {
        i: rates
        for i, spec in enumerate(KERNELS)
        if (rates := gaussian_rates(read_kernel(spec).canonical(Space(2)), 2))
    }
    assert found == {0: [1, 1], 1: [Fraction(100, 49), Fraction(1, 4)], 5: [0, Fraction(16, 25)]}
    first_feature = read_kernel({"name": "hierarchical", "features": [0], "weights": [2]})
    assert gaussian_rates(first_feature.canonical(Space(3)), 3) == [4, 0, 0]
    assert gaussian_rates(read_kernel({"name": "table", "matrix": [[1]]}), 1) is None
