"""The answer to the inverse question as text, LaTeX or JSON."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy

from verify.model.keys import positive, unknown
from verify.notation.typeset import QUANTITY_LATEX, latex, latex_number, text, where
from verify.theory.catalogue import chosen_theorems
from verify.theory.constants import FORMATS, formula, fragment, settings
from verify.theory.given import Given, read_given
from verify.theory.settings import PAIRWISE, POINTWISE
from verify.theory.tolerance import End, Tolerance, definitions_in, tolerance
from verify.trusted.errors import located
from verify.trusted.logic.symbols import delta, lam2, tv
from verify.trusted.numbers.exact import exact_text


def render_inverse(
    epsilon: Any,
    theorem: str | None = None,
    loss: object = None,
    values: Mapping[str, Any] | None = None,
    format: str = "text",
    pairwise: bool = False,
) -> str:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    epsilon, given = positive(epsilon, "--epsilon"), read_given(loss, values or {})
    chosen = chosen_theorems(theorem, PAIRWISE if pairwise else None if theorem else POINTWISE)
    with located("--epsilon"):
        found = tolerance(epsilon, given, chosen)
    return {"text": _as_text, "latex": _as_latex, "json": _as_json}[format](epsilon, given, found)


def _ends(found: Tolerance) -> list[tuple[sympy.Symbol, str, End]]:
    return [
        (tv, "<=", found.tv),
        (lam2, ">=", found.least_lambda),
        (lam2, "<=", found.greatest_lambda),
        (delta, "<=", found.delta),
    ]


def _as_json(epsilon: Fraction, given: Given, found: Tolerance) -> str:
    def written(end: End) -> dict[str, Any]:
        return {
            "value": None if end.value is None else exact_text(end.value),
            "theorem": end.theorem.id,
            "formula": None if end.formula is None else formula(end.formula),
            "where": {name.name: formula(meaning) for name, meaning in definitions_in(end).items()},
        }

    least, greatest = (
        written(End(found.delta.theorem, ratio)) for ratio in (found.widths if found.widths else (None, None))
    )
    document = {
        "format": 1,
        "given": {symbol.name: formula(value) for symbol, value in given.values.items()},
        "epsilon": exact_text(epsilon),
        "tv": {"at_most": written(found.tv)},
        "lam2": {"at_least": written(found.least_lambda), "at_most": written(found.greatest_lambda)},
        "delta": {"at_most": written(found.delta)},
        "width_ratio": {"at_least": least, "at_most": greatest},
    }
    return json.dumps(document, indent=2) + "\n"


def _as_text(epsilon: Fraction, given: Given, found: Tolerance) -> str:
    lines = [
        "With no free intercept, if only one of P, lambda and K changes,",
        f"each of these guarantees sup <= epsilon = {exact_text(epsilon)}.",
        *settings(given, "text"),
    ]
    for symbol, relation, end in _ends(found):
        if end.value is None:
            lines += ["", f"{symbol} may be as large as you like, by {end.theorem.id}"]
            continue
        lines += ["", f"{symbol} {relation} {exact_text(end.value)}, by {end.theorem.id}"]
        lines.append("  which always holds" if end.formula is None else f"  rounded from {text(end.formula)}")
        lines += [f"  where {name} = {text(meaning)}" for name, meaning in definitions_in(end).items()]
    ratio = "any width2/width1"
    if found.widths:
        ratio = "{} <= width2/width1 <= {}".format(*map(exact_text, found.widths))
    return "\n".join([*lines, "", f"{ratio}, by {found.delta.theorem.id}", "  for two Gaussian kernels, each times κ²"])


def _as_latex(epsilon: Fraction, given: Given, found: Tolerance) -> str:
    def item(condition: str, end: End, rest: str = ".") -> str:
        return rf"\item {condition}, by \texttt{{{end.theorem.id}}}{rest}"

    items = []
    for symbol, relation, end in _ends(found):
        sign = r"\leq" if relation == "<=" else r"\geq"
        limit = r"< \infty" if end.value is None else f"{sign} {latex_number(end.value)}"
        rest = "."
        if end.formula is not None:
            definitions = definitions_in(end)
            closing = f", \\]\n{where(definitions)}" if definitions else r". \]"
            rest = f". This is rounded from\n\\[ {latex(end.formula)}{closing}"
        items.append(item(f"${latex(symbol)} {limit}$", end, rest))
    widths = r"0 < \gamma_2/\gamma_1 < \infty"
    if found.widths:
        widths = r"{} \leq \gamma_2/\gamma_1 \leq {}".format(*map(latex_number, found.widths))
    items.append(item(rf"${widths}$ for two kernels $\kappa^2\exp(-\|x-x'\|^2/\gamma_j^2)$", found.delta))
    promise = rf"${QUANTITY_LATEX['sup']} \leq \varepsilon = {latex_number(epsilon)}$"
    opening = rf"With no free intercept, if only one of $P$, $\lambda$ and $K$ changes, then {promise} as long as:"
    return fragment(["\n".join([*settings(given, "latex"), opening, r"\begin{itemize}", *items, r"\end{itemize}"])])
