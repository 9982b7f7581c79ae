import shutil
import subprocess

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from verify.model.claim import Claim
from verify.notation.typeset import QUANTITY_LATEX, latex, text
from verify.theory.catalogue import theorems
from verify.theory.constants import render
from verify.theory.scalars import scalars_of
from verify.trusted.logic import grammar
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.symbols import SYMBOLS, delta, lip, spread_bound, sup_bound, tv

NAMES = {**SYMBOLS, "sup_bound": sup_bound}
FORMULAS = st.recursive(
    st.sampled_from(["tv", "delta", "lip", "1", "2", "0.5", "0.999", "1e-30"]),
    lambda inner: (
        st.builds("({}) {} ({})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("({})**{}".format, inner, st.sampled_from(["2", "-1", "-2", "(1/3)", "0.5", "-0.5", "tv"]))
        | st.builds("{}({})".format, st.sampled_from(["-", "abs", "sqrt"]), inner)
    ),
    max_leaves=7,
)


def typed(formula):
    return as_sympy(grammar.parse_formula(formula, {**NAMES, "spread_bound": spread_bound}))


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("lip * kappa**2 * tv / (4 * lam_max)", r"\frac{|L|_1\,\kappa^{2}\,\|P_1-P_2\|_{\mathrm{tv}}}{4\,\lambda_{+}}"),
        ("delta/delta", r"\frac{\delta}{\delta}"),
        ("lam1 - (lam2 - eta)", r"\lambda_1 - \left(\lambda_2 - \eta\right)"),
        ("2*3", r"2 \cdot 3"),
        ("(1 - 1e-30)*smooth", r"\left(1 - 10^{-30}\right)\,|L'|_1"),
        ("(-2)**p", r"\left(-2\right)^{p}"),
        ("min(eta, sqrt(delta))", r"\min\left(\eta, \sqrt{\delta}\right)"),
    ],
)
def test_a_claim_is_set_as_it_was_written(claim, expected):
    assert latex(typed(claim)) == expected


def test_conditions_keep_their_grouping():
    condition = as_sympy(grammar.parse_condition("delta == 0 and (lam1 <= lam2 or tv != 1)", NAMES))
    assert text(condition) == "(lam1 <= lam2 or tv != 1) and delta == 0"
    assert r"\leq" in latex(condition)


@pytest.mark.slow
@given(FORMULAS)
@example("-(tv + tv)")
def test_text_reads_back_with_the_same_value(claim):
    point = {tv: sympy.Rational(3, 7), delta: sympy.Rational(5, 3), lip: sympy.Integer(11)}
    tree = typed(claim)
    first, second = (each.doit().subs(point) for each in (tree, typed(text(tree))))
    if not first.has(sympy.zoo, sympy.nan, sympy.oo):
        assert abs(complex((first - second).evalf(60))) <= 1e-40 * abs(complex(first.evalf(60))) + 1e-100
    assert MathTextParser("path").parse(f"${latex(tree)}$").width > 0


@pytest.mark.slow
def test_every_bound_is_a_valid_claim_and_suits_mathtext():
    for theorem in theorems():
        if "over_regions" in text(theorem.bound):
            assert Claim("again", theorem.quantity, text(theorem.bound)).bound
            continue  # Its large brackets are for TeX alone.
        assert sympy.expand(typed(text(theorem.bound)).doit() - theorem.bound) == 0
        written = rf"{QUANTITY_LATEX[theorem.quantity]} \leq {latex(theorem.bound)}"
        assert MathTextParser("path").parse(f"${written}$").width > 0


def appendix():
    lines = [render(format="latex"), render(None, "hinge", {"tv": 1}, "latex")]
    for theorem in theorems():
        lines += [rf"\section{{{theorem.id}}}"]
        lines += [f"${scalar.latex} = {scalar.meaning}$;" for scalar in scalars_of(theorem.steps)]
        lines += [rf"\par \[{latex(step.statement)}\]" for step in theorem.steps]
    return "\n".join([r"\documentclass{article}\usepackage{amsmath}\begin{document}", *lines, r"\end{document}"])


def test_all_latex_is_ascii():
    assert appendix().isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_all_latex_compiles(tmp_path):
    (tmp_path / "all.tex").write_text(appendix())
    run = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "all.tex"], cwd=tmp_path, check=False)
    assert run.returncode == 0, (tmp_path / "all.log").read_text(errors="replace")[-1000:]
