from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference.documents import FORMAT_1
from tests.support import GAUSSIAN, mp, random_problem, real
from verify import InputError, Problem, Reference, minimize

# With λ = 1/6 and an identity Gram matrix, each value is half its target.
TRUTH = [Fraction(1, 4), Fraction(-500), Fraction(1, 8)]
IDENTITY = {"name": "table", "matrix": np.eye(3)}
HALVES = Problem([0, 1, 2], [2 * value for value in TRUTH], loss="huber:alpha=1000", kernel=IDENTITY, lam="1/6")


@cache
def reference_of(problem):
    return Reference.of(minimize(problem, 20))


def values_of(problem):
    """As a solver in single precision would give them."""
    return np.array(minimize(problem, 10).fitted, dtype=np.float32)


@given(st.integers(0, 2), st.integers(-999, 999).filter(bool), st.integers(3, 19))
def test_the_digits_are_those_of_the_worst_value_rounded_down(row, size, depth):
    error = Fraction(size, 10**depth)
    grade = reference_of(HALVES).grade([v + (i == row) * error * max(1, abs(v)) for i, v in enumerate(TRUTH)])
    assert -1e-12 <= -mp.log10(real(abs(error))) - grade.digits <= 0.1 + 1e-12
    assert (grade.worst, grade.vouched) == (row, 20)


def test_no_more_digits_are_granted_than_the_reference_has():
    grade = reference_of(HALVES).grade(TRUTH)
    assert (grade.digits, grade.mistake) == (20, None)


def test_zeros_do_not_pass_for_a_tiny_function_unremarked():
    grade = reference_of(HALVES.replace(lam="1e12")).grade([0, 0, 0])
    assert (grade.digits, grade.relative_digits) == (9.7, 0)
    assert "Relative to the largest true value" in str(grade)
    assert grade.mistake is None


@pytest.mark.parametrize("form", [np.array, pd.Series, pd.DataFrame, lambda values: np.array(values)[:, None], iter])
def test_values_come_in_any_container(form):
    assert reference_of(HALVES).grade(form([0.25, -500.0, 0.125])).digits == 20


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0.25, np.nan, 0], "not a finite number"),
        ([0.25, 0, np.inf], "not a finite number"),
        ([0.25, -500], "2 of them for 3 points"),
        (np.zeros((3, 2)), "not 2 columns"),
        ([True, False, True], "not a number"),
        (None, "expected a list"),
    ],
)
def test_what_cannot_be_graded_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        reference_of(HALVES).grade(values)


WIDE = {"name": "gaussian", "width": 3}
LABELS = random_problem("logistic", WIDE, lam="0.01")
WEIGHTED = random_problem("hinge", WIDE, lam="0.2", weights=[1, 2, 3, 4, 5, 6])
SHIFTED = random_problem("pinball:tau=0.3", GAUSSIAN, offset="0.5")
MISTAKES = [
    (LABELS, {"lam": "0.02"}, "λ doubled"),
    (LABELS, {"lam": "0.005"}, "λ halved"),
    (LABELS, {"lam": "1/600"}, "C without the n (C = 1/(2λn)"),
    (LABELS, {"lam": "1/1200"}, "C without the n and the 2"),
    (LABELS, {"lam": "0.06"}, "λ multiplied by n"),
    (LABELS, {"kernel": "gaussian:sklearn_gamma=3"}, "width taken for scikit-learn's gamma"),
    (LABELS, {"kernel": "gaussian:width=1/9"}, "scikit-learn's gamma taken for the width"),
    (LABELS, {"kernel": "gaussian:sklearn_gamma=1/18"}, "width taken for a standard deviation"),
    (LABELS, {"kernel": "gaussian:sklearn_gamma=1/3"}, "width not squared"),
    (LABELS, {"y": [-y for y in LABELS.measure.y]}, "labels swapped"),
    (LABELS.replace(offset=1), {"y": [-y for y in LABELS.measure.y]}, "labels swapped"),
    (LABELS.replace(pairwise="ranking"), {"lam": "0.02"}, "λ doubled"),
    (WEIGHTED, {"lam": "1/105"}, "C without the n (C = 1/(2λW)"),
    (WEIGHTED, {"lam": "6/105"}, "n taken for the sum W"),
    (WEIGHTED, {"weights": None}, "weights ignored"),
    (SHIFTED, {"offset": 0}, "offset ignored"),
    (SHIFTED, {"loss": "pinball:tau=0.7"}, "τ taken for 1 − τ"),
]


@pytest.mark.parametrize(("problem", "changes", "name"), MISTAKES, ids=range(len(MISTAKES)))
def test_each_mistake_is_named(problem, changes, name):
    assert f"Likely mistake: {name}" in str(reference_of(problem).grade(values_of(problem.replace(**changes))))


def test_mistakes_in_the_values_themselves_are_named():
    reference, values = reference_of(SHIFTED), values_of(SHIFTED)
    assert reference.grade(-values).mistake.startswith("sign flipped")
    assert reference.grade(values + 0.5).mistake.startswith("offset included")


def test_a_mistake_is_named_at_new_points_and_for_a_rough_solver():
    points = [[0, 0], [1, -1], [3, 2]]
    values = np.array(minimize(LABELS.replace(lam="0.02"), 10).predict(points), dtype=float).round(3)
    assert reference_of(LABELS).grade(values, points).mistake.startswith("λ doubled")


@pytest.mark.parametrize(
    "spoil",
    [np.zeros_like, np.sign, lambda v: v, lambda v: v.round(1), lambda v: values_of(LABELS.replace(lam="0.014"))],
    ids=["zeros", "labels", "right", "rough", "another lambda"],
)
def test_no_mistake_is_named_where_none_fits(spoil):
    assert reference_of(LABELS).grade(spoil(values_of(LABELS))).mistake is None


@pytest.fixture
def grade(verify, tmp_path):
    reference_of(HALVES).save(tmp_path / "halves.json")

    def run(content, options=""):
        (tmp_path / "values.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return verify("grade halves.json values.txt", options)

    return run


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("", 0, "4.6 digits are right in all 3 values; the reference vouches for 20"),
        ("--digits 4.6", 0, "Worst: value 3 (index 2) is 0.12502, and the minimizer has 0.125"),
        ("--digits 5", 1, "FAILED: 5 digits were asked for, but only 4.6 are right"),
        ("--digits 0", 2, "give a number above 0"),
        ("--digits nan", 2, "give a number above 0"),
        ("--predictions", 2, "it has no predictions"),
    ],
)
def test_the_exit_status(grade, options, status, message):
    result = grade("0.25\n-500\n0.12502\n", options)
    assert (result.status, message in result.out + result.err) == (status, True)


def test_more_digits_than_the_reference_has_never_pass(grade):
    result = grade("0.25\n-500\n0.125\n", "--digits 21")
    assert (result.status, "the reference vouches for 20; solve it to more" in result.out) == (1, True)


@pytest.mark.parametrize(
    "content",
    [
        "0.25\r\n-500\r\n0.125",
        "\ufeffprediction\n0.25\n-500\n0.125\n\n",
        "2.500000000000000000e-01\n-5.000000000000000000e+02\n1.250000000000000000e-01\n",
        "# f\n  0.25\n  -500.0\n  0.125\n",
        "0,25\n-500\n0,125\n",
        ",0\n0,0.25\n1,-500.0\n2,0.125\n",
        '"","x"\n"1",0.25\n"2",-500\n"3",0.125\n',
        "np.float64(0.25)\nnp.float64(-500.0)\nnp.float64(0.125)\n",
    ],
    ids=["crlf", "header", "savetxt", "comment", "decimal commas", "pandas", "R", "repr"],
)
def test_values_as_people_save_them(grade, content):
    assert grade(content, "--digits 20").status == 0


def test_values_in_a_numpy_file(grade, tmp_path):
    np.save(tmp_path / "values.npy", np.array(TRUTH, dtype=np.float32))
    assert grade((tmp_path / "values.npy").read_bytes(), "--digits 20").status == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0.25\nnan\n0.125\n", "line 2"),
        ("f\n#DIV/0!\n-500\n0.125\n", "2 values for 3 points; empty cells, lines that start with #"),
        ("0.25\n-500\n0.125\n7\n", "4 of them for 3 points"),
        ("a,b\n7,0.25\n3,-500\n5,0.125\n", "one number a line"),
        ("", "values.txt: "),
        ("0.25\n-500\n0.125\n".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_values_that_cannot_be_read(grade, content, message):
    result = grade(content)
    assert (result.status, message in result.err) == (2, True)


def test_values_at_the_further_points_need_their_option(verify):
    values = "-1.5264320183663\n0.0000372215276\n"
    assert "add --predictions" in verify("grade", FORMAT_1, "values.txt", values_txt=values).err
    assert verify("grade", FORMAT_1, "values.txt --predictions --digits 13").status == 0


def test_an_edited_reference_grades_nothing(verify):
    result = verify("grade edited.json v.txt", edited_json=FORMAT_1.read_text().replace("100", "99"), v_txt="0\n" * 6)
    assert (result.status, result.out, "not borne out" in result.err) == (2, "", True)
