"""The theorems for rows that moved and for a free intercept. `python -m` on this file tries thousands of cases."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from tests.convex_program import fit
from tests.support import GAUSSIAN, LOSSES, MARGIN_LOSSES, moved_extremes
from verify import Claim, InputError, Problem, Verdict, compare, minimize
from verify.comparison.pairing import pairing_for
from verify.notation.typeset import text
from verify.proofs.sharpness import experiments, sharpness, with_intercept
from verify.suites import Experiment, parse_suite
from verify.theory.catalogue import parts, theorem_named, theorems
from verify.trusted.enclosures.distances import distances_of
from verify.trusted.enclosures.intercept import intercept_shift
from verify.trusted.enclosures.pair import Pair
from verify.trusted.logic.evaluate import enclose
from verify.trusted.numbers.balls import precision

NEWER = [each for each in theorems() if each.id.startswith(("intercept-", "transport-"))]
ONE_BEST_INTERCEPT = ("logistic", "logistic-regression", "squared")


def right_sides(first, second):
    """Without the left sides, which would take most of the time."""
    pair = Pair(first, second, Fraction(2))
    values, found = distances_of(pair, (), 128, pairing_for(pair, (), 128)).values, {}
    with precision(128):
        if first.intercept and values["tv"].upper < Fraction(1, 2):
            shift = intercept_shift(minimize(first, 20).certified, values["lip"], values["tv"])
            values |= {"intercept_shift": shift} if shift else {}
        for each in sorted(NEWER, key=lambda each: each.quantity != "spread"):
            if each.setting.requires <= pair.traits and set(map(str, each.bound.free_symbols)) <= values.keys():
                found[each] = bound = enclose(each.bound, values)
                values |= (
                    {"spread_bound": bound.minimum(values.get("spread_bound", bound))}
                    if each.quantity == "spread"
                    else {}
                )
    return found


def ratios_by_cvxpy(seed, judged):
    """Inputs 0 to 2 have close twins 3 to 5, to which rows move. Others are replaced, and λ and K may change."""
    draw, loss, intercept = random.Random(seed), LOSSES[seed % len(LOSSES)], seed // len(LOSSES) % 2 == 1
    floats = np.random.default_rng(seed)
    base = floats.normal(size=(3, 6)) * floats.choice([0.1, 1], size=(3, 1))
    features = np.vstack([base, base + draw.choice([0.3, 0.02]) * floats.normal(size=(3, 6))])
    others = features + draw.choice([0, 0, 0.01, 0.1]) * floats.normal(size=(6, 6))
    whole = [np.rint(each * 1000).astype(int) for each in (features, others)]
    kernels = [
        {
            "name": "table",
            "matrix": [
                [Fraction(int(v) + 20 * (i == j), 10**6) for j, v in enumerate(row)] for i, row in enumerate(w @ w.T)
            ],
        }
        for w in whole
    ]
    margin, x = loss in MARGIN_LOSSES, [draw.randrange(3) for _ in range(5)]
    y = [1, -1, *(draw.choice([1, -1]) for _ in x[2:])] if margin else [Fraction(draw.randint(-30, 30), 10) for _ in x]
    moved_y = [v if margin else v + Fraction(draw.choice([0, 1, -3]), 100) for v in y]
    moved_y[-1] *= draw.choice([1, -1])
    lam, weights = Fraction(draw.choice(["0.02", "0.3", "3"])), [draw.randint(1, 9) for _ in x]
    if seed % 3 == 0:
        # Little mass changes, so that the intercept can be bounded.
        weights, moved_y = [50 * w for w in weights[:-1]] + weights[-1:], y[:-1] + moved_y[-1:]
    sides = [
        (x, y, weights, kernels[0], lam),
        (
            [i + 3 * draw.randint(0, seed % 3 > 0) for i in x],
            moved_y,
            weights,
            kernels[1],
            lam * Fraction(draw.choice(["1", "1", "0.9", "2"])),
        ),
    ]
    problems = [Problem(a, b, weights=w, kernel=k, lam=s, loss=loss, intercept=intercept) for a, b, w, k, s in sides]
    checks = compare(*problems, digits=20).checks if judged else {}
    assert all(check.verdict not in (Verdict.VIOLATED, Verdict.UNDECIDED) for check in checks.values()), seed
    one, two = (
        fit([[i] for i in (*range(6), *a)], [1] * 6 + b, [0] * 6 + w, loss, k, s, intercept=intercept)
        for a, b, w, k, s in sides
    )
    gaps, gram = (one.values - two.values)[:6], np.array(kernels[0]["matrix"], float)
    of_f = gaps - (one.intercept - two.intercept)
    left = {"spread": np.ptp(gaps), "rkhs": np.linalg.norm(np.linalg.solve(np.linalg.cholesky(gram), of_f))}
    left |= {"sup": abs(gaps).max()} if not intercept or loss in ONE_BEST_INTERCEPT else {}
    right = right_sides(*problems)
    return {t.id: (left[t.quantity] - 1e-4) / (float(right[t].upper) + 1e-30) for t in right if t.quantity in left}


def tried(seeds, judged=True):
    found = [ratios_by_cvxpy(seed, judged) for seed in seeds]
    counts = Counter(name for ratios in found for name in ratios)
    return {name: (count, max(ratios.get(name, 0) for ratios in found)) for name, count in counts.items()}


@pytest.mark.slow
def test_each_holds_for_the_minimizers_of_another_solver():
    found = tried(range(48))
    assert found.keys() == {each.id for each in NEWER}
    assert max(ratio for _, ratio in found.values()) <= 1


def refutes_nine_tenths(theorem, experiment, term, symbol=None):
    """The term is made 10% smaller, or only `symbol` in it."""
    part = parts(theorem)[term]
    smaller = (
        9 * part / 10 if symbol is None else part.subs({s: 9 * s / 10 for s in part.free_symbols if s.name == symbol})
    )
    claim = Claim("smaller", theorem.quantity, text(theorem.bound - part + smaller).replace("spread_bound", "spread"))
    return compare(experiment.first, experiment.second, claims=[claim], digits=20).checks["smaller"].verdict


@pytest.mark.slow
@pytest.mark.parametrize("theorem", NEWER, ids=lambda theorem: theorem.id)
def test_a_term_made_a_tenth_smaller_is_refuted(theorem):
    by_name = {each.name: each for each in experiments()}
    for term, known in sharpness(theorem).items():
        assert refutes_nine_tenths(theorem, by_name[known.experiments[0]], term) is Verdict.VIOLATED, term


@pytest.mark.slow
@pytest.mark.parametrize(("loss", "symbol"), moved_extremes())
def test_so_is_each_move_that_counts_a_tenth_less(loss, symbol):
    experiment = Experiment("", *moved_extremes()[loss, symbol])
    for name, case in ((f"transport-{loss}", experiment), (f"transport-{loss}-spread", with_intercept(experiment))):
        assert refutes_nine_tenths(theorem_named(name), case, "P", symbol) is Verdict.VIOLATED, name


def rows(count, seed=0):
    draw = random.Random(seed)
    x = [[Fraction(draw.randrange(10**9), 10**9) * 3 for _ in range(2)] for _ in range(count)]
    return x, [1 if a + b + draw.gauss(0, 1) > 3 else -1 for a, b in x]


def rounded(x, places):
    return [[round(value, places) for value in row] for row in x]


def symbols_of(first, second):
    return {name: float(value) for name, value in compare(first, second, digits=20).symbols.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("loss", "name", "factor"), [("logistic", "smooth", 10), ("hinge", "lipschitz", 10**0.5)])
def test_the_bound_falls_with_each_decimal(loss, name, factor):
    x, y = rows(40)
    first = Problem(x, y, loss=loss, kernel=GAUSSIAN, lam="0.05")
    checks = [compare(first, first.replace(x=rounded(x, places)), digits=20).checks for places in (2, 3, 4, 5)]
    bounds = [float(each[f"transport-{name}-sup"].rhs) for each in checks]
    assert [a / b for a, b in pairwise(bounds)] == pytest.approx([factor] * 3, rel=0.25)


def test_shuffled_rows_are_paired_by_transport_and_a_replaced_one_by_tv():
    x, y = rows(12)
    first, moved = Problem(x, y, loss="logistic", kernel="gaussian:width=1", lam="0.01"), rounded(x, 4)
    found = symbols_of(first, first.replace(x=[*moved[:0:-1], [9, 9]], y=[*y[:0:-1], y[0]]))
    moves = [math.sqrt(2 - 2 * math.exp(-(math.dist(a, b) ** 2))) for a, b in zip(x[1:], moved[1:], strict=True)]
    expected = [2 / 12, sum(moves) / 12, math.hypot(*moves) / math.sqrt(12), 0]
    assert [found[name] for name in ("unpaired", "move_x", "move_x_rms", "move_y")] == pytest.approx(expected, rel=1e-6)


def test_one_row_may_move_to_several():
    first = Problem([0, 5], [1, 2], loss="huber:alpha=1", kernel=GAUSSIAN, lam=1)
    found = symbols_of(first, first.replace(x=[5, 0, 0], y=[2, "1.001", "0.998"], weights=[3, 2, 1]))
    assert (found["unpaired"], found["move_y"]) == pytest.approx((0, 0.001 / 3 + 0.002 / 6))


def test_a_move_that_gains_nothing_is_not_paired():
    first = Problem([0, 1, 2], [1, 2, 0], loss="pinball:tau=0.5", kernel=GAUSSIAN, lam=1)
    checks = compare(first, first.replace(y=[1, 2, 50]), digits=20).checks
    assert float(checks["transport-lipschitz"].rhs) == pytest.approx(float(checks["rkhs"].rhs))


@pytest.mark.parametrize(
    ("pairing", "message"),
    [
        ([(0, 0, "2/3")], "more from row 0"),
        ([(0, 0, "1/2"), (1, 0, "1/9")], "more from row 0"),
        ([(2, 0, "1/9")], "row 2"),
        ([(0, 0, "-1/9")], "row 0"),
        ([(0, 1, "1/2")], "different labels"),
    ],
)
def test_what_is_no_pairing_is_refused(pairing, message):
    first = Problem([0, 1], [1, -1], loss="hinge", kernel=GAUSSIAN, lam=1)
    with pytest.raises(InputError, match=message):
        distances_of(Pair(first, first, Fraction(2)), (), 64, tuple((i, j, Fraction(m)) for i, j, m in pairing))


@pytest.mark.parametrize(
    ("kernel", "box", "lower", "upper"),
    [
        ("gaussian:width=1", None, 2, 2),
        ("gaussian:width=1", [0, 1], 2 - 2 / math.e, 2 - 2 / math.e),
        ("linear", [0, 1], 1, 4),
        ({"name": "table", "matrix": [[4, 1], [1, 1]]}, None, 3, 3),
    ],
)
def test_the_square_of_the_diameter(kernel, box, lower, upper):
    first = Problem([0, 1], [1, -1], loss="logistic", kernel=kernel, box=box, lam=1, intercept=True)
    found = compare(first, first.replace(lam=2), digits=20).symbols["diameter"]
    assert (float(found.lower**2), float(found.upper**2)) == pytest.approx((lower, upper))


def test_the_squared_loss_has_the_curvature_two_and_its_slopes_are_cut_off():
    first = Problem([0, 1, 2], [1, 3, 2], loss="squared", kernel=GAUSSIAN, lam=1, intercept=True)
    found = symbols_of(first, first.replace(weights=[10, 10, 11]))
    assert found["intercept_shift"] == pytest.approx(found["lip"] * found["tv"] / 2, rel=1e-6)
    # lip is small for both problems, and says nothing of the distance between their targets.
    far = compare(first, first.replace(y=[1001, 1003, 1002]), digits=20).checks["intercept-sup"]
    assert (far.verdict, "smaller tv" in far.reason) == (Verdict.NOT_APPLICABLE, True)


UNUSUAL = {
    "a rough diameter": {"kernel": "polynomial:degree=2,constant=1", "box": [-1, 3]},
    "one feature vector": {"kernel": "constant"},
    "noise": {"noise": "cauchy:scale=1"},
    "weights in floats": {"weights": [0.1, 0.7, 1e-30]},
    "a row of weight 0": {"weights": [1, 0, 1]},
    "huge targets": {"y": ["1e200", "-1e200", 0]},
    "an offset": {"offset": 7, "loss": "squared"},
}


@pytest.mark.slow
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("keys", UNUSUAL.values(), ids=UNUSUAL)
def test_unusual_problems_are_decided(keys, intercept):
    usual = {"y": [1, 3, 2], "loss": "huber:alpha=1", "kernel": GAUSSIAN, "lam": "0.1"}
    first = Problem([0, 1, 2], intercept=intercept, **usual | keys)
    found = compare(first, first.replace(x=["0.001", 1, "1.999"], lam="0.11"), digits=20)
    assert {check.verdict for check in found.checks.values()}.isdisjoint([Verdict.VIOLATED, Verdict.UNDECIDED])
    assert found.symbols["unpaired"].upper < 1e-6


SUITE = """[[experiment]]
name = "own-widths"
loss = "logistic"
[experiment.first]
data = { x = [[0, 0], [1, 10], [3, 50], [4, 20]], y = [1, -1, 1, -1] }
lambda = 1
kernel = "gaussian:width=median"
[experiment.second]
data = { %s }
"""


def test_each_sample_gives_its_own_scaling_and_width():
    (experiment,) = parse_suite(SUITE % "drop = { rows = 1 }", None, "a.toml").experiments
    for problem in (experiment.first, experiment.second):
        x = np.array(problem.measure.x, float)
        z = x / x.std(0)
        median = np.median([math.dist(a, b) for i, a in enumerate(z) for b in z[:i]])
        assert list(map(float, problem.kernel.spec()["width"])) == pytest.approx(median * x.std(0), rel=1e-4)
    assert experiment.changes == ["P", "K"]
    with pytest.raises(InputError, match="two different rows"):
        parse_suite(SUITE % "drop = { rows = 3 }", None, "a.toml")


def test_a_suite_rounds_features_and_keeps_labels():
    (experiment,) = parse_suite(
        SUITE % "x = [[0.26, 0], [1, 1], [2, 2], [3, 3]], round = 1", None, "a.toml"
    ).experiments
    assert (experiment.second.measure.x[0], experiment.second.measure.y) == ((Fraction("0.3"), 0), (1, -1, 1, -1))
    with pytest.raises(InputError, match="round"):
        parse_suite(SUITE % "round = 1001", None, "a.toml")


if __name__ == "__main__":
    for name, (count, ratio) in sorted(tried(range(6400), judged=False).items()):
        print(f"{name}: {count} cases, largest ratio {ratio:.3f}")
