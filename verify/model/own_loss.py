"""A user's own loss, given as pieces of formulas in z."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from math import ceil
from typing import Any, TypeVar

import sympy

from verify.model.calculus import SympyHints, proposed_pieces
from verify.model.keys import Spec, check_keys, items, unknown
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.logic.analytic import follows
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.formula import Formula, Z, apply
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.problem.loss import Loss, LossFamily
from verify.trusted.problem.loss_constants import LossConstants
from verify.trusted.problem.piece import Piece
from verify.trusted.problem.profile import Profile
from verify.work.deadline import Unfinished, within

T = TypeVar("T")

_ARGUMENTS = ("margin", "residual")


def read_own_loss(spec: Spec) -> Loss:
    """Refused unless it is proved continuous and convex, and grows no faster than a square."""
    check_keys(spec, ["argument", "pieces"])
    pieces: list[tuple[sympy.Expr, str]] = []
    for i, (until, value) in enumerate(listed_pieces(spec)):
        with located(f"pieces[{i}]"), located("until"):
            end = sympy.oo if until is None else sympy.Rational(exact(until))
            if pieces and end <= pieces[-1][0]:
                raise InputError("each piece must end to the right of the one before it")
        pieces.append((end, value))
    return _proved_in_time(LossFamily("pieces", spec["argument"], tuple(pieces)))


def squared_insensitive(epsilon: Fraction) -> dict[str, Any]:
    """max(0, |y − t| − ε)², which scikit-learn has."""
    if not epsilon > 0:
        return {"name": "squared"}
    end = exact_text(epsilon)
    pieces = [{"until": f"-{end}", "value": f"(z + {end})**2"}, {"until": end, "value": "0"}]
    return {"name": "pieces", "argument": "residual", "pieces": [*pieces, {"value": f"(z - {end})**2"}]}


def listed_pieces(spec: Spec) -> Iterator[tuple[Any, str]]:
    """Where each piece ends, or None for the last, and its formula."""
    if spec["argument"] not in _ARGUMENTS:
        raise unknown("argument", spec["argument"], _ARGUMENTS)
    listed = items(spec["pieces"], "pieces")
    if len(listed) > limits.LOSS_PIECES:
        raise InputError(f"pieces: {len(listed):,} of them are past the limit of {limits.LOSS_PIECES}")
    for i, piece in enumerate(listed):
        last = i == len(listed) - 1
        with located(f"pieces[{i}]"):
            if last and isinstance(piece, Mapping) and "until" in piece:
                raise InputError("until: the last piece runs on to infinity, so leave this key out")
            check_keys(piece, ["value"] if last else ["until", "value"], named=False)
            if not last and piece["until"] is None:
                raise InputError("until: only the last piece runs on to infinity")
        yield piece.get("until"), " ".join(str(piece["value"]).split())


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
    for i, (_, text) in enumerate(family.pieces):
        with located(f"pieces[{i}]"), located("value"):
            check_degree(parse_formula(text, {"z": Z}))
    profile = Profile(proposed_pieces(family.stated(())))
    return profile, constants_of(profile.proved)


def constants_of(pieces: tuple[Piece, ...]) -> LossConstants:
    constants = LossConstants(pieces, SympyHints())
    if constants.lip is not None and not follows(apply(">", constants.lip, 0), pieces[0].span.given):
        raise InputError("the loss is constant, or cannot be told from a constant, and the theory assumes |L|₁ > 0")
    return constants


def check_degree(formula: Formula) -> Formula:
    if _degree(formula) > limits.LOSS_DEGREE:
        raise InputError(f"its degree in z is past the limit of {limits.LOSS_DEGREE}")
    return formula


def _degree(node: Formula) -> int:
    """A cheap measure of how large SymPy's algebra on the formula can grow."""
    if "z" not in node.names or node == Z:
        return int(node == Z)
    degrees = [_degree(part) for part in node.args]
    if node.op == "**" and not node.args[1].names:
        return degrees[0] * ceil(abs(enclose(node.args[1], {})).upper)
    return sum(degrees) if node.op in ("*", "**") else max(degrees)
