"""A loss: stated once as pieces, with everything else proved against them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import Any, Literal

import sympy

from verify.trusted.logic.algebra import rational_value
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.formula import Formula, number, symbol
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.problem.piece import Piece, Span
from verify.trusted.problem.profile import Profile

Stated = list[tuple[Span, Formula]]


@dataclass(frozen=True)
class LossFamily:
    """L(y, t) = φ(z), where z is the margin y·t (labels ±1) or the residual y − t.

    Each piece is (where it ends, φ on it), from left to right; the last ends at `sympy.oo`. φ is a SymPy
    expression, or in a user's loss the text that was typed. `requires` holds the conditions on the parameters.
    """

    name: str
    argument: Literal["margin", "residual"]
    pieces: tuple[tuple[sympy.Expr, Any], ...]
    parameters: tuple[sympy.Symbol, ...] = ()
    requires: tuple[sympy.Basic, ...] = ()

    def stated(self, values: tuple[Fraction, ...] | None = None) -> Stated:
        """The pieces as formulas: at these values of the parameters, or else for all that are allowed."""
        names = [parameter.name for parameter in self.parameters]
        known = {} if values is None else dict(zip(names, map(number, values), strict=True))
        given = tuple(map(as_formula, self.requires)) if values is None else ()
        symbols = {name: symbol(name) for name in ("z", *names)}
        stated, start = [], None
        for until, value in self.pieces:
            end = None if until is sympy.oo else as_formula(until).substitute(known)
            if end is not None and (at := rational_value(end)) is not None:
                end = number(at)
            formula = parse_formula(value, symbols) if isinstance(value, str) else as_formula(value)
            # A piece can be empty, as the middle one of the ε-insensitive loss is at ε = 0.
            if end is None or end != start:
                stated.append((Span(start, end, given), formula.substitute(known)))
            start = end
        return stated


@dataclass(frozen=True)
class Loss:
    """A family with a value for each of its parameters, and the proof that it is convex.

    `find_constants` is called only when a bound needs them, and `loss_constants` checks what it returns.
    """

    family: LossFamily
    values: tuple[Fraction, ...]
    profile: Profile = field(compare=False, repr=False)
    find_constants: Callable[[tuple[Piece, ...]], object] = field(compare=False, repr=False)

    def __post_init__(self) -> None:
        if type(self.profile) is not Profile:
            raise TypeError("a loss needs a profile that is proved convex")
        if _runs((piece.span, piece.stated) for piece in self.profile.proved) != _runs(self.family.stated(self.values)):
            raise TypeError("this profile is that of another loss")

    def spec(self) -> dict[str, Any]:
        family = self.family
        if isinstance(family.pieces[0][1], str):
            ends = [{"until": exact_text(exact(end))} for end, _ in family.pieces[:-1]]
            pieces = [{**end, "value": text} for end, (_, text) in zip([*ends, {}], family.pieces, strict=True)]
            return {"name": family.name, "argument": family.argument, "pieces": pieces}
        names = (parameter.name for parameter in self.family.parameters)
        return {"name": self.family.name, **dict(zip(names, map(exact_text, self.values), strict=True))}


def _runs(stated: Iterable[tuple[Span, Formula]]) -> list[tuple[Formula, Formula | None]]:
    """Each formula and where it ends, however it was cut up on the way."""
    return [(formula, list(run)[-1][0].end) for formula, run in groupby(stated, key=lambda piece: piece[1])]
