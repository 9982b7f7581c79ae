"""Tables as R, pandas, scikit-learn and Weka write them: the rows of a clean file, or a question."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from tests.data.test_formats import npz
from verify.data import files, load_data, load_points, load_values
from verify.trusted.errors import InputError

X, Y = ((F(1, 10), F(5, 4)), (F(3, 2), F(1, 4)), (F(5, 2), F(3, 4))), (1, 0, 1)
BODY = "0.1,1.25,1\n1.5,0.25,0\n2.5,0.75,1\n"
CLEAN = "u,v,y\n" + BODY
ARFF = "@relation trial\n@attribute u real\n@attribute v numeric\n@attribute y {0,1}\n@data\n" + BODY
WEKA = """% Made up.
%
@RELATION\t'a trial'

@ATTRIBUTE\tu\tREAL
@attribute 'v, in real terms'  integer % of the second kind
@attribute y { 0, 1 }

@DATA
% the rows
0.1, 1.25, 1
{0 1.5,1 0.25}
2.5,0.75,'1'
"""
R = '"u" "v" "y"\n"7" 0.1 1.25 1\n"2" 1.5 0.25 0\n"30" 2.5 0.75 1\n'
SAME = {
    "arff": ARFF,
    "weka": WEKA,
    "windows arff": "\ufeff" + WEKA.replace("\n", "\r\n"),
    "write.table": R,
    "with tabs": R.replace(" ", "\t"),
    "with commas": R.replace(" ", ","),
    "with decimal commas": R.replace(" ", ";").replace(".", ","),
    "with names": R.replace('"7"', '"Mazda RX4"'),
    "without quotes": "u v y\n1 0.1 1.25 1\n2 1.5 0.25 0\n3 2.5 0.75 1\n",
    "printed": "    u    v y\na 0.1 1.25 1\nb 1.5 0.25 0\nc 2.5 0.75 1\n",
    "rownames": "rownames,u,v,y\n1,0.1,1.25,1\n2,1.5,0.25,0\n3,2.5,0.75,1\n",
    "true and false": CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",False\n"),
    "true and false alone": BODY.replace(",1\n", ",true\n").replace(",0\n", ",false\n"),
    "a column called true": CLEAN.replace("y", "true"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_rows_of_the_clean_file(load, name):
    data = load(SAME[name])
    assert (data.x, data.y) == (X, Y)


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compressed_files(load, saved, library, monkeypatch):
    for text in (CLEAN, ARFF, "1 1:0.1 2:1.25\n0 1:1.5 2:0.25\n1 1:2.5 2:0.75\n"):
        assert load(library.compress(text.encode())).x == X
    packed = library.compress(CLEAN.encode())
    assert load_points(saved(packed, "at"), load(CLEAN)).x == X
    assert load_values(saved(library.compress(b"1\n0.5\n"))) == (1, F(1, 2))
    with pytest.raises(InputError, match="cut short"):
        load(packed[:-9])
    monkeypatch.setattr(files, "FILE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked, the file is past the limit"):
        load(library.compress(b"1,2\n" * 251))


def test_true_is_one_and_the_positive_label(load):
    text = "u,red,y\n0.5,True,False\n1.5,False,True\n"
    data = load(text, labels=True)
    assert (data.x, data.y) == (((F(1, 2), 1), (F(3, 2), 0)), (-1, 1))
    assert "'True' became +1" in data.notes[-1]
    assert load(text, positive="false").y == (1, -1)
    with pytest.raises(InputError, match=r"line 4, column 'u': 'TRUE' stands among"):
        load(text + "TRUE,True,True\n")


def test_arff_keeps_every_digit_and_knows_gaps_dates_and_text(load):
    head = '@relation r\n@attribute day date "yyyy-MM-dd"\n@attribute u real\n@attribute y {né,"a b"}\n@data\n'
    text = head + f"2020-01-01,0.{'1' * 40},né\n2020-01-02,?,né\n2020-01-03,2,'a b'\n"
    data = load(text, labels=True, features=["u"], missing="drop")
    assert (data.x, data.y) == (((F("0." + "1" * 40),), (2,)), (1, -1))


@pytest.mark.parametrize("row", ["1,2", "1,2,1,4", "1,2,7", "1,2,1,{3}", "{9 1}", "1,'2,1", "1,5%s"])
def test_a_bad_row_of_arff(load, row):
    with pytest.raises(InputError, match=r"it is ARFF.*line 9"):
        load(ARFF + row)


FLOATS = "".join(f"{i}.5,{7 - i}.25,{i % 2}\n" for i in range(6))
COUNTS = "".join(f"{i * 3 % 7 + 2},{9 - i},{i % 2}\n" for i in range(6))


@pytest.mark.parametrize(
    ("header", "body"),
    [
        *((header, FLOATS) for header in ("0,1,2", "1,2,3", "0,1,0", "2019,2020,2021", "400.5,402.5,1")),
        *((header, COUNTS) for header in ("0,1,2", "2019,2020,2021")),
        ("0,1", "0.5,1\n1.5,0\n"),
    ],
)
def test_a_header_of_numbers_is_a_question(load, header, body):
    text = f"{header}\n{body}"
    with pytest.raises(InputError, match=r"line 1.*--header true"):
        load(text)
    assert load(text, header=True).x == load(body).x == load(text, header=False).x[1:]


@pytest.mark.parametrize("text", ["1,2,1\n" + COUNTS, "0,1\n1,3\n2,-1\n", "3,1,0\n" + FLOATS, "0.5,1.5,1\n" + FLOATS])
def test_an_ordinary_first_row_is_no_question(load, text):
    assert len(load(text).x) == text.count("\n")


def test_points_under_a_header_of_numbers(load, saved):
    frame = pd.DataFrame([[0.5, 1.25, 1], [1.5, 0.25, 0], [2.5, 0.75, 1]])
    at = saved(frame[[0, 1]].to_csv(index=False), "at.csv")
    for content in (frame.to_csv(index=False), npz(x=frame[[0, 1]], y=frame[2])):
        data = load(content, header=True)
        assert load_points(at, data).x == data.x
    with pytest.raises(InputError, match="--header"):
        load_points(at, load(BODY))
    assert len(load_points(at, load(BODY, header=False)).x) == 4
    with pytest.raises(InputError, match="names of the data's columns"):
        load_points(at, load(CLEAN))


@pytest.mark.parametrize(
    ("name", "numbers"),
    [("t", range(1, 7)), ("X", range(6)), ("n", [3, 1, 6, 2, 5, 4]), ("PassengerId", [9, 20, 4]), ("id", [1, 2, 3])],
)
def test_row_numbers_are_a_question(load, name, numbers):
    text = f"{name},u,y\n" + "".join(f"{i},0.5,{i}.5\n" for i in numbers)
    with pytest.raises(InputError, match=f"'{name}' looks like row numbers.*--features"):
        load(text)
    assert load(text, features=["u"]).x[0] == (F(1, 2),)
    assert load(text, features=[name, "u"]).x[0] == (numbers[0], F(1, 2))
    assert load(text.replace(",u", "").replace(",0.5,", ",", len(numbers))).x[0] == (numbers[0],)


@pytest.mark.parametrize("name", ["rownames", "id"])
def test_row_numbers_in_the_place_of_the_target_are_a_question(load, name):
    text = f"y,u,{name}\n3,0.5,1\n4,1.5,2\n2,0.25,3\n"
    with pytest.raises(InputError, match=f"'{name}', looks like row numbers.*--target"):
        load(text)
    assert load(text, target=name).y == (1, 2, 3)
    assert load(text, target="y", features=["u"]).y == (3, 4, 2)


def test_fitted_values_from_write_table(saved):
    assert load_values(saved('"x"\n"1" 0.5\n"2" -3\n')) == (F(1, 2), -3)


def test_a_header_that_merely_lacks_a_name_is_refused(load):
    with pytest.raises(InputError, match="has 2 cells"):
        load("u,v\n" + BODY)


def test_a_precomputed_kernel_is_refused_as_one(load):
    text = "+1 0:1 1:1 2:0.5\n-1 0:2 1:0.5 2:1\n"
    with pytest.raises(InputError, match=r"precomputed kernel.*--first-index 0"):
        load(text)
    assert load(text, first_index=0).x[1] == (2, F(1, 2), 1)


def dumped(x, **options):
    file = io.BytesIO()
    dump_svmlight_file(np.array(x), [1, -1], file, **options)
    return file.getvalue()


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("x", [[[0, 1, 2], [0, 3, 4]], [[1, 2, 0], [3, 4, 0]], [[0, 1, 0], [0, 3, 0]], [[7, 0, 2]] * 2])
def test_libsvm_against_a_table_is_right_or_a_question(load, saved, x, first):
    table, text = npz(x=x, y=[1, -1]), dumped(x, zero_based=not first)
    readings = (
        lambda **keys: load(text, like=load(table), **keys).x,
        lambda **keys: load_points(saved(text, "at"), load(table, **keys)).x,
        lambda **keys: (data := load(text, dimension=3, **keys), load(table, like=data)) and data.x,
    )
    expected = tuple(map(tuple, x))
    for read in readings:
        assert read(first_index=first) == expected
        if x[0][-1 if first else 0]:
            assert read() == expected
        else:
            with pytest.raises(InputError, match="--first-index"):
                read()
    assert load(dumped(x, zero_based=not first, comment="mine"), like=load(table)).x == expected


def tarred():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("rows.csv"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tarred(), "tar archive"),
        (pickle.dumps([1]), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "R object"),
        (pd.DataFrame({"u": [1], "y": [2]}).to_json(orient="records"), "JSON"),
    ],
    ids=range(4),
)
def test_other_formats_are_called_by_their_names(load, content, cause):
    with pytest.raises(InputError, match=f"it is .*{cause}"):
        load(content)


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("pandas-number-header.csv", "--header"),
        ("precomputed.svm", "precomputed kernel"),
        ("rownames.csv", [[0.5, 3], [1.5, 4], [0.25, 2]]),
        ("compressed.csv.gz", [[0.5, 3], [1.5, 4]]),
        ("r-write-table.txt", [[0.5, 1.25, 3], [1.5, 0.25, 4], [2.5, 0.75, 2]]),
        ("numeric.arff", [[0.5, 0], [1.5, 1], [2.5, 1]]),
        ("dummies.csv", [[0.5, 1, 3], [1.5, 0, 4]]),
    ],
)
def test_the_exports_that_once_failed(shared, name, right):
    def rows():
        data = load_data({"file": name}, shared / "failing", labels=False)
        return [[*x, y] for x, y in zip(data.x, data.y, strict=True)]

    if isinstance(right, str):
        with pytest.raises(InputError, match=right):
            rows()
    else:
        assert rows() == right
