"""Testing a premise or a bound on solved problems: a search, then the built-in cases."""

from dataclasses import dataclass, replace
from functools import cache

from verify.model.claim import Claim
from verify.notation.typeset import text
from verify.refutation.example import example_of
from verify.refutation.hunt import Refutation, searched
from verify.refutation.scope import Scope, read_scope
from verify.solve.sharing import MinimizerCache
from verify.suites import Experiment
from verify.suites.read import small_built_in_experiments
from verify.theory.inequalities import claimed
from verify.theory.library import with_defaults
from verify.theory.own import KNOWN, Statement
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.errors import InputError
from verify.trusted.logic.formula import Formula, apply, conjuncts
from verify.trusted.logic.symbols import QUANTITIES
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE, Trait
from verify.trusted.verdicts.judge import Judgement
from verify.trusted.verdicts.verdict import Verdict

_DIGITS = 20


@dataclass(frozen=True)
class Attack:
    """On the problems that a theorem is about: they meet its hypotheses, have `traits`, and values for `valued`.

    The `opaque` symbols are those of the user's premises. Only the user knows what they stand for in a problem.
    """

    statement: Statement
    traits: frozenset[Trait]
    valued: frozenset[str]
    opaque: frozenset[str]
    seed: int
    seconds: float

    def on_premise(self, premise: Formula) -> Refutation | None:
        return self._on(f"premise of {self.statement.name}", premise) if premise.names <= KNOWN.keys() else None

    def on_bound(self, bound: Formula) -> Refutation | None:
        """Not if a hypothesis restricts an opaque symbol, beyond giving its own range."""
        for typed, hypothesis in self.statement.hypotheses.items():
            if hypothesis.names & self.opaque and (typed == self.statement.when or len(hypothesis.names) > 1):
                return None
        return None if bound.names & self.opaque else self._on(f"bound of {self.statement.name}", bound)

    def _on(self, name: str, condition: Formula) -> Refutation | None:
        """It must hold at any values of the user's symbols that the hypotheses allow. None if it cannot be tested."""
        loss = self.statement.loss
        parameters, constants = (set(loss.parameters), loss.constants) if loss else (set(), ())
        # The search chooses the parameters of a loss, and knows only their own conditions.
        declared = [*constants, *(given for symbol, given in self.statement.symbols if symbol in parameters)]
        hypotheses = (each for typed, each in self.statement.hypotheses.items() if typed not in declared)
        parts = [part for each in hypotheses for part in conjuncts(each)]
        parts += [apply(">=", KNOWN[symbol], 0) for symbol in sorted(self.valued)]
        tied = condition.names | KNOWN.keys()
        for _ in parts:
            tied = tied.union(*(part.names for part in parts if part.names & tied))
        if apply("and", condition, *parts).names & parameters or not condition.names & KNOWN.keys():
            return None
        when = [part for part in parts if part.names <= tied]
        own = dict.fromkeys(sorted(tied - KNOWN.keys()), "")
        try:
            claim = Claim(name, *_sides(condition), text(apply("and", *when)) if when else None, own)
            traits = self.traits | {INTERCEPT} if claim.needs_intercept else self.traits
            scope = read_scope(PAIRWISE in traits, loss and loss.written, intercept=INTERCEPT in traits)
        except InputError:
            # The claim is past the limit on length, or the search cannot score this loss.
            return None
        return _attacked(claim, replace(scope, traits=traits), self.seed, self.seconds)


def _sides(condition: Formula) -> tuple[str, str]:
    """The quantity and the bound of a claim that is violated just where the condition is false by some margin."""
    if condition.op in ("<", "<=", ">", ">="):
        small, large = condition.args[:: 1 if "<" in condition.op else -1]
        if small.name in QUANTITIES:
            return small.name, text(large)
    quantity = next((each for each in QUANTITIES if each in condition.names), "lp")
    return quantity, f"{quantity} + ({_margin(condition)})"


def _margin(condition: Formula) -> str:
    if condition.op in ("and", "or"):
        return f"{'min' if condition.op == 'and' else 'max'}({', '.join(map(_margin, condition.args))})"
    left, right = map(text, condition.args[:: -1 if ">" in condition.op else 1])
    gap = f"{right} - ({left})"
    return {"==": f"-abs({gap})", "!=": f"abs({gap})"}.get(condition.op, gap)


@cache
def _attacked(claim: Claim, scope: Scope, seed: int, seconds: float) -> Refutation:
    """The search comes first, since what it finds is simplest."""
    found = searched(claim, scope, seed, seconds)
    for case in () if found.refuted or claim.symbols else small_built_in_experiments():
        same_loss = scope.loss in (None, case.first.loss, case.first.loss.family)
        if not (same_loss and with_defaults(scope.traits) <= case.pair.traits):
            continue
        found = replace(found, tried=found.tried + 1)
        (rough,) = Judgement([claimed(claim)], _roughly(case), _DIGITS, _DIGITS).checks
        if rough.verdict is not Verdict.NOT_APPLICABLE and not (rough.verdict.respected and found.example):
            checked = example_of(claim, case)
            if checked and checked.violates:
                return replace(found, example=checked)
            found = replace(found, example=found.example or checked)
    return found


@cache
def _roughly(case: Experiment) -> Enclosure:
    """With no search for `sup`, which most premises do not need."""
    first, second = (MinimizerCache().minimizer(problem, _DIGITS).certified for problem in case.pair.problems)
    return Enclosure(case.pair, first, second)
