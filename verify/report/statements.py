"""Each inequality with its hypotheses and constants, the notation, and the textbook facts."""

import re

from verify.report.blocks import Block, Bullets, Line, Math, Paragraph, Section, Statement
from verify.report.names import clipped
from verify.report.schema import Formula, Inequality
from verify.report.survey import Survey
from verify.trusted.limits import FORMULA_LENGTH

_TITLES = {"theorem": "Theorem", "quoted": "Quoted bound", "claim": "Claim"}
_NOTATION: Line = [
    "For j = 1, 2 the function ",
    Math("f_j", "f_j"),
    " minimizes the shifted risk under the measure ",
    Math("P_j", "P_j"),
    " plus ",
    Math(r"\lambda_j \lVert f \rVert^2", "λ_j ‖f‖²"),
    " in the space of the kernel ",
    Math("K_j", "K_j"),
    ". The loss is convex, with Lipschitz constant ℓ = |L|₁; its derivative has the constant M = |L′|₁ if it has one. "
    "κ² bounds both kernels, λ₋ and λ₊ are the smaller and the larger λ, and tv is the total mass of |P₁ − P₂|, at most 2. "
    "δ is the largest difference between the kernels, ",
    Math(r"\delta_p", "δ_p"),
    " their distance in ",
    Math("L_p", "L_p"),
    ", and η the largest distance between their feature maps. In a bound on the risk, B is the least of the theorems' "
    "bounds on ‖f₁ − f₂‖",
    Math(r"{}_\infty", "∞"),
    ". The constants c₁, c₂ and c₃ multiply tv, |λ₁ − λ₂| and δ. Those of the theorems are derived here; "
    "they are not quoted from a paper.",
]


def inequalities(survey: Survey) -> Section:
    blocks: list[Block] = [Paragraph(_NOTATION), *map(Paragraph, survey.cut_inequalities())]
    blocks += [_statement(inequality, survey.keys[inequality.id]) for inequality in survey.inequalities]
    used = {name for inequality in survey.inequalities for name in inequality.axioms}
    facts = [f"{clipped(a.name)}: {clipped(a.text, 1000)}" for a in survey.results.axioms if a.name in used]
    if facts:
        blocks += [
            Paragraph("The theorems take these facts from the textbooks. No machine checks them."),
            Bullets(facts),
        ]
    return Section("The inequalities", blocks)


def _math(formula: Formula) -> Math:
    return Math(formula.latex or "", clipped(formula.text, FORMULA_LENGTH))


def _statement(inequality: Inequality, key: str) -> Statement:
    formulas = [(Math(inequality.quantity_latex, inequality.quantity), r"\le", _math(inequality.bound))]
    for name, value in inequality.constants.items():
        formulas.append((Math(re.sub(r"^c(\d)$", r"c_\1", name), clipped(name)), "=", _math(value)))
    return Statement(
        name=f"{inequality.kind}-{key}",
        title=f"{_TITLES[inequality.kind]} {clipped(inequality.id)}",
        source=clipped(inequality.source, 600).rstrip("."),
        hypotheses=[_math(hypothesis) for hypothesis in inequality.hypotheses],
        formulas=formulas,
        axioms=[clipped(name) for name in inequality.axioms],
    )
