"""The inverse question: how far may one thing change, if no prediction may move by more than ε?

SymPy solves bound = ε. Its root is rounded to the safe side, and counts only once an enclosure of the bound there is at
most ε. Every bound grows with the change, so the end of a range vouches for all of it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from math import inf

import sympy

from verify.model.kernel import exponential_gap
from verify.theory.derivation import Theorem
from verify.theory.given import Given
from verify.theory.settings import PAIRWISE, POINTWISE
from verify.theory.shape import LAMBDA_DISTANCE
from verify.trusted.errors import InputError
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.symbols import delta, kappa, lam1, lam2, lam_max, lip, smooth, tv
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import round_down, round_up
from verify.trusted.numbers.interval import Interval

EPSILON = sympy.Symbol("epsilon", positive=True)
_DIGITS = 6
_AT_REST = {tv: sympy.S.Zero, delta: sympy.S.Zero, lam2: lam1, lam_max: lam1}


@dataclass(frozen=True)
class End:
    """One end of a safe range of `symbol`. `value` is None where the range has no end.

    `formula` is the exact end, if any, and `where` says what the short names in it stand for.
    """

    symbol: sympy.Symbol
    is_least: bool
    theorem: Theorem
    value: Fraction | None
    formula: sympy.Expr | None
    where: dict[sympy.Symbol, sympy.Expr]


# The least and greatest ratio of the widths of two kernels κ²·Gaussian, or None if any will do.
Widths = tuple[Fraction, Fraction] | None


def tolerance(epsilon: Fraction, given: Given, theorems: Sequence[Theorem]) -> tuple[list[End], Widths]:
    """The widest ranges that any of `theorems` guarantees. Of two that tie, the one that asks less is named.

    The last end is that of δ, whose theorem gives the widths too.
    """
    numbers = {**_numbers(given), EPSILON: epsilon}
    usable = sorted(_usable(theorems, given), key=lambda theorem: len(theorem.hypotheses))
    longest = max(part.bit_length() for number in numbers.values() for part in number.as_integer_ratio())
    values, square, ends = {s: Interval.point(number) for s, number in numbers.items()}, numbers[kappa] ** 2, []
    with precision(128 + 16 * longest):
        for unknown, limit in ((tv, Fraction(2)), (lam2, Fraction(0)), (lam2, None), (delta, 2 * square)):
            changes = [_Change(theorem, unknown, limit, values) for theorem in usable]
            widest = max(changes, key=lambda each: inf if each.end.value is None else abs(each.end.value - each.start))
            ends.append(widest.end)
        return ends, _width_ratios(widest, square)


def _numbers(given: Given) -> dict[sympy.Symbol, Fraction]:
    if given.local_lip:
        raise InputError(
            "this loss is not Lipschitz, so its lip changes with λ and the targets; "
            "leave the loss out, and set lip and smooth to values that hold throughout"
        )
    if others := [symbol.name for symbol in given.values if symbol not in (lip, smooth, kappa, lam1)]:
        raise InputError(f"it starts from one problem, so set only lam1, kappa, lip and smooth, not {others[0]}")
    for symbol, hint in ((lip, "a loss, or a value for lip"), (kappa, "a value for kappa"), (lam1, "a value for lam1")):
        if symbol not in given.values:
            raise InputError(f"it needs {hint}")
    if parameters := sorted(str(name) for value in given.values.values() for name in value.free_symbols):
        raise InputError(f"it needs a value for the loss's parameter {parameters[0]}")
    # An irrational constant of a loss is rounded up, which keeps it a Lipschitz constant.
    with precision(128):
        return {symbol: enclose(value, {}).upper for symbol, value in given.values.items()}


def _usable(theorems: Sequence[Theorem], given: Given) -> list[Theorem]:
    # λ₊ is never below λ₁, so a hypothesis on it that holds at the start holds throughout.
    start = Given({**given.values, lam_max: given.values[lam1]}, given.why_not_smooth)
    obstacles = {}
    for theorem in theorems:
        if theorem.quantity != "sup":
            obstacles[theorem] = f"it bounds {theorem.quantity}, and not sup"
        elif theorem.setting not in (POINTWISE, PAIRWISE):
            obstacles[theorem] = "its bound is not in terms of the changes of P, λ and K between two SVMs"
        elif obstacle := start.obstacle(theorem):
            obstacles[theorem] = obstacle
        elif theorem.bound.has(smooth) and smooth not in given.values:
            obstacles[theorem] = "it needs a loss, or a value for smooth"
    if len(obstacles) == len(theorems):
        raise InputError(f"the theorem {theorems[0].id} is not applicable: {obstacles[theorems[0]]}")
    return [theorem for theorem in theorems if theorem not in obstacles]


@dataclass(frozen=True)
class _Change:
    """Only `unknown` moves, from where nothing has changed towards `limit`, which is None for infinity."""

    theorem: Theorem
    unknown: sympy.Symbol
    limit: Fraction | None
    values: Mapping[sympy.Expr, Interval]

    def alone(self, bound: sympy.Expr) -> sympy.Expr:
        if self.unknown != lam2:
            return bound.xreplace({symbol: rest for symbol, rest in _AT_REST.items() if symbol != self.unknown})
        least, greatest = (lam1, lam2) if self.limit is None else (lam2, lam1)
        return bound.xreplace({**_AT_REST, lam2: lam2, lam_max: greatest, LAMBDA_DISTANCE: greatest - least})

    def is_safe(self, value: Fraction | None) -> bool:
        bound, values = self.alone(self.theorem.bound), dict(self.values)
        if value is None:
            bound = sympy.limit(bound, self.unknown, sympy.oo)
        else:
            values[self.unknown] = Interval.point(value)
        return enclose(bound, values).upper <= values[EPSILON].lower

    @property
    def start(self) -> Fraction:
        return self.values[lam1].lower if self.unknown == lam2 else Fraction(0)

    @cached_property
    def end(self) -> End:
        # λ₂ = 0 is no problem at all, and the bound has no value there.
        if self.limit != 0 and self.is_safe(self.limit):
            return End(self.unknown, False, self.theorem, self.limit, None, {})
        (bound, definitions), start = self.theorem.abbreviated, self.start
        where, values = {name: meaning.xreplace(_AT_REST) for name, meaning in definitions.items()}, dict(self.values)
        for name, meaning in where.items():
            values[name] = enclose(meaning, values)
        roots = {root: enclose(root, values) for root in _roots(self.alone(bound), self.unknown)}
        root = min(roots, key=lambda root: abs(roots[root].lower - start))
        rounding, nearest = (round_up, roots[root].upper) if self.limit == 0 else (round_down, roots[root].lower)
        # At an exact root, an enclosure with any width at all fails to confirm. Then step back by a digit.
        for share in (1, 1 - Fraction(1, 10 ** (2 * _DIGITS))):
            value = _rounded(start + share * (nearest - start), start, rounding)
            if self.is_safe(value):
                return End(self.unknown, self.limit == 0, self.theorem, value, root, where if root.has(*where) else {})
        raise Unproved(f"{self.theorem.id}: the bound was not confirmed at the root {root}")


@cache
def _roots(bound: sympy.Expr, unknown: sympy.Symbol) -> tuple[sympy.Expr, ...]:
    """Of bound = ε, each in the shorter of two forms."""
    roots = sympy.solve(bound - EPSILON, unknown, check=False, simplify=False)
    forms = ((sympy.factor(root), sympy.factor_terms(sympy.expand(root))) for root in roots)
    return tuple(min(pair, key=sympy.count_ops) for pair in forms)


def _rounded(value: Fraction, start: Fraction, rounding: Callable[[Fraction, int], str]) -> Fraction:
    """With enough digits that its distance from `start` keeps its own."""
    shared = int(value / abs(value - start)) if 0 != start != value else 0
    return Fraction(Decimal(rounding(value, _DIGITS + (Decimal(shared).adjusted() + 1 if shared else 0))))


def _width_ratios(change: _Change, kappa_squared: Fraction) -> Widths:
    """δ has a closed form in the ratio, but no inverse, so bisect."""
    if change.is_safe(kappa_squared):
        return None

    def is_safe(ratio: Fraction) -> bool:
        return change.is_safe(kappa_squared * exponential_gap(ratio**2).upper)

    low, high = Fraction(0), (change.end.value or Fraction(0)) / kappa_squared
    while is_safe(1 + high):
        low, high = high, 2 * high
    while (high - low) * 10 ** (_DIGITS + 3) > high:
        middle = (low + high) / 2
        low, high = (middle, high) if is_safe(1 + middle) else (low, middle)
    one = Fraction(1)
    ratios = _rounded(1 / (1 + low), one, round_up), _rounded(1 + low, one, round_down)
    if not all(map(is_safe, ratios)):
        raise Unproved(f"{change.theorem.id}: the bound was not confirmed at the ratio {ratios[1]} of widths")
    return ratios
