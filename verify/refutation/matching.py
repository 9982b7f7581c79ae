"""The least value of a free constant for which z3 derives the claim from the shipped theorems."""

import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import ceil

from verify.model.claim import Claim
from verify.model.loss import written_constants
from verify.notation.typeset import text
from verify.refutation.scope import HeldKernel, Scope
from verify.theory.library import routes, with_defaults
from verify.theory.own import Statement, derived_in_time
from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact, round_up

_LADDER = tuple(Fraction(32) ** power for power in range(9))
DIGITS = 7
_PRECISION = Fraction(1, 10**DIGITS)
# A fraction with a larger denominator is likely to be a mere approximation, and is written as a decimal.
SIMPLE = 100


def least_proved(claim: Claim, scope: Scope) -> tuple[Fraction | None, tuple[str, ...]]:
    """The constant, and the results that it follows from. When time is up, it is the least so far."""
    deadline = time.monotonic() + limits.MATCHING_SECONDS
    when = " and ".join(f"({each})" for each in (claim.when, *_held_values(scope)) if each) or None

    def proves(uses: tuple[str, ...], value: Fraction) -> bool:
        if (left := deadline - time.monotonic()) <= 0:
            return False
        try:
            statement = Statement(
                claim.name, claim.quantity, None, claim.symbols, when, (), uses, claim.at(value).bound
            )
            outcome = derived_in_time(statement, {}, left)
        except InputError:
            # The condition holds for no problem, or the quantity stands in its own bound.
            return False
        return outcome.bound is not None and len(outcome.used) == len(uses)

    best, route = None, tuple[str, ...]()
    smooth = ["smooth"] if scope.loss is not None and written_constants(scope.loss).smooth is not None else []
    for uses in routes(claim.quantity, {*claim.names, *smooth}, with_defaults(scope.traits)):
        start = _LADDER[-1] if best is None else best * (1 - _PRECISION)
        if best != 0 and proves(uses, start):
            best, route = _least(partial(proves, uses), start), uses
    if best is not None and best.denominator > SIMPLE and proves(route, decimal := exact(round_up(best, DIGITS))):
        return decimal, route
    return best, route


def _held_values(scope: Scope) -> Iterator[str]:
    if scope.loss is not None:
        constants = written_constants(scope.loss)
        for name, value in (("lip", constants.lip), ("smooth", constants.smooth)):
            if value is not None and not value.free_symbols:
                yield f"{name} == {text(value)}"
    if isinstance(scope.kernel, HeldKernel):
        yield f"delta == 0 and kappa**2 == {scope.kernel.kernel.kappa_squared(scope.kernel.space)}"
    elif scope.kernel == "gaussian":
        yield "kappa == 1"


def _least(proves: Callable[[Fraction], bool], high: Fraction) -> Fraction:
    """Bisection at the simplest fractions, so that a rational constant is met exactly. `high` is proved."""
    if proves(Fraction(0)):
        return Fraction(0)
    low = Fraction(0)
    for rung in (rung for rung in _LADDER if rung < high):
        if proves(rung):
            high = rung
            break
        low = rung
    while proves(top := high * (1 - _PRECISION)):
        while not proves(middle := _simplest(low + (top - low) / 4, top - (top - low) / 4)):
            if top - (low := middle) < _PRECISION * top:
                return high
        high = middle
    return high


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator between two positive ones."""
    if (whole := ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / _simplest(1 / (high - whole + 1), 1 / (low - whole + 1))
