"""Workbooks, Parquet files, categories, and files of points with something empty in them."""

import io
from datetime import date
from decimal import Decimal
from fractions import Fraction as F

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from verify.data import load_points, load_values
from verify.data.matrices import load_matrix
from verify.trusted.errors import InputError

CLEAN = "a,b,y\n0.1,2,yes\n3,1.234,no\n-7,1e-7,yes\n"
ROWS = [["a", "b", "y"], [0.1, 2, "yes"], [3, 1.234, "no"], [-7, 1e-7, "yes"]]


def workbook(rows, **others):
    book, file = Workbook(), io.BytesIO()
    for name, own in {"data": rows, **others}.items():
        sheet = book.create_sheet(name)
        for row in own:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        ROWS[1:],
        [["Spring trial"], [], ROWS[0], ["0.1", " 2", "yes"], [], [3, "1.234", "no "], [], [], ROWS[3]],
        [[], [None, "Exported", date(2024, 1, 5)], [], *([None, *row] for row in ROWS)],
        [['a\n(cm, "raw")', "b", "y"], *ROWS[1:]],
        [[None, *ROWS[0]], *([i, *row] for i, row in enumerate(ROWS[1:]))],
    ],
    ids=["clean", "no header", "untidy", "from B2", "wrapped name", "index"],
)
def test_a_workbook_gives_the_rows_of_the_clean_file(load, rows):
    data, clean = load(workbook(rows), labels=True), load(CLEAN, labels=True)
    assert (data.x, data.y) == (clean.x, clean.y)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("#DIV/0!", "missing"), ("=A2+1", "missing"), (date(2024, 1, 5), "'2024-01-05'"), ("1,234", "--decimal")],
)
def test_a_cell_that_is_no_number_is_placed(load, cell, cause):
    with pytest.raises(InputError, match=f"line 6, column 'b'.*{cause}"):
        load(workbook([[], *ROWS, [5, cell, "no"]]), labels=True)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.decimals(-(10**6), 10**6, places=6), st.booleans()), min_size=1, max_size=4))
def test_a_typed_number_comes_back_as_typed_whether_or_not_it_is_stored_as_text(load, cells):
    rows = [[str(number) if as_text else float(number), 1] for number, as_text in cells]
    assert load(workbook([["a", "y"], *rows])).x == tuple((F(number),) for number, _ in cells)


def test_a_decimal_mark_is_that_of_the_text_and_leaves_numbers_alone(load):
    content = workbook([*ROWS, ["1,5", "2.000", "no"]])
    with pytest.raises(InputError, match="decimal"):
        load(content, labels=True)
    assert load(content, labels=True, decimal="comma").x[1::2] == ((3, F("1.234")), (F(3, 2), 2000))


@pytest.mark.filterwarnings("error")
def test_of_several_sheets_one_must_be_named(load, saved):
    content = workbook(ROWS, test=[["a", "b", "y"], [8, 9, "no"], [0, 1, "yes"]])
    for keys in ({}, {"sheet": "tset"}, {"sheet": "Sheet"}):
        with pytest.raises(InputError, match=r"'data', 'test'.*--sheet"):
            load(content, **keys)
    data = load(content, labels=True, sheet="test")
    assert (data.x, data.notes[0]) == (((8, 9), (0, 1)), "The sheet 'test' was read.")
    assert load_points(saved(workbook([["b", "a"], [1, 2]]), "at"), data).x == ((2, 1),)


def test_values_and_matrices_come_in_every_format(saved):
    assert load_values(saved(workbook([["fitted"], [0.5], [-1.25]]))) == (F(1, 2), F(-5, 4))
    assert load_values(saved(pd.DataFrame({"f": [0.5, 3]}).to_parquet())) == (F(1, 2), 3)
    assert load_matrix(saved(workbook([[2.5, 1], [0.5, 3.5]]))).tolist() == [[2.5, 1], [0.5, 3.5]]


def test_parquet_keeps_each_type_exact_and_leaves_out_the_index(load):
    columns = {"a": [0.1, 3, None], "b": [2**60 + 1, 2, 3], "c": [Decimal("0.1")] * 3, "y": [True, False, True]}
    file = io.BytesIO()
    pl.DataFrame(columns).write_parquet(file)
    for content in (file.getvalue(), pd.DataFrame(columns, index=[7, 2, 9]).to_parquet()):
        data = load(content, labels=True, missing="drop")
        assert (data.x, data.y) == (((F(0.1), 2**60 + 1, F(1, 10)), (3, 2, F(1, 10))), (1, -1))
    assert "index" in data.notes[0]
    with pytest.raises(InputError, match="'id' looks like row numbers"):
        load(pd.DataFrame({"id": [4, 5, 9], "a": [1.5] * 3, "y": [0, 1, 0]}).to_parquet())


def test_a_file_that_is_cut_short_or_too_large(load):
    for content, kind in ((workbook(ROWS)[:-30], "a workbook"), (pd.DataFrame(ROWS[1:]).to_parquet()[:-9], "Parquet")):
        with pytest.raises(InputError, match=f"it is {kind}, but cannot be read"):
            load(content)
    with pytest.raises(InputError, match="limit"):
        load(workbook([*ROWS, *[[]] * 1100, {16_000: 1}]))


PLANTS = "site,mass,y\nsouth,2,1\nNorth,3,0\nnorth,5,1\n"


def test_one_hot(load, saved):
    with pytest.raises(InputError, match=r"line 2, column 'site'.*--one-hot"):
        load(PLANTS)
    data = load(PLANTS, one_hot="site")
    assert (data.x, data.names) == (((0, 1, 2), (1, 0, 3), (1, 0, 5)), ("site_North", "site_south", "mass"))
    assert load(PLANTS, features=["mass"], one_hot=["site"]).x[0] == (2, 0, 1)
    assert load("y,mass,site\n1,7,south\n", like=data).x == ((0, 1, 7),)
    for text in ("mass,site\n7,south\n", "south,7\nsouth,7\n"):
        assert load_points(saved(text, "at"), data).x[0] == (0, 1, 7)
    with pytest.raises(InputError, match="line 3, column 'site': 'east' is none of the data's categories"):
        load_points(saved("site,mass\nsouth,1\neast,7\n", "at"), data)


def test_a_column_of_groups_is_no_feature_unless_it_is_asked_for(load):
    text = "mass,y,site\n2,1,south\n3,0,North\n5,1,north\n"
    data = load(text, group="site")
    assert (data.x, data.y, data.groups) == (((2,), (3,), (5,)), (1, 0, 1), ("south", "North", "North"))
    assert load(text, group="site", one_hot="site").x[0] == (2, 0, 1)


def test_one_hot_is_not_offered_for_a_typing_error(load):
    with pytest.raises(InputError, match=r"'3o' is not a finite number$"):
        load("a,y\n1,2\n3o,4\n5,6\n")


def test_a_table_of_text_alone_does_not_lose_its_first_row(load):
    body, keys = "red,big,yes\nblue,big,no\nred,small,no\n", {"labels": True, "one_hot": [0, 1]}
    with pytest.raises(InputError, match="--header"):
        load(body, **keys)
    assert load("colour,size,y\n" + body, **keys).y == load(body, header=False, **keys).y == (1, -1, -1)


def test_a_number_is_not_counted_across_an_empty_column(load):
    with pytest.raises(InputError, match="the empty column 1 may or may not be counted"):
        load("5,,6,7,8\n", target=3)


@pytest.mark.parametrize(
    ("header", "text", "name"), [("a,b,y", "0.1,,1", "b"), ("a,b,y", ",0.1,1", "a"), ("y,a,b", "1,0.1,", "b")]
)
def test_an_empty_column_of_points_does_not_let_the_label_in(load, saved, header, text, name):
    data = load(f"{header}\n1,2,3\n", target="y")
    with pytest.raises(InputError, match=f"the feature '{name}' is missing"):
        load_points(saved(text, "at"), data)


def test_an_empty_column_that_is_no_feature(load, saved):
    assert load_points(saved("0.5,1,\n", "at"), load("a,b,y\n1,2,3\n")).x == ((F(1, 2), 1),)
    assert load_points(saved("0.5,,1\n", "at"), load("a,,b,y\n1,,2,3\n")).x == ((F(1, 2), 1),)


def test_rows_and_points_below_an_empty_row_are_traced_to_their_lines(load, saved):
    data = load("a,b,y\n1,2,3\n,,\n4,NA,6\n7,8,9\n\n", missing="drop")
    points = load_points(saved("a,b\n1,1\n,\n0.1,0\n", "at.csv"), data)
    assert (data.places, data.lines, points.lines) == ((0, 2), (2, 5), (2, 4))
    said = "Empty rows are left out, and are not counted: line 3. So row 1, counting from 0, is line 4."
    assert (data.notes[0], *points.notes) == (said, f"at.csv: {said}")
