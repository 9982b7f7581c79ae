"""Rewriting a case until its constraints are polynomial inequalities in the unknowns."""

from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import product

import sympy

from verify.theory.maximise.signs import Case, Constraint, declared_sign, extreme, joined, possible, sign_of

Unknowns = Set[sympy.Symbol]
Terms = Sequence[sympy.Expr]
BRANCHING = (sympy.Abs, sympy.Min, sympy.Max)


@lru_cache(maxsize=1024)
def coefficients(excess: sympy.Expr, x: sympy.Symbol) -> Terms | None:
    """From the constant term up, or None if it is no polynomial in x. Nothing else is expanded."""
    if not excess.is_polynomial(x):
        return None
    found = []
    while excess != 0:
        found.append(excess.xreplace({x: sympy.S.Zero}))
        excess = sympy.diff(excess, x) / len(found)
    while found and sympy.cancel(found[-1]) == 0:
        found.pop()
    return tuple(found or [sympy.S.Zero])


def in_order(symbols: Unknowns) -> list[sympy.Symbol]:
    return sorted(symbols, key=str)


def substituted(case: Case, x: sympy.Symbol, value: sympy.Expr) -> Case:
    changed = (each.at(x, value) for each in (*case, *declared_sign(x)))
    return tuple(dict.fromkeys(each for each in changed if not each.evident))


def by_equation(case: Case, unknowns: Unknowns) -> list[Case] | None:
    """Solve an equation for an unknown in which it is linear."""
    equations = (each for each in case if each.relation == "==")
    for equation in sorted(equations, key=lambda each: sympy.count_ops(each.excess)):
        for x in in_order(equation.excess.free_symbols & unknowns):
            line = coefficients(equation.excess, x)
            if line and len(line) == 2 and sign_of(line[1], case, "<"):
                return [substituted(tuple(each for each in case if each != equation), x, -line[0] / line[1])]
    return None


def awkward_parts(case: Case, unknowns: Unknowns) -> Iterator[sympy.Expr]:
    """Roots and functions of unknowns, the innermost first."""
    for each in case:
        for part in sympy.postorder_traversal(each.excess):
            is_root = part.is_Pow and not part.exp.is_Integer
            if (is_root or part.func in (*BRANCHING, sympy.exp, sympy.log)) and part.free_symbols & unknowns:
                yield part


def by_branches(case: Case, part: sympy.Expr) -> list[Case]:
    values = (part.args[0], -part.args[0]) if part.func is sympy.Abs else part.args
    side = 1 if part.func is sympy.Min else -1
    branches = [(value, [Constraint(side * (value - other)) for other in values if other != value]) for value in values]
    return [(*(each.at(part, value) for each in case), *conditions) for value, conditions in branches]


def by_naming(case: Case, part: sympy.Expr, root: sympy.Symbol) -> Case:
    """A root becomes an unknown. Of its equation, only the half that stops it is needed."""
    degree = part.exp.q
    named = tuple(each.at(part, root**part.exp.p) for each in case)
    slopes = [
        sympy.diff(each.excess, root) if each.relation != "==" else root - 1 for each in named if each.excess.has(root)
    ]
    definition = root**degree - part.base
    if all(slope.is_nonpositive for slope in slopes):
        return (*named, Constraint(definition))
    return (*named, Constraint(definition, "=="))


def without_denominators(case: Case, unknowns: Unknowns) -> list[Case] | None:
    for i, each in enumerate(case):
        if not each.excess.is_polynomial(*unknowns):
            above, below = sympy.fraction(sympy.together(each.excess))
            others = case[:i] + case[i + 1 :]
            signs = [sign] if (sign := sign_of(below, others)) else [1, -1]
            return [(*others, Constraint(s * above, each.relation), Constraint(-s * below, "<")) for s in signs]
    return None


def without_equations(case: Case, unknowns: Unknowns) -> list[Case] | None:
    equations = [each for each in case if each.relation == "==" and each.excess.free_symbols & unknowns]
    halves = (Constraint(sign * each.excess) for each in equations for sign in (1, -1))
    return [(*(each for each in case if each not in equations), *halves)] if equations else None


def by_roots(case: Case, unknowns: Unknowns) -> list[Case] | None:
    """Turn a constraint of higher degree in one unknown alone into bounds on it."""
    for i, each in enumerate(case):
        present = in_order(each.excess.free_symbols & unknowns)
        terms = coefficients(each.excess, present[0]) or [] if len(present) == 1 else []
        if len(terms) > 2:
            others = case[:i] + case[i + 1 :]
            if (side := sign_of(terms[-1], others)) is None:
                return by_sign(case, terms[-1])
            if (solved := _solved(each, present[0], terms, side, others)) is not None:
                return [(*others, *bounds) for bounds in solved]
    return None


def by_sign(case: Case, value: sympy.Expr) -> list[Case]:
    return [(*case, Constraint(value)), (*case, Constraint(-value, "<"))]


def _solved(whole: Constraint, x: sympy.Symbol, terms: Terms, side: int, others: Case) -> list[Case] | None:
    """The cases in which `whole` holds, or None where there is no formula. `side` is the sign of its leading term."""
    relation = whole.relation
    if len(terms) > 3:
        if x.is_nonnegative and not any(terms[1:-1]):
            power = sympy.factor(-terms[0] / terms[-1])
            within = Constraint(-power), Constraint(side * (x - sympy.root(power, len(terms) - 1)), relation)
            return [within] + [(Constraint(power),)] * (side < 0)
        step = len(terms) // 2
        if len(terms) % 2 and all(term == 0 for k, term in enumerate(terms) if k % step):
            # A quadratic in a power of x.
            power = sympy.Dummy(real=True)
            cases = _solved(whole, power, terms[::step], side, others) or []
            return [tuple(each.at(power, x**step) for each in case) for case in cases]
        return by_factors(whole, {x}, others)
    centre = sympy.factor(-terms[1] / (2 * terms[2]))
    square = centre**2 - terms[0] / terms[2]
    reach = _size(centre, others) if terms[0] == 0 else _root(square, others)
    low, high = centre - reach, centre + reach
    if side > 0:
        return [(Constraint(-square), Constraint(low - x, relation), Constraint(x - high, relation))]
    outside = Constraint(x - low, relation), Constraint(high - x, relation)
    return [*((Constraint(-square), each) for each in outside), (Constraint(square, "<"),)]


def beyond_all_roots(terms: Terms, case: Case) -> sympy.Expr:
    """Cauchy's bound: past it, the leading term outweighs each of the m negative ones m times."""
    negative = {k: -term for k, term in enumerate(terms[:-1]) if sign_of(term, case) != 1}
    shares = {
        k: len(negative) * extreme(sympy.Max, [size, sympy.S.Zero], case) / terms[-1] for k, size in negative.items()
    }
    return joined(sympy.Max, [sympy.root(share, len(terms) - 1 - k) for k, share in shares.items()] or [sympy.S.Zero])


def _size(value: sympy.Expr, case: Case) -> sympy.Expr:
    return sign * value if (sign := sign_of(value, case)) else sympy.Abs(value)


def _root(square: sympy.Expr, case: Case) -> sympy.Expr:
    """Squares come out of the root, and the rest stays under one root, so that κ² is still there to be seen."""
    outside = inside = sympy.S.One
    for factor in sympy.Mul.make_args(sympy.factor(square)):
        base, exponent = factor.as_base_exp()
        if factor.is_Rational and factor > 0:
            whole, root = sympy.sqrt(factor).as_coeff_Mul()
            outside, inside = outside * whole, inside * root**2
        elif exponent.is_even:
            outside *= _size(base, case) ** (exponent / 2)
        else:
            inside *= factor
    return outside * sympy.sqrt(sympy.expand(inside))


def by_factors(whole: Constraint, unknowns: Unknowns, others: Case) -> list[Case] | None:
    """A product is at most zero if an odd number of its factors is."""
    constant, varying = sympy.factor(whole.excess).as_independent(*unknowns, as_Add=False)
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(varying)]
    if len(powers) == 1 and powers[0][1] == 1:
        return None
    odd = [constant, *(base for base, exponent in powers if exponent % 2)]
    choices = [[sign] if (sign := sign_of(factor, others, "<")) else [1, -1] for factor in odd]
    negative = (signs for signs in product(*choices) if signs.count(-1) % 2)
    cases = [tuple(Constraint(-s * f, whole.relation) for s, f in zip(signs, odd, strict=True)) for signs in negative]
    zeros = [(Constraint(base, "=="),) for base, exponent in powers if exponent % 2 == 0 and whole.relation == "<="]
    return [each for each in (*cases, *zeros) if possible((*others, *each))]
