from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trusted.neighbourhoods.small import members, problem
from verify.auditing.request import model_of
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import DROP
from verify.trusted.neighbourhoods.intercepts import shifts
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.numbers.float_bounds import Bounds

PROBLEMS = [problem("hinge", rows=8, weights=weights) for weights in (None, [1, 2, 3, 1, 1, 2, 3, 1])]


def middle_of_the_best(u, y, weights):
    """The hinge's risk is straight between the kinks, so its best intercepts begin and end at one."""
    risks = {b: sum(w * max(0, 1 - s * (t + b)) for t, s, w in zip(u, y, weights, strict=True)) for b in y - u}
    best = [b for b, risk in risks.items() if risk == min(risks.values())]
    return (min(best) + max(best)) / 2


@settings(max_examples=25)
@given(st.lists(st.integers(-8, 8), min_size=8, max_size=8), st.integers(0, 2), st.integers(0, 1), st.booleans())
def test_the_shift_holds_the_exact_middle_in_every_problem_and_is_sharp_for_one(quarters, drop, flip, weighted):
    own = PROBLEMS[weighted]
    neighbourhood = Neighbourhood(model_of(own, [[0, 0]])[0], drop=drop, flip=flip)
    whole, u = neighbourhood.change.whole(2), np.array([Fraction(each, 4) for each in quarters])
    u += middle_of_the_best(u, np.array(own.y), own.weights) * (not drop)
    batch = Batch.of(neighbourhood, [whole])
    with np.errstate(all="ignore"):
        (low,), (high,) = shifts(
            batch, [batch.terms(0, k) for k in range(1 + flip)], Bounds.of(u[None]), np.array([1e-6])
        )
    for moves in map(dict, members(neighbourhood.change, whole)):
        y = np.array([-y if moves.get(row, DROP) != DROP else y for row, y in enumerate(own.y)])
        weights = [weight * (moves.get(row) != DROP) for row, weight in enumerate(own.weights)]
        assert low <= middle_of_the_best(u, y, weights) <= high
    assert drop or flip or high - low < 1e-5
