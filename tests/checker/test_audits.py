"""Both checkers on audits, true and forged."""

import json

import pytest

from tests.checker.audits import KINDS, document
from tests.checker.forgeries import built_in, first_passes, outcome, second_passes, strip
from tests.reference.documents import sealed
from tests.tiers import slow_except
from verify import Problem, checker
from verify import audit as audit_of
from verify.auditing.search import Search
from verify.check.results import summary_of
from verify.trusted.neighbourhoods.batch import Batch


@pytest.mark.parametrize("kind", slow_except(list(KINDS), "flip", "C"))
def test_both_checkers_pass_it(kind):
    audit = document(kind)
    assert first_passes(audit)
    findings = checker.check(audit)
    assert (findings.false, findings.open) == ([], [])


@pytest.mark.slow
def test_every_kind_of_leaf_is_among_them():
    text = json.dumps([document(kind)["proof"] for kind in KINDS])
    assert all(f'{{"{leaf}": ' in text for leaf in ("gap", "stretched", "box", "ellipsoid", "lagrangian", "reference"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_neither_passes_a_forgery(seed):
    assert outcome(seed)[1] in ("refused", "true")


@pytest.mark.slow
def test_a_forgery_is_refused_for_its_lie_alone():
    files = [document("flip"), document("tolerance"), json.loads(built_in()[0])]
    strip(files[0], "range")
    strip(files[1], "status")
    files[2]["summary"] = summary_of(files[2]["experiments"])
    assert [(first_passes(sealed(file)), second_passes(sealed(file))) for file in files] == [(True, True)] * 3


def test_a_planted_bug_in_the_trusted_code_is_caught(verify, monkeypatch):
    """The bound on a refit forgets that more rows may go, so the root's leaf seems to cover every problem."""
    fragile = [point["status"] == "fragile" for point in document("drop")["points"]]
    worst_sum = Batch.worst
    monkeypatch.setattr(Batch, "worst", lambda *arguments: 0 * worst_sum(*arguments))
    monkeypatch.setattr(Search, "_members", lambda search, _: [search.proposer.fitted])  # No witness gives it away.
    audit = KINDS["drop"]().document
    assert any(was and point["status"] == "stable" for was, point in zip(fragile, audit["points"], strict=True))
    done = verify("check audit.json", audit_json=json.dumps(audit))
    assert ("audit.json is borne out" in done.out, "stable: no cover keeps it" in done.out, done.status) == (
        True,
        True,
        3,
    )


@pytest.mark.parametrize("leaf", ["gap", "reference"])
def test_a_proof_for_the_middle_intercept_is_none_for_every_optimal_one(leaf, monkeypatch):
    """With so small a C, and balanced classes, any intercept within about ±1 is optimal."""
    monkeypatch.setattr("verify.auditing.proposals._BLURRED", int(leaf == "gap"))
    problem = Problem([-2, -1, 1, 2], [-1, -1, 1, 1], loss="hinge", kernel="linear", C="0.01", intercept=True)
    stored = audit_of(problem, [[3]], C=("0.01", "0.01")).document
    assert ('"reference"' in json.dumps(stored["proof"])) == (leaf == "reference")
    if leaf == "reference":
        stored["proof"]["covers"][0]["tree"]["leaves"] = stored["proof"]["members"][0]["leaves"]
    assert (stored["summary"]["stable"], first_passes(sealed(stored)), second_passes(sealed(stored))) == (1, True, True)
    stored["proof"]["model"]["any_intercept"] = True
    assert (first_passes(sealed(stored)), second_passes(sealed(stored))) == (False, False)
