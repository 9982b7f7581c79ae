"""The results that an own theorem may use: the shipped theorems, and a few lemmas."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from sympy import Le, Symbol

from verify.theory.catalogue import theorem_named, theorems
from verify.theory.maximise.plan import bounded
from verify.theory.settings import LOCALIZED
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.facts import Hypothesis, Premise, assume, restrict
from verify.trusted.logic.formula import Formula, apply
from verify.trusted.logic.symbols import (
    BEST_BOUNDS,
    MOVES,
    OF_CLAIMS,
    QUANTITIES,
    SYMBOLS,
    kappa,
    lam1,
    lam2,
    lip,
    lp,
    rkhs,
    sup,
)
from verify.trusted.logic.traits import INTERCEPT, NO_INTERCEPT, PAIRWISE, POINTWISE, Trait

_NORMS = {lam: Symbol(f"norm_{j}", nonnegative=True) for j, lam in enumerate((lam1, lam2), 1)}
_IN_ONE_SPACE = Hypothesis(None, "f₂ in H₁", r"f_2 \in H_1")
GROWTH = "the growth of the loss"
# A statement that holds one of these is only about the problems in which it has a value.
# Those of one group have values together.
_GROUPS = ({"smooth"}, {"eta", "rkhs"}, {"intercept_shift"}, set(map(str, MOVES)))
MAY_LACK_A_VALUE = frozenset[str]().union(*_GROUPS)

# The premises of each. Where there are several, the lemma is the bound on sup that they give.
LEMMAS = {
    "jensen": (Premise("jensen", Le(lp, sup), (HOLDER,)),),
    "reproducing": (Premise("reproducing", Le(sup, kappa * rkhs), (REPRODUCING,), needs=(_IN_ONE_SPACE,)),),
    "size": (
        Premise("both", Le(sup, kappa * sum(_NORMS.values())), (REPRODUCING, TRIANGLE)),
        *(Premise("norm", Le(2 * lam * f, kappa * lip), (REPRESENTER, LIPSCHITZ)) for lam, f in _NORMS.items()),
    ),
}


@dataclass(frozen=True)
class Cited:
    """`conclusion` holds where `conditions` do, given `assumptions`, for problems with the traits that it `requires`.

    `needs` are the hypotheses that no formula states.
    """

    name: str
    conclusion: Formula
    conditions: tuple[Formula, ...] = ()
    needs: tuple[Hypothesis, ...] = ()
    requires: frozenset[Trait] = frozenset()
    assumptions: Mapping[str, Formula] = field(default_factory=dict)

    @property
    def implication(self) -> Formula:
        return apply("=>", apply("and", *self.conditions), self.conclusion) if self.conditions else self.conclusion


def citable() -> list[str]:
    return [*(each.id for each in theorems() if each.setting != LOCALIZED), *LEMMAS]


@cache
def cited(name: str) -> Cited:
    if name in LEMMAS:
        steps = list(map(assume, LEMMAS[name]))
        fact = bounded(steps, sup, frozenset(SYMBOLS)) if steps[1:] else steps[0]
        fact = restrict(fact, () if name == "jensen" else [NO_INTERCEPT])
    else:
        fact = theorem_named(name).fact
    # The theorems on the risk hold for any bound on sup, and so for sup itself.
    best = {each.name: as_formula(OF_CLAIMS[quantity]) for quantity, each in BEST_BOUNDS.items()}
    conclusion = as_formula(fact.statement).substitute(best)
    conditions = tuple(as_formula(each.condition) for each in fact.hypotheses if each.condition is not None)
    needs = tuple(each for each in fact.hypotheses if each.condition is None and "_bound" not in each.text)
    return Cited(name, conclusion, conditions, needs, fact.requires)


def with_defaults(traits: Set[Trait]) -> frozenset[Trait]:
    """Problems are pointwise and have no intercept, unless something says otherwise."""
    risk = PAIRWISE if PAIRWISE in traits else POINTWISE
    return frozenset({*traits, risk, INTERCEPT if INTERCEPT in traits else NO_INTERCEPT})


def routes(quantity: str, names: Set[str], traits: Set[Trait]) -> Iterator[tuple[str, ...]]:
    """The chains of shipped results that bound `quantity` and ask nothing new. Those that ask least come first.

    The problems have these `traits`, and values for these symbols.
    """
    having = set[str]().union(*(group for group in _GROUPS if group & {quantity, *names}))
    fitting = [each for each in theorems() if each.setting.requires <= traits]

    def chains(goal: str, seen: frozenset[str]) -> Iterator[tuple[str, ...]]:
        shipped = sorted((cited(each.id) for each in fitting if each.quantity == goal), key=lambda r: len(r.needs))
        for result in (*shipped, *map(cited, LEMMAS)):
            left, right = result.conclusion.args
            asks_more = result.requires - traits or result.implication.names & MAY_LACK_A_VALUE - having
            if left.name == goal and not (asks_more or right.names & seen):
                before = [list(chains(each, seen | {each})) for each in sorted(right.names & set(QUANTITIES))]
                yield from ((*sum(choice, ()), result.name) for choice in product(*before))

    return chains(quantity, frozenset([quantity]))
