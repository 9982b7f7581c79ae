"""A bound as a sum with one term for each thing that changes."""

from functools import reduce

import sympy

from verify.trusted.logic.symbols import BEST_BOUNDS, MOVES, delta, delta_p, eta, intercept_shift, lam1, lam2, tv

LAMBDA_DISTANCE = sympy.Abs(lam1 - lam2)
_DISTANCES = {"P": (tv, intercept_shift, *MOVES), "lambda": (LAMBDA_DISTANCE,), "K": (delta, delta_p, eta)}
_DISTANCES |= {quantity: (bound,) for quantity, bound in BEST_BOUNDS.items()}


def by_change(expression: sympy.Expr) -> dict[str, sympy.Expr]:
    """Summands under the name of the one distance that each holds, and any others under "rest"."""
    groups: dict[str, list[sympy.Expr]] = {}
    for term in _summands(expression):
        changes = _changes(term)
        groups.setdefault(changes[0] if len(changes) == 1 else "rest", []).append(term)
    return {change: sympy.Add(*terms) for change, terms in groups.items()}


def tidy(expression: sympy.Expr) -> sympy.Expr:
    # |1/λ₁ − 1/λ₂| would cancel where the two are close.
    expression = expression.replace(sympy.Abs, lambda inner: sympy.Abs(sympy.factor(inner)))
    groups = by_change(expression)
    return sympy.Add(groups.pop("rest", 0), *map(with_common_factor, groups.values()))


def with_common_factor(expression: sympy.Expr) -> sympy.Expr:
    """Unlike `factor`, this leaves roots and inner quotients as they are."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(expression)]
    common = reduce(sympy.gcd, [number for number, _ in terms])
    powers = [rest.as_powers_dict() for _, rest in terms]
    for base in list(powers[0]):
        exponents = [sympy.S(power.get(base, 0)) for power in powers]
        if all(exponent.is_Integer and exponent * exponents[0] > 0 for exponent in exponents):
            common *= base ** min(exponents, key=abs)
    return common * sympy.Add(*(number * rest / common for number, rest in terms))


def in_two_cases(expression: sympy.Expr) -> sympy.Expr:
    """Rewrite extremes in x that are one formula up to some a and another beyond, with min(a, x) and max(a, x)."""
    factor, cases = expression.as_independent(sympy.Min, sympy.Max, as_Add=False)
    if len(cases.free_symbols) != 1:
        return expression
    (x,) = cases.free_symbols

    def branch(at: sympy.Rational) -> sympy.Expr:
        def taken(extreme: sympy.Expr) -> sympy.Expr:
            return next(part for part in extreme.args if part.subs(x, at) == extreme.subs(x, at))

        return cases.replace(lambda node: node.func in (sympy.Min, sympy.Max), taken)

    below, above = branch(sympy.Rational(1, 10**4)), branch(sympy.S(10**4))
    (split,) = (root for root in sympy.roots(sympy.numer(sympy.together(below**2 - above**2)), x) if root > 0)
    growth = above / above.xreplace({x: split})
    return factor * below.xreplace({x: sympy.Min(x, split)}) * growth.xreplace({x: sympy.Max(x, split)})


def with_cases(expression: sympy.Expr) -> tuple[sympy.Expr, dict[sympy.Symbol, sympy.Expr]]:
    """Name g the smallest part that holds min(a, x) and max(a, x), and define it by the cases x ≤ a and x > a."""
    extremes = expression.atoms(sympy.Min, sympy.Max)
    if len({extreme.args for extreme in extremes}) != 1:
        return expression, {}
    arguments = split, parameter = next(iter(extremes)).args
    part = next(part for part in sympy.postorder_traversal(expression) if all(map(part.has, extremes)))
    below, above = (
        part.xreplace({sympy.Min(*arguments): least, sympy.Max(*arguments): greatest})
        for least, greatest in ((parameter, split), (split, parameter))
    )
    name = sympy.Symbol("g", positive=True)
    return expression.xreplace({part: name}), {name: sympy.Piecewise((below, parameter <= split), (above, True))}


def _changes(expression: sympy.Expr) -> list[str]:
    return [change for change, distances in _DISTANCES.items() if expression.has(*distances)]


def _summands(expression: sympy.Expr) -> list[sympy.Expr]:
    if expression.is_Add:
        return [summand for term in expression.args for summand in _summands(term)]
    for factor in sympy.Mul.make_args(expression):
        if factor.is_Add and len(_changes(factor)) > 1:
            return [summand for term in factor.args for summand in _summands(expression / factor * term)]
    return [expression]
