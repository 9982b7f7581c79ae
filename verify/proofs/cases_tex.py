"""The pieces of LaTeX that state one sharp case and what it shows."""

from collections.abc import Iterator
from itertools import groupby

import sympy

from verify.notation.typeset import QUANTITY_LATEX, SYMBOL_LATEX, latex
from verify.notation.words import with_and
from verify.proofs.chapters import chapters
from verify.proofs.sharpness.cases import NAMES, Case
from verify.proofs.sharpness.findings import Finding, Study
from verify.trusted.logic.symbols import delta, lam1, lam2
from verify.trusted.numbers.exact import round_nearest


def _set(expression: sympy.Basic) -> str:
    return r"\infty" if expression is sympy.oo else latex(expression, NAMES)


def _signed(expression: sympy.Expr, case: Case) -> str:
    """SymPy's −(s − 1) reads better as 1 − s."""
    factors, sign = [], 1
    for factor in sympy.Mul.make_args(expression):
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and base.xreplace(case.sample) < 0:
            factor, sign = (-base) ** exponent, sign * (-1) ** abs(exponent)
        factors.append(factor)
    return _set(sympy.Mul(sign, *factors))


def conditions(case: Case) -> str:
    same = [] if case.lams == (lam1, lam2) else [rf"\lambda_1 = \lambda_2 = {_set(case.lams[0])}"]
    exponent = [f"p = {case.p}"] if case.p != 2 else []
    # The appendix says once that every letter is positive.
    given = [_set(each) for each in case.given if each != (delta > 0)]
    return with_and([f"${{{each}}}$" for each in (*same, *exponent, *given)])


def measures(case: Case) -> list[str]:
    def measure(side: int) -> str:
        atoms = [(atom.masses[side], rf"\left[{atom.input},\,{_set(atom.y)}\right]") for atom in case.atoms]
        return " + ".join(
            ("" if mass == 1 else rf"\left({_set(mass)}\right)" if mass.is_Add else _set(mass)) + point
            for mass, point in atoms
            if mass != 0
        )

    return _pair("P", measure(0), measure(1))


def kernels(case: Case) -> list[str]:
    def table(gram: sympy.Matrix) -> str:
        rows = r" \\[0.3ex] ".join(" & ".join(map(_set, row)) for row in gram.tolist())
        return rows if gram.rows == 1 else rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"

    first, second = case.grams
    if first == second or first.rows == 1:
        return _pair("K", table(first), table(second))
    factor = sympy.gcd_list(list((second - first).expand()))
    return [f"K_1 = {table(first)}", f"K_2 = K_1 + {_set(factor)}{table(((second - first) / factor).expand())}"]


def _pair(letter: str, first: str, second: str) -> list[str]:
    if first == second:
        return [f"{letter}_1 = {letter}_2 = {first}"]
    return [f"{letter}_1 = {first}", f"{letter}_2 = {second}"]


def values(study: Study) -> list[str]:
    names = SYMBOL_LATEX | QUANTITY_LATEX
    by_value: dict[sympy.Expr, list[str]] = {}
    for name, value in study.values.items():
        by_value.setdefault(value, []).append(names[name])
    return [" = ".join([*left, _signed(value, study.case)]) for value, left in by_value.items()]


def conclusions(study: Study) -> Iterator[str]:
    """One sentence for each group of theorems with the same ratio."""
    ordered = sorted(study.findings, key=lambda finding: chapters()[finding.theorem])
    for _, members in groupby(ordered, key=lambda finding: finding.ratios):
        findings = list(members)
        cited = with_and([rf"\verifyref{{{finding.theorem.id}}}" for finding in findings])
        yield f"In Theorem{'s' * (len(findings) > 1)}~{cited} " + _conclusion(findings[0], study.case)


def _conclusion(finding: Finding, case: Case) -> str:
    if finding.reached:
        return r"the two sides are equal, and the experiment's verdict is \texttt{tight}."
    assert finding.check.ratio is not None
    limits = [
        rf"${_signed(ratio, case)}$ as ${_set(symbol)} \to {_set(point)}$"
        for ratio, (symbol, point) in zip(finding.ratios[1:], case.limits, strict=False)
    ]
    return (
        f"the left side over the right is\n\\[ {_signed(finding.ratios[0], case)}, \\]\n"
        f"which tends to {', and that to '.join(limits)}. "
        f"In the experiment it is ${round_nearest(finding.check.ratio.lower, 10)}$."
    )
