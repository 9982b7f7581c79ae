"""A theorem's outline, which holds its premises and never its bound, and the derivation that completes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import sympy

from verify.notation import typeset
from verify.theory.moves import Move
from verify.theory.scalars import Scalar
from verify.theory.settings import Setting
from verify.theory.shape import with_cases
from verify.trusted.logic import symbols
from verify.trusted.logic.axioms import Axiom
from verify.trusted.logic.facts import Fact, Hypothesis, Premise, assume, restrict
from verify.trusted.logic.smt import Unproved

QUANTITY_SYMBOLS = {name: sympy.Symbol(name, nonnegative=True) for name in symbols.QUANTITIES}


@dataclass(frozen=True)
class Lemma:
    """Scalars, premises about them, and moves. A move names the premises and earlier moves that it uses."""

    scalars: tuple[Scalar, ...] = ()
    premises: tuple[Premise, ...] = ()
    moves: tuple[Move, ...] = ()

    def __add__(self, other: "Lemma") -> "Lemma":
        return Lemma(self.scalars + other.scalars, self.premises + other.premises, self.moves + other.moves)


@dataclass(frozen=True)
class Outline:
    """What a file of verify/theory/theorems states. The last move of `proof` must bound `quantity`."""

    name: str
    setting: Setting
    quantity: str
    counterpart: str
    proof: Lemma

    @property
    def id(self) -> str:
        return self.setting.prefix + self.name


@dataclass(frozen=True, eq=False)
class Step:
    """One line of a proof: a premise, or what z3 found to follow from the steps that it `uses`.

    Steps that theorems share are one object.
    """

    name: str
    fact: Fact
    uses: tuple["Step", ...] = ()

    @property
    def statement(self) -> sympy.Basic:
        return self.fact.statement

    @property
    def smtlib(self) -> str | None:
        return self.fact.smtlib

    @property
    def premise(self) -> Premise | None:
        return self.fact.premises[0] if self.smtlib is None else None


@dataclass(frozen=True, eq=False)
class Theorem:
    """`quantity` ≤ `bound` under `hypotheses`. Each of `steps` comes after those that it uses."""

    id: str
    setting: Setting
    quantity: str
    counterpart: str
    steps: tuple[Step, ...]
    scalars: tuple[Scalar, ...]

    @property
    def fact(self) -> Fact:
        return restrict(self.steps[-1].fact, self.setting.requires)

    @property
    def bound(self) -> sympy.Expr:
        return self.fact.statement.rhs

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return self.fact.hypotheses

    @property
    def axioms(self) -> tuple[Axiom, ...]:
        return self.fact.axioms

    @property
    def abbreviated(self) -> tuple[sympy.Expr, dict[sympy.Symbol, sympy.Expr]]:
        """The bound with short names, such as ρ and g, for its parts, and what each name stands for."""
        named = {s.statement.lhs: s.statement.rhs for s in self.steps if str(s.statement.lhs) in ("rho", "xi")}
        named[sympy.Symbol("zeta", nonnegative=True)] = symbols.unpaired + symbols.move_x
        definitions = {name: value for name, value in named.items() if self.bound.has(value)}
        bound, cases = with_cases(self.bound.xreplace({value: name for name, value in definitions.items()}))
        return bound, definitions | cases

    @property
    def names(self) -> Mapping[str, str]:
        """The LaTeX of the scalars, for `typeset.latex`."""
        return {scalar.symbol.name: scalar.latex for scalar in self.scalars}

    def __repr__(self) -> str:
        return f"Theorem({self.id}: {typeset.text(self.fact.statement)})"


def derive(outline: Outline) -> Theorem:
    """Raises Unproved if z3 rejects a step, or if the last one is no bound on the quantity."""
    known = {premise.name: premise_step(premise) for premise in outline.proof.premises}
    for move in outline.proof.moves:
        try:
            known[move.name] = last = moved_step(move, tuple(known[name] for name in move.uses))
        except Unproved as error:
            raise Unproved(f"{outline.id}, step {move.name}: {error}", error.point) from None
    result = last.statement
    allowed = {*symbols.OF_A_REGION.values(), *symbols.BEST_BOUNDS.values()} - set(QUANTITY_SYMBOLS.values())
    if result.func is not sympy.Le or result.lhs != QUANTITY_SYMBOLS[outline.quantity]:
        raise Unproved(f"{outline.id}: the last step does not bound {outline.quantity}")
    if not result.rhs.free_symbols <= allowed:
        raise Unproved(f"{outline.id}: the bound still holds a scalar of the proof")
    needed = steps_behind(last)
    moved = [known[move.name] for move in outline.proof.moves if known[move.name] in needed]
    steps = tuple(dict.fromkeys(step for each in moved for step in (*each.uses, each)))
    used = set().union(*(step.statement.free_symbols for step in steps))
    scalars = tuple(scalar for scalar in dict.fromkeys(outline.proof.scalars) if scalar.symbol in used)
    return Theorem(outline.id, outline.setting, outline.quantity, outline.counterpart, steps, scalars)


@cache
def premise_step(premise: Premise) -> Step:
    return Step(premise.name, assume(premise))


@cache
def moved_step(move: Move, uses: tuple[Step, ...]) -> Step:
    statements = [step.statement for step in uses]
    condition = move.condition(*statements)
    if condition is not None:
        need = Hypothesis(condition, typeset.readable(condition), typeset.latex(condition))
        uses += (premise_step(Premise(f"{move.name}-hypothesis", condition, (), needs=(need,))),)
        statements.append(condition)
    return Step(move.name, move.concluded(statements, [step.fact for step in uses]), uses)


def steps_behind(step: Step) -> set[Step]:
    return {step}.union(*map(steps_behind, step.uses))
