"""Reading a loss."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import sympy

from verify.model.calculus import SympyHints, proposed_pieces
from verify.model.growth import Growth, growth_of
from verify.model.keys import as_spec, check_keys, modules_of, name_of, read_number
from verify.model.own_loss import OwnFamily, in_time, read_own_loss
from verify.trusted.errors import InputError
from verify.trusted.logic import symbols
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.evaluate import holds
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.loss import Loss, LossFamily
from verify.trusted.problem.loss_constants import LossConstants, loss_constants
from verify.trusted.problem.profile import Profile

_OTHER_NAMES = {"least-squares": "squared"}


@cache
def loss_families() -> Mapping[str, LossFamily]:
    return {module.LOSS.name: module.LOSS for module in modules_of("verify.model.losses")}


def read_loss(description: object) -> Loss:
    """A loss from "huber:alpha=1" or {"name": "huber", "alpha": 1}."""
    loss = read_loss_or_family(description)
    if isinstance(loss, Loss):
        return loss
    for parameter in loss.parameters:
        raise InputError(f"the key {parameter.name!r} is missing: to be solved, the loss needs a value for it")
    return loss_of(loss, ())


def read_loss_or_family(description: object) -> Loss | LossFamily:
    """A family from its bare name, or from an own loss in which some parameter has no value."""
    if isinstance(description, Loss | LossFamily):
        return description
    spec = as_spec(description)
    name = name_of(spec, "loss", [*loss_families(), "pieces", *_OTHER_NAMES])
    if name == "pieces":
        return read_own_loss(spec)
    family = loss_families()[_OTHER_NAMES.get(name, name)]
    if len(spec) == 1:
        return family
    keys = list(map(str, family.parameters))
    check_keys(spec, keys)
    return loss_of(family, tuple(read_number(spec[key], key) for key in keys))


@cache
def loss_of(family: LossFamily, values: tuple[Fraction, ...] = ()) -> Loss:
    known = {parameter.name: Interval.point(value) for parameter, value in zip(family.parameters, values, strict=True)}
    for condition in (each for each in family.requires if not holds(each, known)):
        raise InputError(f"the loss {family.name} needs {condition}")
    if isinstance(family, OwnFamily):
        return family.at(values)
    profile = Profile(proposed_pieces(family.stated(values)))
    return Loss(family, values, profile, partial(LossConstants, hints=SympyHints()))


class WrittenConstants(NamedTuple):
    """The proved constants as SymPy writes them, for algebra and typesetting.

    A `local` lip depends on the problem. It is a formula for single rows with no offset, or else its own symbol.
    """

    lip: sympy.Expr
    smooth: sympy.Expr | None
    why_not_smooth: str | None
    local: bool = False
    growth: Growth | None = None


@cache
def written_constants(loss: Loss | LossFamily) -> WrittenConstants:
    """Exact numbers for a loss, formulas for a family."""
    return in_time(partial(_written, loss)) if isinstance(loss, OwnFamily) else _written(loss)


def _written(loss: Loss | LossFamily) -> WrittenConstants:
    if isinstance(loss, Loss):
        proved = loss_constants(loss)
    elif isinstance(loss, OwnFamily):
        proved = loss.constants()
    else:
        proved = LossConstants(proposed_pieces(loss.stated()), SympyHints())
    smooth = proved.smooth and as_sympy(proved.smooth, evaluate=True)
    if proved.lip is None:
        growth = growth_of(proved.pieces, (loss.family if isinstance(loss, Loss) else loss).argument)
        return WrittenConstants(growth.lip if growth else symbols.lip, smooth, proved.why_not_smooth, True, growth)
    lip = as_sympy(proved.lip, evaluate=True)
    lip = sympy.Max(*lip.args, evaluate=False) if proved.lip.op == "max" else lip
    return WrittenConstants(lip, smooth, proved.why_not_smooth)
