"""A user's own loss, given as pieces of formulas in z, and perhaps in parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from math import ceil
from typing import Any, TypeVar

import sympy

from verify.model.calculus import SympyHints, proposed_pieces
from verify.model.keys import Spec, check_keys, items, read_number, unknown
from verify.model.own_symbols import read_symbols, with_values
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.logic.analytic import AnalyticScript, follows
from verify.trusted.logic.evaluate import enclose, settled
from verify.trusted.logic.formula import Formula, Z, apply, number, symbol
from verify.trusted.logic.grammar import parse_condition, parse_formula
from verify.trusted.logic.smt import Contradiction
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.loss import Loss, LossFamily
from verify.trusted.problem.loss_constants import LossConstants
from verify.trusted.problem.piece import Piece
from verify.trusted.problem.profile import Profile
from verify.work.deadline import Unfinished, within

T = TypeVar("T")

_ARGUMENTS = ("margin", "residual")
# Bounds are abbreviated with the last two.
_TAKEN = ("name", "argument", "pieces", "parameters", "z", "rho", "g")


@dataclass(frozen=True)
class OwnFamily(LossFamily):
    """An own loss with parameters. Its ends and conditions are formulas."""

    def at(self, values: tuple[Fraction, ...]) -> Loss:
        known = dict(zip(map(str, self.parameters), values, strict=True))
        pieces: list[dict[str, Any]] = []
        for i, (end, text) in enumerate(self.pieces):
            with located(f"pieces[{i}]"), located("until"):
                until = {} if end is sympy.oo else {"until": _rational(end, known)}
            # A piece can be empty, as the middle one of the ε-insensitive loss is at ε = 0.
            if not pieces or pieces[-1]["until"] != until.get("until"):
                pieces.append({**until, "value": with_values(text, known)})
        return _proved_in_time(LossFamily("pieces", self.argument, _read_pieces(pieces, {})))

    def constants(self) -> LossConstants:
        """Proved for all values that the conditions allow. It may never end, so call it within a time limit."""
        try:
            AnalyticScript(self.requires, apply("true")).require_satisfiable()
        except Contradiction:
            raise InputError("parameters: their conditions are contradictory") from None
        return _constants(proposed_pieces(self.stated()))


def read_own_loss(spec: Spec) -> Loss | OwnFamily:
    """A family, unless each parameter has a value, as a key beside `pieces`.

    A loss is refused unless it is proved continuous and convex, and grows no faster than a square.
    """
    with located("parameters"):
        declared = read_symbols(spec.get("parameters", {}), _TAKEN)
        if len(declared) > limits.LOSS_PARAMETERS:
            raise InputError(f"{len(declared):,} of them are past the limit of {limits.LOSS_PARAMETERS}")
    check_keys(spec, ["argument", "pieces"], ["parameters", *declared])
    if spec["argument"] not in _ARGUMENTS:
        raise unknown("argument", spec["argument"], _ARGUMENTS)
    known = {name: read_number(spec[name], name) for name in declared if name in spec}
    names = {name: number(known[name]) if name in known else symbol(name) for name in declared}
    conditions = []
    for name, text in ((name, text) for name, text in declared.items() if text):
        with located("parameters"), located(name):
            condition = parse_condition(text, names)
        if condition.names:
            conditions.append(condition)
        elif not settled(condition):
            raise InputError(f"the loss needs {text}")
    pieces = tuple((end, with_values(text, known)) for end, text in _read_pieces(spec["pieces"], names))
    free = tuple(sympy.Symbol(name, real=True) for name in declared if name not in known)
    family = OwnFamily("pieces", spec["argument"], pieces, free, tuple(conditions))
    return family if free else family.at(())


def squared_insensitive(epsilon: Fraction) -> dict[str, Any]:
    """max(0, |y − t| − ε)², which scikit-learn has."""
    if not epsilon > 0:
        return {"name": "squared"}
    end = exact_text(epsilon)
    pieces = [{"until": f"-{end}", "value": f"(z + {end})**2"}, {"until": end, "value": "0"}]
    return {"name": "pieces", "argument": "residual", "pieces": [*pieces, {"value": f"(z - {end})**2"}]}


def _read_pieces(tables: Any, names: Mapping[str, Formula]) -> tuple[tuple[Any, str], ...]:
    """Where each piece ends, and its text. An end is a formula only if there are parameters."""
    listed = items(tables, "pieces")
    if len(listed) > limits.LOSS_PIECES:
        raise InputError(f"pieces: {len(listed):,} of them are past the limit of {limits.LOSS_PIECES}")
    pieces: list[tuple[Any, str]] = []
    for i, piece in enumerate(listed):
        last = i == len(listed) - 1
        with located(f"pieces[{i}]"):
            if last and isinstance(piece, Mapping) and "until" in piece:
                raise InputError("until: the last piece runs on to infinity, so leave this key out")
            check_keys(piece, ["value"] if last else ["until", "value"], named=False)
            with located("until"):
                end = sympy.oo if last else _read_end(piece["until"], names)
                if pieces and not names and end <= pieces[-1][0]:
                    raise InputError("each piece must end to the right of the one before it")
            text = " ".join(str(piece["value"]).split())
            with located("value"), precision(64):
                if _degree(parse_formula(text, {"z": Z, **names})) > limits.LOSS_DEGREE:
                    raise InputError(f"its degree in z is past the limit of {limits.LOSS_DEGREE}")
        pieces.append((end, text))
    return tuple(pieces)


def _read_end(until: Any, names: Mapping[str, Formula]) -> Any:
    if until is None:
        raise InputError("only the last piece runs on to infinity")
    return parse_formula(until, names) if names and isinstance(until, str) else sympy.Rational(exact(until))


def _rational(end: Any, known: Mapping[str, Fraction]) -> Fraction:
    try:
        with precision(64):
            value = enclose(end, {name: Interval.point(value) for name, value in known.items()})
    except ArithmeticError:
        raise InputError(f"{end} has no value") from None
    if value.width:
        raise InputError(f"a piece must end at a rational number, and {end} is not known to be one")
    return value.lower


def in_time(proof: Callable[[], T]) -> T:
    try:
        return within(limits.LOSS_SECONDS, partial(_guarded, proof))
    except Unfinished:
        raise InputError(
            f"the loss could not be proved convex and Lipschitz within the limit of {limits.LOSS_SECONDS} s; "
            "try simpler formulas, with each kink as the end of a piece"
        ) from None


def _guarded(proof: Callable[[], T]) -> T:
    try:
        return proof()
    except InputError:
        raise
    except Exception as error:
        # On an odd formula SymPy may raise anything.
        raise InputError(f"the loss could not be proved convex and Lipschitz: its algebra failed ({error!r})") from None


@lru_cache(maxsize=256)
def _proved_in_time(family: LossFamily) -> Loss:
    profile, constants = in_time(partial(_proved, family))
    return Loss(family, (), profile, partial(_found, constants))


def _found(constants: LossConstants, _: tuple[Piece, ...]) -> LossConstants:
    return constants


def _proved(family: LossFamily) -> tuple[Profile, LossConstants]:
    profile = Profile(proposed_pieces(family.stated(())))
    return profile, _constants(profile.proved)


def _constants(pieces: tuple[Piece, ...]) -> LossConstants:
    constants = LossConstants(pieces, SympyHints())
    if constants.lip is not None and not follows(apply(">", constants.lip, 0), pieces[0].span.given):
        raise InputError("the loss is constant, or cannot be told from a constant, and the theory assumes |L|₁ > 0")
    return constants


def _degree(node: Formula) -> int:
    """A cheap measure of how large SymPy's algebra on the formula can grow."""
    if "z" not in node.names or node == Z:
        return int(node == Z)
    degrees = [_degree(part) for part in node.args]
    if node.op == "**" and not node.args[1].names:
        return degrees[0] * ceil(abs(enclose(node.args[1], {})).upper)
    return sum(degrees) if node.op in ("*", "**") else max(degrees)
