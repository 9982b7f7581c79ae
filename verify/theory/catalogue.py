"""Every theorem, derived on first use, and what can be read off its bound."""

from functools import cache

import sympy

from verify.model.keys import modules_of, unknown
from verify.theory.derivation import Theorem
from verify.theory.settings import ONE_ROW, SETTINGS, Setting
from verify.theory.shape import LAMBDA_DISTANCE, by_change
from verify.trusted.errors import InputError
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.logic.smt import Script
from verify.trusted.logic.symbols import QUANTITIES, delta, tv


@cache
def theorems() -> tuple[Theorem, ...]:
    """By setting, and in each by quantity."""
    found = [theorem for module in modules_of("verify.theory.theorems") for theorem in module.THEOREMS]
    return tuple(sorted(found, key=lambda each: (SETTINGS.index(each.setting), QUANTITIES.index(each.quantity))))


def theorem_named(name: str) -> Theorem:
    by_id = {theorem.id: theorem for theorem in theorems()}
    if name not in by_id:
        raise unknown("theorem", name, by_id)
    return by_id[name]


def chosen_theorems(name: str | None, only: Setting | None = None) -> tuple[Theorem, ...]:
    if name is None:
        return tuple(theorem for theorem in theorems() if only in (None, theorem.setting))
    theorem = theorem_named(name)
    if only and theorem.setting != only:
        raise InputError(f"the theorem {name} is not for {only.name} learning")
    return (theorem,)


def parts(theorem: Theorem) -> dict[str, sympy.Expr]:
    """The summands of the bound for "P", "lambda" and "K". Any best bound that it uses is under its quantity."""
    summands = {"P": theorem.bound} if theorem.setting == ONE_ROW else by_change(theorem.bound)
    return {**dict.fromkeys(("P", "lambda", "K"), sympy.S.Zero), **summands}


def constants_of(bound: sympy.Expr) -> dict[str, sympy.Expr]:
    """The least c₁, c₂, c₃ with which the summands are at most c₁·tv, c₂·|λ₁ − λ₂| and c₃·δ, where there are such.

    A bound on the risk has none of its own: they depend on the bound on `sup` that it is given.
    """
    summands = by_change(bound)
    if "sup" in summands or bound.func.__name__ in OVER_REGIONS:
        return {}
    constants = {}
    for name, change, distance in (("c1", "P", tv), ("c2", "lambda", LAMBDA_DISTANCE), ("c3", "K", delta)):
        if not summands.get(change, sympy.S.Zero).has(distance):
            continue
        rate = summands[change] / distance
        if rate.has(1 / distance):
            rate = sympy.cancel(rate)
        constant = rate.xreplace({distance: sympy.S.Zero})
        if constant.has(sympy.zoo, sympy.nan):
            continue
        if constant != rate:
            # The pairwise term in tv is concave, so its slope at zero serves.
            Script([], sympy.Le(rate, constant, evaluate=False)).prove()
        constants[name] = constant
    return constants
