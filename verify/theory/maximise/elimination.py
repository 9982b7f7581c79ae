"""Eliminating unknowns one by one: Fourier–Motzkin for linear constraints, and test points for the others.

Each rule turns a case into cases without one unknown. All are exact but `_relaxed`, the last resort.
"""

from collections.abc import Iterator
from itertools import count, product
from typing import NamedTuple

import sympy

from verify.theory.maximise import polynomials
from verify.theory.maximise.polynomials import Terms, Unknowns, coefficients, in_order, substituted
from verify.theory.maximise.signs import Case, Constraint, declared_sign, extended, extreme, follows, possible, sign_of


class _Row(NamedTuple):
    """A constraint as a polynomial in one unknown, and the sign of its leading term."""

    constraint: Constraint
    terms: Terms
    side: int

    @property
    def root(self) -> sympy.Expr:
        return -self.terms[0] / self.terms[1]


def projected(case: Case, level: sympy.Symbol, unknowns: Unknowns) -> Iterator[Case]:
    """Cases that are linear in `level` and hold no other unknown."""
    unknowns, names = {level, *unknowns}, count()
    waiting = [case]
    while waiting:
        case = waiting.pop()
        others = {symbol for each in case for symbol in each.excess.free_symbols & unknowns} - {level}
        cases = polynomials.by_equation(case, others)
        if cases is None and (part := next(polynomials.awkward_parts(case, unknowns), None)) is not None:
            cases = _first(_at_an_end(case, x) for x in in_order(part.free_symbols & others))
            if cases is None and part.is_Pow and part.exp.is_Rational:
                root = sympy.Symbol(f"_root{next(names)}", nonnegative=True)
                cases, unknowns = [polynomials.by_naming(case, part, root)], {*unknowns, root}
            elif cases is None and part.func in polynomials.BRANCHING:
                cases = polynomials.by_branches(case, part)
            elif cases is None:
                # Nothing here inverts exp or log, so the bound does without these constraints.
                cases = [tuple(each for each in case if not each.excess.has(part))]
        for rule in (polynomials.without_denominators, polynomials.without_equations, polynomials.by_roots):
            cases = rule(case, unknowns) if cases is None else cases
        if cases is None and others:
            cases = _one_fewer(case, others, unknowns)
        if cases is None:
            yield case
        else:
            fresh = (extended([c for c in each if c in case], [c for c in each if c not in case]) for each in cases)
            waiting += [each for each in fresh if not cases[1:] or possible(each)]


def _first(attempts: Iterator[list[Case] | None]) -> list[Case] | None:
    return next((cases for cases in attempts if cases is not None), None)


def _one_fewer(case: Case, candidates: Unknowns, unknowns: Unknowns) -> list[Case]:
    order = sorted(in_order(candidates), key=lambda x: _cost(case, x))
    cases = _first(rule(case, x) for x in order for rule in (_by_powers, _exactly))
    for i, each in enumerate(case if cases is None else ()):
        others = case[:i] + case[i + 1 :]
        if each.excess.free_symbols & unknowns and (split := polynomials.by_factors(each, unknowns, others)):
            return [(*others, *factors) for factors in split]
    return _relaxed(case, order[0]) if cases is None else cases


def _cost(case: Case, x: sympy.Symbol) -> tuple[int, ...]:
    """Low degree first, then evident signs, then few and short new constraints."""
    rows = [coefficients(each.excess, x) or [] for each in (*case, *declared_sign(x)) if each.excess.has(x)]
    rising, falling = (sum(bool((sign * row[-1]).is_nonnegative) for row in rows) for sign in (1, -1))
    curved = sum(len(row) - 2 for row in rows if len(row) > 2)
    products = sum(any(not s.is_positive for s in row[-1].free_symbols) for row in rows)
    return curved, len(rows) - rising - falling, min(rising, falling), rising * falling, products


def _rows(case: Case, x: sympy.Symbol) -> tuple[Case, list[_Row]] | sympy.Expr:
    """The constraints without x and those with it, or else a leading term whose sign is open."""
    rest, rows = [], []
    for each in (*case, *declared_sign(x)):
        terms = coefficients(each.excess, x) if each.excess.has(x) else [each.excess]
        assert terms
        if len(terms) == 1:
            rest.append(Constraint(terms[0], each.relation))
        elif side := sign_of(terms[-1], case):
            rows.append(_Row(each, terms, side))
            # The sign may follow only from constraints that are about to go.
            rest.append(Constraint(-side * terms[-1]))
        else:
            return terms[-1]
    return tuple(rest), rows


def _by_powers(case: Case, x: sympy.Symbol) -> list[Case] | None:
    """If only powers of x² or x³ occur, that power is the better unknown. It keeps the name."""
    # A sign says nothing of x².
    size, case = len(case), tuple(each for each in case if each.excess not in (x, -x))
    rows = [coefficients(each.excess, x) or [] for each in case]
    step = sympy.igcd(0, 0, *(k for row in rows for k, term in enumerate(row) if term != 0))
    if step < 2 or (step % 2 and len(case) < size):
        return None
    lowered = (sympy.Add(*(term * x**k for k, term in enumerate(row[::step]))) for row in rows)
    changed = tuple(Constraint(excess, each.relation) for excess, each in zip(lowered, case, strict=True))
    return [changed + (Constraint(-x),) * (step % 2 == 0)]


def _exactly(case: Case, x: sympy.Symbol) -> list[Case] | None:
    if not isinstance(found := _rows(case, x), tuple):
        return polynomials.by_sign(case, found)
    rest, rows = found
    lines, curves = [row for row in rows if len(row.terms) == 2], [row for row in rows if len(row.terms) > 2]
    if not curves:
        return [(*rest, *_between(lines, case))]
    for side in (1, -1):
        # Far enough out, every leading term is negative.
        if all(row.side * side ** (len(row.terms) - 1) < 0 for row in rows):
            return [rest]
    if cases := _at_an_end(case, x):
        return cases
    if len(curves) > 1 or len(curves[0].terms) > 3:
        return None
    if curves[0].side > 0:
        return _in_parabolas((*rest, *_between(lines, case)), curves, lines)
    # A concave function is least at an end.
    ends = [row.root for row in lines if sign_of(row.terms[1], case, "<")]
    return [substituted(_closed(case, x), x, end) for end in ends] if len(ends) == len(lines) else None


def _closed(case: Case, x: sympy.Symbol) -> Case:
    """A supremum may lie on an open end."""
    return tuple(Constraint(c.excess) if c.relation == "<" and c.excess.has(x) else c for c in case)


def _between(lines: list[_Row], case: Case) -> Iterator[Constraint]:
    """Each lower bound is below each upper one. Nothing is divided, since a coefficient may vanish."""
    for low, high in product((row for row in lines if row.side < 0), (row for row in lines if row.side > 0)):
        pairs = (low, high), (high, low)
        strict = any(one.constraint.relation == "<" and sign_of(other.terms[1], case, "<") for one, other in pairs)
        yield Constraint(high.terms[1] * low.terms[0] - low.terms[1] * high.terms[0], "<" if strict else "<=")


def _in_parabolas(case: Case, parabolas: list[_Row], lines: list[_Row]) -> list[Case]:
    """Each parabola dips to zero, and each bound either admits its vertex or lies where it is below zero."""
    cases = [case]
    for c, b, a in (row.terms for row in parabolas):
        cases = [extended(each, [Constraint(sympy.factor(4 * a * c - b**2))]) for each in cases]
        for line in lines:
            constant, slope = line.terms
            vertex = Constraint(sympy.factor(2 * a * constant - b * slope))
            end = Constraint(sympy.factor(a * constant**2 - b * constant * slope + c * slope**2))
            cases = list(filter(possible, (extended(each, [one]) for each in cases for one in (vertex, end))))
    return cases


def _at_an_end(case: Case, x: sympy.Symbol) -> list[Case] | None:
    """If all constraints but some linear ones ease as x moves one way, x goes as far as those allow."""
    holding = [each for each in (*case, *declared_sign(x)) if each.excess.has(x)]
    if any(each.relation == "==" for each in holding):
        return None
    lines = {each: terms for each in holding if len(terms := coefficients(each.excess, x) or []) == 2}
    rest = tuple(each for each in case if each not in holding)
    sides = {each: sign_of(terms[1], rest, "<") for each, terms in lines.items()}
    fences = tuple(each for each in lines if sides[each])
    further = sympy.Symbol("_further", real=True)
    for side, kind in ((1, sympy.Min), (-1, sympy.Max)):
        ends = [-lines[each][0] / lines[each][1] for each in fences if sides[each] == side]
        moved = (*rest, *fences, *(each.at(x, further) for each in fences), Constraint(side * (x - further)))
        if ends and all(_eases(each, x, further, side, moved) for each in holding if each not in fences):
            kept = _closed(tuple(each for each in case if sides.get(each) != side), x)
            end = extreme(kind, ends, rest)
            return [tuple(each.at(x, end) for each in (*kept, *_closed(declared_sign(x), x)))]
    return None


def _eases(constraint: Constraint, x: sympy.Symbol, further: sympy.Symbol, side: int, moved: Case) -> bool:
    inside = sympy.Dummy(positive=True) if x.is_nonnegative else x
    if (side * sympy.diff(constraint.excess.xreplace({x: inside}), inside)).is_nonpositive:
        return True
    return follows(Constraint(constraint.at(x, further).excess - constraint.excess), moved)


def _relaxed(case: Case, x: sympy.Symbol) -> list[Case]:
    """Convex parabolas are taken one at a time. A concave one counts only through its sum with each of those."""
    found = _rows(case, x)
    assert isinstance(found, tuple)
    rest, rows = found
    for row in (row for row in rows if len(row.terms) > 3 and row.side > 0):
        ceiling = Constraint(x - polynomials.beyond_all_roots(row.terms, case))
        return [(*(each for each in case if each != row.constraint), ceiling)]
    convex, concave = ([row for row in rows if len(row.terms) == 3 and row.side == side] for side in (1, -1))
    lines = [row for row in rows if len(row.terms) == 2]
    for up, down in product(convex, concave):
        terms = [sympy.factor(up.terms[2] * down.terms[k] - down.terms[2] * up.terms[k]) for k in (0, 1)]
        if terms[1] == 0:
            rest += (Constraint(terms[0]),)
        elif side := sign_of(terms[1], case):
            lines.append(_Row(Constraint(terms[0] + terms[1] * x), terms, side))
    return _in_parabolas((*rest, *_between(lines, case)), convex, lines)
