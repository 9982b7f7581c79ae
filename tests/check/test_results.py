"""`verify check results.json`. Each edit is sealed again, so that only the mathematics can find it."""

import copy
import json
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from tests.loading import assert_loads
from tests.reference.documents import sealed
from verify.check.evidence import _binary, _decimal
from verify.check.results import summary_of
from verify.files import json_bytes
from verify.suites import parse_suite
from verify.suites.runner import run_suite
from verify.trusted import limits
from verify.trusted.numbers.balls import precision

FORMATS = Path(__file__).parents[1] / "formats"
SUITE = """
digits = 20
[[experiment]]
name = "three changes"
loss = "huber:alpha=1"
first = { data = { x = [0, 0.5, 2], y = [1, -3, 0.25] }, lambda = 0.1, kernel = "gaussian:width=1" }
second = { data = { y = [1, 7, 0.25] }, lambda = 0.11, kernel = "laplacian:width=1" }
[[experiment]]
name = "kinks"
loss = "hinge"
p = 3
first = { data = { x = [0, 0.5, 2], y = [1, -1, 1] }, lambda = 0.01, kernel = "gaussian:width=1" }
second = { lambda = 0.02 }
[[claim]]
name = "false"
quantity = "sup"
bound = "lam1"
when = "tv < 1"
"""


@pytest.fixture(scope="module")
def results():
    return json.loads(json_bytes(run_suite(parse_suite(SUITE, None, "suite.toml"))))


def checked(verify, document):
    return verify("check results.json", results_json=json.dumps(document))


def test_results_are_borne_out_whatever_their_verdicts(verify, results):
    done = checked(verify, results)
    assert (done.status, "1 violated" in done.out) == (0, True)
    assert (len(results["data"]), len(results["minimizers"])) == (3, 4)


@pytest.mark.slow
def test_a_comparison_with_predictions_is_borne_out_and_its_signs_are_checked(verify):
    files = {"a_csv": "x,y\n0,1\n1,-1\n", "at_csv": "x\n0.2\n"}
    verify("compare a.csv --loss logistic --kernel gaussian:width=1 --lambda 0.1 --lambda2 0.2 --at at.csv", **files)
    document = json.loads(Path("out/results.json").read_text())
    assert checked(verify, document).status == 0
    document["experiments"][0]["points"][0]["sign_changed"] = True
    assert "sign_changed" in checked(verify, sealed(document)).out


def scaled(factor):
    def change(value):
        return (
            [change(end) for end in value]
            if isinstance(value, list)
            else f"{float(Fraction(value) * Fraction(factor)):.17g}"
        )

    return change


EDITS = [
    ("experiments 0 checks 2 lhs", scaled("0.9"), "checks[2].lhs"),
    ("experiments 0 checks 2 rhs", scaled("1.1"), "checks[2].rhs"),
    ("experiments 0 checks 2 ratio", scaled("0.9"), "ratio"),
    ("experiments 0 checks 2 verdict", "undecided", "verdict"),
    ("experiments 0 checks 2 verdict", "violated", "verdict"),
    ("experiments 0 checks 21 verdict", "confirmed", "verdict"),
    ("experiments 0 checks 21 verdict", "not-applicable", "verdict"),
    ("experiments 0 checks 21 witness", ["50"], "witness"),
    ("experiments 0 checks", lambda checks: checks[:-1], "checks"),
    ("experiments 0 quantities lp", scaled("1.000001"), "quantities.lp"),
    ("experiments 0 symbols tv", ["1", "1"], "symbols.tv"),
    ("experiments 0 symbols delta", scaled("1.000001"), "symbols.delta"),
    ("experiments 0 symbols", lambda known: {**known, "eta": ["0", "1"]}, "symbols.eta"),
    ("experiments 0 sizes 1", scaled(9), "sizes[1]"),
    ("experiments 0 sizes 1 0", "99", "sizes[1]"),
    ("experiments 0", lambda record: {**record, "points": [{"x": ["0"], "first": []}]}, "points[0].first"),
    ("experiments 0 best parts K", scaled("0.5"), "parts.K"),
    ("experiments 0 radii 0", "1e-200", "radii[0]"),
    ("experiments 0 witness", ["50"], "witness"),
    ("experiments 0 problems 1 lambda", "0.12", "lambda"),
    ("experiments 0 loss", "huber:alpha=2", "loss"),
    ("experiments 0 evidence minimizers", [1, 0], "three changes"),
    ("experiments 0 evidence minimizers", [0, 2], "share it"),
    ("experiments 0 evidence minimizers", [0, 99], "no minimizer"),
    ("experiments 0 evidence sup", [{"through": 2}], "between the two"),
    ("experiments 0 evidence sup", [{"at": ["1", "2"]}], "features"),
    ("experiments 0 evidence sup", [{"search": 10**11}], "evidence.sup"),
    ("experiments 0", lambda record: {**record, "error": "none"}, "states findings"),
    ("experiments 0", lambda record: {k: v for k, v in record.items() if k != "evidence"}, "evidence"),
    ("experiments 1 evidence p", "2", "symbols.p"),
    ("minimizers 0 coefficients 1", scaled("1.0000001"), "three changes"),
    ("minimizers 0 coefficients 1", "1e999999999", "three changes"),
    ("minimizers 0 coefficients", lambda column: column[1:], "one for each"),
    ("minimizers 0 problem kernel width", "1.01", "three changes"),
    ("minimizers 0 problem data", 9, "no entry"),
    ("minimizers 2 pins", [], "kinks"),
    ("minimizers 2 pins 0 2", "1.5", "names no slope"),
    ("data 0 y 2", "0.26", "three changes"),
    ("data 1 x 0 0", "0.001", "three changes"),
    ("inequalities 2 bound text", "0", "is not the bound"),
    ("inequalities 21 bound text", "100", "verdict"),
    ("inequalities 21 hypotheses", lambda given: [{**given[0], "text": "tv > 1"}], "verdict"),
    ("inequalities 2 bound latex", "0", "is not the bound"),
    ("inequalities 21 bound latex", "100", "is not the bound"),
    ("inequalities 21 hypotheses 0 latex", "p > 1", "is not the bound"),
    ("inequalities 2 quantity_latex", "0", "is not the bound"),
    ("inequalities 2 constants c1 text", "0", "is not the bound"),
    ("inequalities 2 pairwise", True, "is not the bound"),
    ("inequalities 2 axioms", [], "is not the bound"),
    ("inequalities 0 hypotheses 0 text", "any loss", "is not the bound"),
    ("published table 0 delta", ["0.5", "0.5"], "published: its table"),
    ("digits", 25, "fewer than the 25"),
    ("experiments 0 changes", ["K"], "changes"),
    ("experiments 0 checks 2 lhs 1", "1e9", "do not bear out"),
    ("experiments 0 checks 21", lambda c: {**c, "lhs": ["0", c["lhs"][1]], "witness": ["50"]}, "do not bear out"),
    ("summary verdicts violated", 0, "summary.verdicts.violated"),
]


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [pytest.param(*edit, id=edit[0], marks=[pytest.mark.slow] * bool(k % 4)) for k, edit in enumerate(EDITS)],
)
def test_an_edit_is_found(verify, results, place, change, message):
    owner = edited = copy.deepcopy(results)
    *path, last = (int(step) if step.isdigit() else step for step in place.split())
    for step in path:
        owner = owner[step]
    owner[last] = change(owner[last]) if callable(change) else change
    done = checked(verify, sealed(edited))
    assert (done.status, message in done.out) == (1, True), done


@pytest.mark.parametrize(
    "finding", [{}, {"reached": True}, {"radii": ["0", "0"]}, {"sizes": [["0", "0"]] * 2}, {"error": None}]
)
def test_an_experiment_that_failed_may_state_nothing(verify, monkeypatch, finding):
    monkeypatch.setattr("verify.suites.tasks.settle", lambda *_: 1 / 0)
    document = json.loads(json_bytes(run_suite(parse_suite(SUITE, None, "suite.toml"))))
    document["experiments"][0].update(finding)
    done = checked(verify, sealed(document))
    assert (done.status, "states findings" in done.out) == (bool(finding), bool(finding))


def test_an_edit_that_leaves_all_true_is_found_by_the_digest_alone(verify, results):
    edited = copy.deepcopy(results)
    edited["experiments"][0]["quantities"]["lp"][0] = "0"
    assert "sha256" in checked(verify, edited).out
    assert checked(verify, sealed(edited)).status == 0


def test_results_are_borne_out_by_a_search_that_goes_another_way(verify, results):
    edited = copy.deepcopy(results)
    hints = edited["experiments"][0]["evidence"]["sup"]
    assert "search" in hints.pop()
    assert checked(verify, sealed(edited)).status == 0


def test_results_without_evidence_say_so(verify):
    done = verify("check", FORMATS / "results-1.json")
    assert (done.status, "without its problems and coefficients" in done.out) == (3, True)


def test_stored_results_with_evidence_are_still_borne_out(verify):
    assert verify("check", FORMATS / "results-1-evidence.json").status == 0


@pytest.mark.slow
def test_the_command_imports_no_solver():
    program = f"import verify.cli; verify.cli.main(['check', {str(FORMATS / 'results-1-evidence.json')!r}])"
    assert_loads(program, "verify.trusted.verdicts.judge", but_not=["verify.solve", "verify.comparison", "scipy"])


@given(st.integers(1, 12), st.integers(-(2**900), 2**900), st.integers(-5000, 5000))
def test_a_coefficient_comes_back_bit_for_bit(words, mantissa, exponent):
    with precision(64 * words):
        value = (+arb((mantissa, exponent))).mid()
        assert _binary(_decimal(value, 64 * words), 64 * words) == value


def test_an_abbreviated_bound_is_checked_too(verify, tmp_path):
    document = json.loads((FORMATS / "results-1-evidence.json").read_text())
    smooth = next(entry for entry in document["inequalities"] if entry["id"] == "total-smooth")
    smooth["abbreviated"] = {"bound": {"text": "0", "latex": "0"}, "constants": {}}
    (tmp_path / "edited.json").write_text(json.dumps(document))
    assert verify("check", tmp_path / "edited.json").status == 1


@pytest.mark.parametrize(("features", "hint", "remark"), [(3, "cover", None), (8, "spectrum", "it serves up to")])
def test_ceilings_from_float64_are_proved_again(verify, features, hint, remark):
    document = json.loads(json_bytes(run_suite(in_dimensions(features))))
    (record,) = document["experiments"]
    *_, ceiling = record["evidence"]["sup"]
    assert Fraction(ceiling[hint]) == Fraction(record["quantities"]["sup"][1])
    assert [remark in text for text in record["remarks"] if "Branch and bound" in text] == [True] * bool(remark)
    assert checked(verify, sealed(document)).status == 0
    ceiling[hint] = record["quantities"]["sup"][1] = record["quantities"]["sup"][0]
    record["quantities"]["sup"][0] = "0"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "COVER_BUDGET", 10**5)
        patch.setattr(limits, "SEARCH_BUDGET", 10**3)
        assert "quantities.sup" in checked(verify, sealed(document)).out


def test_a_remark_says_when_the_budget_ran_out(monkeypatch):
    monkeypatch.setattr(limits, "COVER_BUDGET", 10**4)
    (record,) = run_suite(in_dimensions(4))["experiments"]
    assert "Branch and bound did not narrow sup to 10%: its budget ran out." in record["remarks"]


def in_dimensions(features):
    x = [[(7 * i * i + 3 * i * k + k * k) % 11 / 8 for k in range(features)] for i in range(11)]
    first = f'data = {{ x = {x}, y = {[1, -1, -1] * 3 + [1, 1]} }}, lambda = 0.01, kernel = "gaussian:width=1"'
    text = f'digits = 20\n[[experiment]]\nname = "e"\nloss = "logistic"\nfirst = {{ {first} }}\nsecond.lambda = 0.02'
    return parse_suite(text, None, "suite.toml")


@pytest.mark.parametrize("forgotten", ["ymax", "uniform-replace", "abbreviated"])
def test_only_an_earlier_revision_may_lack_what_came_later(verify, results, forgotten):
    edited = copy.deepcopy(results)
    edited["inequalities"] = [entry for entry in edited["inequalities"] if entry["id"] != forgotten]
    for part in (*edited["inequalities"], *(record["symbols"] for record in edited["experiments"])):
        part.pop(forgotten, None)
    for record in edited["experiments"]:
        record["checks"] = [check for check in record["checks"] if check["inequality"] != forgotten]
    edited["summary"] = summary_of(edited["experiments"])
    assert checked(verify, sealed(edited)).status == 1
    del edited["revision"]
    assert checked(verify, sealed(edited)).status == 0
    assert "upgrade" in checked(verify, sealed({**edited, "revision": 99})).err
