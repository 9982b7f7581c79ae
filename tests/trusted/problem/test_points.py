import pickle
import sys
from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st

from verify.trusted.problem.points import Points, in_order


@given(st.lists(st.tuples(st.fractions(), st.fractions()), min_size=1, max_size=4))
@example([(Fraction(-1), Fraction(-(2**200), 3))])
@example([(Fraction(1, sys.hash_info.modulus), Fraction(0))])
def test_points_hash_and_sort_as_plain_tuples_do(rows):
    points = Points(rows)
    assert list(map(hash, points)) == list(map(hash, rows))
    assert hash(points) == hash(tuple(rows))
    assert in_order(points) == sorted(rows)
    assert {points: 1}[pickle.loads(pickle.dumps(points))] == 1
