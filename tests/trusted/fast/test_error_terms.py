"""Each term of the limbs' error bound by itself. Together they leave slack that hides a missing one."""

from fractions import Fraction

import pytest
from flint import arb

from tests.support import holds, mp, real
from tests.trusted.fast.cases import gaussian, whole
from verify.model.measure import read_points
from verify.trusted.fast import exponential, fixed
from verify.trusted.fast.fixed import unit
from verify.trusted.fast.limbs import FixedVector
from verify.trusted.fast.mean_square import root_mean_square
from verify.trusted.fast.products import LimbGram
from verify.trusted.numbers.balls import Indeterminate, ball, precision

POINTS = read_points(range(40))


@pytest.mark.parametrize("limbs", [3, 9, 33])
def test_digits_that_are_left_out_stay_within_the_bound(limbs):
    """Full digits lose most. As the scale halves, each digit in turn goes from a table to the series, or is dropped."""
    integers = [2**k - 1 for k in range(0, 130, 6)]
    with precision(24 * limbs + 200):
        t = fixed.whole(integers, 0, -limbs, arb(2) ** 130, arb(0))
        for halvings in range(24 * limbs - 40, 24 * limbs + 50, 1 if limbs < 33 else 13):
            found = exponential.decay(t, scale := Fraction(3, 2**halvings))
            pairs = zip(integers, whole(found.limbs), strict=True)
            assert all(abs((-ball(scale * n)).exp() - value * unit(-limbs)) <= found.error for n, value in pairs)
            assert found.error < 2**12 * unit(-limbs)


def test_the_error_of_an_exponent_is_carried_with_its_scale():
    with precision(200):
        found = exponential.decay(fixed.whole([0], -3, -3, arb(1), arb(2) ** -30), Fraction(1000))
        assert 1 - (-1000 * arb(2) ** -30).exp() < found.error < 1001 * arb(2) ** -30


@pytest.mark.parametrize("bits", [20, 48])
def test_a_table_that_arb_cannot_vouch_for_is_refused(monkeypatch, bits):
    monkeypatch.setattr(exponential, "precision", lambda _: precision(bits))
    with pytest.raises(Indeterminate):
        exponential.powers(Fraction(1, 10**4), 64, 48)


def test_what_a_vector_loses_by_being_cut_is_counted():
    found = FixedVector.of([arb(1), arb(2) ** -200], 48)
    assert found.integers[1] == 0
    assert found.lost > arb(2) ** -200


def test_each_block_counts_once(monkeypatch):
    monkeypatch.setattr("verify.trusted.fast.products._BLOCK_LIMBS", 1)
    with precision(100):
        sums = LimbGram(gaussian(30), POINTS).enclose([arb(1)] * 40)
    assert float(sums[0]) == pytest.approx(float(sum(mp.exp(-((mp.mpf(k) / 30) ** 2)) for k in range(40))))


def test_the_root_mean_square_of_two_gaussians():
    gaps = [mp.exp(-((mp.mpf(k) / 3) ** 2)) - mp.exp(-((k / real("3.1")) ** 2)) for k in range(40)]
    expected = mp.sqrt(mp.fsum(gaps[abs(i - j)] ** 2 for i in range(40) for j in range(40))) / 40
    with precision(100):
        assert holds(root_mean_square(gaussian(3), gaussian("3.1"), POINTS, [Fraction(1, 40)] * 40), expected)
