"""The proof that a loss in pieces is continuous and convex. Every certificate rests on it."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise

from verify.trusted.errors import InputError
from verify.trusted.logic.algebra import rational_value
from verify.trusted.logic.analytic import follows
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.formula import ZERO, Formula, apply, derivative, number
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.piece import Piece, Span, domain, has_value


def prove_convex(pieces: Sequence[Piece]) -> tuple[Formula, ...]:
    """How far the slope jumps at each break. Raises InputError unless the stated loss is proved convex.

    Each piece is smooth inside, with φ″ ≥ 0; at each break the values meet and the slope does not fall.
    """
    _require_partition([piece.span for piece in pieces])
    for piece in pieces:
        _require_proposals(piece)
    jumps = tuple(_slope_jump(left, right) for left, right in pairwise(pieces))
    for piece in pieces:
        piece.span.require(apply(">=", piece.curvature, 0), "convex", "its second derivative is negative")
    return jumps


def require_finite(span: Span, formula: Formula) -> None:
    for condition in domain(formula):
        span.require(condition, "finite", "it has no value", closed=True)


def _require_partition(spans: Sequence[Span]) -> None:
    breaks, given = [span.end for span in spans[:-1] if span.end is not None], spans[0].given
    if list(spans) != [Span(*ends, given) for ends in pairwise([None, *breaks, None])]:
        raise InputError("the pieces must cover the line, each from where the one before it ends")
    if any("z" in part.names for part in (*breaks, *given)) or not all(has_value(at, given) for at in breaks):
        raise InputError("a piece must end at a number")
    for start, end in pairwise(breaks):
        # For some values of its parameters a family may have an empty piece.
        if not follows(apply("<=" if given else "<", start, end), given):
            unshown = f"the conditions do not show that {start} <= {end}"
            fault = unshown if start.names or end.names else f"{end} comes after {start}"
            raise InputError(f"the pieces must run from left to right, but {fault}")


def _require_proposals(piece: Piece) -> None:
    """The value and the slope are continuous up to the ends, so what they equal inside fixes them there too."""
    span = piece.span
    if any(node.op in ("abs", "min", "max") for form in (piece.value, piece.slope) for node in form.nodes()):
        raise InputError("state a kink as the end of a piece")
    require_finite(span, piece.stated)
    require_finite(span, piece.value)
    for condition in (*domain(piece.value, smooth=True), *domain(piece.slope, smooth=True), *domain(piece.curvature)):
        span.require(condition, "smooth inside a piece", f"the root of {condition.args[0]} vanishes")
    for condition in domain(piece.slope):
        span.require(condition, "Lipschitz", "its slope is infinite", closed=True)
    truths = span.without_kinks(piece.stated), derivative(piece.value), derivative(piece.slope)
    for proposed, truth in zip((piece.value, piece.slope, piece.curvature), truths, strict=True):
        if not follows(apply("==", proposed, truth), span.premises()):
            raise InputError(f"the loss could not be proved convex {span}: {truth} was not proved to be {proposed}")


def _slope_jump(left: Piece, right: Piece) -> Formula:
    at, given = left.span.end or ZERO, left.span.given

    def step(before: Formula, after: Formula) -> Formula:
        change = (after - before).substitute({"z": at})
        if (value := rational_value(change)) is not None:
            return number(value)
        return ZERO if follows(apply("==", change, 0), given) else change

    gap, rise = step(left.value, right.value), step(left.slope, right.slope)
    if gap != ZERO:
        verb = "is not" if follows(apply("!=", gap, 0), given) else "could not be proved"
        raise InputError(f"the loss {verb} continuous: it jumps by {_briefly(gap)} at z = {at}")
    if not follows(apply(">=", rise, 0), given):
        verb = "is not" if follows(apply("<", rise, 0), given) else "could not be proved"
        raise InputError(f"the loss {verb} convex: its slope falls by {_briefly(-rise)} at z = {at}")
    return rise


def _briefly(size: Formula) -> str:
    if not (size.is_number or size.names):
        with suppress(ArithmeticError), precision(4096):
            return f"about {Decimal(enclose(size, {}).decimals(20)[1]):.6g}"
    return str(size)
