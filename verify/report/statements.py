"""Each inequality with its hypotheses and constants, the notation, and the textbook facts."""

import re

from verify.notation.meanings import MEANINGS
from verify.report.blocks import Block, Bullets, Line, Math, Paragraph, Statement, Styled, prose
from verify.report.names import clipped
from verify.report.survey import Survey
from verify.schema import Formula, Inequality
from verify.trusted.limits import FORMULA_LENGTH

_TITLES = {"theorem": "Theorem", "quoted": "Quoted bound", "claim": "Claim"}
_OF_REGIONS = prose(
    r"A localized SVM $f_j$ has an SVM $f_{j,b}$ for each region $\mathcal{X}_{j,b}$, under $P_j$ conditioned on it. "
    r"It is the mean of those whose regions hold the input, and $w_{j,b}$ is the weight of one. The index $b$ marks "
    r"the symbols of one region $\mathcal{X}_b$. If the two predictors have different regions, $\mathcal{X}_b$ runs "
    r"over the intersections $\mathcal{X}_{1,b}\cap\mathcal{X}_{2,b}$."
)
_SETTING = prose(
    r"For $j=1,2$ the function $f_j$ minimizes the risk of a convex loss under $P_j$, plus $\lambda_j\|f\|^2$ in the "
    r"space of the kernel $K_j$. A free intercept counts in the supremum norm. The loss has the Lipschitz constant "
    r"$|L|_1$. $B$ and $S$ are the least of the theorems' bounds on $\|f_1-f_2\|_\infty$ and on "
    r"$\operatorname{osc}(f_1-f_2)$. The constants $c_1$, $c_2$ and $c_3$ multiply "
    r"$\mathrm{tv}$, $|\lambda_1-\lambda_2|$ and $\delta$. The theorems' constants are derived here, not quoted. "
    "Their counterparts are numbered as in Christmann, Xiang and Zhou, Total stability of kernel methods, "
    "Neurocomputing, 2018."
)


def inequalities(survey: Survey) -> list[Block]:
    named = {name for each in survey.inequalities for name in re.findall(r"\w+", f"{each.quantity} {each.bound.text}")}
    symbols = prose("; ".join(meaning for name, meaning in MEANINGS.items() if name in named) + ".")
    localized = any(experiment.regions for experiment in survey.results.experiments)
    texts = _SETTING, symbols, _OF_REGIONS if localized else "", survey.cut_inequalities.strip()
    statements = [_statement(inequality, survey.keys[inequality.id]) for inequality in survey.inequalities]
    used = {name for inequality in survey.inequalities for name in inequality.axioms}
    facts: list[Line] = [
        [Styled(f"{clipped(a.name)}:", "label"), " ", clipped(a.text, 1000)]
        for a in survey.results.axioms
        if a.name in used
    ]
    taken = "The derivations that z3 checks take these facts from the textbooks, without proof." if facts else ""
    return [*map(Paragraph, texts), *statements, Paragraph(taken), Bullets(facts)]


def _math(formula: Formula) -> Math:
    return Math(formula.latex or "", clipped(formula.text, FORMULA_LENGTH))


def _name(name: str) -> str:
    return f"\\{name}" if name in ("rho", "xi", "zeta") else re.sub(r"^c(\d)$", r"c_\1", name)


def _statement(inequality: Inequality, key: str) -> Statement:
    shortest = inequality.abbreviated or inequality
    names = [Math(_name(name), clipped(name)) for name in shortest.constants]
    loss = "a convex Lipschitz loss" + " on pairs of examples" * inequality.pairwise
    setting: list[Line] = [loss, "bounded kernels"] if inequality.kind == "theorem" else []
    setting += [Math(r"1\leq p<\infty", "1 ≤ p < ∞")] if setting and inequality.quantity == "lp" else []
    return Statement(
        name=f"{inequality.kind}-{key}",
        title=f"{_TITLES[inequality.kind]} {clipped(inequality.id)}",
        source=clipped(inequality.source, 600).rstrip("."),
        hypotheses=[*setting, *map(_math, inequality.hypotheses)],
        left=Math(inequality.quantity_latex, inequality.quantity),
        bound=_math(shortest.bound),
        constants=list(zip(names, map(_math, shortest.constants.values()), strict=True)),
        axioms=[clipped(name) for name in inequality.axioms],
    )
