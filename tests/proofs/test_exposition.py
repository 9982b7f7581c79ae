import re
import shutil

import pytest
from sympy import Rational, Symbol, simplify, sqrt

from verify.notation.macros import in_formula, with_defaults
from verify.proofs import exposition, maxima
from verify.report.pdf import compile_pdf
from verify.theory import theorems
from verify.theory.catalogue import theorem_named
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.symbols import delta, kappa, lip

rho = Symbol("rho", positive=True)


def ellipse_of(name, kind):
    step = exposition.Checked.of(theorem_named(name))
    return step, maxima.Ellipse.of(step["kernel-ellipse"], step.symbols["embedded"], step.symbols[kind])


def test_the_smooth_maximiser_is_the_top_or_the_corner():
    step, ellipse = ellipse_of("total-smooth", "slope_change")
    definitions = theorem_named("total-smooth").abbreviated[1]
    cut = maxima.cut(ellipse, step["kernel-embedding"], step["kernel-maximum"], definitions)
    assert (ellipse.centre, ellipse.radius) == (
        lip * delta * rho / (2 * kappa**2),
        lip * delta * sqrt(rho) / (2 * kappa),
    )
    assert (cut.corner_x, cut.condition) == (lip * delta * rho / (kappa * (1 + rho)), rho <= 1)
    assert in_formula(r"\frac{|L|_1\,\delta\,g}{\kappa}") in exposition.body(theorem_named("total-smooth"))
    with pytest.raises(Unproved):
        maxima.cut(ellipse, ellipse.x <= 2 * kappa * ellipse.y, step["kernel-maximum"], definitions)


@pytest.mark.parametrize(("name", "size"), [("total-lipschitz", lip), ("pairwise-total-lipschitz", 3 * lip / 2)])
def test_the_lipschitz_maximiser_is_a_tangent_point(name, size):
    step, ellipse = ellipse_of(name, "mean_slope")
    objective, maximum = step["kernel-values"].rhs, step["kernel-values"].lhs.subs(*step["kernel-sup"].args)
    best, share = maxima.tangent(ellipse, objective, maximum), sqrt(delta) / sqrt(delta + 2 * kappa**2)
    assert (simplify(best.x - size * kappa * share), simplify(best.y - size * (1 + share) / 2)) == (0, 0)
    with pytest.raises(Unproved):
        maxima.tangent(ellipse, objective, maximum * Rational(99, 100))


@pytest.mark.parametrize("theorem", theorems(), ids=lambda theorem: theorem.id)
def test_no_symbol_number_or_id_is_fixed(theorem):
    text = exposition.whole(theorem)
    assert not re.search(r"\\(lambda|kappa|delta|tag|setcounter|texttt)\b|\|L|z3", text)
    assert not re.search(r"(?<![A-Za-z\\])[KPf](?![A-Za-z\\])", text)
    labels = re.findall(r"\\label\{(.*?)\}", text)
    assert len(labels) == len(set(labels))
    assert set(re.findall(r"\\(?:eq)?ref\{(.*?)\}", text)) <= set(labels)


def test_a_statement_is_clean_and_defines_its_symbols():
    statement = exposition.statement(theorem_named("total-smooth"))
    assert r"\left(1 + \symg\right)" in statement
    assert r"\min" not in statement
    assert all(f"$\\sym{name}" in statement.split("Here")[1] for name in ("lammax", "tv", "smooth", "delta"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")
def test_every_theorem_fits_a_column_with_no_package():
    body = "".join(with_defaults(exposition.whole(theorem)) for theorem in reversed(theorems()))
    source = (
        rf"\documentclass[twocolumn]{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    )
    compiled = compile_pdf("a.tex", {"a.tex": source.encode()}, passes=2)
    assert compiled.pdf, compiled.log[-2000:]
    assert not re.findall("Overfull.*|undefined|multiply", compiled.log)
