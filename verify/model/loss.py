"""A loss: stated once as pieces, with everything else derived from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Literal

import sympy

from verify.model.keys import as_spec, check_keys, modules_of, name_of
from verify.trusted.errors import InputError, located
from verify.trusted.exact import exact, exact_text
from verify.trusted.profile import Profile


@dataclass(frozen=True)
class LossFamily:
    """L(y, t) = φ(z), where z is the margin y·t (labels ±1) or the residual y − t.

    Each piece is (where it ends, φ on it), from left to right; the last ends at `sympy.oo`. `requires` holds the
    conditions on the parameters.
    """

    name: str
    argument: Literal["margin", "residual"]
    pieces: tuple[tuple[sympy.Expr, sympy.Expr], ...]
    parameters: tuple[sympy.Symbol, ...] = ()
    requires: tuple[sympy.Basic, ...] = ()


@dataclass(frozen=True)
class Loss:
    """A family with a value for each of its parameters."""

    family: LossFamily
    values: tuple[Fraction, ...] = ()

    @property
    def substitution(self) -> dict[sympy.Symbol, sympy.Rational]:
        return dict(zip(self.family.parameters, map(sympy.Rational, self.values), strict=True))

    @property
    def profile(self) -> Profile:
        return _profile(self)

    def spec(self) -> dict[str, Any]:
        names = (parameter.name for parameter in self.family.parameters)
        return {"name": self.family.name, **dict(zip(names, map(exact_text, self.values), strict=True))}


@cache
def _profile(loss: Loss) -> Profile:
    # A piece can be empty, as the middle one of the ε-insensitive loss is at ε = 0.
    by_end: dict[sympy.Expr, sympy.Expr] = {}
    for end, piece in loss.family.pieces:
        by_end.setdefault(end.subs(loss.substitution), piece.subs(loss.substitution))
    return Profile(tuple(map(exact, list(by_end)[:-1])), tuple(by_end.values()))


@cache
def loss_families() -> Mapping[str, LossFamily]:
    return {module.LOSS.name: module.LOSS for module in modules_of("verify.model.losses")}


def read_loss(description: object) -> Loss:
    """A loss from "huber:alpha=1" or {"name": "huber", "alpha": 1}."""
    if isinstance(description, Loss):
        return description
    spec = as_spec(description)
    family = loss_families()[name_of(spec, "loss", loss_families())]
    check_keys(spec, [parameter.name for parameter in family.parameters])
    values = []
    for parameter in family.parameters:
        with located(parameter.name):
            values.append(exact(spec[parameter.name]))
    loss = Loss(family, tuple(values))
    for condition in family.requires:
        if condition.subs(loss.substitution) is not sympy.true:
            raise InputError(f"the loss {family.name} needs {condition}")
    return loss
