"""From cases that are linear in the level to one formula for the largest level, with min and max for the cases."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import sympy

from verify.notation.typeset import text
from verify.theory.maximise.polynomials import by_sign, coefficients, in_order
from verify.theory.maximise.signs import (
    Case,
    Constraint,
    at_most,
    declared_sign,
    extended,
    extreme,
    follows,
    joined,
    possible,
    sign_of,
)
from verify.theory.shape import tidy, with_common_factor

# In operations. SymPy is slow on long formulas with min and max, and z3 seldom decides them.
_SHORT = 40


class Unbounded(Exception):
    """The message says where, or is empty."""


class _Piece(NamedTuple):
    """Where `conditions` hold, the level reaches `height`."""

    conditions: Case
    height: sympy.Expr


def highest(cases: Iterable[Case], level: sympy.Symbol, known: Case) -> sympy.Expr | None:
    """None if there is no case. `known` holds in all of them."""
    pieces = [piece for case in cases for piece in _pieces(case, level, known)]
    # What every piece asks follows from the premises, as n > 1 does from (n − 1)·λ₂ = n·λ₁.
    asked = dict.fromkeys(each for piece in pieces for each in piece.conditions)
    known = extended(known, (c for c in asked if all(follows(c, (*known, *each.conditions)) for each in pieces)))
    found = _envelope(pieces, known)
    return None if found is None else _with_positive_factors(shortest(_resolved(found, known)), known)


def _resolved(value: sympy.Expr, known: Case) -> sympy.Expr:
    """Without the branches of min, max and abs that never decide it."""
    parts = [_resolved(part, known) for part in value.args]
    if value.func in (sympy.Min, sympy.Max):
        return extreme(value.func, parts, known)
    if value.func is sympy.Abs and (sign := sign_of(parts[0], known)):
        return sign * parts[0]
    return value if parts == list(value.args) else value.func(*parts)


def _with_positive_factors(value: sympy.Expr, known: Case) -> sympy.Expr:
    """SymPy would write b/(1 − q) as −b/(q − 1)."""
    parts = [_with_positive_factors(part, known) for part in value.args]
    if value.is_Mul:
        powers = [part.as_base_exp() for part in parts]
        signs = [-1 if b.is_Add and e.is_odd and sign_of(b, known) == -1 else 1 for b, e in powers]
        if -1 in signs:
            return sympy.Mul(*signs, *((sign * b) ** e for sign, (b, e) in zip(signs, powers, strict=True)))
    if parts == list(value.args):
        return value
    return joined(value.func, parts) if value.func in (sympy.Min, sympy.Max) else value.func(*parts)


def _pieces(case: Case, level: sympy.Symbol, known: Case) -> Iterator[_Piece]:
    conditions, ends = [], {1: list[sympy.Expr](), -1: list[sympy.Expr]()}
    for each in (*case, *declared_sign(level)):
        terms = coefficients(each.excess, level) or []
        if len(terms) == 1:
            conditions.append(Constraint(terms[0], each.relation))
        elif (side := sign_of(terms[-1], case)) is None:
            for split in filter(possible, by_sign(case, terms[-1])):
                yield from _pieces(split, level, known)
            return
        elif len(terms) == 2 and (side > 0 or sign_of(terms[1], case, "<")):
            ends[side].append(shortest(-terms[0] / terms[1]))
    if not possible(case):
        return
    where = extended(known, conditions)[len(known) :]
    if not ends[1]:
        raise Unbounded(" and ".join(map(_as_text, where)))
    apart = (Constraint(low - high) for low, high in product(ends[-1], ends[1]))
    yield _Piece(extended((*known, *where), apart)[len(known) :], joined(sympy.Min, ends[1]))


def _as_text(condition: Constraint) -> str:
    below = [term for term in sympy.Add.make_args(condition.excess) if term.could_extract_minus_sign()]
    right = -sympy.Add(*below)
    return f"{text(condition.excess + right)} {condition.relation} {text(right)}"


def _envelope(pieces: list[_Piece], known: Case) -> sympy.Expr | None:
    pieces = [
        _Piece(extended(known, each.conditions)[len(known) :], _resolved(each.height, known))
        for each in dict.fromkeys(pieces)
        if possible((*known, *each.conditions))
    ]
    free = [each.height for each in pieces if not each.conditions]
    for piece in (each for each in pieces if each.conditions):
        # A condition can go if, where it fails, the piece is not the highest anyway.
        for condition in piece.conditions:
            if not free or not at_most(piece.height, joined(sympy.Max, free), (*known, condition.negation)):
                return _split(pieces, condition, known)
        free.append(piece.height)
    return _largest(free, known) if free else None


def _largest(heights: list[sympy.Expr], known: Case) -> sympy.Expr:
    """A ceiling can go if its piece would not rise above the others without it."""
    whole = extreme(sympy.Max, heights, known)
    heights = list(whole.args) if whole.func is sympy.Max else []
    for i, height in enumerate(heights):
        for ceiling in height.args if height.func is sympy.Min else ():
            others = [each for each in heights[i].args if each != ceiling] if heights[i].func is sympy.Min else []
            if others and at_most(joined(sympy.Min, others), whole, known):
                heights[i] = joined(sympy.Min, others)
    return extreme(sympy.Max, heights, known) if heights else whole


def _split(pieces: list[_Piece], condition: Constraint, known: Case) -> sympy.Expr | None:
    if condition.relation == "==":
        return extreme(sympy.Max, [each.height for each in pieces], known)
    regions = (*known, condition), (*known, condition.negation)
    held = [_Piece(tuple(c for c in each.conditions if c != condition), each.height) for each in pieces]
    inside = _envelope(held, regions[0])
    outside = _envelope([each for each in pieces if condition not in each.conditions], regions[1])
    if inside is None or outside is None:
        return outside if inside is None else inside
    for glued in _gluings(inside, outside, condition.excess):
        sides = zip((inside, outside), regions, strict=True)
        if all(follows(Constraint(glued - value, "=="), region) for value, region in sides):
            return glued
    return joined(sympy.Max, [inside, outside])


def _gluings(inside: sympy.Expr, outside: sympy.Expr, border: sympy.Expr) -> Iterator[sympy.Expr]:
    """Formulas that may be `inside` where `border` ≤ 0 and `outside` elsewhere."""
    yield from (inside, outside, *(joined(kind, [inside, outside]) for kind in (sympy.Max, sympy.Min)))
    if sympy.count_ops(inside + outside) > _SHORT:
        return
    clamped = []
    for factor, _ in sympy.factor_list(sympy.numer(sympy.together(border)))[1] if border.is_rational_function() else ():
        for x in in_order(factor.free_symbols):
            if len(line := coefficients(factor, x) or []) == 2:
                # Each formula sees x only on its own side of the border, where the two agree.
                edge = -line[0] / line[1]
                for low, high in ((inside, outside), (outside, inside)):
                    common = sympy.factor(low.xreplace({x: edge}))
                    below, above = low.xreplace({x: sympy.Min(x, edge)}), high.xreplace({x: sympy.Max(x, edge)})
                    clamped.append(below + above - common)
    finite = (each for each in clamped if not each.has(sympy.zoo, sympy.nan, sympy.I))
    yield from sorted(finite, key=sympy.count_ops)


def shortest(value: sympy.Expr) -> sympy.Expr:
    """The same value, as it reads best."""
    if value.func in (sympy.Min, sympy.Max):
        return _with_factor_outside(value)
    held = {part: sympy.Dummy(real=True) for part in value.atoms(sympy.Min, sympy.Max, sympy.Abs)}
    plain = value.xreplace(held)
    if sympy.cancel(plain) == 0:
        return sympy.S.Zero
    if value.has(sympy.Min, sympy.Max) and sympy.count_ops(value) > _SHORT:
        return value
    forms = [plain, sympy.factor(plain), with_common_factor(sympy.expand(plain, deep=False)), sympy.expand(plain)]
    restored = (form.xreplace({name: part for part, name in held.items()}) for form in forms)
    return min((tidy(value), *restored), key=_length)


def _length(form: sympy.Expr) -> int:
    return len(written := text(form)) + 3 * written.count("-")


def _with_factor_outside(extremum: sympy.Expr) -> sympy.Expr:
    def leaves(part: sympy.Expr) -> list[sympy.Expr]:
        return [leaf for each in part.args for leaf in leaves(each)] if part.func in (sympy.Min, sympy.Max) else [part]

    def divided(part: sympy.Expr, common: sympy.Expr) -> sympy.Expr:
        if part.func in (sympy.Min, sympy.Max):
            parts = [divided(each, common) for each in part.args]
            shared = sympy.Add(*set.intersection(*(set(sympy.Add.make_args(each)) for each in parts)))
            return shared + joined(part.func, [each - shared for each in parts])
        return shortest(part / common)

    commons = []
    for form in (lambda leaf: leaf, sympy.factor):
        factors = set.intersection(*(set(sympy.Mul.make_args(form(leaf))) for leaf in leaves(extremum) if leaf != 0))
        commons.append(sympy.Mul(*(factor for factor in factors if factor.is_positive)))
    return min(extremum, *(each * divided(extremum, each) for each in commons), key=_length)
