from fractions import Fraction

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import verify
from verify import InputError, Problem
from verify.check.audit import check_audit
from verify.schema_audit import parse_audit

X, Y = [[-2], [-1], [-0.5], [0.5], [1], [2]], [-1, -1, -1, 1, 1, 1]
CLASSIFIER = Problem(X, Y, loss="hinge", kernel="gaussian:width=1", C=1, intercept=True)
REGRESSOR = CLASSIFIER.replace(loss="squared")


def test_a_mean_moves_as_its_closed_form_says():
    """With a constant kernel the fit is 2CΣy/(1 + 2Cn): 20/9 for all rows, and from 4/7 to 20/7 for any three."""
    problem = Problem([[0], [1], [2], [3]], [0, 1, 1, 8], loss="squared", kernel="constant:value=1", C=1)
    (point,) = verify.audit(problem, [[5]], drop=1, tolerance=1).points
    assert point["status"] == "fragile"
    assert point["witness"].keys() == {"drop", "flip", "value"}
    assert point["witness"]["drop"] == [3]
    for key, low, high in (("value", "20/9", "20/9"), ("range", "4/7", "20/7")):
        ends = list(map(Fraction, point[key]))
        assert Fraction(low) - Fraction(1, 10**5) < ends[0] <= Fraction(low)
        assert Fraction(high) <= ends[1] < Fraction(high) + Fraction(1, 10**5)
    assert Fraction(4, 7) <= Fraction(point["reached"][0]) < Fraction(point["reached"][1]) <= Fraction(20, 7)
    assert verify.audit(problem, [[5]], drop=1, tolerance="1.66").status == ["stable"]
    assert verify.audit(problem, [[5]], drop=1, tolerance="1.65").status == ["fragile"]


def test_under_lambda_the_weights_are_scaled_again():
    """The fit is mean/(1 + λ), which no dropped row changes here. Under C it would fall."""
    problem = Problem([[0], [1], [2]], [1, 1, 1], loss="squared", kernel="constant:value=1", lam=1)
    assert verify.audit(problem, [[0]], drop=2, tolerance="1e-3").status == ["stable"]
    assert verify.audit(problem.replace(C="1/6"), [[0]], drop=2, tolerance="1e-3").status == ["fragile"]


def test_a_prediction_of_exactly_zero_is_undecided_whatever_the_budget():
    audit = verify.audit(CLASSIFIER, [[0]], C=(0.5, 2))
    assert audit.status == ["undecided"]
    assert "would not help" in str(audit)


def test_a_neighbourhood_too_large_to_finish_ends_within_its_budget():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 2))
    problem = Problem(x, np.sign(x[:, 0]), loss="hinge", kernel="gaussian:width=2", C=10, intercept=True)
    audit = verify.audit(problem, [[1, 0], [-1, 0]], drop=20, budget=300)
    assert audit.document["refits"]["spent"] <= 300 < audit.document["refits"]["needed"]
    assert "undecided" in audit.status
    assert "too many problems to list" in str(audit)


def test_the_budget_that_is_advised_decides_the_rest():
    at = np.linspace(-1.5, 1.5, 8)[:, None]
    short = verify.audit(CLASSIFIER, at, drop=2, budget=5)
    assert "might decide the rest" in str(short)
    assert "undecided" not in verify.audit(CLASSIFIER, at, drop=2, budget=short.document["refits"]["needed"]).status


@pytest.mark.parametrize("budget", [3, 50, 101])
def test_the_corners_of_cells_stay_within_the_budget(budget):
    audit = verify.audit(CLASSIFIER, [[0.01]], C=(0.5, 2), width=(0.5, 2), budget=budget)
    assert audit.document["refits"]["spent"] <= budget


def test_a_budget_is_cut_so_that_the_proof_stays_within_its_limit(monkeypatch):
    monkeypatch.setattr("verify.trusted.limits.AUDIT_BYTES", 5000)
    refits = verify.audit(CLASSIFIER, [[0.1]], drop=2, budget=10**6).document["refits"]
    assert refits["spent"] <= refits["budget"] < 10


def test_a_kernel_matrix_past_the_limit_is_refused_but_a_linear_model_needs_none(monkeypatch):
    monkeypatch.setattr("verify.trusted.limits.AUDIT_ENTRIES", 6 * 7 - 1)
    with pytest.raises(InputError, match="past the limit of 41 entries"):
        verify.audit(CLASSIFIER, [[2]], drop=1)
    assert verify.audit(CLASSIFIER.replace(loss="logistic", kernel="linear"), [[2]], drop=1).status == ["stable"]


def test_the_share_that_is_stable_falls_as_more_rows_may_go():
    audit = verify.audit(CLASSIFIER, np.linspace(-1.5, 1.5, 30)[:, None], drop=2)
    first, second = audit.document["growth"]
    assert (first["rows"], second["rows"]) == (1, 2)
    assert first["stable"] > second["stable"] == audit.status.count("stable")
    assert sum(len(point["witness"]["drop"]) == 1 for point in audit.points if "witness" in point) == first["fragile"]


def gaussian(left, right):
    return np.exp(-((left - right.T) ** 2))


@pytest.mark.parametrize("kernel", [gaussian, {"name": "formula", "value": "exp(-r**2)"}])
def test_a_kernel_gives_the_same_audit_however_it_is_stated(kernel):
    problem = Problem(X, Y, loss="hinge", kernel=kernel, C=1, intercept=True)
    ours, theirs = (verify.audit(each, [[0.1], [1]], drop=1) for each in (problem, CLASSIFIER))
    assert ours.status == theirs.status == ["fragile", "stable"]
    ranges = (np.array([point["range"] for point in each.points], float) for each in (ours, theirs))
    assert np.allclose(*ranges, atol=1e-4)


def test_an_outlier_is_audited_alike_however_far_it_lies():
    """Beyond 100 the slope of the loss is 1 to 40 digits."""
    problems = (Problem(X, [*Y[:-1], far], loss="logistic-regression", kernel="linear", C=1) for far in (100, 1e5))
    near, far = (verify.audit(each, [[1]], drop=1, tolerance=1).points[0] for each in problems)
    assert near["status"] == far["status"] == "stable"
    assert np.allclose(*(np.array(point["range"], float) for point in (near, far)), atol=1e-3)


def test_a_point_far_away_leaves_the_others_decided():
    assert verify.audit(CLASSIFIER, [[0.1], [1], [1e30]], drop=1).status[:2] == ["fragile", "stable"]


@pytest.mark.parametrize(("kernel", "ends"), [("width=0.1", (0.1, 0.101)), ("sklearn_gamma=2", (0.7, 0.5**0.5))])
def test_a_range_may_end_at_the_fitted_width_as_a_float(kernel, ends):
    assert verify.audit(CLASSIFIER.replace(kernel=f"gaussian:{kernel}"), [[1]], width=ends).status == ["stable"]


def test_a_fit_that_floats_cannot_pin_down_is_named_as_the_cause():
    assert "cannot be pinned down" in str(verify.audit(REGRESSOR, [[1]], drop=1, tolerance="1e-20", budget=0))


def test_a_notebook_shows_a_table():
    audit = verify.audit(CLASSIFIER, [[0.1], [1]], drop=1)
    assert repr(audit) == "Audit(1 stable, 1 fragile, 0 undecided)"
    assert "<th>witness</th>" in audit._repr_html_()
    assert "<td>drop row 3</td>" in audit._repr_html_()


@pytest.mark.parametrize(
    ("problem", "options", "cause"),
    [
        (CLASSIFIER, {}, "name a neighbourhood"),
        (CLASSIFIER, {"drop": 6}, "from 0 to 5"),
        (CLASSIFIER, {"drop": -1}, "not negative"),
        (CLASSIFIER, {"flip": 1.5}, "whole number"),
        (CLASSIFIER, {"drop": 2, "flip": 1}, "can empty a class"),
        (CLASSIFIER, {"C": (2, 0.5)}, "reversed"),
        (CLASSIFIER, {"C": (2, 3)}, "misses the fitted value, 1"),
        (CLASSIFIER, {"C": 2}, "two ends"),
        (CLASSIFIER, {"C": (0, 2)}, "positive"),
        (CLASSIFIER, {"C": (1, 2), "lam": (0.01, 1)}, "not of both"),
        (CLASSIFIER, {"width": (2, 3)}, "misses the fitted value, 1"),
        (CLASSIFIER, {"width": (1, 1e12)}, "past the limit"),
        (CLASSIFIER, {"drop": 1, "budget": -1}, "budget"),
        (CLASSIFIER.replace(kernel="linear"), {"width": (1, 2)}, "has none"),
        (CLASSIFIER.replace(kernel="wendland:width=1,dimension=3,smoothness=1"), {"width": (1, 2)}, "Gaussians"),
        (CLASSIFIER.replace(intercept=False, pairwise="ranking"), {"drop": 1}, "pairwise"),
        (CLASSIFIER.replace(C="1e-70"), {"drop": 1}, "float64"),
        (CLASSIFIER.replace(kernel="gaussian:width=1e-200"), {"drop": 1}, "float64"),
        (CLASSIFIER.replace(kernel="constant:value=1e400"), {"drop": 1}, "float64"),
        (CLASSIFIER.replace(kernel="gaussian:sklearn_gamma=2"), {"width": (1, 2)}, "fitted value, 0.707107"),
        (CLASSIFIER, {"drop": "100%"}, "below 100%"),
        (CLASSIFIER, {"drop": "1%"}, "less than one"),
        (CLASSIFIER, {"drop": 1, "groups": [1, 2]}, "each of the 6 rows"),
        (CLASSIFIER, {"drop": 1, "groups": [1, 1, 1, 2, 2, 3]}, "lies in 1 of the groups"),
        (CLASSIFIER, {"drop": 1, "groups": [1, 2, None, 1, 2, 3]}, "row 2 has none"),
        (CLASSIFIER, {"drop": 1, "y_test": [1, 1]}, "each of the 1 test points"),
        (CLASSIFIER, {"drop": 1, "coefficients": [0]}, "either"),
        (REGRESSOR, {"drop": 1, "tolerance": [1, 2]}, "one for each"),
        (REGRESSOR, {"drop": 1, "tolerance": 1, "threshold": 0}, "not both"),
        (REGRESSOR, {"drop": 1}, "regression needs one"),
        (REGRESSOR, {"flip": 1, "tolerance": 1}, "for regression"),
        (REGRESSOR, {"drop": 1, "tolerance": 0}, "positive"),
    ],
)
def test_bad_input_is_refused_with_its_cause(problem, options, cause):
    with pytest.raises(InputError, match=cause):
        verify.audit(problem, [[0]], **options)


@pytest.mark.parametrize(("at", "cause"), [([[0, 1]], "features"), ([], "at")])
def test_points_must_fit_the_problem(at, cause):
    with pytest.raises(InputError, match=cause):
        verify.audit(CLASSIFIER, at, drop=1)


@pytest.mark.parametrize("intercept", [False, True])
def test_with_many_rows_at_a_kink_each_range_is_that_of_scikit_learns_refits(intercept):
    """So many that the refits share one inverse. Without an intercept the ranges need only be narrow."""
    rng = np.random.default_rng(1)
    x, y, at = rng.normal(size=(50, 4)), rng.normal(size=50), rng.normal(size=(3, 4))
    problem = Problem(x, y, loss="epsilon-insensitive:epsilon=0.1", kernel="gaussian:width=1", C=5, intercept=intercept)
    points = verify.audit(problem, at, drop=1, tolerance=1).points
    ranges, reached = (np.array([point[key] for point in points], float) for key in ("range", "reached"))
    assert reached == pytest.approx(ranges, abs=1e-3)
    if intercept:
        fits = [SVR(C=5, gamma=1, tol=1e-9).fit(np.delete(x, i, 0), np.delete(y, i)).predict(at) for i in range(50)]
        assert ranges == pytest.approx(np.array([np.min(fits, 0), np.max(fits, 0)]).T, abs=1e-3)


@pytest.mark.slow
def test_dual_bounds_prove_what_cannot_be_listed_and_no_refit_leaves_them():
    rng = np.random.default_rng(2)
    x, at = rng.normal(size=(120, 3)), [[1.5, 0, 0], [-1, 0, 0]]
    y = np.sign(x[:, 0])
    audit = verify.audit(
        Problem(x, y, loss="hinge", kernel="gaussian:width=2", C=1, intercept=True), at, drop=4, budget=4000
    )
    assert audit.status == ["stable"] * 2
    assert not check_audit(audit.document)
    near = np.argsort(np.linalg.norm(x[:, None] - np.array(at), axis=2), 0)[:30]
    for i, (low, high) in enumerate(np.array([point["range"] for point in audit.points], float)):
        for rows in (rng.choice(near[:, i], 4, replace=False) for _ in range(200)):
            assert low < SVC(gamma=0.25).fit(np.delete(x, rows, 0), np.delete(y, rows)).decision_function(at)[i] < high


# Least squares on a binary regressor: the coefficient is the difference of two means, 3 − 2.
TRIAL = Problem(
    [[0], [0], [0], [0], [1], [1], [1], [1], [1]],
    [1, 2, 2, 3, 1, 1, 1, 6, 6],
    loss="squared",
    kernel="linear",
    C=10**9,
    intercept=True,
)


def test_it_takes_as_many_rows_to_turn_a_coefficient_as_the_means_say():
    """Without one 6 the means are 9/4 and 2. Without both, or with a 1 of the controls as well, the sign turns."""
    audit = verify.audit(TRIAL, coefficients=[0], drop=3)
    (point,) = audit.points
    assert (point["status"], point["survives"], point["breaks"]) == ("fragile", 1, 2)
    assert "Of 1 coefficient" in str(audit)


def test_whole_groups_are_dropped_together():
    apart, together = (list("aabbccdde"), list("aabbccdee"))
    assert verify.audit(TRIAL, coefficients=0, drop=1, groups=apart).status == ["stable"]
    (point,) = verify.audit(TRIAL, coefficients=0, drop=1, groups=together).points
    assert (point["witness"]["drop"], point["witness"]["groups"], point["breaks"]) == ([7, 8], ["e"], 1)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"threshold": 2.2}, ["fragile", "stable"]),
        ({"threshold": 1.6}, ["stable", "stable"]),
        ({"threshold": 2.3}, ["fragile", "fragile"]),
        ({"tolerance": [0.34, 0.74]}, ["stable", "fragile"]),
        ({"tolerance": "20%"}, ["stable", "fragile"]),
        ({"tolerance": "26%"}, ["stable", "stable"]),
    ],
)
def test_thresholds_and_tolerances_meet_the_means_that_one_row_leaves(options, status):
    """The controls' mean is 2, from 5/3 to 7/3, and that of the treated 3, from 9/4 to 7/2."""
    assert verify.audit(TRIAL, [[0], [1]], drop="12%", **options).status == status


def test_the_guaranteed_error_and_accuracy_take_each_point_at_its_worst():
    found = verify.audit(TRIAL, [[0], [1]], drop=1, tolerance=1, y_test=[2, 3]).document["guaranteed"]
    assert (1 / 9 + 9 / 16) / 2 <= float(found["mean_squared_error"]) < 0.4
    audit = verify.audit(CLASSIFIER, [[0.1], [1], [-1]], drop=1, y_test=[1, 1, 1])
    assert "at least 1 of 3 predictions are right (33.3%)" in str(audit)


def test_a_frame_has_numbers():
    frame = verify.audit(TRIAL, [[0], [1]], drop=1, tolerance=0.5).to_frame()
    assert frame["status"].tolist() == ["stable", "fragile"]
    assert frame[["value", "reached_low", "reached_high"]].to_numpy() == pytest.approx(
        np.array([[2, 5 / 3, 7 / 3], [3, 9 / 4, 7 / 2]]), 1e-3
    )


def test_the_sentence_rounds_a_tolerance_up_and_a_range_inward():
    text = str(verify.audit(TRIAL, [[0]], C=("987654321.1", "1234567891.1"), tolerance="0.12345611"))
    assert "within 0.123457 " in text
    assert "from 9.87655e8 to 1.23456e9" in text
    # A counterexample must stay one: the largest move is 1/3.
    assert "within 0.3333 " in str(verify.audit(TRIAL, [[0]], drop=1, tolerance=0.3333))


def test_a_budget_past_any_use_still_gives_a_file_that_opens():
    assert parse_audit(verify.audit(CLASSIFIER, [[1]], drop=1, budget=10**15).document)["summary"]["stable"] == 1


def test_features_too_large_for_floats_are_settled_with_more_digits():
    x = [[20, 31000], [35, 52000], [41, 28000], [52, 90000], [60, 47000], [28, 75000]]
    problem = Problem(x, [-1, -1, -1, 1, 1, 1], loss="logistic", kernel="polynomial:degree=3,constant=1", C=1)
    audit = verify.audit(problem, x[:2], drop=1)
    assert "undecided" not in audit.status
    assert not check_audit(audit.document)
