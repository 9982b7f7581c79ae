from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError
from verify.model.loss import read_loss
from verify.model.own_loss import of_the_margin
from verify.trusted.numbers.balls import ball
from verify.trusted.problem.margin import margin_form

OF_THE_RESIDUAL = {
    "squared": lambda r: r * r,
    "epsilon-insensitive:epsilon=1/3": lambda r: max(0, abs(r) - Fraction(1, 3)),
    "huber:alpha=2": lambda r: r * r / 2 if abs(r) <= 2 else 2 * abs(r) - 2,
}


@pytest.mark.parametrize("name", OF_THE_RESIDUAL)
@settings(max_examples=20, deadline=None, derandomize=True)
@given(y=st.sampled_from([1, -1]), t=st.fractions(-5, 5, max_denominator=30))
def test_it_agrees_with_the_loss_of_the_residual_on_both_labels(name, y, t):
    loss = of_the_margin(read_loss(name))
    assert loss.family.argument == "margin"
    assert abs(loss.profile.value_enclosure()(ball(y * t)) - ball(Fraction(OF_THE_RESIDUAL[name](y - t)))) < 1e-12


@pytest.mark.parametrize("name", ["pinball:tau=0.4", "hinge", "logistic"])
def test_a_loss_that_is_not_even_has_no_such_form(name):
    with pytest.raises(InputError, match="even function"):
        margin_form(read_loss(name))
