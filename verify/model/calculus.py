"""What SymPy proposes about a loss: its kinks, short derivatives, limits and peaks. All of it is proved elsewhere."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, pairwise

import sympy
from sympy.solvers.solvers import unrad

from verify.trusted.errors import InputError
from verify.trusted.logic.analytic import follows
from verify.trusted.logic.convert import NotAFormula, as_formula, as_sympy
from verify.trusted.logic.formula import Formula, apply, number
from verify.trusted.logic.symbols import z
from verify.trusted.numbers.exact import exact
from verify.trusted.problem.convexity import require_finite
from verify.trusted.problem.loss import Stated
from verify.trusted.problem.piece import Piece, Span


def proposed_pieces(stated: Stated) -> tuple[Piece, ...]:
    pieces = []
    for whole, formula in stated:
        require_finite(whole, formula)
        for part in _between_kinks(whole, formula):
            # SymPy turns the root of a square into an abs.
            simpler = as_formula(_evaluated(part.without_kinks(formula)))
            for span in _between_kinks(part, simpler):
                value = _evaluated(span.without_kinks(simpler))
                slope = _derivative(value)
                pieces.append(Piece(span, formula, *map(as_formula, (value, slope, _derivative(slope)))))
    return tuple(pieces)


def _evaluated(formula: Formula) -> sympy.Expr:
    return as_sympy(formula, evaluate=True)


def _between_kinks(whole: Span, formula: Formula) -> list[Span]:
    """Cut wherever an abs, min or max changes branch at a rational point, the innermost first."""
    spans = [whole]
    for node in formula.nodes():
        if node.op in ("abs", "min", "max") and node.names == {"z"}:
            spans = [part for span in spans for part in _between_branches(span, node)]
    return spans


def _between_branches(span: Span, node: Formula) -> list[Span]:
    branches = [_evaluated(span.without_kinks(part)) for part in node.args]
    gaps = branches if node.op == "abs" else [a - b for a, b in combinations(branches, 2)]
    # Transcendental branches mostly cross where an argument of exp vanishes, if at a rational point at all.
    gaps += [part.args[0] for gap in gaps for part in gap.atoms(sympy.exp)]
    crossings = {exact(at) for gap in gaps for at in _zeros(gap) if at.is_Rational}
    cuts = [number(at) for at in sorted(crossings) if _is_inside(at, span)]
    spans: list[Span] = []
    for start, end in pairwise([span.start, *cuts, span.end]):
        part = Span(start, end, span.given)
        if spans and spans[-1].without_kinks(node) == part.without_kinks(node):
            part = Span(spans.pop().start, end, span.given)
        spans.append(part)
    return spans


def _is_inside(at: Fraction, span: Span) -> bool:
    return (span.start is None or span.start.value < at) and (span.end is None or at < span.end.value)


class SympyHints:
    def limit(self, piece: Piece, side: int) -> Formula | None:
        slope, infinity = _evaluated(piece.slope), "∞" if side > 0 else "−∞"
        # SymPy's limits know of a parameter's sign only through its symbol.
        positive = (p for p in slope.free_symbols - {z} if follows(apply(">", as_formula(p), 0), piece.span.given))
        signed = {p: sympy.Dummy(positive=True) for p in positive}
        with suppress(NotImplementedError, sympy.PoleError, NotAFormula):
            limit = sympy.limit(slope.subs(signed), z, side * sympy.oo).subs({d: p for p, d in signed.items()})
            if not limit.is_infinite:
                return as_formula(limit)
            if sympy.limit(slope.subs(signed) / z, z, side * sympy.oo).is_finite:
                return None
            inner = piece.span.start if side > 0 else piece.span.end
            far = side * 1000 + (0 if inner is None else _evaluated(inner))
            raise InputError(
                f"the loss is not Lipschitz, and grows faster than a square as z → {infinity}: "
                f"its slope is {slope.subs(z, far).evalf(6)!s} at z = {far}"
            )
        raise InputError(f"the loss could not be proved Lipschitz: no limit of its slope as z → {infinity} was found")

    def peaks(self, piece: Piece) -> list[Formula]:
        points = []
        for point in _zeros(_derivative(_evaluated(piece.curvature))):
            with suppress(NotAFormula):
                points.append(as_formula(point))
        return points

    def shorter(self, formula: Formula) -> Formula:
        expression = _evaluated(formula)
        if expression.has(z):
            return as_formula(_factored(expression) if expression.has(sympy.exp) else expression)
        # Simplifying may bring in cosh, for which there is no node.
        with suppress(NotAFormula):
            return as_formula(expression if expression.is_Rational else sympy.simplify(expression))
        return as_formula(expression)


def _derivative(expression: sympy.Expr) -> sympy.Expr:
    """d/dz, as one reduced quotient where exponentials would otherwise overflow or cancel."""
    raw = sympy.diff(expression, z)
    # SymPy writes the slope of (−z)^(3/2) with z as a divisor, so that it would have no value at 0.
    return _factored(raw) if raw.has(sympy.exp) else sympy.powsimp(raw)


def _factored(expression: sympy.Expr) -> sympy.Expr:
    """With a variable for each exponential: to SymPy, exp(1000z − 50) is a polynomial of degree 1,050."""
    variables: dict[sympy.Expr, sympy.Dummy] = {}
    powers = {}
    exponents = {node: sympy.expand(node.args[0]) for node in expression.atoms(sympy.exp) if node.has(z)}
    for node in sorted(exponents, key=lambda node: (abs(_rate(exponents[node])), str(node))):
        multiples = ((sympy.cancel(exponents[node] / unit), unit) for unit in variables)
        sign = sympy.sign(_rate(exponents[node]))
        power, unit = next(((k, unit) for k, unit in multiples if k.is_Integer), (sign, sign * exponents[node]))
        powers[node] = variables.setdefault(unit, sympy.Dummy(positive=True)) ** power
    restored = {variable: sympy.exp(unit) for unit, variable in variables.items()}
    return sympy.factor(expression.xreplace(powers)).xreplace(restored)


def _rate(exponent: sympy.Expr) -> sympy.Rational:
    slope = sympy.diff(exponent, z)
    return slope if slope.is_Rational and slope else sympy.S.One


def _zeros(expression: sympy.Expr) -> Iterator[sympy.Expr]:
    """Candidates, in radicals, for the zeros of an algebraic function of z or a rational one of exp(z)."""
    for factor in sympy.Mul.make_args(sympy.numer(_factored(expression))):
        base = factor.base if factor.is_Pow else factor
        if not base.has(z) or base.func is sympy.exp:
            continue
        variable, unit, centre = z, sympy.S.Zero, sympy.S.Zero
        exponents = sorted((node.args[0] for node in base.atoms(sympy.exp) if node.has(z)), key=str)
        rates = [sympy.diff(exponent, z) for exponent in exponents]
        if rates and all(rate.is_Rational for rate in rates):
            variable, unit = sympy.Dummy(positive=True), sympy.gcd_list(rates)
            centre = -exponents[0].subs(z, 0) / rates[0]
            base = sympy.numer(sympy.together(sympy.expand(base.subs(z, centre + sympy.log(variable) / unit))))
        elif not base.is_polynomial(z):
            try:
                base = (unrad(base, z) or [base])[0]
            except NotImplementedError:
                continue
        if base.has(variable) and base.is_polynomial(variable):
            for root in sympy.roots(base, variable, cubics=False, quartics=False):
                if root.is_positive if unit else root.is_real:
                    yield centre + sympy.log(root) / unit if unit else root
