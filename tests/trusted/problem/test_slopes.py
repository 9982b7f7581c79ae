"""Slopes at many points at once are the very balls of one point at a time."""

import pytest
from flint import arb

from tests.support import LOSSES, random_problem
from verify.model.loss import read_loss
from verify.trusted.numbers.balls import ball, precision


@pytest.mark.parametrize("loss", LOSSES)
def test_slopes_at_many_points(loss):
    profile = read_loss(loss).profile
    with precision(100):
        middles = [*map(ball, profile.breaks), arb(0), arb(1) / 3, arb(-7), arb(900)]
        points = [middle + arb(0, radius) for middle in middles for radius in (0, 2.0**-40, 0.25)]
        for together, alone in zip(profile.slopes_at(points), map(profile.slope_enclosure(), points), strict=True):
            assert (together.mid(), together.rad()) == (alone.mid(), alone.rad())
        assert len(profile.slopes_at([])) == 0


def test_the_loss_on_a_ball_too_wide_for_its_formula():
    """Far from 0 it is |z| − log 4, to within e^−|z|."""
    profile = random_problem("logistic-regression").loss.profile
    with precision(64):
        found = profile.value_enclosure()(arb(10**5, 10**6))
        assert all(found.contains(value) for value in (arb(0), 1_100_000 - arb(4).log()))
    assert found.rad() < 2 * 10**6
