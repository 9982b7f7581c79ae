import io
from fractions import Fraction as F
from pathlib import Path
from statistics import mean, pvariance

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.data import load_data, load_points, load_values
from verify.trusted.errors import InputError


def inline(y, labels=True, like=None, **keys):
    return load_data({"x": list(range(len(y))), "y": y, **keys}, Path(), labels=labels, like=like)


@pytest.mark.parametrize(
    ("y", "keys", "signs", "note"),
    [
        ([0, 1, "1.0"], {}, (-1, 1, 1), "label 1 became +1"),
        ([10, 2], {}, (1, -1), "label 10 became +1"),
        (["Yes", "no", "yes"], {}, (1, -1, 1), "'Yes' became +1"),
        (["+", "-"], {}, (1, -1), "'+' became +1"),
        ([1, -1], {"positive": "-1"}, (-1, 1), "label -1 became +1"),
        (["a", "b", "c"], {"positive": "B"}, (-1, 1, -1), "one against the rest"),
        ([-1, -1], {}, (-1, -1), "Every row has the label −1"),
        ([0, 0], {"positive": 1}, (-1, -1), "Every row has the label −1"),
    ],
)
def test_labels(y, keys, signs, note):
    data = inline(y, **keys)
    assert data.y == signs
    assert note in " ".join(data.notes)


def test_the_second_data_keep_the_first_labels():
    first = inline([1, 2])
    assert inline([1, 1], like=first).y == (-1, -1)
    with pytest.raises(InputError, match=r"y\[1\]: 0 is a third class"):
        inline([1, 0], like=first)
    with pytest.raises(InputError, match="no row has the label 'yes'"):
        inline([0, 1], like=inline(["yes", "no"], positive="yes"), positive="yes")


@pytest.mark.parametrize(
    ("y", "keys", "message"),
    [
        ([1, 2, 1, 3], {}, r"y\[3\]: 3 is a third class.*--positive"),
        (["a", "a"], {}, "every row.*--positive"),
        (["a", "b"], {"positive": "c"}, "no row has the label 'c'"),
        ([1, "nan"], {}, r"y\[1\]"),
        ([1, -1], {"weights": [1]}, "weights: it has 1 values"),
        ([1, -1], {"standardise": True}, "did you mean 'standardize'"),
        ([1, -1], {"standardize": "maybe"}, "standardize: unknown value"),
        ([1, -1], {"target": "y"}, "goes with"),
        ([1, -1], {"file": "a.csv"}, "one way"),
    ],
)
def test_refusals(y, keys, message):
    with pytest.raises(InputError, match=message):
        inline(y, **keys)


def test_a_third_class_in_a_file_is_placed(load):
    with pytest.raises(InputError, match="line 5, column 'y': 'c' is a third class"):
        load("x,y\n1,a\n2,b\n\n3,c\n", labels=True)


def test_a_last_column_of_weights_is_not_the_target(load):
    data = load("x,y,w\n1,2,3\n4,5,6\n", weight="W")
    assert (data.x, data.y, data.weights, data.source) == (((1,), (4,)), (2, 5), (3, 6), "rows.csv")


@pytest.mark.parametrize("keys", [{}, {"features": [0, 1], "target": 2}])
def test_the_second_file_is_matched_by_name(load, keys):
    first = load("a,b,y\n1,2,3\n", **keys)
    second = load("Y,extra,B,a\n3,0,2,1\n", like=first, **keys)
    assert (second.x, second.y) == (first.x, first.y)
    assert load("1,2,3\n", like=first, **keys).x == first.x
    with pytest.raises(InputError, match="have the column 'b'"):
        load("a,c,y\n1,2,3\n", like=first, **keys)


def test_standardizing_serves_the_second_data_and_keeps_a_constant_column(load):
    first = load("a,b,y\n1,7,0\n5,7,0\n", standardize=True)
    assert first.x == ((-1, 0), (1, 0))
    assert load("a,b,y\n5,7,0\n9,8,0\n", like=first).x == ((1, 0), (3, 1))
    with pytest.raises(InputError, match="standardize"):
        load("a,b,y\n5,7,0\n", like=first, standardize=False)


@given(st.lists(st.integers(-999, 999), min_size=2, max_size=9, unique=True), st.integers(-400, 400), st.integers())
def test_standardized_columns_have_mean_0_and_variance_1(values, power, shift):
    x = [(value + shift) * F(10) ** power for value in values]
    column = [point[0] for point in inline(values, labels=False, x=x, standardize=True).x]
    assert abs(mean(column)) < F(6, 10**6)
    assert abs(pvariance(column) - 1) < F(11, 10**6)
    assert all(10**14 % value.denominator == 0 for value in column)


@pytest.mark.parametrize(
    "text",
    ["a,b\n5,8\n", "B;A\n8,0;5\n", "y,b,a\n,8,5\n", "5,8\n", "5,8,0\n", ",a,b\n0,5,8\n", "0 1:5 2:8\n", "1:5 2:8"],
)
def test_points_take_the_columns_and_scaling_of_the_data(load, saved, text):
    data = load("a,b,y\n1,7,0\n5,7,0\n", standardize=True)
    assert load_points(saved(text, "at.csv"), data).x == ((1, 1),)


def test_points_below_a_header_of_numbers(load, saved):
    data = load("400,410,y\n1,2,3\n", header=True)
    assert load_points(saved("410,400\n6,5\n", "at.csv"), data).x == ((5, 6),)


@pytest.mark.parametrize(
    ("text", "message"), [("1,5\n2,5\n", "one number or two"), ("x\n1,5\n", "one number or two"), ("1,2,3\n", "3 col")]
)
def test_doubtful_points(load, saved, text, message):
    with pytest.raises(InputError, match=f"at.csv: .*{message}"):
        load_points(saved(text, "at.csv"), load("x,y\n1,2\n"))


def test_the_decimal_mark_settles_points(load, saved):
    assert load_points(saved("1,5\n", "at.csv"), load("x;y\n1;2\n", decimal="comma")).x == ((F(3, 2),),)
    assert load_points(saved("1,5\n", "at.csv"), load("x;y\n1;2\n", decimal="point")).x == ((1,),)


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n-1.25\n",
        "\ufeff 5e-1\r\n\r\n-1.250E+00",
        "fitted\n0.5\n-1.25\n",
        "Run 5, today\n\nfitted value\n0.5\n-1.25\n",
        "0,5\n-1,25\n",
        '"0,5"\n"-1,25"\n',
        "0.5,\n-1.25,\n",
        ",0\n0,0.5\n1,-1.25\n",
        '"","x"\n"1",0.5\n"2",-1.25\n',
        "np.float64(0.5)\nnp.float64(-1.25)\n",
    ],
)
def test_values(saved, text):
    assert load_values(saved(text)) == (F(1, 2), F(-5, 4))


def test_values_from_npy(saved):
    file = io.BytesIO()
    np.save(file, [0.1, 2])
    assert load_values(saved(file.getvalue())) == (F(0.1), 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\nnan\n", "line 2"),
        ("nan\n1\n", "line 1"),
        ("1\nx\n2\n", "line 2"),
        ("0.5 1.5\n", "one number a line"),
        ("0,5\n1,7\n", "one number a line"),
        ("id,value\n3,5\n7,2\n", "one number a line"),
        ("1,234\n5,678\n", "thousands"),
    ],
)
def test_doubtful_values(saved, text, message):
    with pytest.raises(InputError, match=message):
        load_values(saved(text))
