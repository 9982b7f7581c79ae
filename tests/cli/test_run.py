import json
import os
import subprocess
import sys
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

SUITE = """
[[experiment]]
name = "reached"
loss = "huber:alpha=1"
first = { data = { x = [[0], [0]], y = [100, -100], weights = [1, 0] }, lambda = 0.1, kernel = "gaussian:width=1" }
second = { data = { weights = [3, 1] }, lambda = 0.2 }
"""
BOUND = "lip * kappa**2 * (tv / (2 * lam_max) + abs(lam1 - lam2) / (2 * lam1 * lam2))"


def with_claim(bound):
    return f'{SUITE}\n[[claim]]\nname = "mine"\nquantity = "sup"\nbound = "{bound}"\n'


def results():
    return json.loads(Path("out/results.json").read_text())


def checks():
    return {check["inequality"]: check for check in results()["experiments"][0]["checks"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bound", "verdict", "status"),
    [
        (f"(1 - 1e-30) * {BOUND}", "violated", 1),
        (f"(1 + 1e-30) * {BOUND}", "confirmed", 0),
        ("1 / delta", "undecided", 3),
    ],
)
def test_verdicts_and_exit_statuses(verify, bound, verdict, status):
    done = verify("run suite.toml", suite_toml=with_claim(bound))
    assert (done.status, checks()["mine"]["verdict"], checks()["total-smooth"]["verdict"]) == (status, verdict, "tight")
    assert results()["experiments"][0]["symbols"]["tv"] == ["0.5", "0.5"]
    assert (
        Fraction(checks()["total-smooth"]["lhs"][0]) <= Fraction(15, 4) <= Fraction(checks()["total-smooth"]["lhs"][1])
    )
    assert Path("out/report.tex").exists()
    if verdict == "violated":
        assert checks()["mine"]["witness"] == ["0"]
        assert "VIOLATED mine on reached" in done.out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lambda = 0.2", "lambda = 0", "second: lambda: must be positive"),
        ("100, -100", "nan, 1", "y[0]"),
        ('"huber:alpha=1"', '"hinge"\noffset = "x"', "offset"),
        ('"gaussian:width=1"', '"table:matrix=[[1,2],[2,1]]"', "positive semidefinite"),
        ("lambda = 0.2", "lamda = 0.2", "did you mean 'lambda'"),
        ("{ weights = [3, 1] }", '{ file = "absent.csv" }', "absent.csv"),
        ("[[experiment]]", "digits = 100000\n[[experiment]]", "digits"),
        ("[[experiment]]", "[[experiment]", "line 2"),
    ],
)
def test_bad_input_exits_2_and_keeps_earlier_output(verify, old, new, message):
    Path("out").mkdir()
    Path("out/earlier.txt").write_text("earlier")
    done = verify("run suite.toml", suite_toml=SUITE.replace(old, new))
    assert done.status == 2
    assert "suite.toml" in done.err
    assert message in done.err
    assert "Traceback" not in done.err
    assert os.listdir("out") == ["earlier.txt"]


def test_a_users_own_report_is_not_overwritten(verify):
    done = verify("run suite.toml --out .", suite_toml=SUITE, report_tex="my paper")
    assert (done.status, Path("report.tex").read_text()) == (2, "my paper")


def test_an_internal_error_is_neither_0_nor_1(verify, monkeypatch):
    monkeypatch.setattr("verify.suites.runner._document", None)
    assert verify("run suite.toml", suite_toml=SUITE).status == 70


def test_a_solver_that_falls_short_confirms_nothing_false(verify, monkeypatch):
    from flint import arb

    from verify.trusted.certificates.certificate import Proposal

    monkeypatch.setattr(
        "verify.solve.minimizer.smooth_proposals", lambda goal, *_: [Proposal([arb(1)] * len(goal.points))]
    )
    done = verify("run suite.toml", suite_toml=with_claim("3"))
    assert (done.status, checks()["mine"]["verdict"]) == (3, "undecided")
    assert "SHORT OF DIGITS" in done.out


@pytest.mark.slow
def test_the_report_renders_again_from_the_results_alone(verify):
    verify("run suite.toml", suite_toml=SUITE)
    assert verify("report out/results.json --out again").status == 0
    assert Path("again/report.html").read_bytes() == Path("out/report.html").read_bytes()


def test_constants_with_values(verify):
    done = verify(
        "constants --theorem regularization --loss huber:alpha=2 --set lam1=0.1 lam2=0.2 --set kappa=1 --format json"
    )
    assert done.status == 0
    assert '"5"' in done.out
    assert verify("constants --set lam1").status == verify("constants --theorem totl").status == 2


def test_the_version_is_that_of_the_package_and_of_the_citation(verify):
    version = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]
    done = verify("--version")
    assert (done.status, done.out) == (0, f"total-stability {version}\n")
    assert f"\nversion: {version}\n" in (Path(__file__).parents[2] / "CITATION.cff").read_text()


@pytest.mark.slow
def test_output_survives_an_ascii_locale():
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert (
        subprocess.run([sys.executable, "-m", "verify", "constants"], env=ascii_only, capture_output=True).returncode
        == 0
    )
