"""The answer to the inverse question as text, LaTeX or JSON."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from sympy import Symbol

from verify.model.keys import positive, unknown
from verify.notation.typeset import QUANTITY_LATEX, latex, latex_number, text, where
from verify.theory.catalogue import chosen_theorems
from verify.theory.constants import FORMATS, document, formula, fragment, settings
from verify.theory.given import Given, read_given
from verify.theory.settings import PAIRWISE, POINTWISE
from verify.theory.tolerance import End, Widths, tolerance
from verify.trusted.errors import located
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
        ends, widths = tolerance(epsilon, given, chosen)
    return {"text": _as_text, "latex": _as_latex, "json": _as_json}[format](epsilon, given, ends, widths)


def _as_json(epsilon: Fraction, given: Given, ends: Sequence[End], widths: Widths) -> str:
    ratios = zip((True, False), widths or (None, None), strict=True)
    of_widths = [End(Symbol("width_ratio"), is_least, ends[-1].theorem, ratio, None, {}) for is_least, ratio in ratios]
    ranges: dict[str, dict[str, Any]] = {}
    for end in (*ends, *of_widths):
        ranges.setdefault(end.symbol.name, {})["at_least" if end.is_least else "at_most"] = {
            "value": None if end.value is None else exact_text(end.value),
            "theorem": end.theorem.id,
            "formula": None if end.formula is None else formula(end.formula),
            "where": {name.name: formula(meaning) for name, meaning in end.where.items()},
        }
    return document(given, epsilon=exact_text(epsilon), **ranges)


def _as_text(epsilon: Fraction, given: Given, ends: Sequence[End], widths: Widths) -> str:
    lines = [
        "With no free intercept, if only one of P, lambda and K changes,",
        f"each of these guarantees sup <= epsilon = {exact_text(epsilon)}.",
        *settings(given, "text"),
    ]
    for end in ends:
        if end.value is None:
            lines += ["", f"{end.symbol} may be as large as you like, by {end.theorem.id}"]
            continue
        lines += ["", f"{end.symbol} {'>=' if end.is_least else '<='} {exact_text(end.value)}, by {end.theorem.id}"]
        lines.append("  which always holds" if end.formula is None else f"  rounded from {text(end.formula)}")
        lines += [f"  where {name} = {text(meaning)}" for name, meaning in end.where.items()]
    ratio = "{} <= width2/width1 <= {}".format(*map(exact_text, widths)) if widths else "any width2/width1"
    return "\n".join([*lines, "", f"{ratio}, by {ends[-1].theorem.id}", "  for two Gaussian kernels, each times κ²"])


def _as_latex(epsilon: Fraction, given: Given, ends: Sequence[End], widths: Widths) -> str:
    def item(condition: str, end: End, rest: str = ".") -> str:
        return rf"\item {condition}, by \texttt{{{end.theorem.id}}}{rest}"

    items = []
    for end in ends:
        sign = r"\geq" if end.is_least else r"\leq"
        limit = r"< \infty" if end.value is None else f"{sign} {latex_number(end.value)}"
        rest = "."
        if end.formula is not None:
            closing = f", \\]\n{where(end.where)}" if end.where else r". \]"
            rest = f". This is rounded from\n\\[ {latex(end.formula)}{closing}"
        items.append(item(f"${latex(end.symbol)} {limit}$", end, rest))
    ratio = r"0 < \gamma_2/\gamma_1 < \infty"
    if widths:
        ratio = r"{} \leq \gamma_2/\gamma_1 \leq {}".format(*map(latex_number, widths))
    items.append(item(rf"${ratio}$ for two kernels $\kappa^2\exp(-\|x-x'\|^2/\gamma_j^2)$", ends[-1]))
    promise = rf"${QUANTITY_LATEX['sup']} \leq \varepsilon = {latex_number(epsilon)}$"
    opening = rf"With no free intercept, if only one of $P$, $\lambda$ and $K$ changes, then {promise} as long as:"
    return fragment(["\n".join([*settings(given, "latex"), opening, r"\begin{itemize}", *items, r"\end{itemize}"])])
