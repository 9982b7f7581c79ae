"""What users stored with an earlier release still opens. tests/references does the same for references."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from verify import InputError, write_report
from verify.check.results import check_results
from verify.report import read_results
from verify.report.render import render
from verify.schema import parse
from verify.suites import read_suite

HERE = Path(__file__).parent


def test_a_suite_of_format_1():
    suite = read_suite(HERE / "suite-1.toml")
    same, larger, pairs = suite.experiments
    assert (suite.title, suite.digits, [claim.name for claim in suite.claims]) == ("Format 1", 20, ["halved"])
    assert (same.p, same.second.lam, pairs.first.pairwise, pairs.second.measure.y) == (
        3,
        Fraction(1, 10),
        "ranking",
        (-1, -2),
    )
    assert larger.second == same.first.replace(weights=[3, 1], lam="1/5", kernel="gaussian:width=0.5")
    assert (larger.second.offset, larger.second.space.box) == (Fraction(1, 3), ((-1, 1),))


def test_results_of_format_1():
    html = render(parse(read_results(HERE / "results-1.json")))["report.html"].decode()
    for text in ("Format 1", "reached (second.lambda=0.2)", "pairwise-rkhs", "halved", "violated", "tight"):
        assert text in html


@pytest.mark.slow
def test_results_with_regions_and_an_intercept_are_still_borne_out():
    check_results(read_results(HERE / "results-1-regions.json"))


def test_an_audit_without_its_proof_says_so(verify):
    for option in ("", "--independent"):
        for name in ("audit-1.json", "results-1-regions.json"):
            done = verify("check", option, HERE / name)
            assert (done.status, "without its proof" in done.out) == (3, True)


def test_an_audit_of_format_2(verify):
    done = verify("check", HERE / "audit-2.json")
    assert (done.status, "is borne out" in done.out, "bears it out" in done.out) == (0, True, True)


@pytest.mark.parametrize("name", ["audit-2.json", "results-1-evidence.json"])
@pytest.mark.parametrize("lost", [False, True])
def test_a_file_that_was_changed_is_not_rendered(verify, name, lost):
    document = json.loads((HERE / name).read_text()) | {"version": "9"}
    if lost:
        del document["sha256"]
    done = verify("report edited.json --out out", edited_json=json.dumps(document))
    assert (done.status, "edited.json: sha256: the file was changed" in done.err) == (2, True)
    with pytest.raises(InputError, match="sha256"):
        write_report(document, "out")
    assert not Path("out").exists()
