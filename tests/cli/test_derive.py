import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import sympy

import verify as package

PDFLATEX = shutil.which("pdflatex")
REPLACE_ONE = """
[[theorem]]
name = "replace-one"
quantity = "sup"
in_terms_of = ["lip", "kappa", "lam1", "n"]
when = "tv <= 2/n and lam1 == lam2 and delta == 0"
uses = ["total-lipschitz"]
"""
LEMMA = """
[[theorem]]
name = "my-lemma"
quantity = "sup"
symbols = { e = "e >= 0", a = "a >= 0" }
in_terms_of = ["kappa", "a"]
assume = ["e**2 <= a*e", "sup <= kappa*e"]
"""
SEQUEL = """
[[theorem]]
name = "sequel"
quantity = "lp"
in_terms_of = ["kappa"]
when = "a <= 3"
uses = ["my-lemma", "jensen"]
"""
SAME = "lam1 == lam2 and delta == 0"


def theorem(name="mine", **keys):
    keys = {"name": name, "quantity": "sup", "in_terms_of": ["lip", "kappa", "lam1"], **keys}
    return "[[theorem]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def results():
    document = json.loads(Path("out/theorems.json").read_text())
    assert document["format"] == 1
    return document["theorems"]


def test_both_examples_give_their_sharp_bounds_and_list_what_was_assumed(verify):
    done = verify("derive t.toml", t_toml=REPLACE_ONE + LEMMA + SEQUEL)
    found = [(each["bound"], each["status"], len(each["assumed"])) for each in results()]
    assert found == [
        ("lip*kappa**2/(lam1*n)", "proved", 0),
        ("kappa*a", "conditional", 2),
        ("3*kappa", "conditional", 2),
    ]
    assert (done.status, done.out.count("assumed e**2 <= a*e")) == (0, 2)
    assert ("not tested on solved problems" in done.out, "warning" in done.out) == (True, False)
    assert Path("out/theorems.tex").read_text().count("Assume, without proof") == 2
    assert "; assumed: sup <= kappa*e" in Path("out", results()[2]["steps"][-1]["smt"]).read_text()


def test_a_bound_one_percent_too_small_is_refuted_and_nothing_is_built_on_it(verify):
    done = verify("derive t.toml", t_toml=LEMMA + 'bound = "0.99*kappa*a"\n' + SEQUEL)
    assert (done.status, [each["status"] for each in results()]) == (1, ["refuted", "open"])
    assert "does not follow" in done.out


def test_no_bound_is_open(verify):
    assert verify("derive t.toml", t_toml=theorem()).status == 3
    assert (results()[0]["status"], results()[0]["bound"]) == ("open", None)


@pytest.mark.slow
@pytest.mark.parametrize("premise", ["sup <= 0.99*lip*kappa**2*tv/(2*lam1) and tv <= 2", "sup <= lp or tv > 1"])
def test_a_false_premise_is_refuted_with_the_problem_that_breaks_it(verify, premise):
    text = theorem(assume=[premise], when=SAME) + theorem("next", uses=["mine"], when=SAME)
    done = verify("derive t.toml --search-seconds 20", t_toml=text)
    first, second = results()
    assert (done.status, first["status"], first["bound"], second["bound"]) == (1, "refuted", None, None)
    assert first["counterexample"]["first"]["data"]
    assert "VIOLATED premise of mine" in verify("run out/counterexample.toml --out replay").out


@pytest.mark.slow
def test_the_built_in_cases_break_what_the_search_did_not_reach(verify):
    done = verify("derive t.toml --search-seconds 0.01", t_toml=theorem(assume=["delta == 0"], loss="huber"))
    assert (done.status, "belongs in `when`" in done.out) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({"when": "tv <= a", "loss": "huber:alpha=1"}, "refuted"),
        ({"symbols": {"a": "a == 0 and tv <= a"}, "loss": "huber:alpha=1"}, "conditional"),
        ({"loss": "huber:alpha=3", "assume": ["lip >= 3"], "when": "tv <= a"}, "conditional"),
    ],
)
def test_a_premise_is_tested_just_where_the_hypotheses_hold(keys, status):
    given = {"name": "mine", "quantity": "tv", "bound": "2", "symbols": {"a": ""}, "assume": ["tv <= 0.01"], **keys}
    found = package.derive(given, search_seconds=0.2)["mine"]
    assert (found.status, any("was not broken" in note for note in found.notes)) == (status, status != "refuted")


@pytest.mark.slow
def test_the_parameters_of_a_loss_are_symbols():
    pieces = [{"until": 0, "value": "-2*a*z"}, {"value": "a*z"}]
    loss = {"name": "pieces", "argument": "residual", "parameters": {"a": "a > 0"}, "pieces": pieces}
    given = {"name": "mine", "quantity": "sup", "in_terms_of": ["a", "lam1"], "when": f"{SAME} and kappa == 1"}
    found = package.derive({**given, "loss": loss, "uses": ["total-lipschitz"]})["mine"]
    assert (found.status, found.bound, found.needs[0].startswith("the loss pieces")) == ("proved", "2*a/lam1", True)


@pytest.mark.slow
def test_a_true_premise_stands_and_a_false_conclusion_is_refuted():
    shared = {"quantity": "sup", "in_terms_of": ["lip", "kappa", "lam1"], "when": SAME, "loss": "hinge"}
    true = {"name": "true", "assume": ["sup <= lip*kappa**2*tv/(2*lam1)"], **shared}
    hidden = {"name": "hidden", "symbols": {"e": ""}, "assume": ["sup <= kappa*e", "e <= lip*kappa/(2*lam1)"], **shared}
    found = package.derive([true, hidden], search_seconds=0.5)
    assert (found["true"].status, found["true"].counterexample) == ("conditional", None)
    assert "was not broken in" in found["true"].notes[0]
    assert sympy.sstr(found["true"].expression) == "kappa**2/lam1"
    hidden = found["hidden"]
    assert (hidden.status, hidden.bound, hidden.counterexample.refuted) == ("refuted", None, True)


def test_ridge_regression_has_the_bound_that_constants_prints(verify):
    keys = {"loss": "squared", "in_terms_of": ["kappa", "lam1", "n", "ymax"], "uses": ["uniform-replace"]}
    assert verify("derive t.toml --seconds 1e10", t_toml=theorem(when=f"tv <= 2/n and {SAME}", **keys)).status == 0
    # |f| ≤ κ·ymax/(2√λ), so the slope is at most 2·ymax + κ·ymax/√λ = 2·5 + 3·5/2.
    at = {"kappa": 3, "lam1": 4, "n": 7, "ymax": 5}
    assert sympy.sympify(results()[0]["bound"]).subs(at) == sympy.Rational(35, 2) * 3**2 / (4 * 7)


@pytest.mark.slow
def test_a_theorem_with_an_intercept_is_derived_and_attacked_with_one():
    given = {"name": "mine", "quantity": "spread", "when": f"tv <= 2/n and {SAME}", "uses": ["intercept-lipschitz"]}
    found = package.derive({**given, "in_terms_of": ["lip", "kappa", "lam1", "n"]})["mine"]
    assert (found.bound, "a free intercept" in found.needs) == ("4*lip*kappa**2/(lam1*n)", True)
    found = package.derive({**given, "bound": "lip*kappa**2/(lam1*n)"}, search_seconds=60)["mine"]
    assert (found.status, found.counterexample.example.first.intercept) == ("refuted", True)


@pytest.mark.parametrize(
    "keys", [{"symbols": {"e": "e <= k", "k": ""}}, {"symbols": {"e": "", "k": ""}, "when": "e <= k"}]
)
def test_a_symbol_that_limits_one_of_the_premises_is_not_chosen_freely(keys):
    given = {"name": "mine", "quantity": "sup", "assume": ["sup <= kappa*e"], "in_terms_of": ["kappa", "k"], **keys}
    found = package.derive(given)["mine"]
    assert (found.status, found.bound) == ("conditional", "kappa*k")


STATED = {"name": "mine", "quantity": "sup", "symbols": {"k": "k >= 1"}, "when": f"tv <= 2*k/n and {SAME}"}


@pytest.mark.slow
def test_a_true_bound_that_does_not_follow_is_open_and_names_its_theorem():
    found = package.derive({**STATED, "bound": "lip*kappa**2*k/(lam1*n)", "uses": ["size"]}, search_seconds=0.3)["mine"]
    assert (found.status, found.counterexample, "with total-lipschitz" in found.reason) == ("open", None, True)


@pytest.mark.slow
def test_a_false_bound_is_refuted_by_a_solved_problem():
    given = {**STATED, "bound": "lip*kappa**2*sqrt(k)/(lam1*n)", "uses": ["total-lipschitz"]}
    found = package.derive(given, search_seconds=60)["mine"]
    assert (found.status, found.counterexample.example.values["k"] > 1) == ("refuted", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("uses", "when", "bound", "status"),
    [
        # Each is false of other problems: of two arbitrary measures, and of a loss with a kink.
        ("uniform-drop", "(n - 1)*lam2 == n*lam1 and delta == 0", "lip*kappa**2/(2*lam1*n)", "conditional"),
        ("uniform-drop", "(n - 1)*lam2 == n*lam1 and delta == 0", "0.9*lip*kappa**2/(2*lam1*n)", "refuted"),
        ("total-smooth", "tv == 0 and lam1 == lam2 and lip == 1", "100*delta/lam1*(1 + kappa**2/lam1)", "conditional"),
    ],
)
def test_a_premise_is_tested_only_on_the_problems_that_the_theorem_is_about(uses, when, bound, status):
    given = {"name": "mine", "quantity": "sup", "uses": [uses], "when": when, "bound": bound}
    found = package.derive({**given, "assume": [f"sup <= {bound}"]}, search_seconds=30 if status == "refuted" else 2)
    assert found["mine"].status == status
    assert status == "refuted" or "was not broken" in found["mine"].notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (theorem(when="tv > 3"), "contradictory: tv > 3; tv <= 2"),
        (theorem(assume=["sup <= 1", "sup >= 2"]), "contradictory"),
        (theorem(assume=["sup <= kapa"]), "assume[0]: column 8: unknown symbol 'kapa'; did you mean kappa?"),
        (theorem(in_terms_of=["lamb1"]), "in_terms_of: unknown symbol 'lamb1'"),
        (theorem(in_terms_of=["sup"]), "its own bound"),
        (theorem(in_terms_of="lip"), "expected a list"),
        (theorem(bound="tv"), "not among `in_terms_of`"),
        (theorem(uses=["other"]) + theorem("other", uses=["mine"]), "circle: 'mine' uses 'other' uses 'mine'"),
        (theorem(uses=["mine"]), "circle"),
        (theorem(uses=["other"]) + theorem("other"), "comes later"),
        (theorem(uses=["total-lipshitz"]), "did you mean 'total-lipschitz'"),
        (theorem(uses=["rkhs", "pairwise-rkhs"]), "mixes"),
        (theorem(uses=["rkhs", "intercept-rkhs"]), "with a free intercept and results without"),
        (theorem() + 'symbols = { tv = "tv > 0" }', "already has a meaning"),
        (theorem() + 'symbols = { true = "" }', "reserved"),
        (theorem(loss="hinge", uses=["total-smooth"]), "needs a smooth loss"),
        (theorem(asume=[]), "did you mean 'assume'"),
        (theorem(assume=["__import__('os') < 1"]), "no meaning"),
    ],
)
def test_bad_input_names_the_theorem_and_the_cause(verify, text, cause):
    done = verify("derive t.toml", t_toml=text)
    assert (done.status, "t.toml: theorem 'mine'" in done.err, cause in done.err) == (2, True, True), done.err
    assert not Path("out").exists()


def test_the_function_is_not_shadowed_by_a_module():
    import verify.cli.derive
    import verify.own_theorems  # noqa: F401

    assert callable(package.derive)


@pytest.mark.slow
@pytest.mark.skipif(not PDFLATEX, reason="TeX is not installed")
def test_a_page_in_another_notation_compiles(verify):
    rate = theorem(
        "rate",
        in_terms_of=["lip", "kappa", "n"],
        uses=["total-lipschitz"],
        when=f"tv <= 2/n and {SAME} and lam1 == 1/sqrt(n)",
    )
    replace_k = REPLACE_ONE.replace('"n"]', '"n", "k"]').replace("2/n", "2*k/n") + 'symbols = { k = "k >= 1" }\n'
    verify("derive t.toml", t_toml=rate + replace_k.replace('"replace-one"', r"'5% of a_b \foo λ'") + LEMMA + SEQUEL)
    Path("constants.tex").write_text(verify("constants --theorem total-smooth --format latex").out)
    for fragment in ("out/theorems.tex", "constants.tex"):
        text = re.sub(r"\\providecommand.*", "", Path(fragment).read_text())
        assert not re.search(r"\\lambda|\\kappa|\|L\|", text)
    assert Path("out/theorems.tex").read_text().count(r"\begin{\verifyproof}") == 4
    notation = r"\usepackage{amsmath,amssymb}\newcommand{\symlambda}{\mu}\newcommand{\symlip}{\ell}"
    body = r"\begin{document}\input{out/theorems}Theorem~\ref{verify:rate}.\input{constants}\end{document}"
    Path("paper.tex").write_text(r"\documentclass{article}" + notation + body)
    done = subprocess.run(
        [PDFLATEX, "-halt-on-error", "paper"],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        env={"PATH": str(Path(PDFLATEX).parent)},
    )
    assert (done.returncode, b"Overfull" in done.stdout) == (0, False), done.stdout
    assert r"\newlabel{verify:rate}{{1}" in Path("paper.aux").read_text()
