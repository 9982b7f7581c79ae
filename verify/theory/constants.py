"""The bounds in closed form, with as many symbols filled in as are given."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from verify.model.keys import as_spec, positive, unknown
from verify.model.loss import Loss, LossFamily, loss_families, read_loss
from verify.model.loss_constants import loss_constants
from verify.theory.catalogue import form_constants, theorem_named, theorems
from verify.theory.derivation import Theorem
from verify.theory.shape import LAMBDA_DISTANCE
from verify.theory.typeset import display, latex, text
from verify.trusted import symbols
from verify.trusted.balls import precision
from verify.trusted.errors import InputError, located
from verify.trusted.evaluate import enclose
from verify.trusted.exact import exact, exact_text, round_up
from verify.trusted.smt import Script, Unproved
from verify.trusted.symbols import delta, delta_p, eta, kappa, lam1, lam2, lam_max, lam_min, lip, smooth, tv

FORMATS = ("text", "latex", "json")
_SETTABLE = {**symbols.SYMBOLS, symbols.sup_bound.name: symbols.sup_bound}
_DIGITS = 10

# What holds between the symbols of any two problems.
_RELATIONS = (
    (tv <= 2, "tv is at most 2"),
    (symbols.p >= 1, "p is at least 1"),
    (sympy.Eq(lam_min, sympy.Min(lam1, lam2)), "lam_min is the smaller of lam1 and lam2"),
    (sympy.Eq(lam_max, sympy.Max(lam1, lam2)), "lam_max is the larger of lam1 and lam2"),
    (delta <= 2 * kappa**2, "delta is at most 2*kappa**2"),
    (delta_p <= delta, "delta_p is at most delta"),
    (delta <= kappa * eta, "delta is at most kappa*eta"),
)


@dataclass(frozen=True)
class _Given:
    values: Mapping[sympy.Symbol, sympy.Expr]
    why_not_smooth: str | None

    def fill(self, formula: sympy.Basic) -> sympy.Basic:
        if lam1 not in self.values and lam_min in self.values and lam_max in self.values:
            # Which problem has which λ is open, but their distance and their product are not.
            formula = formula.subs(LAMBDA_DISTANCE, lam_max - lam_min).subs(lam1 * lam2, lam_min * lam_max)
        return formula.xreplace(self.values)

    def obstacle(self, theorem: Theorem) -> str | None:
        """Why the theorem cannot apply, whatever the symbols that are left."""
        if self.why_not_smooth and theorem.bound.has(smooth):
            return f"it needs a loss with a Lipschitz slope, and {self.why_not_smooth}"
        for hypothesis in theorem.hypotheses:
            if hypothesis.condition is not None and self.fill(hypothesis.condition) is sympy.false:
                return f"it needs {hypothesis.text}"
        return None


def bounds(
    theorem: str | None = None, loss: object = None, values: Mapping[str, Any] | None = None
) -> dict[str, sympy.Expr]:
    """The bound of each theorem, or of one, by its id. A theorem that cannot apply is left out, or if named, refused.

    `loss` may be the bare name of a family, whose parameters then stay symbols.

    >>> bounds("regularization", "huber", {"kappa": 1, "lam1": "0.1", "lam2": "0.2"})
    {'regularization': 5*alpha/2}
    """
    given, chosen = _read(loss, values or {}), _chosen(theorem)
    if theorem is not None and (obstacle := given.obstacle(chosen[0])):
        raise InputError(f"the theorem {theorem} is not applicable: {obstacle}")
    return {each.id: given.fill(each.bound) for each in chosen if not given.obstacle(each)}


def render(
    theorem: str | None = None, loss: object = None, values: Mapping[str, Any] | None = None, format: str = "text"
) -> str:
    """The bounds, their hypotheses and the constants of the form (1.1), as text, LaTeX or JSON."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    given = _read(loss, values or {})
    document = {
        "format": 1,
        "given": {symbol.name: _formula(value) for symbol, value in given.values.items()},
        "theorems": [_entry(each, given) for each in _chosen(theorem)],
    }
    if format == "json":
        return json.dumps(document, indent=2) + "\n"
    return _as_text(document) if format == "text" else _as_latex(document)


def _chosen(theorem: str | None) -> tuple[Theorem, ...]:
    return theorems() if theorem is None else (theorem_named(theorem),)


def _read(loss: object, values: Mapping[str, Any]) -> _Given:
    known = {_symbol(name): _number(name, value) for name, value in values.items()}
    _require_consistent(known)
    _complete_lambdas(known)
    why_not_smooth = None
    if loss is not None:
        constants = loss_constants(_loss_or_family(loss))
        why_not_smooth = constants.why_not_smooth
        for symbol, derived in ((lip, constants.lip), (smooth, constants.smooth)):
            if symbol in known and known[symbol] != derived:
                fact = why_not_smooth if derived is None else f"the loss has {symbol} = {text(derived)}"
                raise InputError(f"{symbol} = {text(known[symbol])} is given, but {fact}")
            if derived is not None:
                known[symbol] = derived
    return _Given({symbol: known[symbol] for symbol in _SETTABLE.values() if symbol in known}, why_not_smooth)


def _symbol(name: str) -> sympy.Symbol:
    if name in _SETTABLE:
        return _SETTABLE[name]
    for family in loss_families().values():
        if name in map(str, family.parameters):
            raise InputError(f"{name} is a parameter of a loss, so give it there, as in {family.name}:{name}=0.5")
    raise unknown("symbol", name, _SETTABLE)


def _number(name: str, value: Any) -> sympy.Rational:
    if _SETTABLE[name].is_positive:
        return sympy.Rational(positive(value, name))
    with located(name):
        number = exact(value)
        if number < 0:
            raise InputError(f"must be at least 0, not {exact_text(number)}")
    return sympy.Rational(number)


def _require_consistent(known: Mapping[sympy.Symbol, sympy.Expr]) -> None:
    """Name the first relation that no values of the other symbols can meet."""
    settings = [sympy.Eq(symbol, value) for symbol, value in known.items()]
    for count, (_, wording) in enumerate(_RELATIONS if known else (), 1):
        try:
            Script([*settings, *(relation for relation, _ in _RELATIONS[:count])], sympy.true).require_satisfiable()
        except Unproved:
            raise InputError(f"no two problems have these values: {wording}") from None


def _complete_lambdas(known: dict[sympy.Symbol, sympy.Expr]) -> None:
    for one, other in ((lam1, lam2), (lam2, lam1)):
        extremes = [known[symbol] for symbol in (lam_min, lam_max) if symbol in known]
        if len(extremes) == 2 and extremes[0] == extremes[1]:
            known[other] = extremes[0]
        for extreme in extremes:
            if known.get(one, extreme) != extreme:
                known[other] = extreme
    if lam1 in known and lam2 in known:
        known[lam_min], known[lam_max] = sorted((known[lam1], known[lam2]))


def _loss_or_family(loss: object) -> Loss | LossFamily:
    if isinstance(loss, Loss | LossFamily):
        return loss
    spec = as_spec(loss)
    for name, family in loss_families().items():
        if spec == {"name": name}:
            return family
    return read_loss(spec)


def _formula(formula: sympy.Expr) -> dict[str, str]:
    written = {"text": text(formula), "latex": latex(formula)}
    if not formula.free_symbols:
        with precision(128):
            written["at_most"] = round_up(enclose(formula, {}).upper, _DIGITS)
    return written


def _entry(theorem: Theorem, given: _Given) -> dict[str, Any]:
    obstacle = given.obstacle(theorem)
    constants = {} if obstacle else form_constants(theorem)
    return {
        "id": theorem.id,
        "pairwise": theorem.pairwise,
        "quantity": theorem.quantity,
        "counterpart": theorem.counterpart,
        "hypotheses": [{"text": each.text, "latex": each.latex} for each in theorem.hypotheses],
        "not_applicable": obstacle,
        "bound": None if obstacle else _formula(given.fill(theorem.bound)),
        "display": None if obstacle else _display(theorem, given),
        "constants": {name: _formula(given.fill(constant)) for name, constant in constants.items()},
    }


def _display(theorem: Theorem, given: _Given) -> str:
    definitions = {name: given.fill(value) for name, value in theorem.definitions.items()}
    still_open = {name: value for name, value in definitions.items() if value.free_symbols}
    return display(theorem.quantity, given.fill(theorem.bound), still_open)


def _with_decimal(formula: Mapping[str, str], format: str) -> str:
    """A number is followed by its decimal, rounded up, unless it is written as one already."""
    if "at_most" not in formula or formula["at_most"] == formula["text"]:
        return formula[format]
    decimal = sympy.Rational(exact(formula["at_most"], max_exponent=10**6))
    is_exact = text(decimal) == formula["text"]
    if format == "text":
        return f"{formula['text']} {'=' if is_exact else '<='} {formula['at_most']}"
    return formula["latex"] if is_exact else rf"{formula['latex']} \leq {latex(decimal)}"


def _as_text(document: Mapping[str, Any]) -> str:
    lines = ["Bounds derived here; c1, c2 and c3 multiply tv, abs(lam1 - lam2) and delta, as in the form (1.1)."]
    if document["given"]:
        lines.append("With " + ", ".join(f"{name} = {value['text']}" for name, value in document["given"].items()))
    for entry in document["theorems"]:
        lines += ["", f"{entry['id']}: {entry['counterpart']}"]
        if entry["not_applicable"]:
            lines.append(f"  not applicable: {entry['not_applicable']}")
            continue
        lines += [f"  needs {hypothesis['text']}" for hypothesis in entry["hypotheses"]]
        lines.append(f"  {entry['quantity']} <= {_with_decimal(entry['bound'], 'text')}")
        lines += [f"  {name} = {_with_decimal(value, 'text')}" for name, value in entry["constants"].items()]
    return "\n".join([*lines, ""])


def _as_latex(document: Mapping[str, Any]) -> str:
    lines = ["% Bounds derived by total-stability. They need amsmath."]
    if document["given"]:
        given = (f"${latex(_SETTABLE[name])} = {value['latex']}$" for name, value in document["given"].items())
        lines.append(f"Let {', '.join(given)}.")
    for entry in document["theorems"]:
        lines += ["", rf"\paragraph{{\texttt{{{entry['id']}}}}} ({entry['counterpart']})."]
        needs = " and ".join(f"${hypothesis['latex']}$" for hypothesis in entry["hypotheses"])
        if entry["not_applicable"]:
            lines.append(f"Not applicable here: it needs {needs}.")
            continue
        lines += [f"If {needs}, then"] if needs else []
        lines.append(entry["display"])
        constants = [f"c_{name[1]} &= {_with_decimal(value, 'latex')}" for name, value in entry["constants"].items()]
        if constants:
            lines += ["In the form (1.1),", r"\begin{align*}", ", \\\\\n".join(constants) + ".", r"\end{align*}"]
    return "\n".join([*lines, ""])
