"""The ways in which SymPy proposes a step. None is trusted: z3 checks whatever they propose."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import sympy

from verify.theory.maximise.move import Maximise
from verify.theory.shape import in_two_cases, tidy
from verify.trusted.logic.facts import Fact, deduce, in_every_region
from verify.trusted.logic.symbols import SYMBOLS

_COEFFICIENTS = sympy.symbols("a b c", positive=True)


@dataclass(frozen=True)
class Move:
    """`uses` names the statements that `propose` is given."""

    name: str
    uses: tuple[str, ...]

    def propose(self, *statements: sympy.Basic) -> sympy.Basic:
        raise NotImplementedError

    def concluded(self, statements: Sequence[sympy.Basic], facts: Sequence[Fact]) -> Fact:
        return deduce(self.propose(*statements), facts)

    def condition(self, *statements: sympy.Basic) -> sympy.Basic | None:
        """A hypothesis that the move has to add to the theorem. It becomes the last of its statements."""
        return None


@dataclass(frozen=True)
class State(Move):
    """Propose a statement that came from elsewhere."""

    statement: sympy.Basic

    def propose(self, *statements: sympy.Basic) -> sympy.Basic:
        return self.statement


@dataclass(frozen=True)
class Substitute(Move):
    """In the first statement, replace the left side of each later one by its right side, in turn.

    That is sound where the first is monotone in what is replaced. A later statement whose left side does not
    occur is there for z3 alone.
    """

    def propose(self, *statements: sympy.Basic) -> sympy.Basic:
        first, *others = statements
        left, right = first.lts, first.gts
        for other in others:
            left, right = (side.xreplace({other.lhs: other.rhs}) for side in (left, right))
        return sympy.Le(left, tidy(right), evaluate=False)


@dataclass(frozen=True)
class InEveryRegion(Move):
    """The first statement has a sum or an extreme over regions. The second bounds its term, given the third."""

    def concluded(self, statements: Sequence[sympy.Basic], facts: Sequence[Fact]) -> Fact:
        _, term, inner = statements
        bounded = sympy.Le(term.lhs, term.rhs.xreplace({inner.lhs: inner.rhs}), evaluate=False)
        return in_every_region(facts[0], deduce(bounded, facts[1:]))


@dataclass(frozen=True)
class Rearrange(Move):
    """Solve for `unknown`, in which the statement is linear, and which stands on its smaller side."""

    unknown: sympy.Symbol

    def propose(self, *statements: sympy.Basic) -> sympy.Basic:
        (statement,) = statements
        excess = statement.lhs - statement.rhs
        value = -excess.xreplace({self.unknown: sympy.S.Zero}) / excess.diff(self.unknown)
        return statement.func(self.unknown, tidy(value), evaluate=False)


@dataclass(frozen=True)
class Largest(Move):
    """The largest `unknown` that the statements allow, in the symbols of claims and the `kept` scalars.

    The engine of `verify derive` finds it.
    """

    unknown: sympy.Symbol
    kept: tuple[sympy.Symbol, ...] = ()

    def propose(self, *statements: sympy.Basic) -> sympy.Basic:
        largest = Maximise(self.unknown, frozenset([*SYMBOLS, *map(str, self.kept)])).propose(*statements).rhs
        return sympy.Le(self.unknown, tidy(in_two_cases(largest)), evaluate=False)


@dataclass(frozen=True)
class Root(Largest):
    """The same, if the first statement is a·x² ≤ b·x + c. Most are, so the engine solves that once for all."""

    def propose(self, *statements: sympy.Basic) -> sympy.Basic:
        x, left, right = self.unknown, statements[0].lts, statements[0].gts
        a, b, c = (part.xreplace({x: sympy.S.Zero}) for part in (left / x**2, right.diff(x), right))
        root = _quadratic_formula().xreplace(dict(zip(_COEFFICIENTS, (a, b, c), strict=True))) if c else b / a
        return sympy.Le(x, tidy(root), evaluate=False)


@dataclass(frozen=True)
class Absorb(Largest):
    """Move the `unknown` on the right of a linear inequality to the left, on the hypothesis that some is left."""

    def condition(self, *statements: sympy.Basic) -> sympy.Basic:
        left, right = (sympy.diff(side, self.unknown) for side in (statements[0].lts, statements[0].gts))
        common = left.as_coeff_Mul()[0].gcd(right.as_coeff_Mul()[0])
        return sympy.Gt(left / common, right / common, evaluate=False)


@cache
def _quadratic_formula() -> sympy.Expr:
    (a, b, c), x = _COEFFICIENTS, sympy.Symbol("x", nonnegative=True)
    return Maximise(x, frozenset("abc")).propose(a * x**2 <= b * x + c).rhs
