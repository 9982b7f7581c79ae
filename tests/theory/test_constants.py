import json
import re

import pytest
from sympy import Rational, Symbol

from verify.symbols import delta, kappa, lip, tv
from verify.theory.constants import bounds, render
from verify.trusted.errors import InputError

VALUES = {"kappa": 1, "lam1": "0.5", "lam2": "0.25", "tv": "0.1", "delta": "0.01"}


def in_latex(*question):
    return re.sub(r"\\penalty-?\d+ ", "", render(*question, "latex"))


def test_values_and_the_loss_are_filled_in():
    # 0.1/(2·0.5) + 0.25/(2·0.125) + 0.01/(1 − 1/4)
    assert bounds("total-contraction", "logistic", VALUES) == {"total-contraction": Rational(167, 150)}


def test_a_bare_family_keeps_its_parameter():
    bound = bounds("total-smooth", "huber", {"lam1": 1, "lam2": 1})["total-smooth"]
    assert set(map(str, bound.free_symbols - {kappa, tv, delta})) == {"alpha"}
    assert bound.subs(Symbol("alpha", real=True), 2).free_symbols == {kappa, tv, delta}


@pytest.mark.parametrize(
    "lambdas",
    [{"lam1": 1, "lam2": 2}, {"lam1": 1, "lam_max": 2}, {"lam2": 2, "lam_min": 1}, {"lam_min": 1, "lam_max": 2}],
)
def test_two_lambdas_give_the_others(lambdas):
    assert bounds("regularization", values=lambdas) == {"regularization": lip * kappa / 4}


def test_a_theorem_that_cannot_apply_says_why():
    assert len(bounds()) == 28
    assert {"total-smooth", "regularization"}.isdisjoint(bounds(loss="hinge", values={"tv": 1}))
    assert "not applicable: it needs a loss with a Lipschitz slope, and the loss has a kink" in render(loss="hinge")
    assert "not applicable: it needs 2λ₊ > κ²|L′|₁" in render("total-contraction", "huber", VALUES)
    with pytest.raises(InputError, match="not applicable"):
        bounds("total-contraction", "huber", VALUES)


def test_the_lip_of_the_squared_loss_is_not_used_with_an_intercept():
    assert not any(name.startswith("intercept") or name.endswith("spread") for name in bounds(loss="squared"))


def test_the_formats_hold_the_same_numbers():
    (entry,) = json.loads(render("total-contraction", "logistic", VALUES, "json"))["theorems"]
    assert entry["bound"] == {"text": "167/150", "latex": r"\frac{167}{150}", "at_most": "1.113333334"}
    assert {name: value["text"] for name, value in entry["constants"].items()} == {"c1": "1", "c2": "4", "c3": "4/3"}
    assert "sup <= 167/150 <= 1.113333334" in render("total-contraction", "logistic", VALUES)
    assert r"{\symc}_3 = \frac{4}{3} \leq 1.333333334" in in_latex("total-contraction", "logistic", VALUES)


@pytest.mark.parametrize(("loss", "needs"), [("hinge", ["no intercept"]), ("squared", ["no intercept", "no offset"])])
def test_the_formats_hold_the_same_hypotheses(loss, needs):
    (entry,) = json.loads(render("total-lipschitz", loss, {}, "json"))["theorems"]
    assert [each["text"] for each in entry["hypotheses"]] == needs
    assert re.findall("needs (.*)", render("total-lipschitz", loss)) == needs


def test_rho_is_named_while_it_is_open():
    assert r"\symrho = \frac{{\symkappa}^{2}}{8\,\symlammax}" in in_latex("total-smooth", "logistic", {})
    assert "rho" not in in_latex("total-smooth", "logistic", VALUES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"theorem": "total-smoth"}, "did you mean 'total-smooth'"),
        ({"loss": "hubber"}, "did you mean 'huber'"),
        ({"loss": "squared", "values": {"lip": 1}}, "the loss has lip = "),
        ({"format": "yaml"}, "unknown format"),
        ({"values": {"kapa": 1}}, "did you mean 'kappa'"),
        ({"values": {"alpha": 1}}, "huber:alpha="),
        ({"values": {"lam1": 0}}, "lam1: must be positive"),
        ({"values": {"delta": -1}}, "delta: must be at least 0"),
        ({"values": {"tv": "nan"}}, "tv: "),
        ({"values": {"tv": 3}}, "tv is at most 2"),
        ({"values": {"lam1": 3, "lam_max": 2}}, "lam_max is the larger"),
        ({"values": {"lam_min": 3, "lam_max": 2}}, "lam_max is the larger"),
        ({"values": {"kappa": 1, "delta": 3}}, "delta is at most"),
        ({"loss": "logistic", "values": {"lip": 2}}, "the loss has lip = 1"),
        ({"loss": "hinge", "values": {"smooth": 2}}, "kink"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        render(**arguments)
