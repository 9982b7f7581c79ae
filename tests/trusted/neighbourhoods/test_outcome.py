from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reachable import writable_parts
from tests.trusted.neighbourhoods.small import AT, problem, proposer
from verify.auditing.request import model_of
from verify.floats import reproducible_floats
from verify.trusted.neighbourhoods.change import DROP, Part
from verify.trusted.neighbourhoods.cover import Range
from verify.trusted.neighbourhoods.model import Column, Scaling
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.outcome import Outcome
from verify.trusted.neighbourhoods.target import Classes, Demand
from verify.trusted.numbers.float_bounds import Bounds


@pytest.fixture(autouse=True)
def _as_in_an_audit():
    with reproducible_floats():
        yield


def ranges(own, parts):
    return [each.range for each in own.bounded(parts, [own.solver.fitted] * len(parts))]


def test_a_range_comes_only_from_all_parts_of_a_split():
    own, other = proposer(problem(), drop=1), proposer(problem(seed=1), drop=1)
    whole, split = own.change.whole(1), {"moves": [[0, DROP], [1, DROP]]}
    (root,), children = ranges(own, [whole]), ranges(own, own.change.split(whole, split))
    assert (root.refined(split, children).quantity.size <= root.quantity.size).all()
    for wrong in (children[:-1], children[::-1], ranges(other, own.change.split(whole, split))):
        with pytest.raises(ValueError, match="not those of the split"):
            root.refined(split, wrong)
    with pytest.raises(ValueError, match="another part"):
        root.both(children[0])
    with pytest.raises(TypeError):
        Range()


def test_siblings_in_one_batch_cannot_make_up_for_each_others_children():
    own, split = proposer(problem("hinge"), drop=2), {"moves": [[5, DROP]]}
    parts = own.change.split(own.change.whole(2), {"moves": [[0, DROP]]})

    def proved(*counts):
        return own.question.proved(parts, [{**split, "children": [{}] * k} for k in counts], own.question.points)

    assert own.question.gathers
    assert [found.part for found in proved(2, 2)] == parts
    with pytest.raises(ValueError, match="other children than its split"):
        proved(1, 3)


def test_two_bounds_that_contradict_each_other_are_an_internal_error():
    fitted = proposer(problem(), drop=1).fitted.range
    with pytest.raises(AssertionError, match="do not meet"):
        fitted._with(quantity=fitted.quantity + 1).both(fitted)


def with_output(model, **fields):
    return model._replace(outputs=(model.outputs[0]._replace(**fields),))


@pytest.mark.parametrize(
    ("changed", "changes"),
    [
        (lambda model: model._replace(weights=-model.weights), {}),
        (lambda model: model._replace(weights=model.weights[1:]), {}),
        (lambda model: model._replace(labels=model.labels + 1), {}),
        (lambda model: model._replace(penalised=False), {}),
        (lambda model: model._replace(functionals=True), {}),
        (lambda model: model._replace(scaling=Scaling((Column(),))), {}),
        (lambda model: with_output(model, C=-1), {}),
        (lambda model: with_output(model, factors=(1, -1)), {}),
        (lambda model: with_output(model, y_by_class=(-1, 2)), {}),
        (lambda model: with_output(model, y_by_class=(-1, 0)), {}),
        (lambda model: with_output(model, y_by_class=None, y=model.weights), {}),
        (lambda model: model, {"drop": 12}),
        (lambda model: model, {"tau": (2, 3)}),
        (lambda model: model, {"groups": 2 * np.arange(12)}),
        (lambda model: model, {"groups": np.arange(12), "flip": 1}),
    ],
)
def test_a_neighbourhood_refuses_what_its_bounds_do_not_cover(changed, changes):
    with pytest.raises(ValueError, match="do not fit together"):
        Neighbourhood(changed(model_of(problem(), AT)[0]), **changes)


@pytest.mark.parametrize(("rule", "signs"), [("largest", (-1, 1)), ("votes", (1, 1))])
def test_a_rule_refuses_outputs_of_another_kind(rule, signs):
    model = with_output(model_of(problem(), AT)[0], y_by_class=signs)
    with pytest.raises(ValueError, match="do not fit the rule"):
        Classes.of(Demand(rule), model, Bounds.of(np.ones((1, 2))))


def test_an_outcome_takes_only_covers_and_members_of_its_neighbourhood():
    own = proposer(problem(), drop=2)
    whole, smaller, one, three = ranges(
        own,
        [
            own.change.whole(2),
            own.change.whole(1),
            Part(moves=((0, DROP),)),
            Part(moves=tuple((k, DROP) for k in range(3))),
        ],
    )
    fitted, foreign = own.fitted.range, proposer(problem(seed=1), drop=2).fitted.range
    assert len(Outcome({2: whole}, [fitted, one]).status(2)) == 2
    for covers, members in [
        ({2: smaller}, [fitted]),
        ({1: smaller}, [fitted]),
        ({2: whole}, [one]),
        ({2: whole}, [fitted, three]),
        ({2: whole}, [fitted, foreign]),
    ]:
        with pytest.raises(ValueError, match=r"neighbourhood|questions"):
            Outcome(covers, members)
    with pytest.raises(AssertionError, match="outside the range"):
        Outcome({2: whole._with(quantity=fitted.quantity)}, [fitted, one])


def test_a_point_at_which_the_given_fit_is_off_is_never_stable():
    fitted = proposer(problem(), drop=1).solver.predictions(proposer(problem(), drop=1).solver.fitted)
    own = proposer(problem(), drop=1, tolerance=50, given=fitted + np.array([0, 51]))
    assert Outcome({1: ranges(own, [own.change.whole(1)])[0]}, [own.fitted.range]).status(1) == ["stable", "undecided"]


@pytest.mark.parametrize("kernel", ["linear", "gaussian:width=2"])
def test_nothing_that_a_verdict_reads_can_be_written_to(kernel):
    scaled = Scaling((Column("mean", "deviation"),) * 2)
    own = proposer(problem(kernel=kernel), lambda model: model._replace(scaling=scaled), drop=1)
    outcome = Outcome({1: ranges(own, [own.change.whole(1)])[0]}, [own.fitted.range])
    assert writable_parts((outcome, own.leaves.kernels.whole(own.leaves.kernels.fitted, None))) == []


PAIRS = np.array([np.eye(4, dtype=int)[i] - np.eye(4, dtype=int)[j] for i, j in combinations(range(4), 2)])


@given(st.integers(0, 10**6), st.sampled_from(["largest", "votes", "confident-votes"]))
def test_a_sure_winner_wins_for_all_outputs_within_the_bounds(seed, rule):
    rng, signs = np.random.default_rng(seed), 2 * np.eye(4, dtype=int) - 1 if rule == "largest" else PAIRS
    centres, radii = rng.normal(size=(len(signs), 30)), rng.choice([0, 0.3], 30)
    winners = Classes(rule, signs, np.zeros(0, int)).winners(Bounds(centres - radii, centres + radii))
    assert (winners[radii == 0] >= 0).all()
    for outputs in centres + radii * rng.uniform(-1, 1, (20, *centres.shape)):
        votes, confidence = (signs[..., None] * outputs[:, None] > 0).sum(0), signs.T @ outputs
        scores = {
            "largest": outputs,
            "votes": votes,
            "confident-votes": votes + confidence / (3 * (abs(confidence) + 1)),
        }
        assert ((winners < 0) | (winners == scores[rule].argmax(0))).all()
