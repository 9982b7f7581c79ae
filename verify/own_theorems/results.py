"""Each own theorem in turn: its derivation, the tests of its premises, and its status."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import sympy

from verify.model.keys import Spec
from verify.notation.typeset import text
from verify.notation.words import with_and
from verify.own_theorems.attack import Attack
from verify.own_theorems.read import read_statements
from verify.refutation.hunt import Refutation, check_search
from verify.suites.document import parse_document, read_text
from verify.suites.read import place_of
from verify.theory.expressions import by_name
from verify.theory.library import MAY_LACK_A_VALUE, Cited, routes, with_defaults
from verify.theory.own import KNOWN, Outcome, derived_in_time, results_for
from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.formula import apply, conjuncts
from verify.trusted.logic.symbols import QUANTITIES
from verify.trusted.logic.traits import POINTWISE


@dataclass(frozen=True)
class Derivation:
    """`status` is "proved", "conditional", "refuted" or "open". Only the first two have a `bound`.

    `assumed` lists the premises that it rests on, with those of the theorems that it uses, and `needs` the hypotheses
    that no formula states. `counterexample` holds two solved problems that break a premise or the bound.
    """

    name: str
    status: str
    bound: str | None
    assumed: tuple[str, ...]
    needs: tuple[str, ...]
    reason: str | None
    notes: tuple[str, ...]
    counterexample: Refutation | None = field(repr=False)
    outcome: Outcome = field(repr=False)

    @property
    def expression(self) -> sympy.Expr | None:
        """The bound in SymPy, like those of `verify.bounds`."""
        return None if self.bound is None else by_name(as_sympy(self.outcome.result.conclusion.args[1], evaluate=True))


def derive(
    theorems: str | PathLike[str] | Spec | Sequence[Spec],
    *,
    seconds: float = limits.DERIVE_SECONDS,
    search_seconds: float = 3,
    seed: int = 0,
) -> dict[str, Derivation]:
    """Derive each theorem of a TOML file, or of one or more dictionaries with the keys of a [[theorem]] table.

    `seconds` limits each derivation, and `search_seconds` the search for a problem that breaks each premise.
    """
    check_search(seed, seconds)
    with located("search"):
        check_search(seed, search_seconds)
    if not isinstance(theorems, str | PathLike):
        tables = [theorems] if isinstance(theorems, Mapping) else theorems
        document = {"theorem": list(tables) if isinstance(tables, list | tuple) else None}
        return _derivations(document, seconds, search_seconds, seed)
    with located(str(theorems)):
        return _derivations(parse_document(read_text(Path(theorems))), seconds, search_seconds, seed)


def _derivations(document: Spec, seconds: float, search_seconds: float, seed: int) -> dict[str, Derivation]:
    outcomes, results, attacks = dict[str, Outcome](), dict[str, Cited](), dict[str, Attack]()
    # All the algebra comes first, so that bad input is refused before any search.
    for statement in read_statements(document):
        with located(place_of("theorem", statement.name)):
            if missing := [name for name in statement.uses if name in outcomes and name not in results]:
                outcomes[statement.name] = Outcome(
                    statement, reason=f"it uses {quoted(missing[0])}, which has no bound"
                )
                continue
            outcome = outcomes[statement.name] = derived_in_time(statement, results, seconds)
            if outcome.bound is not None:
                results[statement.name] = outcome.result
            if outcome.result.assumptions or (statement.bound and not outcome.bound):
                # A result that was left out also shows which problems were meant.
                asked = Outcome(statement, tuple(results_for(statement, results)))
                opaque = apply("and", *asked.result.assumptions.values()).names - KNOWN.keys()
                valued = _valued(asked, outcomes)
                attacks[statement.name] = Attack(statement, asked.result.requires, valued, opaque, seed, search_seconds)
    found: dict[str, Derivation] = {}
    for name, outcome in outcomes.items():
        broken = [each.name for each in outcome.used if each.name in found and found[each.name].status == "refuted"]
        counterexample = None
        if broken:
            outcome = _refuted(outcome, f"it uses {quoted(broken[0])}, which is refuted")
        elif name in attacks:
            outcome, counterexample = _tested(_with_advice(outcome, attacks[name], results, seconds), attacks[name])
        found[name] = _derivation(outcome, counterexample)
    return found


def _valued(outcome: Outcome, earlier: Mapping[str, Outcome]) -> frozenset[str]:
    """The symbols that some problems lack, and that a theorem's premises and the results behind it need."""
    needed = (_valued(earlier[r.name], earlier) if r.name in earlier else r.implication.names for r in outcome.used)
    return apply("and", *outcome.statement.assumptions.values()).names.union(*needed) & MAY_LACK_A_VALUE


def _derivation(outcome: Outcome, counterexample: Refutation | None) -> Derivation:
    result = outcome.result
    assumed, needs = tuple(result.assumptions), [each.text for each in result.needs]
    status = ("conditional" if assumed else "proved") if outcome.bound else "refuted" if outcome.refuted else "open"
    for trait in sorted(result.requires - {POINTWISE}, key=lambda trait: trait.name):
        words = (trait.lacking or f"{trait.name} learning").removeprefix("it needs ").partition(", ")[0]
        needs += [words] * (words not in needs)
    stated = status, outcome.bound, assumed, tuple(needs), outcome.reason, outcome.notes
    return Derivation(result.name, *stated, counterexample, outcome)


def _refuted(outcome: Outcome, reason: str) -> Outcome:
    return replace(outcome, bound=None, steps=(), reason=reason, refuted=True)


def _with_advice(outcome: Outcome, attack: Attack, earlier: Mapping[str, Cited], seconds: float) -> Outcome:
    """For a stated bound that was not proved: the shipped results that would prove it."""
    statement, deadline = outcome.statement, time.monotonic() + seconds
    if outcome.bound or statement.goal is None:
        return outcome
    names = apply("and", statement.goal, *statement.hypotheses.values()).names | attack.valued
    for route in routes(statement.quantity, names, with_defaults(attack.traits)):
        more, left = tuple(name for name in route if name not in statement.uses), deadline - time.monotonic()
        with suppress(InputError):
            if (
                more
                and left > 0
                and derived_in_time(replace(statement, uses=statement.uses + more), earlier, left).bound
            ):
                advice = f"the bound does not follow from its premises, but does with {with_and(list(more))} in `uses`"
                return replace(outcome, reason=advice, refuted=False)
    return outcome


def _tested(outcome: Outcome, attack: Attack) -> tuple[Outcome, Refutation | None]:
    """Each premise, and then the bound."""
    statement, notes, untested = outcome.statement, list(outcome.notes), []
    targets = [("premise", part) for premise in statement.assumptions.values() for part in conjuncts(premise)]
    if bound := outcome.bound or statement.bound:
        targets.append(("bound", statement.at_most(bound)))
    for kind, condition in targets:
        found = attack.on_premise(condition) if kind == "premise" else attack.on_bound(condition)
        if found is None:
            untested += [text(condition)] * (kind == "premise")
        elif found.refuted:
            hint = (
                "" if kind == "bound" or condition.names & set(QUANTITIES) else "; a mere restriction belongs in `when`"
            )
            return _refuted(outcome, f"a solved problem breaks the {kind} {text(condition)}{hint}"), found
        else:
            result = "was not broken in" if found.example else "is untested: it applied to none of"
            notes.append(f"the {kind} {text(condition)} {result} {found.tried:,} experiments")
    if outcome.bound and untested:
        notes.append(f"not tested on solved problems: {'; '.join(untested)}")
    return replace(outcome, notes=tuple(notes)), None
