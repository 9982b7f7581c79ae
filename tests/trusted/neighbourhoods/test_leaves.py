"""Whatever a leaf holds, its bounds hold the certified minimizers."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import verify
from tests.tiers import slow_except
from tests.trusted.neighbourhoods.small import AT, members, problem, proposer
from verify.auditing.proposals import Proposer
from verify.floats import reproducible_floats
from verify.solve.batched import hints
from verify.solve.batched.multipliers import lagrangians
from verify.trusted.neighbourhoods.change import DROP, Part
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.neighbourhoods.packing import packed, unpacked

CASES = {
    "gap": ("gap", {"loss": "hinge"}, {"drop": 1}),
    "gap of flips": ("gap", {"loss": "squared-hinge", "intercept": False}, {"flip": 1}),
    "box": ("box", {}, {"drop": 2}),
    "box of flips": ("box", {"kernel": "linear", "C": "1/20", "rows": 20}, {"drop": 1, "flip": 1}),
    "box in pieces": ("box", {"loss": "huber:alpha=1", "C": None, "lam": 1, "intercept": False}, {"drop": 2}),
    "ellipsoid": ("ellipsoid", {"kernel": "linear", "C": "1/30", "intercept": False}, {"drop": 3}),
    "ellipsoid in pieces": (
        "ellipsoid",
        {"kernel": "linear", "loss": "squared-hinge", "C": "1/50", "rows": 20},
        {"drop": 1},
    ),
    "lagrangian": ("lagrangian", {"loss": "hinge", "C": 4}, {"drop": 2}),
    "lagrangian, no intercept": ("lagrangian", {"loss": "pinball:tau=0.3", "C": 4, "intercept": False}, {"drop": 2}),
}


@pytest.fixture(autouse=True)
def _as_in_an_audit():
    with reproducible_floats():
        yield


@cache
def honest(name):
    """The proposer, the whole neighbourhood, and a leaf for it."""
    kind, setting, change = CASES[name]
    own = proposer(problem(**setting), **change)
    whole, solver = own.change.whole(3), own.solver
    if kind == "gap":
        return own, whole, own.bounded([whole], [solver.fitted])[0].node["leaves"][0][0]
    if kind == "lagrangian":
        limit = solver.predictions(solver.fitted)[0, 0] - 1.5
        return own, whole, {kind: next(lagrangians(solver, whole, solver.fitted, 0, 0, limit))}
    return (
        own,
        whole,
        {kind: getattr(hints, kind)(solver, whole, own.leaves.kernels.fitted, solver.fitted, 0, lambda: None)},
    )


def enclose(own: Proposer, part, leaf):
    leaves = Leaves(own.neighbourhood, own.leaves._certify, slack=False)
    return leaves.enclose([part], [{"leaves": [[leaf]]}], np.arange(len(AT)))[0, 0]


def edited(leaf, key, change):
    ((kind, stored),) = leaf.items()
    if kind == "gap":
        return {kind: packed(change(unpacked(stored).copy()))}
    return {kind: {**stored, key: packed(change(unpacked(stored[key]).copy()))}}


@pytest.mark.parametrize("name", slow_except(CASES))
def test_honest_and_spoilt_leaves_hold_every_certified_refit(name):
    (own, whole, leaf), fitted, rng = honest(name), problem(**CASES[name][1]), np.random.default_rng(0)
    truths = []
    for moves in map(dict, members(own.change, whole)):
        rows = [row for row in range(len(fitted.y)) if moves.get(row) != DROP]
        refit = fitted.replace(
            x=[fitted.x[row] for row in rows], y=[fitted.y[row] * (-1 if row in moves else 1) for row in rows]
        )
        truths.append([each.lower for each in verify.minimize(refit, 18).enclose(AT)])

    def spoil(numbers):
        """By a few bits only, and keeping the sum, so that an intercept's condition can still hold."""
        if len(numbers) > 1:
            i, j = rng.choice(len(numbers), 2, replace=False)
            numbers[[i, j]] += np.array([1, -1]) * 2.0 ** -rng.integers(2, 12)
        return numbers * rng.choice([1, 1, 1, 0.5, 1.25])

    (stored,) = leaf.values()
    keys = (
        [key for key in stored if isinstance(stored[key], str) and key != "basis"]
        if isinstance(stored, dict)
        else [None]
    )
    found = [enclose(own, whole, each) for each in (leaf, *(edited(leaf, rng.choice(keys), spoil) for _ in range(60)))]
    assert np.isfinite(found[0].lower[0])
    for low, high in found:
        assert ((low <= np.array(truths) + Fraction(1, 10**17)) & (np.array(truths) <= high)).all()


def unbalanced(numbers):
    numbers[np.abs(numbers[:12]).argmax()] *= 1 - 2.0**-50
    return numbers


@pytest.mark.parametrize(
    ("name", "key", "change"),
    [
        ("gap", None, unbalanced),
        ("gap", None, lambda a: 2 * a),
        ("box", "fit", unbalanced),
        ("box", "ends", lambda ends: 0.9 * ends),
        ("ellipsoid", "radius", lambda radius: 0.9 * radius),
        ("ellipsoid", "basis", lambda basis: 1.5 * basis),
        ("lagrangian", "fit", unbalanced),
        ("lagrangian", "shares", lambda shares: 30 * shares),
    ],
)
def test_a_leaf_whose_condition_fails_proves_nothing(name, key, change):
    own, whole, leaf = honest(name)
    assert np.isfinite(enclose(own, whole, leaf).lower[0])
    assert np.isinf(enclose(own, whole, edited(leaf, key, change)).lower).all()


def test_a_leaf_is_refused_where_its_argument_does_not_apply():
    (smooth, _, box), (linear, rest, ellipsoid), (kinked, whole, dual) = map(honest, ("box", "ellipsoid", "lagrangian"))
    for own, part, leaf, cause in [
        (kinked, whole, box, "without kinks"),
        (smooth, whole._replace(width=(Fraction(2), Fraction(3))), box, "one width"),
        (smooth, whole, ellipsoid, "linear model"),
        (linear, rest, edited(ellipsoid, "basis", np.ones_like), "triangular"),
        (kinked, whole._replace(flips=1, may_flip=1), dual, "dropped"),
        (kinked, whole._replace(width=(Fraction(3),) * 2), dual, "fitted width"),
    ]:
        with pytest.raises(ValueError, match=cause):
            enclose(own, part, leaf)


def test_a_cell_of_gamma_must_hold_every_value_that_the_rows_can_give():
    own = proposer(problem("hinge"), lambda model: model._replace(gamma_scale=True), drop=1)
    whole = own.change.whole(1)
    ((leaf,),) = own._stretched(whole, own.kernels.scaled([whole], [{}])[0], own.solver.fitted)
    assert np.isfinite(enclose(own, whole, leaf).size).all()
    for factors in ([1.001, 1], [1, 0.999]):
        assert np.isinf(enclose(own, whole, edited(leaf, "ends", np.array(factors).__mul__)).size).all()


def test_a_reference_serves_its_own_problem_alone():
    own, dropped = honest("box")[0], Part(moves=((0, DROP),))
    (leaf,) = own._reference(dropped, 0, own.leaves.kernels.fitted)
    low, high = enclose(own, dropped, leaf)
    assert (high - low).max() < 1e-14
    with pytest.raises(ValueError, match="another problem"):
        enclose(own, Part(moves=((1, DROP),)), leaf)


def test_a_step_that_we_cannot_see_leaves_a_changed_part_without_bounds():
    own = proposer(problem(), lambda model: model._replace(refitted=True), drop=1)
    (leaf,) = own.fitted.node["leaves"][0]
    assert np.isfinite(enclose(own, Part(), leaf).size).all()
    for part in (own.change.whole(1), Part(moves=((0, DROP),))):
        assert np.isinf(enclose(own, part, leaf).size).all()
