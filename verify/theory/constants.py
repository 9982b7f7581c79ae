"""The bounds in closed form, with as many symbols filled in as are given."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from verify.model.keys import unknown
from verify.notation import macros
from verify.notation.typeset import latex, text, where
from verify.theory import expressions, generalization
from verify.theory.catalogue import chosen_theorems, constants_of
from verify.theory.derivation import Theorem
from verify.theory.given import NO_FORMULA_FOR_LIP, Given, read_given
from verify.theory.settings import PAIRWISE
from verify.theory.shape import LAMBDA_DISTANCE
from verify.trusted.errors import InputError
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.facts import Hypothesis
from verify.trusted.logic.symbols import delta, lam1, lam2, lam_max, lam_min, tv
from verify.trusted.logic.traits import INTERCEPT, NO_INTERCEPT
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import exact, round_up

FORMATS = ("text", "latex", "json")
_DIGITS = 10


def bounds(
    theorem: str | None = None, loss: object = None, values: Mapping[Any, Any] | None = None
) -> dict[str, sympy.Expr]:
    """The bound of each theorem, or of one, by its id. A theorem that cannot apply is left out, or if named, refused.

    `loss` may be the bare name of a family, whose parameters then stay symbols. A value may be a formula, such as
    "2*lam1". The expressions' `subs` and `diff` take the name of a symbol too.

    >>> bounds("regularization", "huber", {"kappa": 1, "lam1": "0.1", "lam2": "0.2"})
    {'regularization': 5*alpha/2}
    """
    given, chosen = read_given(loss, values or {}), chosen_theorems(theorem)
    if theorem is not None and (obstacle := given.obstacle(chosen[0])):
        raise InputError(f"the theorem {theorem} is not applicable: {obstacle}")
    theirs = sympy.Tuple(*(each for each in (values or {}).values() if isinstance(each, sympy.Expr))).free_symbols
    lambdas = given.fill(lam1), given.fill(lam2)
    # Once a λ has a value, the smaller and the larger can no longer follow it by name.
    extremes = {} if lambdas == (lam1, lam2) else {lam_min: sympy.Min(*lambdas), lam_max: sympy.Max(*lambdas)}
    usable = (each for each in chosen if not given.obstacle(each))
    return {each.id: expressions.by_name(given.fill(each.bound).xreplace(extremes), theirs) for each in usable}


def render(
    theorem: str | None = None,
    loss: object = None,
    values: Mapping[str, Any] | None = None,
    format: str = "text",
    pairwise: bool = False,
) -> str:
    """The bounds, their hypotheses and the constants of the form (1.1), as text, LaTeX or JSON."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    given, chosen = read_given(loss, values or {}), chosen_theorems(theorem, PAIRWISE if pairwise else None)
    if format == "json":
        return document(given, theorems=[entry(each, given) for each in chosen])
    if format == "text":
        opening = "Bounds derived here; c1, c2 and c3 multiply tv, abs(lam1 - lam2) and delta, as in the form (1.1)."
        return "\n\n".join(
            ["\n".join([opening, *settings(given, format)]), *(_as_text(each, given) for each in chosen)]
        )
    return fragment([_as_latex(each, given) for each in chosen])


def document(given: Given, **answer: Any) -> str:
    values = {symbol.name: formula(value) for symbol, value in given.values.items()}
    return json.dumps({"format": 1, "given": values, **answer}, indent=2) + "\n"


def fragment(paragraphs: Sequence[str]) -> str:
    """In the reader's notation, for \\input."""
    body = "\n\n".join(map(macros.in_text, paragraphs))
    return macros.with_defaults(f"% Derived by total-stability. It needs amsmath.\n{body}")


def settings(given: Given, format: str) -> list[str]:
    """A line that lists the values, if there are any."""
    if not given.values:
        return []
    if format == "text":
        return ["With " + ", ".join(f"{symbol} = {text(value)}" for symbol, value in given.values.items())]
    return ["Let " + ", ".join(f"${latex(symbol)} = {latex(value)}$" for symbol, value in given.values.items()) + "."]


def spelled(expression: sympy.Expr) -> dict[str, str]:
    return {"text": text(expression), "latex": latex(expression)}


def formula(expression: sympy.Expr) -> dict[str, str]:
    if expression.free_symbols:
        return spelled(expression)
    with precision(128):
        return spelled(expression) | {"at_most": round_up(enclose(expression, {}).upper, _DIGITS)}


def hypothesis_entry(hypothesis: Hypothesis) -> dict[str, str]:
    """In a file, an inequality is in the syntax of claims, which programs can read."""
    is_inequality = hypothesis.condition is not None and not hypothesis.condition.is_Equality
    return {"text": text(hypothesis.condition) if is_inequality else hypothesis.text, "latex": hypothesis.latex}


def entry(theorem: Theorem, given: Given) -> dict[str, Any]:
    """A theorem as JSON. `bound` and `constants` are written out in full, in the syntax of claims."""
    obstacle = given.obstacle(theorem)
    constants = {} if obstacle else constants_of(theorem.bound)
    return {
        "id": theorem.id,
        "pairwise": theorem.setting == PAIRWISE,
        "quantity": theorem.quantity,
        "counterpart": theorem.counterpart,
        "hypotheses": list(map(hypothesis_entry, _needs(theorem, given))),
        "not_applicable": obstacle,
        "bound": None if obstacle else formula(given.fill(theorem.bound)),
        "display": None if obstacle else _display(theorem, given),
        "constants": {name: formula(given.fill(constant)) for name, constant in constants.items()},
        **({"generalization": follows} if not obstacle and (follows := _generalization(theorem, given)) else {}),
    }


def _generalization(theorem: Theorem, given: Given) -> dict[str, Any]:
    if theorem.id != generalization.THEOREM:
        return {}
    beta, gap = generalization.stability().statement.rhs, generalization.GAP
    return {"beta": formula(given.fill(beta)), "gap": formula(given.fill(gap)), "quoted_from": generalization.SOURCE}


def _short_constants(theorem: Theorem, given: Given) -> dict[str, sympy.Expr]:
    named = bool(given.abbreviated(theorem)[1])
    constants = constants_of(theorem.abbreviated[0] if named else theorem.bound)
    return {name: given.fill(constant) for name, constant in constants.items()}


def _with_decimal(expression: sympy.Expr, format: str) -> str:
    """A number is followed by its decimal, rounded up, unless it is written as one already."""
    written = formula(expression)
    if "at_most" not in written or written["at_most"] == written["text"]:
        return written[format]
    decimal = sympy.Rational(exact(written["at_most"], max_exponent=10**6))
    if format == "text":
        return f"{written['text']} {'=' if decimal == expression else '<='} {written['at_most']}"
    return written["latex"] if decimal == expression else rf"{written['latex']} \leq {latex(decimal)}"


def _needs(theorem: Theorem, given: Given) -> list[Hypothesis]:
    """Its hypotheses, after what it asks of the setting."""
    words = {NO_INTERCEPT: "no intercept", INTERCEPT: "a free intercept"}
    required = theorem.fact.requires | ({NO_INTERCEPT} if given.local_lip else set())
    asked = [(each, rf"\text{{there is {each}}}") for trait, each in words.items() if trait in required]
    asked += [("1 ≤ p < ∞", r"1\leq p<\infty")] if theorem.quantity == "lp" else []
    asked += [("no offset", r"\text{there is no offset}")] if given.local_lip else []
    return [*(Hypothesis(None, *each) for each in asked), *theorem.hypotheses]


def _as_text(theorem: Theorem, given: Given) -> str:
    lines = [f"{theorem.id}: {theorem.counterpart}"]
    if obstacle := given.obstacle(theorem):
        return "\n".join([*lines, f"  not applicable: {obstacle}"])
    bound, definitions = given.abbreviated(theorem)
    lines += [f"  needs {hypothesis.text}" for hypothesis in _needs(theorem, given)]
    lines.append(f"  {theorem.quantity} <= {_with_decimal(bound, 'text')}")
    lines += [f"  {name} = {_with_decimal(value, 'text')}" for name, value in _short_constants(theorem, given).items()]
    lines += [f"  where {name} = {text(value)}" for name, value in definitions.items()]
    if follows := _generalization(theorem, given):
        lines += [
            f"  so the loss moves by at most beta = {follows['beta']['text']}",
            f"  quoted from {follows['quoted_from']}:",
            "    for independent rows and a loss in [0, M], with probability at least 1 - xi,",
            f"    risk - empirical risk <= {follows['gap']['text']}",
        ]
    return "\n".join(lines)


def _display(theorem: Theorem, given: Given) -> str:
    bound, definitions = given.abbreviated(theorem)
    inequality = rf"\[ {latex(theorem.fact.statement.lhs)} \leq {latex(bound)}"
    return f"{inequality}, \\]\n{where(definitions)}" if definitions else rf"{inequality}. \]"


def _as_latex(theorem: Theorem, given: Given) -> str:
    lines = [rf"\paragraph{{The bound \texttt{{{theorem.id}}}.}} % {theorem.counterpart}", *settings(given, "latex")]
    obstacle = given.obstacle(theorem)
    needs = " and ".join(f"${each.latex}$" for each in (theorem.hypotheses if obstacle else _needs(theorem, given)))
    if obstacle:
        reason = obstacle if obstacle == NO_FORMULA_FOR_LIP else f"it needs {needs}"
        return "\n".join([*lines, f"Not applicable here: {reason}."])
    lines += [f"If {needs}, then"] if needs else []
    lines.append(_display(theorem, given))
    if constants := _short_constants(theorem, given):
        distances = {"c1": tv, "c2": LAMBDA_DISTANCE, "c3": delta}
        terms = " + ".join(rf"c_{name[1]}\,{latex(distances[name])}" for name in constants)
        values = r", \qquad ".join(f"c_{name[1]} = {_with_decimal(c, 'latex')}" for name, c in constants.items())
        lines.append(rf"Its linear terms are at most ${terms}$, with \[ {values}. \]")
    if follows := _generalization(theorem, given):
        lines += [
            rf"So the loss moves by at most $\beta = {follows['beta']['latex']}$. By {follows['quoted_from']},",
            r"for independent rows and a loss in $[0,M]$, with probability at least $1-\xi$ the risk exceeds",
            rf"the empirical risk by at most \[ {follows['gap']['latex']}. \]",
        ]
    return "\n".join(lines)
