"""What a fit takes from its rows, where a closed form or a refit gives the answer."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.feature_selection import RFE, SelectFpr, SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

import verify
from verify import InputError, checker
from verify.check.audit import check_audit
from verify.sklearn import audit, following, problem_of

RNG = np.random.default_rng(0)
X, AT = RNG.normal(size=(40, 2)), RNG.normal(size=(6, 2))


def refits(model, x, y, drop):
    kept = (np.delete(range(len(y)), rows) for k in range(drop + 1) for rows in combinations(range(len(y)), k))
    return np.array([clone(model).fit(x[rows], y[rows]).decision_function(AT) for rows in kept])


def test_balanced_classes_that_tie_leave_the_intercept_open():
    """With so small a C every row is at its bound. The rounding of the weights then sends a refit to either end."""
    x, y = X[:10], np.arange(10) < 3
    model = SVC(C=0.01, gamma=1, class_weight="balanced", tol=1e-10).fit(x, y)
    found, values = audit(model, x, y, AT, drop=1), refits(model, x, y, 1)
    frame = found.to_frame()
    assert np.ptp(values, 0).min() > 0.9
    assert ((frame.range_low <= values.min(0)) & (values.max(0) <= frame.range_high)).all()
    assert "intercept" in str(found)


@pytest.mark.slow
def test_rows_that_move_gamma_alone_are_bounded_together():
    y = X[:, 0] > 0
    model = SVC(C=10, tol=1e-10).fit(X, y)
    found, values = audit(model, X, y, AT, drop=2), refits(model, X, y, 2)
    assert "stretched" in str(found.document["proof"]["covers"])
    assert not check_audit(found.document)
    frame = found.to_frame()
    assert ((frame.range_low - 1e-6 <= values.min(0)) & (values.max(0) <= frame.range_high + 1e-6)).all()
    assert found.status == ["stable" if same else "fragile" for same in (values * values[0] > 0).all(0)]


def test_a_scaler_in_single_precision_takes_a_small_spread_for_none():
    x = np.c_[np.append(np.linspace(0, 1, 11), 1.5) * 1e-6, X[:12, 0]].astype("f4")
    y, point = x[:, 0] * 1e6 - 0.3, np.array([[1e-7, 0]], "f4")
    model = make_pipeline(MinMaxScaler(), Ridge(0.1)).fit(x, y)
    assert model.predict(point) < 0 < clone(model).fit(x[:-1], y[:-1]).predict(point)
    assert audit(model, x, y, point, drop=1, threshold=0).status == ["fragile"]


def test_an_imputer_whose_fill_equals_its_marker_is_refitted():
    """The median of the known values is 0, and ±1 without one row."""
    x = np.array([[-1], [-1], [-1], [1], [1], [1], [0], [0.0]])
    model = make_pipeline(SimpleImputer(missing_values=0, strategy="median"), Ridge()).fit(x, x[:, 0])
    assert audit(model, x, x[:, 0], [[0.0]], drop=1, tolerance=0.3).status == ["fragile"]


def test_a_range_of_gamma_does_not_follow_the_number_of_columns():
    x, y = np.array(list("aaaabbbbc"))[:, None], np.array([1, 1, 1, 1, -1, -1, -1, -1, 0.0])
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore", sparse_output=False), KernelRidge(kernel="rbf")).fit(
        x, y
    )
    refit = clone(model).set_params(kernelridge__gamma=0.34).fit(x[:-1], y[:-1]).predict(x[:1])
    (point,) = audit(model, x, y, x[:1], drop=1, gamma=(0.33, 0.34), threshold=0.7).points
    assert refit[0] <= float(point["range"][1]) < 0.7


def test_a_vote_of_one_member_is_refused():
    model = OneVsOneClassifier(SVC(gamma=1)).fit(X, X[:, 0] > 0)
    with pytest.raises(InputError, match="without it"):
        audit(model, X, X[:, 0] > 0, AT, drop=1)


def test_least_squares_that_would_cut_a_small_singular_value_is_refused():
    x = np.c_[X[:, 0] * 3e5, X[:, 1] > 0]
    if not hasattr(model := LinearRegression().fit(x, X[:, 1]), "tol"):
        pytest.skip("this scikit-learn cuts at the precision of float64")
    with pytest.raises(InputError, match="tol=0"):
        audit(model, x, X[:, 1], coefficients=[1], drop=1)
    assert audit(model.set_params(tol=0).fit(x, X[:, 1]), x, X[:, 1], coefficients=[1], drop=1).status == ["stable"]


def test_names_that_could_mean_two_things_are_not_used():
    frame = pd.DataFrame(X, [0] * len(X), [1, 0])
    model = Ridge().fit(frame, X[:, 0])
    assert "names" not in audit(model, frame, X[:, 0], frame[:1], drop=1, tolerance=1e-4).points[0]["witness"]
    for options, cause in (
        ({"coefficients": [0]}, "another column"),
        ({"coefficients": "0", "drops": 1}, "no option 'drops'"),
    ):
        with pytest.raises(InputError, match=cause):
            audit(model, frame, X[:, 0], drop=1, **options)


def assert_holds_every_refit(model, x, y):
    """Returns whether the steps were fitted again for each change."""
    found = audit(model.fit(x, y), x, y, AT, drop=1, threshold=0)
    values = np.array([clone(model).fit(np.delete(x, i, 0), np.delete(y, i)).predict(AT) for i in range(len(y))])
    frame = found.to_frame()
    assert ((frame.range_low <= values.min(0)) & (values.max(0) <= frame.range_high)).all()
    assert np.isfinite(frame.range_high - frame.range_low).all()
    return found.document["proof"]["model"]["refitted"]


@pytest.mark.filterwarnings("ignore:No features were selected")
def test_a_member_that_selects_nothing_may_select_something_after_a_drop():
    x, y = X[:14], X[:14] @ [1, 0.5]
    selector = SelectFpr(f_regression, alpha=0.99 * f_regression(x, y)[1][1])
    model = make_pipeline(make_column_transformer((StandardScaler(), [0]), (selector, [1]), (selector, [])), Ridge())
    assert assert_holds_every_refit(model, x, y)
    assert model[-1].n_features_in_ == 1
    idle = make_column_transformer((StandardScaler(), [0]), (selector, []))
    assert not assert_holds_every_refit(make_pipeline(idle, Ridge()), x, y)


def test_a_member_that_works_in_place_feeds_the_next_one():
    """The rows are standardized already, so that shows only after a drop."""
    x, union = StandardScaler().fit_transform(X[:10]), make_union(StandardScaler(copy=False), PolynomialFeatures())
    assert assert_holds_every_refit(make_pipeline(SimpleImputer(), union, Ridge(10)), x, x @ [1, -1])


@pytest.mark.parametrize("scaler", [StandardScaler(), "passthrough"])
def test_a_closed_form_that_misses_the_real_features_is_not_used(monkeypatch, scaler):
    def mistaken(self, steps, inputs):
        return inputs._replace(
            at=AT[::-1], columns=None if scaler == "passthrough" else (following._scaling(scaler, X),) * 2
        )

    monkeypatch.setattr(following.Follower, "through", mistaken)
    model = make_pipeline(SimpleImputer(), scaler, Ridge())
    model.fit(X[:8], X[:8, 0])
    assert assert_holds_every_refit(model, X[:8], X[:8, 0])


@pytest.mark.parametrize("largest", [[0], [9], [0, 9], [0, 1, 5]])
def test_a_function_of_the_largest_row_is_found_wherever_that_stands(largest):
    x, y = X[:10].copy(), X[:10, 0]
    x[largest, 1] = 7
    held = FrozenEstimator(FunctionTransformer(lambda rows: rows / rows.max()).fit(x))
    assert assert_holds_every_refit(make_pipeline(held, Ridge()), x, y)
    model = SVC(kernel=lambda left, right: rbf_kernel(left, right, gamma=10 / right.max() ** 2)).fit(x, y > 0)
    with pytest.raises(InputError, match="takes something from the rows"):
        audit(model, x, y > 0, AT, drop=1)


@pytest.mark.parametrize("name", [True, "other_weights"])
def test_a_step_that_asks_for_the_weights_is_refused_unless_it_is_held(name):
    """Each site has the same doses, so on all rows the weights make no difference to the scaler."""
    x, y, weights = np.tile(X[:4], (3, 1)), X[:12, 0], np.repeat([1, 1, 8.0], 4)

    def audited(step, **more):
        last = KernelRidge(kernel="rbf").set_fit_request(sample_weight=True)
        model = make_pipeline(make_column_transformer((step, [0, 1])), last).fit(x, y, sample_weight=weights, **more)
        return audit(model, x, y, AT, sample_weight=weights, drop=1, threshold=0)

    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=name)
        with pytest.raises(InputError, match="asks for the sample_weight"):
            audited(scaler, **({} if name is True else {name: weights}))
        with pytest.raises(InputError, match="asks for the sample_weight"):
            audited(RFE(Ridge().set_fit_request(sample_weight=name)), **({} if name is True else {name: weights}))
        found = audited(FrozenEstimator(scaler.fit(x))).document
    assert (found["refitted"], found["held"][0]) == ([], "StandardScaler")


def test_a_coefficient_of_a_pair_of_classes_has_the_sign_that_the_estimator_shows():
    y = np.digitize(X[:15, 0], [-0.6, 0.2])
    model = SVC(kernel="linear", tol=1e-9).fit(X[:15], y)
    (point,) = audit(model, X[:15], y, coefficients=[0], drop=1).points
    assert (model.coef_[:, 0] < 0).all()
    assert np.isclose(float(point["value"][0]), model.coef_[:, 0], atol=1e-3).any()


def test_a_lost_column_whose_name_is_a_number_is_not_taken_for_a_position():
    draw = np.random.default_rng(4)
    x = pd.DataFrame(draw.normal(size=(30, 3)), columns=list("012"))
    y = x.to_numpy() @ [2, 0.6, -0.6] + draw.normal(size=30)
    model = make_pipeline(SelectKBest(f_regression, k=2), Ridge()).fit(x, y)
    assert "1" not in clone(model).fit(x.drop(5), np.delete(y, 5))[0].get_feature_names_out()
    assert audit(model, x, y, coefficients=["1"], drop=1).status == ["undecided"]


def test_a_range_holds_whichever_optimal_intercept_libsvm_takes():
    """Without row 2, rounding leaves one dual variable a hair below C, and LIBSVM takes an end of the interval."""
    draw = np.random.default_rng(148)
    x = draw.normal(size=(30, 2))
    y = x[:, 0] + 0.7 * draw.normal(size=30) > 0
    model = SVC(kernel="linear", C=0.1, tol=1e-12).fit(x, y)
    found, values = audit(model, x, y, AT, drop=1), refits(model, x, y, 1)
    frame = found.to_frame()
    assert ((frame.range_low <= values.min(0) + 1e-6) & (values.max(0) <= frame.range_high + 1e-6)).all()
    findings = checker.check(found.document)
    assert (check_audit(found.document), findings.false, findings.open) == ([], [], [])


def test_a_range_of_gamma_says_how_to_replay_a_witness_that_names_none():
    model = SVC().fit(X[:10], X[:10, 0] > 0)
    gamma = float(1 / (2 * X[:10].var()))
    found = audit(model, X[:10], X[:10, 0] > 0, AT[:1], gamma=(0.99 * gamma, 1.01 * gamma))
    assert f"set the fitted one, gamma={gamma!r}" in str(found)


def test_features_without_names_of_their_own_go_by_position():
    frame, y = pd.DataFrame(np.c_[X, X[:, 0] ** 3], columns=["a", "b", "a b"]), X[:, 0] * X[:, 1]
    model = make_pipeline(PolynomialFeatures(include_bias=False), Ridge()).fit(frame, y)
    assert np.allclose(audit(model, frame, y, coefficients=[4], drop=1).to_frame().value, model[-1].coef_[4])
    frame["text"] = ["red wine", "white wine"] * 20
    steps = make_column_transformer(("passthrough", ["a"]), (HashingVectorizer(n_features=2), "text"))
    model = make_pipeline(steps, Ridge(tol=1e-12)).fit(frame, y)
    assert np.allclose(audit(model, frame, y, coefficients=[0], drop=1).to_frame().value, model[-1].coef_[0])


def test_the_problem_of_a_fit_to_a_frame_knows_its_columns():
    frame, at = (pd.DataFrame(each, columns=["a", "b"]) for each in (X[:10], AT))
    model = Ridge().fit(frame, frame.a)
    found = verify.audit(problem_of(model, frame, frame.a), at[["b", "a"]], drop=1, tolerance=1)
    assert np.allclose(found.to_frame().value, model.predict(at))


@pytest.mark.parametrize("y", [["no", "no", "yes", "yes"], [-1, -1, 1, 1]])
def test_right_answers_in_other_words_are_refused(y):
    problem = verify.Problem([0, 1, 2, 3], y, loss="logistic", kernel="linear", C=1)
    with pytest.raises(InputError, match="as the training rows have them"):
        verify.audit(problem, [[0], [3]], drop=1, y_test=["no", "Yes"])


def test_a_small_weight_that_only_rounding_keeps_inside_its_box_fixes_no_intercept():
    """Without the last row the classes' weights tie, but for their rounding."""
    x, y = np.array([0, 1.4, -1.6, 1.7, -2.5, 1.6, -1.6, 1.6, 0.1])[:, None], np.array([0, 1, 0, 1, 0, 1, 0, 1, 1])
    weights, model = np.array([0.2, 0.2, 0.3, 1e-4, 1e-4, 0.35, 2.3, 2.25, 3]), SVC(kernel="linear", C=0.01, tol=1e-10)
    (point,) = audit(model.fit(x, y, weights), x, y, [[0.0]], sample_weight=weights, drop=1).points
    (refit,) = model.fit(x[:-1], y[:-1], weights[:-1]).decision_function([[0.0]])
    assert float(point["range"][0]) <= refit <= float(point["range"][1])
    assert point["status"] != "stable"


@pytest.mark.parametrize("class_weight", [{0: 0.3, 1: 0.7, 2: 0.5}, "balanced"])
def test_a_class_in_doubt_is_borne_out_by_both_checkers(class_weight):
    draw, y = np.random.default_rng(0), np.repeat([0, 1, 2], [7, 3, 3])
    x, at = draw.normal(size=(13, 2)) + y[:, None], draw.normal(size=(2, 2))
    stored = audit(SVC(C=0.1, gamma=0.5, class_weight=class_weight, tol=1e-10).fit(x, y), x, y, at, drop=1).document
    assert None in [point["class"] for point in stored["points"]]
    findings = checker.check(stored)
    assert (check_audit(stored), findings.false, findings.open) == ([], [], [])


def test_a_value_that_depends_on_the_choice_of_the_intercept_is_shown_as_an_interval():
    x, y = np.array([[-2.0], [-1], [1], [2]]), [0, 0, 1, 1]
    # Every row is at its bound, so f = 0.06·x, and any intercept within ±0.88 is optimal.
    text = str(audit(SVC(kernel="linear", C=0.01).fit(x, y), x, y, [[5.0]], C=(0.01, 0.01)))
    assert ("[-0.58" in text.splitlines()[2].split("undecided")[1].split("]")[0], "reached" in text) == (True, False)
