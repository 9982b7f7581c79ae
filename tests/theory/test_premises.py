"""No machine proves the premises, so each is measured on solved problems, and so is a wrong variant of each."""

from fractions import Fraction
from functools import cache
from itertools import cycle
from operator import mul

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Le, Rational

from tests.support import GAUSSIAN, KERNELS, LOSSES, MARGIN_LOSSES, moved_extremes, random_problem
from tests.theory.measured import BITS, World, minus
from verify import Interval, Problem
from verify.comparison.pairing import pairing_for
from verify.proofs.sharpness import experiments as sharp_experiments
from verify.proofs.sharpness import with_intercept
from verify.suites import Experiment
from verify.theory.catalogue import theorems as every_theorem
from verify.theory.scalars import scalars_of
from verify.theory.settings import LOCALIZED, PAIRWISE
from verify.trusted.enclosures.pair import Pair
from verify.trusted.logic.evaluate import enclose, holds
from verify.trusted.logic.symbols import SYMBOLS
from verify.trusted.numbers.balls import precision

# Many premises are equalities on some problems, and balls cannot confirm an equality.
SLACK = Fraction(1, 10**18)


def theorems():
    """Those on two SVMs. tests/suites/test_regions.py measures the premises on regions."""
    return [theorem for theorem in every_theorem() if theorem.setting != LOCALIZED]


def kind(theorem):
    """A premise that settings share says something else in each."""
    return "pairwise" if theorem.setting == PAIRWISE else "intercept" if theorem.setting.centred else "pointwise"


PREMISES = {
    (kind(theorem), premise): f"{theorem.id}-{premise.name}"
    for theorem in reversed(theorems())
    for premise in theorem.fact.premises
    if premise.axioms
}
OWN_LOSS = {
    "name": "pieces",
    "argument": "residual",
    "pieces": [{"until": 0, "value": "-2*z"}, {"until": 1, "value": "z**2/2"}, {"value": "z - 1/2"}],
}


def mode(loss):
    return "ranking" if loss in MARGIN_LOSSES else "difference"


def three_changes(loss, kernel, seed, lam, **others):
    first = random_problem(loss, kernel, seed=seed, rows=4, lam="0.05", **others)
    rows = first.measure
    moved = {"x": [*rows.x, rows.x[0]], "y": [*rows.y, -rows.y[0]], "weights": [2, 0, 3, 2, 1]}
    changed = {"name": "gaussian", "width": "1.2"} if kernel == GAUSSIAN else GAUSSIAN
    return first, first.replace(lam=lam, kernel=changed, **moved)


def dot_products(features):
    return {"name": "table", "matrix": [[sum(map(mul, a, b)) for b in features] for a in features]}


def kernel_change(loss, rows, first, second, lam, **others):
    problem = Problem(list(rows), list(rows.values()), loss=loss, lam=lam, kernel=dot_products(first), **others)
    return problem, problem.replace(kernel=dot_products(second))


def extremes():
    """Problems on which the premises that no sharp case strains are equalities."""
    absolute, pairs = "epsilon-insensitive:epsilon=0", {"pairwise": "difference"}
    # Every residual stays where Huber's loss is a parabola.
    yield *kernel_change("huber:alpha=1", {0: "0.1"}, [[1]], [[2]], 1), 2
    yield *kernel_change("huber:alpha=1", {0: "0.1", 1: "-0.1"}, [[1], [-1]], [[2], [-2]], 1, **pairs), 2
    # One slope jumps from end to end of its range, and the kernels differ only between it and the other.
    yield *kernel_change(absolute, {0: 0, 1: 100}, [[1, 1], [0, 3]], [[1, -1], [0, 3]], 1), 1
    # The outer residuals overtake the inner ones, so each point has an extreme rank under one kernel or the other.
    targets = {0: -10, 1: "-9.9", 2: "9.9", 3: 10}
    yield *kernel_change(absolute, targets, [[-1], [0], [0], [1]], [[1]] * 4, "0.1", **pairs), 2
    first = random_problem("huber:alpha=1", rows=2, **pairs)
    yield first, first.replace(y=[7, 8]), 2
    # One of four rows is dropped at the same C, and every slope is at its limit or none is.
    for y in ([100, 100, 100, -100], ["0.5", 0, "0.2", "-0.1"]):
        first = Problem([0, 0, 0, 0], y, loss="huber:alpha=1", kernel=GAUSSIAN, C="1/3")
        yield first, first.replace(x=[0, 0, 0], y=y[:3]), 2


def experiments():
    kernels, lams = cycle(KERNELS), cycle(["0.08", "0.03", "0.02", "0.07"])
    for seed, loss in enumerate(LOSSES):
        yield *three_changes(loss, next(kernels), seed, next(lams)), 1 + seed % 3
        yield *three_changes(loss, next(kernels), seed, next(lams), pairwise=mode(loss)), 2
        for intercept in (False, True):
            first = random_problem(loss, GAUSSIAN, seed=seed, rows=4, lam="0.05", intercept=intercept)
            x = [[v + Fraction(i, 999) for v in row] for i, row in enumerate(first.measure.x)]
            y = [v + Fraction(loss not in MARGIN_LOSSES, 500) for v in first.measure.y]
            yield first, first.replace(x=x, y=y, weights=[9, 9, 9, 8], lam=next(lams), kernel="gaussian:width=1.2"), 2
    yield *three_changes("hinge", GAUSSIAN, 1, "0.01", offset="0.3"), 8
    yield *three_changes("pinball:tau=0.3", GAUSSIAN, 2, "0.1", noise="cauchy:scale=0.5"), 2
    yield *three_changes("huber:alpha=0.7", GAUSSIAN, 3, "0.04", noise="normal:scale=1"), 2
    yield *three_changes(OWN_LOSS, GAUSSIAN, 4, "0.06"), 2
    # The sharp cases make most premises equalities, and so refute their wrong variants.
    for each in sharp_experiments():
        yield each.first, each.second, int(each.p)
    for first, second, p in (*extremes(), *((*pair, 2) for pair in moved_extremes().values())):
        yield first, second, p
        if first.space.size and not first.pairwise:
            mirrored = with_intercept(Experiment("", first, second))
            yield mirrored.first, mirrored.second, p


def measurements(first, second, p):
    """For each theorem of the problems' kind: the values of its symbols, as far as they have any."""
    with precision(BITS):
        world = World(first, second, p, pairing_for(Pair(first, second, Fraction(p)), (), BITS))
        common, on_leg = world.off_legs(), cache(world.on_leg)
        found = []
        for theorem in theorems():
            if theorem.fact.requires <= Pair(first, second, Fraction(p)).traits:
                values = common | {s.name: on_leg(s.leg)[s.kind] for s in scalars_of(theorem.steps) if s.leg}
                symbols = set().union(*(step.statement.free_symbols for step in theorem.steps))
                symbols |= set(SYMBOLS.values())
                known = {s: values.get(str(s)) for s in symbols}
                found.append((theorem, {s: Interval.around(value) for s, value in known.items() if value is not None}))
        for corner in world.corners.values():
            assert all(abs(Interval.around(gap)).upper <= SLACK for gap in minus(corner.values, corner.represented))
        return found


@pytest.fixture(scope="module")
def all_measurements():
    return [pair for experiment in experiments() for pair in measurements(*experiment)]


def excesses(premise, statement, measured):
    """By how much the smaller side exceeds the larger, wherever the premise applies."""
    with precision(BITS):
        return [
            enclose(statement.lts, values) - enclose(statement.gts, values)
            for theorem, values in measured
            if premise in theorem.fact.premises
            and statement.free_symbols <= set(values)
            and all(need.condition is None or holds(need.condition, values) for need in premise.needs)
        ]


@pytest.mark.slow
@pytest.mark.parametrize("key", PREMISES, ids=list(PREMISES.values()))
def test_a_premise_holds_and_a_wrong_variant_does_not(key, all_measurements):
    _, premise = key
    measured = [(theorem, values) for theorem, values in all_measurements if kind(theorem) == key[0]]
    found = excesses(premise, premise.statement, measured)
    assert found
    assert max(excess.upper for excess in found) <= SLACK
    smaller, larger = premise.statement.lts, premise.statement.gts
    wrong = Le(larger, smaller) if smaller == 0 else Le(smaller, Rational(9, 10) * larger)
    assert max(excess.lower for excess in excesses(premise, wrong, measured)) > SLACK


VECTORS = st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=3, max_size=3).filter(
    lambda rows: any(map(any, rows))
)
WEIGHTS = st.lists(st.integers(0, 3), min_size=4, max_size=4).filter(any)
LAMBDAS = st.sampled_from(["0.01", "0.3", 2, 20])


@settings(max_examples=8)
@given(st.sampled_from(LOSSES), st.booleans(), *[st.tuples(each, each) for each in (VECTORS, WEIGHTS, LAMBDAS)])
def test_the_premises_hold_on_singular_tables(loss, pairwise, features, weights, lams):
    y = [1, -1, -1, 1] if loss in MARGIN_LOSSES else [2, -1, 0, 2]
    first, second = (
        Problem(
            [0, 0, 1, 2],
            y,
            weights=weights[side],
            loss=loss,
            kernel=dot_products(rows),
            lam=lams[side],
            pairwise=mode(loss) if pairwise else None,
        )
        for side, rows in enumerate(features)
    )
    measured = measurements(first, second, 2)
    for _, premise in PREMISES:
        assert all(excess.upper <= SLACK for excess in excesses(premise, premise.statement, measured)), premise.name
