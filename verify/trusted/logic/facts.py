"""Facts, after HOL Light: only the four rules here make one, and each remembers all that it rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import InitVar, dataclass, replace

import sympy

from verify.trusted.logic.analytic import AnalyticScript
from verify.trusted.logic.axioms import AXIOMS, Axiom
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.traits import Trait

_SEAL = object()


@dataclass(frozen=True)
class Hypothesis:
    """What a theorem asks of two problems. It has no condition if it only asks that a symbol have a value."""

    condition: sympy.Basic | None
    text: str
    latex: str


@dataclass(frozen=True)
class Premise:
    """A statement about scalars that no machine proves. The written proofs say how it follows from the axioms.

    One with no axioms is a definition or a hypothesis. A user's statement is the `Formula` that was parsed.
    """

    name: str
    statement: sympy.Basic
    axioms: tuple[Axiom, ...] = ()
    text: str = ""  # for a message
    needs: tuple[Hypothesis, ...] = ()


@dataclass(frozen=True, eq=False)
class Fact:
    """`statement` holds wherever `premises` and what they need do, for problems with the traits that it `requires`.

    `smtlib` proves it from the facts that it `uses`. A premise has neither.
    """

    name: str
    statement: sympy.Basic
    uses: tuple["Fact", ...]
    premises: tuple[Premise, ...]
    smtlib: str | None
    requires: frozenset[Trait]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only `assume`, `deduce`, `in_every_region` and `restrict` make a fact")

    @property
    def steps(self) -> tuple["Fact", ...]:
        """Its whole proof. Each step comes after those that it uses, and a premise only where it is needed."""
        earlier = (step for used in self.uses if used.uses for step in used.steps)
        return tuple(dict.fromkeys([*earlier, *self.uses, self]))

    @property
    def axioms(self) -> tuple[Axiom, ...]:
        return tuple(axiom for axiom in AXIOMS if any(axiom in premise.axioms for premise in self.premises))

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return tuple(dict.fromkeys(need for premise in self.premises for need in premise.needs))


def assume(premise: Premise) -> Fact:
    if not set(premise.axioms) <= set(AXIOMS):
        raise ValueError(f"the premise {premise.name} cites an axiom that is not on the list")
    return Fact(premise.name, premise.statement, (), (premise,), None, frozenset(), _SEAL)


def deduce(statement: sympy.Basic, facts: Sequence[Fact], name: str = "") -> Fact:
    """Raises Unproved unless `statement` follows from `facts`, and the premises behind them can all hold at once."""
    if not all(type(fact) is Fact for fact in facts):
        raise TypeError("a deduction starts from facts")
    premises = tuple(dict.fromkeys(premise for fact in facts for premise in fact.premises))
    # The hypotheses stay in force: a denominator may be non-zero only because of one.
    standing = [need.condition for premise in premises for need in premise.needs if need.condition is not None]
    AnalyticScript([*standing, *(premise.statement for premise in premises)], sympy.true).require_satisfiable()
    proof = AnalyticScript([*standing, *(fact.statement for fact in facts)], statement).prove()
    requires = frozenset().union(*(fact.requires for fact in facts))
    return Fact(name, statement, tuple(facts), premises, proof, requires, _SEAL)


def in_every_region(whole: Fact, each: Fact) -> Fact:
    """From q ≤ Σ a, and a ≤ b for any region whatever, q ≤ Σ b. Likewise for the other OVER_REGIONS, which all grow."""
    if not all(type(fact) is Fact for fact in (whole, each)):
        raise TypeError("a deduction starts from facts")
    outer, inner = as_formula(whole.statement), as_formula(each.statement)
    if (outer.op, inner.op) != ("<=", "<=") or outer.args[1].op not in OVER_REGIONS:
        raise Unproved("no sum or extreme over regions is bounded here")
    if outer.args[1].args != inner.args[:1]:
        raise Unproved("the bound is not on the term of the sum or extreme")
    if any(need.condition is not None for need in each.hypotheses):
        raise Unproved("a hypothesis on one region's symbols says nothing of the others")
    statement = sympy.Le(whole.statement.lhs, whole.statement.rhs.func(each.statement.rhs), evaluate=False)
    premises = tuple(dict.fromkeys((*whole.premises, *each.premises)))
    return Fact(each.name, statement, (whole, *each.uses), premises, each.smtlib, whole.requires | each.requires, _SEAL)


def restrict(fact: Fact, traits: Iterable[Trait]) -> Fact:
    """The same statement, for fewer problems."""
    if type(fact) is not Fact:
        raise TypeError("only a fact can be restricted")
    return replace(fact, requires=fact.requires | frozenset(traits), seal=_SEAL)
