"""A user's own theorem: its text, and the derivation that turns it into a checked bound."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial

import sympy

from verify.model.keys import unknown
from verify.notation.typeset import text
from verify.notation.words import with_and
from verify.theory.library import Cited, cited, with_defaults
from verify.theory.maximise.plan import TERM_BY_TERM, bounded, concluded
from verify.theory.relations import OF_TRAITS, relations_among
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.logic.analytic import AnalyticScript
from verify.trusted.logic.convert import as_formula, as_sympy
from verify.trusted.logic.facts import Fact, Hypothesis, Premise, assume
from verify.trusted.logic.formula import Formula, apply, conjuncts, symbol
from verify.trusted.logic.grammar import parse_condition, parse_formula
from verify.trusted.logic.smt import Contradiction, Counterexample, Undecided, Unproved
from verify.trusted.logic.symbols import OF_CLAIMS
from verify.trusted.logic.traits import INTERCEPT, NO_INTERCEPT, PAIRWISE, POINTWISE
from verify.trusted.numbers.exact import round_nearest
from verify.work.deadline import Unfinished, within

KNOWN = {name: as_formula(each) for name, each in OF_CLAIMS.items()}
_UNCONFIRMED = "z3 did not confirm the bound"


@dataclass(frozen=True)
class HeldLoss:
    """The one loss of a theorem. `constants` are equations for `lip` and `smooth`, in its `parameters`.

    A loss that is not Lipschitz has no equation for `lip`, but may have a bound on it, its `growth`.
    """

    written: str
    parameters: tuple[str, ...]
    constants: tuple[str, ...]
    why_not_smooth: str | None
    growth: Cited | None


@dataclass(frozen=True)
class Statement:
    """A theorem as it was typed. `symbols` holds the user's own, each with its condition or with none."""

    name: str
    quantity: str
    in_terms_of: tuple[str, ...] | None = None
    symbols: tuple[tuple[str, str], ...] = ()
    when: str | None = None
    assume: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    bound: str | None = None
    loss: HeldLoss | None = None

    def __post_init__(self) -> None:
        if max(map(len, (self.symbols, self.assume, self.uses))) > limits.PREMISES:
            raise InputError(f"its symbols, premises or uses are past the limit of {limits.PREMISES}")
        for key, names in (("quantity", [self.quantity]), ("in_terms_of", self.in_terms_of or ())):
            for name in set(names) - self.names.keys():
                raise InputError(f"{key}: {unknown('symbol', name, self.names)}")
        _ = self.hypotheses, self.assumptions
        if self.in_terms_of is None and self.goal is None:
            raise InputError("give `in_terms_of`, the symbols that the bound may hold, or else a `bound`")
        if self.quantity in self.keep:
            raise InputError(f"{self.quantity} is the quantity, so it cannot stand in its own bound")
        for name in sorted(self.goal.names - self.keep) if self.goal else ():
            raise InputError(f"bound: it holds {name}, which is not among `in_terms_of`")

    @cached_property
    def names(self) -> Mapping[str, Formula]:
        return {**KNOWN, **{name: symbol(name) for name, _ in self.symbols}}

    @cached_property
    def hypotheses(self) -> dict[str, Formula]:
        """`when`, the conditions on the symbols and the constants of the loss, by their text."""
        typed = [*((f"symbols: {name}", given) for name, given in self.symbols if given), ("when", self.when)]
        typed += [("loss", given) for given in (self.loss.constants if self.loss else ())]
        return {given: self._condition(place, given) for place, given in typed if given is not None}

    @cached_property
    def assumptions(self) -> dict[str, Formula]:
        return {given: self._condition(f"assume[{i}]", given) for i, given in enumerate(self.assume)}

    @cached_property
    def goal(self) -> Formula | None:
        with located("bound"):
            return None if self.bound is None else parse_formula(self.bound, self.names)

    def at_most(self, bound: str) -> Formula:
        return apply("<=", self.names[self.quantity], parse_formula(bound, self.names))

    @property
    def keep(self) -> frozenset[str]:
        return self.goal.names if self.in_terms_of is None and self.goal else frozenset(self.in_terms_of or ())

    def _condition(self, place: str, given: str) -> Formula:
        with located(place):
            return parse_condition(given, self.names)


@dataclass(frozen=True)
class Outcome:
    """`bound` is None, and `reason` says why, unless z3 proved it. `used` are the results of `uses` that apply."""

    statement: Statement
    used: tuple[Cited, ...] = ()
    notes: tuple[str, ...] = ()
    bound: str | None = None
    steps: tuple[Fact, ...] = ()
    reason: str | None = None
    refuted: bool = False

    @property
    def result(self) -> Cited:
        """What later theorems may use. Without a bound, it holds only what the theorem asks."""
        statement, used = self.statement, self.used
        of_loss = [Hypothesis(None, f"the loss {statement.loss.written}", "")] if statement.loss else []
        return Cited(
            statement.name,
            apply("true") if self.bound is None else statement.at_most(self.bound),
            tuple(statement.hypotheses.values()),
            tuple(dict.fromkeys([*of_loss, *(need for each in used for need in each.needs)])),
            frozenset().union(*(each.requires for each in used)),
            {typed: premise for each in used for typed, premise in each.assumptions.items()} | statement.assumptions,
        )


def derived_in_time(statement: Statement, earlier: Mapping[str, Cited], seconds: float) -> Outcome:
    """Raises InputError if the premises contradict each other."""
    try:
        return within(seconds, partial(derived, statement, earlier))
    except Unfinished:
        return Outcome(statement, reason=f"no bound was found in {seconds:g} s; try fewer premises, or lemmas first")


def results_for(statement: Statement, earlier: Mapping[str, Cited]) -> list[Cited]:
    results, loss = [earlier[name] if name in earlier else cited(name) for name in statement.uses], statement.loss
    traits = frozenset().union(*(result.requires for result in results))
    if {POINTWISE, PAIRWISE} <= traits:
        raise InputError("uses: it mixes results on pointwise and on pairwise learning")
    if INTERCEPT in traits and traits & {NO_INTERCEPT, PAIRWISE}:
        raise InputError("uses: it mixes results with a free intercept and results without one")
    for result in results:
        if loss and loss.why_not_smooth and "smooth" in result.implication.names:
            raise InputError(f"uses: {result.name} needs a smooth loss, but {loss.why_not_smooth}")
    if loss and loss.growth and "lip" not in statement.keep and loss.growth.requires <= with_defaults(traits):
        results.append(loss.growth)
    return results


def derived(statement: Statement, earlier: Mapping[str, Cited]) -> Outcome:
    results, outcome = results_for(statement, earlier), Outcome(statement)
    try:
        steps = _premises(statement, results)
        for result in results:
            if step := _applied(result, steps):
                steps += [step, *(assume(OF_TRAITS[trait]) for trait in result.requires & OF_TRAITS.keys())]
                outcome = replace(outcome, used=(*outcome.used, result))
            else:
                needs = " and ".join(map(text, result.conditions))
                outcome = replace(outcome, notes=(*outcome.notes, f"{result.name} was left out: it needs {needs}"))
        _require_consistent(steps, [each for result in outcome.used for each in result.assumptions.values()])
        if statement.bound is None:
            return _best_bound(statement, steps, outcome)
        try:
            return replace(outcome, bound=statement.bound, steps=_stated_bound(statement, steps).steps)
        except Counterexample as error:
            return _not_following(outcome, steps, error.point)
    except Unproved as error:
        return replace(outcome, reason=_UNCONFIRMED if type(error) is Counterexample else str(error))
    except InputError:
        raise
    except Exception as error:
        # On an odd formula SymPy may raise anything.
        return replace(outcome, reason=f"the algebra failed ({error!r})")


def _best_bound(statement: Statement, steps: Sequence[Fact], outcome: Outcome) -> Outcome:
    quantity = as_sympy(statement.names[statement.quantity])
    try:
        last = bounded(steps, quantity, statement.keep)
    except Unproved as error:
        if type(error) is not Unproved:
            raise
        return replace(outcome, reason=f"{error}: {_obstacle(steps, quantity, statement.keep)}")
    if any(step.name == TERM_BY_TERM for step in last.steps):
        outcome = replace(outcome, notes=(*outcome.notes, "it may not be the best: a sum was bounded term by term"))
    proved = last.statement.args[1]
    # Only the plain printer is trusted, so the pretty one has to give the same tree back.
    bound = text(proved) if parse_formula(text(proved), statement.names) == proved else str(proved)
    return replace(outcome, bound=bound, steps=last.steps)


def _obstacle(steps: Sequence[Fact], quantity: sympy.Symbol, keep: frozenset[str]) -> str:
    """The fewest symbols that would have to stay, as far as keeping one of them, and then all, shows."""
    names = [as_formula(step.statement).names for step in steps]
    beside = sorted(frozenset().union(*(each for each in names if quantity.name in each)) - {quantity.name, *keep})
    for more in [*([name] for name in beside), *[beside] * (len(beside) > 1)]:
        with suppress(Unproved):
            found = bounded(steps, quantity, keep.union(more)).statement
            left = with_and(sorted(found.names - {quantity.name, *keep}))
            return f"{left} could not be eliminated from {text(found)}; limit it in `when`, or add it to `in_terms_of`"
    return f"{with_and(beside)} could not be eliminated" if beside else "`uses` and `assume` do not limit it there"


def _not_following(outcome: Outcome, steps: Sequence[Fact], point: Mapping[str, Fraction]) -> Outcome:
    """z3's point need not belong to any problem, so it refutes only a bound on what the user alone has defined."""
    statement = outcome.statement
    claim = statement.at_most(str(statement.bound))
    # z3 knows exp and log only roughly, so with them a counterexample may be none.
    if AnalyticScript([step.statement for step in steps], claim).arguments:
        return replace(outcome, reason=_UNCONFIRMED)
    defined = apply("and", statement.names[statement.quantity], *statement.assumptions.values()).names - KNOWN.keys()
    refuted = not statement.uses and bool(claim.names & defined)
    values = ", ".join(f"{name} = {round_nearest(point[name], 6)}" for name in statement.names if name in point)
    near = f": the premises hold, and it fails, near {values}"
    return replace(
        outcome, reason=f"the bound does not follow{near if refuted else ' from its premises'}", refuted=refuted
    )


def _premises(statement: Statement, results: Sequence[Cited]) -> list[Fact]:
    typed = {"hypothesis": statement.hypotheses.values(), "assumption": statement.assumptions.values()}
    premises = [
        Premise(f"{kind}-{i}", part)
        for kind, conditions in typed.items()
        for i, part in enumerate((part for condition in conditions for part in conjuncts(condition)), 1)
    ]
    formulas = [*(each.statement for each in premises), *(result.implication for result in results)]
    names = statement.keep.union([statement.quantity], *(each.names for each in formulas))
    steps = [assume(each) for each in (*premises, *relations_among(names))]
    _require_consistent(steps)
    return steps


def _require_consistent(steps: Sequence[Fact], more: Sequence[Formula] = ()) -> None:
    """Names a set of premises that contradict each other, and no longer do without any one of them."""

    def contradictory(statements: Sequence[Formula]) -> bool:
        try:
            AnalyticScript(statements, apply("true")).require_satisfiable()
        except Contradiction:
            return True
        except Undecided:
            pass
        return False

    core = [*(as_formula(step.statement) for step in steps), *more]
    if contradictory(core):
        for each in core[::-1]:
            fewer = [other for other in core if other is not each]
            core = fewer if contradictory(fewer) else core
        cause = "cannot hold" if len(core) == 1 else "cannot all hold"
        raise InputError(f"the premises are contradictory: {'; '.join(map(text, core))} {cause}")


def _applied(result: Cited, steps: Sequence[Fact]) -> Fact | None:
    """Its conclusion, if what is known so far gives its hypotheses."""
    whole = assume(Premise(result.name, result.implication))
    if not result.conditions:
        return whole
    try:
        met = concluded(f"hypotheses-of-{result.name}", apply("and", *result.conditions), steps)
    except Unproved:
        return None
    return concluded(f"by-{result.name}", result.conclusion, [whole, met])


def _stated_bound(statement: Statement, steps: Sequence[Fact]) -> Fact:
    quantity, goal = statement.names[statement.quantity], statement.at_most(str(statement.bound))
    try:
        return concluded("bound", goal, steps, persist=False)
    except Undecided:
        best = bounded(steps, as_sympy(quantity), statement.keep)
    standing = [step for step in steps if as_formula(step.statement).names <= statement.keep]
    try:
        return concluded("bound", goal, [best, *standing])
    except Counterexample as error:
        # The best bound is larger there. That refutes the stated one only if the premises themselves allow as much.
        there = [apply("==", statement.names[n], error.point[n]) for n in sorted(statement.keep & error.point.keys())]
        concluded("bound", goal, [*steps, *(assume(Premise("point", each)) for each in there)])
        raise Undecided("z3 could not decide whether the bound follows") from None
