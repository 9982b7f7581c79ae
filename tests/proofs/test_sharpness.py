import re
from dataclasses import replace
from pathlib import Path

import pytest
import sympy
from sympy import Rational, S, sqrt

from verify.proofs import sources
from verify.proofs.sharpness import BEST_FOUND, IN_THE_LIMIT, REACHED, experiments, sharpness, studies
from verify.proofs.sharpness.cases import CASES, far, lam, share
from verify.proofs.sharpness.closed_form import ClosedForm
from verify.proofs.sharpness.findings import study
from verify.suites import parse_suite
from verify.theory.catalogue import theorems
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.symbols import delta, kappa, lam1, lam2, lip

BY_NAME = {case.name: case for case in CASES}


def studied(name):
    return next(each for each in studies() if each.case.name == name)


@pytest.mark.parametrize(
    ("name", "quantity", "expected"),
    [
        ("moved-mass", "sup", lip * kappa**2 * (2 * share / (2 * lam2) + (lam2 - lam1) / (2 * lam1 * lam2))),
        ("little-mass", "risk", lip**2 * kappa**2 * (1 - (1 - 2 * share) ** 2) / (2 * lam)),
        ("shrunk-kernel", "rkhs", lip * delta / (2 * lam * kappa)),
        ("kink", "sup", kappa * sqrt(delta / 2 - delta**2 / (4 * kappa**2)) / (2 * lam)),
        ("rare-kink", "delta_p", 2 * share**2 * delta),
        ("pairwise-outlier", "sup", 4 * lip * kappa**2 * share * (1 - share) / lam),
    ],
)
def test_a_closed_form_is_the_one_worked_out_on_paper(name, quantity, expected):
    assert sympy.expand(studied(name).values[quantity] ** 2 - expected**2) == 0


@pytest.mark.parametrize(("prefix", "rho"), [("", kappa**2 / (2 * lam)), ("pairwise-", kappa**2 / lam)])
def test_the_bend_moves_at_the_rate_one_plus_g(prefix, rho):
    for size, g in (("large", rho / (1 + rho)), ("small", sqrt(rho) / 2)):
        rate = (studied(f"{prefix}bend-{size}-lambda").values["sup"] / delta).subs(delta, 0)
        assert sympy.simplify(rate - lip / (2 * lam) * (1 + g)) == 0


def test_every_term_has_a_status():
    found = {(theorem.id, term): known for theorem in theorems() for term, known in sharpness(theorem).items()}
    # 2/3 and 16/27, rounded down.
    best = {("pairwise-total-lipschitz", "K"): "0.666", ("pairwise-risk", "P"): "0.592"}
    in_a_limit = [
        f"{name}-{loss}{end}"
        for loss in ("smooth", "lipschitz")
        for name, end in (("intercept", ""), ("transport", "-sup"), ("transport", "-spread"))
    ]
    best |= {(name, "K"): "0.999" for name in in_a_limit} | {("intercept-sup", "P"): "0.999"}
    assert {key: known.ratio for key, known in found.items() if known.status == BEST_FOUND} == best
    for (name, term), known in found.items():
        exactly = {
            "P": "risk" not in name and "pairwise" not in name,
            "K": "rkhs" in name or name.startswith("transport"),
        }.get(term, True)
        assert (name, term) in best or known.status == (REACHED if exactly else IN_THE_LIMIT)
    assert [key for key, known in found.items() if known.p] == [("total-lp", "K")]


def test_the_suite_holds_the_very_experiments():
    suite = parse_suite(sources()["sharpness.toml"].decode(), Path(), "sharpness.toml")
    expected = experiments()
    assert [(e.name, e.first, e.second, e.p) for e in suite.experiments] == [
        (e.name, e.first, e.second, e.p) for e in expected
    ]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("far-target", {"given": (lam1 < lam2, far >= lip)}, "counterexample"),
        ("far-target", {"given": (lam1 < lam2, lam2 < lam1)}, "contradict"),
        ("shrunk-kernel", {"given": BY_NAME["shrunk-kernel"].given[2:]}, "counterexample|denominator"),
        ("shrunk-kernel", {"tests": {"total-lipschitz": ("K",)}}, "not to 1"),
        ("moved-mass", {"tests": {"risk": ("P",)}, "limits": ((share, S.Zero),)}, "vanishes beside the others"),
        ("little-mass", {"sample": {**BY_NAME["little-mass"].sample, share: Rational(1, 4)}}, "the experiment is"),
    ],
)
def test_a_case_that_shows_less_than_it_claims_is_refused(name, changes, message):
    with pytest.raises(Unproved, match=message):
        study(replace(BY_NAME[name], **changes))


def test_the_experiment_catches_a_wrong_closed_form(monkeypatch):
    right = ClosedForm._minimizer
    monkeypatch.setattr(ClosedForm, "_minimizer", lambda *arguments: right(*arguments) * (1 - share))
    with pytest.raises(Unproved, match="the experiment is confirmed at the ratio"):
        study(replace(BY_NAME["pairwise-outlier"], tests={"pairwise-rkhs": ("P",)}))


def test_the_manual_gives_the_best_ratios_that_were_certified():
    manual = (Path(__file__).parents[2] / "docs" / "proofs.md").read_text(encoding="utf-8")
    stated = dict(re.findall(r"^\| `([\w-]+)` .*best ratio found: ([\d.]+)", manual, re.MULTILINE))
    assert stated == {
        each.id: known.ratio
        for each in theorems()
        for known in sharpness(each).values()
        if known.ratio not in (None, "0.999")
    }


def test_a_best_ratio_comes_from_an_experiment_on_that_term_alone():
    changes = {each.name: each.changes for each in experiments()}
    best = [(term, known) for each in theorems() for term, known in sharpness(each).items() if known.ratio]
    assert [changes[known.experiments[0]] for _, known in best] == [[term] for term, _ in best]
