"""The steps of a shipped proof: premises, and the moves by which SymPy proposes a conclusion for z3 to check.

All are cached, so a step that theorems share is one object.
"""

from collections.abc import Sequence
from functools import cache

import sympy

from verify.theory.maximise.move import maximum
from verify.theory.shape import in_two_cases, tidy
from verify.trusted.logic.axioms import Axiom
from verify.trusted.logic.facts import Fact, Hypothesis, Premise, assume, deduce
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.symbols import SYMBOLS

_COEFFICIENTS = sympy.symbols("a b c", positive=True)


@cache
def premise(name: str, statement: sympy.Basic, *axioms: Axiom, needs: tuple[Hypothesis, ...] = ()) -> Fact:
    return assume(Premise(name, statement, axioms, needs=needs))


def hypothesis(name: str, need: Hypothesis) -> Fact:
    return premise(name, need.condition, needs=(need,))


@cache
def substituted(name: str, first: Fact, *others: Fact) -> Fact:
    """In the first statement, replace the left side of each later one by its right side, in turn.

    That is sound where the first is monotone in what is replaced. A later statement whose left side does not
    occur is there for z3 alone.
    """
    left, right = first.statement.lts, first.statement.gts
    for other in others:
        left, right = (side.xreplace({other.statement.lhs: other.statement.rhs}) for side in (left, right))
    return _checked(name, sympy.Le(left, tidy(right), evaluate=False), (first, *others))


@cache
def rearranged(name: str, unknown: sympy.Symbol, step: Fact) -> Fact:
    """Solve for `unknown`, in which the statement is linear, and which stands on its smaller side."""
    excess = step.statement.lhs - step.statement.rhs
    value = -excess.xreplace({unknown: sympy.S.Zero}) / excess.diff(unknown)
    return _checked(name, step.statement.func(unknown, tidy(value), evaluate=False), [step])


@cache
def largest(name: str, unknown: sympy.Symbol, *steps: Fact, kept: tuple[sympy.Symbol, ...] = ()) -> Fact:
    """The largest `unknown` that the steps allow, in the symbols of claims and the `kept` scalars.

    The engine of `verify derive` finds it.
    """
    bound = maximum(unknown, frozenset([*SYMBOLS, *map(str, kept)]), [step.statement for step in steps])
    bound = bound.xreplace({plain: each for plain in bound.free_symbols for each in kept if plain.name == each.name})
    return _checked(name, sympy.Le(unknown, tidy(in_two_cases(bound)), evaluate=False), steps)


@cache
def root(name: str, x: sympy.Symbol, *steps: Fact) -> Fact:
    """The same, if the first statement is a·x² ≤ b·x + c. Most are, so the engine solves that once for all."""
    left, right = steps[0].statement.lts, steps[0].statement.gts
    a, b, c = (part.xreplace({x: sympy.S.Zero}) for part in (left / x**2, right.diff(x), right))
    bound = _quadratic_formula().xreplace(dict(zip(_COEFFICIENTS, (a, b, c), strict=True))) if c else b / a
    return _checked(name, sympy.Le(x, tidy(bound), evaluate=False), steps)


@cache
def _quadratic_formula() -> sympy.Expr:
    (a, b, c), x = _COEFFICIENTS, sympy.Symbol("x", nonnegative=True)
    return maximum(x, frozenset("abc"), [a * x**2 <= b * x + c])


def _checked(name: str, statement: sympy.Basic, steps: Sequence[Fact]) -> Fact:
    try:
        return deduce(statement, steps, name)
    except Unproved as error:
        raise Unproved(f"step {name}: {error}", error.point) from None
