"""A theorem. It states its premises and its moves, and its bound is derived when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sympy

from verify.theory.settings import Setting
from verify.theory.shape import with_cases
from verify.trusted.logic import symbols
from verify.trusted.logic.facts import Fact, Hypothesis, restrict
from verify.trusted.logic.smt import Unproved

_IN_A_BOUND = {s for s in (symbols.OF_A_REGION | symbols.BEST_BOUNDS).values() if s.name not in symbols.QUANTITIES}


@dataclass(frozen=True, eq=False)
class Theorem:
    """`quantity` ≤ `bound` under `hypotheses`. `proof` takes the setting, and gives the last step."""

    name: str
    setting: Setting
    quantity: str
    counterpart: str
    proof: Callable[[Setting], Fact]

    @property
    def id(self) -> str:
        return self.setting.prefix + self.name

    @cached_property
    def steps(self) -> tuple[Fact, ...]:
        """Raises Unproved if z3 rejects one, or if the last is no bound on the quantity."""
        try:
            last = self.proof(self.setting)
        except Unproved as error:
            raise Unproved(f"{self.id}, {error}", error.point) from None
        if last.statement.func is not sympy.Le or last.statement.lhs != symbols.OF_CLAIMS[self.quantity]:
            raise Unproved(f"{self.id}: the last step does not bound {self.quantity}")
        if not last.statement.rhs.free_symbols <= _IN_A_BOUND:
            raise Unproved(f"{self.id}: the bound still holds a scalar of the proof")
        return last.steps

    @cached_property
    def fact(self) -> Fact:
        return restrict(self.steps[-1], self.setting.requires)

    @property
    def bound(self) -> sympy.Expr:
        return self.fact.statement.rhs

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return self.fact.hypotheses

    @property
    def conditions(self) -> list[sympy.Basic]:
        """The hypotheses that are formulas."""
        return [each.condition for each in self.hypotheses if each.condition is not None]

    @property
    def abbreviated(self) -> tuple[sympy.Expr, dict[sympy.Symbol, sympy.Expr]]:
        """The bound with short names, such as ρ and g, for its parts, and what each name stands for."""
        named = {s.statement.lhs: s.statement.rhs for s in self.steps if str(s.statement.lhs) in ("rho", "xi")}
        named[sympy.Symbol("zeta", nonnegative=True)] = symbols.unpaired + symbols.move_x
        definitions = {name: value for name, value in named.items() if self.bound.has(value)}
        bound, cases = with_cases(self.bound.xreplace({value: name for name, value in definitions.items()}))
        return bound, definitions | cases
