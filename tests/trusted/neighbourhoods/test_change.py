from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trusted.neighbourhoods.small import members
from verify.trusted.neighbourhoods.change import DROP, Change, Part

CHANGE = Change(np.array([0, 1, 2, 0]), 3, drop=2, flip=1, tau=(Fraction(1, 2), Fraction(2)))
MOVES = [(row, k) for row, own in enumerate(CHANGE.labels.tolist()) for k in range(-1, 3) if k != own]


@given(st.lists(st.sampled_from(MOVES), unique=True, max_size=8))
def test_a_split_keeps_every_problem_and_adds_none(moves):
    whole = CHANGE.whole(2)
    assert set().union(*(members(CHANGE, part) for part in CHANGE.split(whole, {"moves": moves}))) == members(
        CHANGE, whole
    )


@pytest.mark.parametrize(
    "split",
    [
        {"moves": [[0, DROP], [0, DROP]]},
        {"moves": [[0, 0]]},
        {"moves": [[4, DROP]]},
        {"moves": [[-1, DROP]]},
        {"moves": [[0, 3]]},
        {"tau": "2"},
        {"width": "1"},
    ],
)
def test_a_split_that_is_none_is_refused(split):
    with pytest.raises(ValueError, match=r"not open|outside"):
        CHANGE.split(CHANGE.whole(2), split)


@pytest.mark.parametrize(
    "outside",
    [
        Part(moves=((0, DROP), (1, DROP), (2, DROP))),
        Part(moves=((0, 1), (1, 0))),
        Part(moves=((0, DROP), (0, 1))),
        Part(moves=((1, 1),)),
        Part(tau=(Fraction(3),) * 2),
        Part(width=(Fraction(1),) * 2),
        CHANGE.whole(1),
    ],
)
def test_only_a_single_problem_of_the_neighbourhood_is_a_member(outside):
    assert CHANGE.holds(Part((Fraction(2),) * 2, None, ((0, DROP), (3, DROP), (1, 2))))
    assert not CHANGE.holds(outside)
