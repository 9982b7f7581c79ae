"""The second checker on references and results, and how `verify check` runs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from flint import ctx

from tests.loading import assert_loads
from tests.reference.documents import FORMAT_1, edited, entry, moved, sealed, solved, stored
from tests.support import random_problem
from tests.tiers import slow_except
from verify import checker
from verify.check.cost import independent_seconds
from verify.testing.selection import CORPUS

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "tests/formats/results-1-evidence.json"


def read(path):
    return json.loads(path.read_text(), parse_float=str)


@pytest.mark.parametrize("share", slow_except(range(8), 0))
def test_the_corpus_is_borne_out(share):
    for path in sorted(CORPUS.glob("*.json"))[share::8]:
        assert checker.check(read(path)).status == 0, path.name


@pytest.mark.slow
def test_the_built_in_experiments_of_few_rows_are_borne_out():
    """All of them take minutes: `verify check --independent reports/results.json`."""
    document = read(ROOT / "reports/results.json")
    document.pop("audits")
    document["experiments"] = [each for each in document["experiments"] if each["problems"][0]["rows"] < 100]
    findings = checker.check(sealed(document))
    assert (findings.false, findings.open) == (["summary: it does not count the experiments"], [])


@pytest.mark.parametrize(
    ("place", "step", "message"),
    [
        (("coefficients", 5), "1e-28", "radius"),
        (("coefficients", 4), "1e-90", "weight 0"),
        (("problem", "lambda"), "1e-9", "radius"),
        (("problem", "data", "y", 5), "1e-9", "fitted[5]"),
        (("fitted", 1, 0), "1e-29", "fitted[1]"),
        (("fitted", 1, 1), "1e-20", "too wide"),
        (("at", 0, 0), "1e-25", "predictions[0]"),
        (("radius",), "-7e-31", "radius"),
    ],
    ids=str,
)
def test_a_false_reference_is_refuted(place, step, message):
    assert message in " ".join(checker.check(sealed(moved(stored(), place, step))).false)


def test_an_intercept_is_the_midpoint_of_the_optimal_ones():
    document = read(CORPUS / "many-intercepts.hinge.gaussian.json")
    shifted = moved(moved(document, ("intercept", 0), "1e-20"), ("intercept", 1), "1e-20")
    assert "intercept[0]" in checker.check(sealed(shifted)).false[0]


@pytest.mark.slow
def test_what_it_cannot_check_is_named_and_costs_the_first_checker_nothing(verify):
    pieces = [{"value": "log(1 + exp(z)) + log(1 + exp(-z))"}]
    document = solved(random_problem({"name": "pieces", "argument": "residual", "pieces": pieces}, rows=2), 10)
    alone, both = (verify("check r.json", option, r_json=json.dumps(document)) for option in ("--independent", ""))
    assert (alone.status, "cannot check" in alone.out, "has no value" in alone.out) == (3, True, True)
    assert (both.status, "is borne out" in both.out, "cannot check" in both.out) == (0, True, True)


def test_a_key_of_a_later_version_is_named():
    document = read(RESULTS)
    document["experiments"][0]["curvature"] = ["0", "1"]
    assert "'curvature' is unknown" in str(checker.check(sealed(document)))


def test_a_long_check_waits_to_be_asked(verify, monkeypatch):
    assert independent_seconds(read(ROOT / "reports/results.json")) > 60 > independent_seconds(read(RESULTS))
    monkeypatch.setattr("verify.cli.check._SECONDS", 0)
    monkeypatch.delattr("verify.checker.check")
    done = verify("check", FORMAT_1)
    assert (done.status, "only --independent runs it" in done.out) == (0, True)


def test_it_catches_a_first_checker_that_passes_anything(verify, monkeypatch):
    monkeypatch.setattr("verify.check.results.check_results", lambda *_: None)
    document = read(RESULTS)
    place = ("experiments", 0, "quantities", "lp")
    forged = sealed(edited(document, place, [entry(document, place)[1], "9"]))
    done = verify("check r.json", r_json=json.dumps(forged))
    assert (done.status, "lp: it states" in done.out) == (1, True)


@pytest.mark.parametrize("junk", [None, "x", [], {}, [[]], -1], ids=repr)
def test_a_malformed_file_is_never_borne_out(junk):
    bits = ctx.prec
    for key in stored().keys() - {"sha256"}:
        try:
            assert checker.check(sealed({**stored(), key: junk})).status, key
        except checker.Malformed:
            assert ctx.prec == bits


@pytest.mark.slow
def test_it_runs_alone(tmp_path):
    (tmp_path / "edited.json").write_text(json.dumps(moved(stored(), ("radius",), "1")))
    files = [FORMAT_1, tmp_path / "edited.json", ROOT / "README.md", ROOT / "tests/formats/audit-1.json"]
    done = [subprocess.run([sys.executable, "-m", "verify.checker", file], capture_output=True) for file in files]
    assert [each.returncode for each in done] == [0, 1, 2, 3]
    assert_loads("import verify.checker", "flint", but_not=["verify.trusted", "numpy", "sympy", "mpmath"])
