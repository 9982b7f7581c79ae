import io
import zipfile
from contextlib import suppress
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

from verify.data import load_data
from verify.data.files import FILE_BYTES
from verify.trusted.errors import InputError

SPARSE = "+1 1:0.1 3:-2 \n-1 2:1e-3 # a comment\n\n-1\n"


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("text", [SPARSE, "\ufeff# made today\r\n" + SPARSE.replace(" ", "\t").replace("\n", "\r\n")])
def test_libsvm_is_exact(load, text):
    data = load(text, labels=True)
    assert data.x == ((F(1, 10), 0, -2), (0, F(1, 1000), 0), (0, 0, 0))
    assert data.y == (1, -1, -1)
    assert load(text, features=[3, "1"]).x[0] == (-2, F(1, 10))


def test_truth_values_in_an_array_are_the_categories_0_and_1(load):
    data = load(npz(x=np.array([[True], [False]]), y=np.array([1, 2])), one_hot=[0])
    assert data.names == load(npz(x=np.array([[1], [0]]), y=np.array([1, 2])), one_hot=[0]).names
    assert [name[-2:] for name in data.names] == ["_0", "_1"]


def test_libsvm_files_share_their_indices(load):
    assert load("1 1:5\n", like=load(SPARSE)).x == ((5, 0, 0),)
    assert load("1 1:5\n", like=load("1 0:1 1:2\n")).x == ((0, 5),)
    with pytest.raises(InputError, match=r"line 1: the index 4.*--dimension"):
        load("1 4:5\n", like=load(SPARSE))
    assert load("1 4:5\n", like=load(SPARSE, dimension=4), dimension=4).x == ((0, 0, 0, 5),)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 99999999999:1", "limit"),
        (f"1 {'9' * 5000}:1", "limit"),
        ("1 2:1 2:3", "twice"),
        ("1 2:x", "column '2'"),
        ("1 2:1,5", "column '2'"),
        ("1 2", "index:value"),
        ("1 qid:3 1:1", "groups rows"),
        ("1:1 2:1", "missing"),
    ],
)
def test_libsvm_refusals(load, line, message):
    with pytest.raises(InputError, match=f"line 5.*{message}"):
        load(SPARSE + line)


@pytest.mark.parametrize(
    ("text", "keys"),
    [("1 100000:1\n" * 200, {}), ("1 1:1\n" * 200, {"dimension": 10**5}), ("1 1:1", {"dimension": 10**6})],
    ids=range(3),
)
def test_libsvm_rows_must_fit_in_memory(load, text, keys):
    with pytest.raises(InputError, match="limit"):
        load(text, **keys)


def test_npz_floats_are_their_binary_values(load):
    x = np.array([[0.1, 2], [3, 4]], dtype=np.float32)
    data = load(npz(X=x, y=[True, False], w=[1, 3], other=[1, 2, 3]), labels=True, weight="w")
    assert data.x == ((F(13421773, 2**27), 2), (3, 4))
    assert (data.y, data.weights) == ((1, -1), (1, 3))
    assert "'other'" in data.notes[0]


def test_npz_arrays_by_name_and_one_array_as_a_table(load):
    content = npz(test=[[9]], train=[[1, 2], [3, 4]], answer=["no", "yes"])
    with pytest.raises(InputError, match="--features"):
        load(content)
    with pytest.raises(InputError, match="--target"):
        load(content, features=["train"])
    data = load(content, labels=True, features=["train"], target="answer")
    assert (data.x, data.y) == (((1, 2), (3, 4)), (-1, 1))
    assert load(npz(arr_0=[[1, 2], [3, 4]])).y == (2, 4)


def claimed(shape):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive, archive.open("x.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npz(x=np.array([{}], dtype=object), y=[1]), "pickled"),
        (npz(x=[1j], y=[1]), "complex"),
        (npz(x=[[1], [2]], y=[1]), "shape"),
        (npz(x=np.zeros((2, 2, 2)), y=[1, 2]), "shape"),
        (npz(x=[[1.0], [np.nan]], y=[1, 2]), "row 1.*missing"),
        (npz(x=[[1], [2]], y=[1, 2])[:-30], "not a sound"),
        (claimed((10**9, 10**3)), "limit"),
        (claimed((2, 2)), "not a sound"),
    ],
    ids=range(8),
)
def test_npz_refusals(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.slow
@settings(max_examples=200)
@given(st.integers(0, 500), st.integers(0, 255))
def test_a_damaged_npz_is_never_misread(load, at, byte):
    content = bytearray(npz(x=[[1], [2]], y=[3, 4]))
    content[at] = byte
    with suppress(InputError):
        assert load(bytes(content)).y == (3, 4)


def test_files_that_cannot_be_read(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(FILE_BYTES + 1)
    for name, message in [("large.csv", "limit"), ("absent.csv", "cannot read"), (".", "cannot read")]:
        with pytest.raises(InputError, match=f"^{name}: .*{message}"):
            load_data({"file": name}, tmp_path, labels=False)


@pytest.mark.parametrize("name", ["breast_cancer", "diabetes", "iris", "wine"])
def test_builtin_data_are_short_decimals(tmp_path, name):
    data = load_data({"builtin": name}, tmp_path, labels=False)
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True, **({"scaled": False} if name == "diabetes" else {}))
    assert np.array_equal(np.array(data.x, dtype=float), x)
    assert list(data.y) == list(y)
    assert 10**7 % data.x.denominator == 0


def test_a_builtin_class_by_name(tmp_path):
    data = load_data({"builtin": "breast_cancer", "positive": "Malignant"}, tmp_path, labels=True)
    assert data.y.count(1) == 212


def test_published_files(shared):
    folder = shared / "data"
    engel = load_data({"file": "engel.csv"}, folder, labels=False)
    assert np.array_equal(
        np.c_[engel.x, engel.y].astype(float), np.loadtxt(folder / "engel.csv", str, delimiter=",")[1:].astype(float)
    )
    heart = load_data({"file": "heart_scale"}, folder, labels=True)
    x, y = datasets.load_svmlight_file(str(folder / "heart_scale"))
    assert np.array_equal(np.array(heart.x, dtype=float), x.toarray())
    assert list(heart.y) == list(y)
    keys = {"file": "penguins.csv", "target": "sex", "features": ["bill_depth_mm", "body_mass_g"], "missing": "drop"}
    penguins, text = load_data(keys, folder, labels=True), (folder / "penguins.csv").read_text()
    assert (penguins.y.count(1), penguins.y.count(-1)) == (text.count(",male"), text.count(",female"))
