"""A user's own loss with parameters. At given values it is an own loss like any other."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from verify.model.calculus import proposed_pieces
from verify.model.keys import Spec, check_keys
from verify.model.own_loss import check_degree, constants_of, listed_pieces, read_own_loss
from verify.model.own_symbols import read_symbols, with_values
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.logic.analytic import AnalyticScript
from verify.trusted.logic.evaluate import enclose, settled
from verify.trusted.logic.formula import Z, apply, number, symbol
from verify.trusted.logic.grammar import parse_condition, parse_formula
from verify.trusted.logic.smt import Contradiction
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.problem.loss import Loss, LossFamily
from verify.trusted.problem.loss_constants import LossConstants

_KEYS = ("name", "argument", "pieces", "parameters")
# Bounds are abbreviated with the last two.
_TAKEN = (*_KEYS, "z", "rho", "g")


@dataclass(frozen=True)
class OwnFamily(LossFamily):
    """Its pieces and conditions are formulas. `typed` holds the text of the pieces."""

    typed: tuple[tuple[str | None, str], ...] = ()

    def at(self, values: tuple[Fraction, ...]) -> Loss:
        known = dict(zip(map(str, self.parameters), values, strict=True))
        pieces: list[dict[str, Any]] = []
        for i, (until, value) in enumerate(self.typed):
            with located(f"pieces[{i}]"), located("until"):
                end = {} if until is None else {"until": _rational(with_values(until, known))}
            # A piece can be empty, as the middle one of the ε-insensitive loss is at ε = 0.
            if not pieces or pieces[-1]["until"] != end.get("until"):
                pieces.append({**end, "value": with_values(value, known)})
        return read_own_loss({"argument": self.argument, "pieces": pieces})

    def constants(self) -> LossConstants:
        """Proved for all values that the conditions allow. It may never end, so call it within a time limit."""
        try:
            AnalyticScript(self.requires, apply("true")).require_satisfiable()
        except Contradiction:
            raise InputError("parameters: their conditions are contradictory") from None
        return constants_of(proposed_pieces(self.stated()))


def read_own_family(spec: Spec) -> OwnFamily:
    """The family in those parameters that are not given a value, as a key beside `pieces`."""
    with located("parameters"):
        declared = read_symbols(spec["parameters"], _TAKEN)
        if len(declared) > limits.LOSS_PARAMETERS:
            raise InputError(f"{len(declared):,} of them are past the limit of {limits.LOSS_PARAMETERS}")
    check_keys(spec, _KEYS[1:], declared)
    known = {}
    for name in (name for name in declared if name in spec):
        with located(name):
            known[name] = exact(spec[name])
    names = {name: symbol(name) for name in declared}
    numbers = {name: number(value) for name, value in known.items()}
    conditions = []
    for name, text in ((name, text) for name, text in declared.items() if text):
        with located("parameters"), located(name):
            condition = parse_condition(text, names).substitute(numbers)
        if condition.names:
            conditions.append(condition)
        elif not settled(condition):
            raise InputError(f"the loss needs {text}")
    pieces, typed = [], []
    for i, (until, value) in enumerate(listed_pieces(spec)):
        with located(f"pieces[{i}]"):
            with located("until"):
                until = until if until is None or isinstance(until, str) else exact_text(exact(until))
                end = sympy.oo if until is None else parse_formula(until, names).substitute(numbers)
            with located("value"):
                pieces.append((end, check_degree(parse_formula(value, {"z": Z, **names}).substitute(numbers))))
        typed.append((until and with_values(until, known), with_values(value, known)))
    free = tuple(sympy.Symbol(name, real=True) for name in declared if name not in known)
    stated = "pieces", spec["argument"], tuple(pieces), free, tuple(conditions)
    return OwnFamily(*stated, tuple(typed))


def _rational(text: str) -> Fraction:
    try:
        with precision(64):
            value = enclose(parse_formula(text, {}), {})
    except ArithmeticError:
        raise InputError(f"{text} has no value") from None
    if value.width:
        raise InputError(f"a piece must end at a rational number, and {text} is not known to be one")
    return value.lower
