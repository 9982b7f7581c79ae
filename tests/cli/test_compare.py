import json
from fractions import Fraction
from pathlib import Path

import pytest

from verify.report.blocks import Picture

HUBER = "--loss huber:alpha=1 --kernel gaussian:width=1 --digits 20"


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    for name in ("strips", "sweep", "band"):
        monkeypatch.setattr(f"verify.report.drawing.{name}", lambda *_: Picture(b"", b"", b"", ""))


def record():
    return json.loads(Path("out/results.json").read_text())["experiments"][0]


def holds(ends, value):
    return Fraction(ends[0]) <= value <= Fraction(ends[1])


def test_movement_parts_and_signs(verify):
    # Far targets keep the slope at ±1, so f(0) = (w₊ − w₋)/2λ: 5/2 before, and −5/4 after.
    done = verify(
        "compare a.csv b.csv --weight w --lambda 0.1 --lambda2 0.2 --at at.csv",
        HUBER,
        a_csv="x,w,y\n0,3,100\n0,1,-100\n",
        b_csv="y;w;x\n100;1;0\n-100;3;0\n",
        at_csv="x\n0\n1\n",
    )
    assert done.status == 0
    assert holds(record()["quantities"]["sup"], Fraction(15, 4))
    parts = record()["best"]["parts"]
    assert [Fraction(parts[part][1]) for part in ("P", "lambda", "K")] == [Fraction(5, 2), Fraction(5, 2), 0]
    table = [line.split() for line in done.out.splitlines() if line[:2] in ("1 ", "2 ")]
    assert table == [
        ["1", "2.5", "-1.25", "-3.75", "changed"],
        ["2", "0.919699", "-0.459849", "-1.37955", "changed"],
    ]
    assert "at most 5 " in done.out
    assert "vacuous" in done.out  # 5 > 5/2 + 5/4


def test_a_useful_bound_gets_no_warning(verify):
    done = verify("compare a.csv --lambda 0.1 --lambda2 0.101 --at at.csv", HUBER, a_csv="0,1\n1,-2\n", at_csv="0\n")
    assert done.out.splitlines()[-1].endswith("same")
    assert not any(warning in done.out for warning in ("vacuous", "rows moved", "too large"))


def test_rows_that_all_moved_a_little(verify):
    done = verify("compare a.csv b.csv --lambda 0.1", HUBER, a_csv="0,1\n1,-2\n", b_csv="0.001,1\n1.001,-2\n")
    assert all(text in done.out for text in ("2 rows moved", "(transport-smooth-sup)", "unpaired = 0)"))


def test_the_second_file_is_standardized_like_the_first(verify):
    rows = "x,y\n0,1\n1,-2\n5,0\n"
    verify("compare a.csv b.csv --standardize --lambda 0.1", HUBER, a_csv=rows + "9,1\n", b_csv=rows + "70,1\n")
    assert record()["symbols"]["tv"] == ["0.5", "0.5"]


def test_a_column_name_stays_text(verify):
    name = r"[1] 5% of a_b & \foo{x} λ <script>"
    done = verify("compare a.csv --lambda 0.1 --lambda2 0.2", HUBER, a_csv=f"{name},y\n0,1\n1,-2\n")
    assert name in done.out
    html = Path("out/report.html").read_text(encoding="utf-8")
    assert r"[1] 5% of a_b &amp; \foo{x} λ &lt;script&gt;" in html
    assert "<script" not in html
    assert r"\foo{" not in Path("out/report.tex").read_text(encoding="ascii")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--lambda2 0", "the second problem"), ("b.csv", "b.csv"), ("--at b.csv", "b.csv"), ("absent.csv", "absent.csv")],
)
def test_bad_input_writes_nothing(verify, arguments, message):
    done = verify("compare a.csv --lambda 0.1", arguments, HUBER, a_csv="x,y\n0,1\n1,2\n", b_csv="u,v,w\n0,1,2\n")
    assert done.status == 2
    assert message in done.err
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("engel.csv", "--loss pinball:tau=0.5 --kernel gaussian:width=500", "the fit cannot reach them"),
        ("heart_scale", "--loss hinge --kernel gaussian:width=3", "13 features"),
        (
            "penguins.csv",
            "--target SEX --features bill_depth_mm,body_mass_g --missing drop --standardize --loss logistic "
            "--kernel gaussian:width=2",
            "'male' became +1",
        ),
    ],
)
def test_published_files_as_they_are(verify, shared, name, options, said):
    file = shared / "data" / name
    assert verify("solve", file, options, "--lambda 0.01 --digits 20 --out ref.json").status == 0
    done = verify("compare", file, options, "--lambda 0.01 --lambda2 0.011 --digits 20")
    assert done.status == 0
    assert said in done.out
