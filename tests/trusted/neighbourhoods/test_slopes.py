import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mpmath import mp

from verify.model.loss import read_loss
from verify.trusted.neighbourhoods import slopes
from verify.trusted.numbers.float_bounds import Bounds

LOGISTIC = slopes.Slopes(read_loss("logistic").profile)
EDGE = float(np.sinh(700 / 512))


def enclosed(order, low, high):
    with np.errstate(all="ignore"):
        (least,), (most,) = LOGISTIC.throughout(order, Bounds(np.array([low]), np.array([high])))
    return least, most


@pytest.mark.parametrize("order", [2, 3])
@given(st.floats(-40, 40), st.floats(0, 5))
@example(0.0, 0.0)
@example(EDGE, 0.0)
@example(-EDGE, 2 * EDGE)
@example(-1e6, 2e6)
def test_the_table_holds_the_derivative_all_through_an_interval(order, low, width):
    least, most = enclosed(order, low, low + width)
    with mp.workdps(60):
        for z in np.linspace(low, low + width, 9):
            p, q = 1 / (1 + mp.exp(-z)), 1 / (1 + mp.exp(z))
            assert least <= (p * q if order == 2 else p * q * (q - p)) <= most
    assert width > 1e-3 or most - least < 0.01


@pytest.mark.parametrize("miss", [-1, 1])
def test_a_wrong_guess_of_the_cell_bounds_nothing(monkeypatch, miss):
    monkeypatch.setattr(slopes, "_cell_near", lambda z, side, guess=slopes._cell_near: guess(z, side) + miss)
    assert np.isnan(enclosed(2, 0.3, 0.7)).all()
