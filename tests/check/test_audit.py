from copy import deepcopy
from functools import cache, reduce
from operator import getitem

import pytest

import verify
from verify.check.audit import check_audit


@cache
def stored():
    """The first point is fragile, and the second stable."""
    x, y = [[-2], [-1], [-0.5], [0.5], [1], [2]], [-1, -1, -1, 1, 1, 1]
    problem = verify.Problem(x, y, loss="hinge", kernel="gaussian:width=1", C=1, intercept=True)
    return verify.audit(problem, [[0.1], [1]], drop=1, y_test=[1, 1]).document


@pytest.mark.parametrize(
    ("place", "value", "fault"),
    [
        (("points", 0, "status"), "stable", "status"),
        (("points", 1, "status"), "fragile", "malformed"),
        (("points", 1, "range", 0), "1.5", "range"),
        (("points", 1, "value", 1), "0.5", "value"),
        (("points", 1, "reached", 1), "5", "reached"),
        (("points", 0, "survives"), 1, "survives"),
        (("points", 1, "breaks"), 1, "breaks"),
        (("points", 0, "witness", "drop"), [0], "witness"),
        (("points", 0, "witness", "value", 0), "-0.01", "witness"),
        (("summary", "stable"), 2, "summary"),
        (("growth", 0, "stable"), 2, "growth"),
        (("guaranteed", "correct"), 2, "guaranteed"),
        (("problem", "kernel"), "gaussian:width=2", "problem"),
        (("problem", "C"), "2", "problem"),
        (("neighbourhood", "drop"), 2, "malformed"),
        (("tolerance",), "1", "tolerance"),
        (("proof", "covers", 0, "tree"), {}, "status"),
        (("proof", "covers", 0, "tree", "children"), [{}], "malformed"),
        (("proof", "model", "outputs", 0, "C"), "2", "value"),
    ],
)
def test_an_edit_that_makes_a_statement_false_is_named(place, value, fault):
    document = deepcopy(stored())
    assert not check_audit(document)
    reduce(getitem, place[:-1], document)[place[-1]] = value
    assert any(fault in each for each in check_audit(document))


def test_a_cover_cannot_speak_for_more_rows_than_the_neighbourhood_allows():
    document = deepcopy(stored())
    document["proof"]["covers"].append({**document["proof"]["covers"][0], "size": 5})
    document["points"][1]["survives"] = 5
    assert check_audit(document)
