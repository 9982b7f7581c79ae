"""The values that a user gives for the symbols of a bound."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from verify.model.keys import positive, unknown
from verify.model.loss import loss_families, read_loss_or_family, written_constants
from verify.notation.typeset import text
from verify.theory.derivation import Theorem
from verify.theory.expressions import KNOWN, read_value
from verify.theory.relations import ON_VALUES
from verify.theory.shape import LAMBDA_DISTANCE
from verify.trusted.errors import InputError, located
from verify.trusted.logic.regions import max_over_regions
from verify.trusted.logic.smt import Script, Unproved
from verify.trusted.logic.symbols import lam1, lam2, lam_max, lam_min, lip, smooth
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE
from verify.trusted.numbers.exact import exact, exact_text

# The formula for a loss that is not Lipschitz holds for single rows without an intercept.
NO_FORMULA_FOR_LIP = "it needs a Lipschitz loss, or else data, from which a comparison derives lip"


@dataclass(frozen=True)
class Given:
    values: Mapping[sympy.Symbol, sympy.Expr]
    why_not_smooth: str | None
    local_lip: bool = False  # the loss is not Lipschitz, so lip depends on the problem

    def fill(self, formula: sympy.Basic) -> sympy.Basic:
        if lam1 not in self.values and lam_min in self.values and lam_max in self.values:
            # Which problem has which λ is open, but their distance and their product are not.
            formula = formula.subs(LAMBDA_DISTANCE, lam_max - lam_min).subs(lam1 * lam2, lam_min * lam_max)
        filled = formula.xreplace(self.values)
        # A value that is given holds in every region.
        return filled.args[0] if filled.func is max_over_regions and filled.args[0].is_number else filled

    def abbreviated(self, theorem: Theorem) -> tuple[sympy.Expr, dict[sympy.Symbol, sympy.Expr]]:
        """The bound, with its parts named for as long as they hold a symbol."""
        bound, definitions = theorem.abbreviated
        definitions = {name: self.fill(value) for name, value in definitions.items()}
        if all(value.free_symbols for value in definitions.values()):
            return self.fill(bound), definitions
        return self.fill(theorem.bound), {}

    def obstacle(self, theorem: Theorem) -> str | None:
        """Why the theorem cannot apply, whatever the symbols that are left."""
        if self.why_not_smooth and theorem.bound.has(smooth):
            return f"it needs a loss with a Lipschitz slope, and {self.why_not_smooth}"
        if self.local_lip and theorem.fact.requires & {INTERCEPT, PAIRWISE}:
            return NO_FORMULA_FOR_LIP
        for hypothesis in theorem.hypotheses:
            if hypothesis.condition is not None and self.fill(hypothesis.condition) is sympy.false:
                return f"it needs {hypothesis.text}"
        return None


def read_given(loss: object, values: Mapping[str, Any]) -> Given:
    known = _resolved({_symbol(str(name)): value for name, value in values.items()})
    _require_consistent(known)
    _complete_lambdas(known)
    why_not_smooth, local = None, False
    if loss is not None:
        constants = written_constants(read_loss_or_family(loss))
        why_not_smooth, local = constants.why_not_smooth, constants.local
        steepest = constants.lip.xreplace(known) if local else constants.lip
        for symbol, derived in ((lip, steepest), (smooth, constants.smooth)):
            if symbol in known and known[symbol] != derived:
                fact = why_not_smooth if derived is None else f"the loss has {symbol} = {text(derived)}"
                raise InputError(f"{symbol} = {text(known[symbol])} is given, but {fact}")
            if derived not in (None, symbol):
                known[symbol] = derived
    return Given(
        {symbol: known[symbol].xreplace(known) for symbol in KNOWN.values() if symbol in known}, why_not_smooth, local
    )


def _symbol(name: str) -> sympy.Symbol:
    if name in KNOWN:
        return KNOWN[name]
    for family in loss_families().values():
        if name in map(str, family.parameters):
            raise InputError(f"{name} is a parameter of a loss, so give it there, as in {family.name}:{name}=0.5")
    raise unknown("symbol", name, KNOWN)


def _resolved(values: Mapping[sympy.Symbol, Any]) -> dict[sympy.Symbol, sympy.Expr]:
    """One value may speak of another, as lam2 = 2*lam1 does."""
    known = {}
    for symbol, value in values.items():
        with located(symbol.name):
            known[symbol] = read_value(value)
    known = {symbol: value for symbol, value in known.items() if value != symbol}
    for _ in range(len(known)):
        if circular := [symbol for symbol, value in known.items() if value.has(symbol)]:
            raise InputError(f"{circular[0]}: its value depends on itself")
        known = {symbol: value.xreplace(known) for symbol, value in known.items()}
    for symbol, value in known.items():
        if value.is_Rational:
            _require_sign(symbol.name, value)
        elif value.is_real is False or value.is_negative or value.has(sympy.nan, sympy.zoo):
            raise InputError(f"{symbol}: must be a real number that is not negative, not {value}")
    return known


def _require_sign(name: str, value: sympy.Rational) -> None:
    if KNOWN[name].is_positive:
        positive(value, name)
    elif value < 0:
        raise InputError(f"{name}: must be at least 0, not {exact_text(exact(value))}")


def _require_consistent(known: Mapping[sympy.Symbol, sympy.Expr]) -> None:
    """Name the first relation that no values of the other symbols can meet."""
    settings = [sympy.Eq(symbol, value) for symbol, value in known.items() if value.is_rational_function()]
    for count, relation in enumerate(ON_VALUES if known else (), 1):
        try:
            Script([*settings, *(each.statement for each in ON_VALUES[:count])], sympy.true).require_satisfiable()
        except Unproved:
            raise InputError(f"no two problems have these values: {relation.text}") from None


def _complete_lambdas(known: dict[sympy.Symbol, sympy.Expr]) -> None:
    for one, other in ((lam1, lam2), (lam2, lam1)):
        extremes = [known[symbol] for symbol in (lam_min, lam_max) if symbol in known]
        if len(extremes) == 2 and extremes[0] == extremes[1]:
            known[other] = extremes[0]
        for extreme in extremes:
            if (known.get(one, extreme) - extreme).is_zero is False:
                known[other] = extreme
    lambdas = known.get(lam1, lam1), known.get(lam2, lam2)
    if (lam1 in known and lam2 in known) or lambdas[0].has(lam2) or lambdas[1].has(lam1):
        known[lam_min], known[lam_max] = sympy.Min(*lambdas), sympy.Max(*lambdas)
