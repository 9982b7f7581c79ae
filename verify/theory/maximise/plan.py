"""From premises to a checked bound: what is tried, and how z3 is asked."""

import random
from collections.abc import Sequence
from contextlib import suppress

import sympy

from verify.notation.typeset import text
from verify.theory.maximise.move import maximum, symbols_of
from verify.theory.maximise.signs import with_roots_merged
from verify.trusted.errors import InputError
from verify.trusted.logic.convert import as_formula, as_sympy
from verify.trusted.logic.facts import Fact, Premise, assume, deduce
from verify.trusted.logic.formula import Formula, apply, symbol
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.logic.smt import Undecided, Unproved, patience

TERM_BY_TERM = "term-by-term"
_SHUFFLES = 6
_SECONDS = 4


def bounded(steps: Sequence[Fact], unknown: sympy.Symbol, keep: frozenset[str]) -> Fact:
    """The step that bounds `unknown` in the symbols that are kept."""
    proposal = maximum(unknown, keep, [step.statement for step in steps])
    try:
        return _as_printed("largest", unknown, proposal, steps)
    except Unproved:
        for step in steps:
            with suppress(Unproved):
                if found := _term_by_term(step, steps, as_formula(unknown), keep):
                    return found
        raise


def _as_printed(name: str, unknown: sympy.Symbol, proposal: sympy.Expr, steps: Sequence[Fact]) -> Fact:
    """What z3 checks is what the user will read. The second printing settles the order of the terms."""
    bound = with_roots_merged(as_formula(proposal))
    try:
        for _ in range(2):
            bound = parse_formula(text(bound), symbols_of([bound]))
    except InputError:
        raise Undecided(f"the bound on {unknown} is too long to be written as a claim") from None
    return concluded(name, apply("<=", as_formula(unknown), bound), steps)


def _term_by_term(step: Fact, steps: Sequence[Fact], unknown: Formula, keep: frozenset[str]) -> Fact | None:
    """If `step` bounds the unknown by a sum. The terms need not all be largest at once, so this may give too much."""
    whole = as_formula(step.statement)
    if whole.op != "<=" or whole.args[0] != unknown or whole.args[1].op != "+" or unknown.name in whole.args[1].names:
        return None
    others = [each for each in steps if unknown.name not in as_formula(each.statement).names]
    # No name of the user's begins with an underscore, so these equations are definitions.
    terms = {symbol(f"_{unknown.name}_{i}"): term for i, term in enumerate((whole.args[1] + 0).args, 1)}
    named = {name: assume(Premise("definition", apply("==", name, term))) for name, term in terms.items()}
    standing = [each for each in others if as_formula(each.statement).names <= keep]
    lemmas = [
        bounded([*_tied(terms[name].names - keep, others, keep), *standing, each], as_sympy(name), keep)
        for name, each in named.items()
    ]
    split = concluded("terms", apply("<=", unknown, apply("+", *terms)), [step, *named.values(), *others])
    total = sympy.Add(*(as_sympy(lemma.statement.args[1], evaluate=True) for lemma in lemmas))
    return _as_printed(TERM_BY_TERM, as_sympy(unknown), total, [split, *lemmas, *standing])


def _tied(unknowns: frozenset[str], steps: Sequence[Fact], keep: frozenset[str]) -> list[Fact]:
    """Those that are tied to these unknowns by a chain of unknowns."""
    held = {step: as_formula(step.statement).names - keep for step in steps}
    for _ in steps:
        unknowns = unknowns.union(*(names for names in held.values() if names & unknowns))
    return [step for step in steps if held[step] & unknowns]


def concluded(name: str, statement: sympy.Basic, steps: Sequence[Fact], persist: bool = True) -> Fact:
    """Where z3 cannot decide it at once, it is asked again with the premises in other orders."""
    shuffled = (random.Random(seed).sample(steps, len(steps)) for seed in range(_SHUFFLES))
    for uses in (steps, steps[::-1], *shuffled) if persist else [steps]:
        with suppress(Undecided), patience(_SECONDS):
            return deduce(statement, uses, name)
    raise Undecided(f"z3 could not decide whether {text(statement)}")
