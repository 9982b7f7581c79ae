"""Regression on the labels ±1 as classification. For an even φ and y = ±1, φ(y − t) = φ(y·(t − y)) = φ(y·t − 1)."""

import sympy

from verify.trusted.errors import InputError
from verify.trusted.logic.analytic import follows
from verify.trusted.logic.formula import Z, apply
from verify.trusted.problem.loss import Loss, LossFamily


def margin_form(loss: Loss) -> LossFamily:
    """The loss of the margin that equals this loss of the residual on both labels. Refused unless φ is proved even."""
    pieces, breaks = loss.profile.proved, loss.profile.breaks
    even = breaks == tuple(-at for at in breaks[::-1]) and all(
        follows(apply("==", piece.value, mirror.value.substitute({"z": -Z})), piece.span.premises())
        for piece, mirror in zip(pieces, pieces[::-1], strict=True)
    )
    if loss.family.argument != "residual" or not even:
        raise InputError(f"the loss {loss.family.name} was not proved to be an even function of the residual")
    ends = [*(sympy.Rational(at + 1) for at in breaks), sympy.oo]
    values = (str(piece.value.substitute({"z": Z - 1})) for piece in pieces)
    return LossFamily("pieces", "margin", tuple(zip(ends, values, strict=True)))
