"""Own theorems as theorem environments, each with its setting and a proof. They need amsmath and amssymb."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from verify.notation import macros
from verify.notation.meanings import MEANINGS
from verify.notation.typeset import latex, text
from verify.notation.words import with_and
from verify.report.escape import escape
from verify.theory.library import GROWTH, with_defaults
from verify.theory.own import KNOWN, Outcome
from verify.theory.relations import OF_TRAITS, RELATIONS
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.formula import Formula, apply, conjuncts
from verify.trusted.logic.traits import NO_INTERCEPT, PAIRWISE

_AS_USUAL = {"delta == 0": "K_1 = K_2", "tv == 0": "P_1 = P_2"}
_SOURCES = {
    "jensen": "Jensen's inequality",
    "reproducing": "the reproducing property",
    "size": "the representer theorem and the reproducing property",
    GROWTH: "the representer theorem, each minimizer stays where the slope of the loss is bounded, so we may take",
}


def theorems_tex(outcomes: Sequence[Outcome]) -> str:
    names = [each.statement.name for each in outcomes]
    labels = {name: name if re.fullmatch(r"[\w.-]+", name, re.ASCII) else f"own:{i}" for i, name in enumerate(names, 1)}
    meanings = dict(MEANINGS)
    body = "".join(macros.in_text(line) + "\n" for each in outcomes for line in _theorem(each, labels, meanings))
    opening = "% Written by `verify derive`. It needs amsmath and amssymb.\n\\verifyenvironments\n"
    return macros.with_defaults(f"{opening}\\begingroup\\emergencystretch=4em\\relax\n{body}\\endgroup\n")


def _listed(formulas: Iterable[Formula], more: Iterable[str] = ()) -> str:
    written = [_AS_USUAL.get(text(part)) or latex(part) for each in formulas for part in conjuncts(each)]
    return with_and([f"${each}$" for each in (*written, *more) if each])


def _explained(formulas: Iterable[Formula], meanings: dict[str, str]) -> Iterator[str]:
    """A symbol is explained once, and then leaves `meanings`."""
    shown = [part for each in formulas for part in conjuncts(each) if text(part) not in _AS_USUAL]
    if new := [meanings.pop(name) for name in list(meanings) if name in apply("and", *shown).names]:
        yield f"Here {'; '.join(new)}."


def _theorem(outcome: Outcome, labels: Mapping[str, str], meanings: dict[str, str]) -> Iterator[str]:
    result, loss = outcome.result, outcome.statement.loss
    conditions = [
        each for typed, each in outcome.statement.hypotheses.items() if not loss or typed not in loss.constants
    ]
    stated = [result.conclusion, *conditions, *result.assumptions.values()]
    yield rf"\begin{{\verifytheorem}}\label{{verify:{labels[result.name]}}}"
    if outcome.used or apply("and", *stated).names & KNOWN.keys():
        which = (
            rf"the \texttt{{{escape(loss.written)}}} loss"
            if loss
            else "a convex loss with the Lipschitz constant $|L|_1$"
        )
        risk = r"the pairwise risk under $P_j$" if PAIRWISE in result.requires else r"$\mathrm{E}_{P_j}L(Y,f(X))$"
        intercept = "no" if NO_INTERCEPT in with_defaults(result.requires) else "a free"
        yield rf"Let $L$ be {which}. For $j=1,2$, let $f_j$ minimize {risk} plus $\lambda_j\|f\|^2$"
        yield f"over the reproducing kernel Hilbert space of a bounded kernel $K_j$, with {intercept} intercept."
    if given := _listed(conditions, (need.latex for need in result.needs)):
        yield f"Suppose that {given}."
    if result.assumptions:
        yield f"Assume, without proof here, that {_listed(result.assumptions.values())}."
    yield rf"Then \[ {latex(result.conclusion)}. \]"
    yield from _explained(stated, meanings)
    yield r"\end{\verifytheorem}" + "\n" + r"\begin{\verifyproof}"
    yield from _proof(outcome, labels, meanings)
    yield r"\end{\verifyproof}"


def _proof(outcome: Outcome, labels: Mapping[str, str], meanings: dict[str, str]) -> Iterator[str]:
    for used in outcome.used:
        source = _SOURCES.get(used.name) or rf"Theorem~\verifyref{{{labels.get(used.name, used.name)}}}"
        yield rf"By {source}{',' * (used.name != GROWTH)} \[ {latex(used.conclusion)}. \]"
        yield from _explained([used.conclusion], meanings)
    *before, last = [(step.name, as_formula(step.statement)) for step in outcome.steps]
    loss = outcome.statement.loss
    relations = {each.name for each in (*RELATIONS, *OF_TRAITS.values())}
    known = [statement for name, statement in before if name in relations and statement.op in ("<=", ">=")]
    known += [outcome.statement.hypotheses[each] for each in (loss.constants if loss else ())]
    if known:
        yield f"We also know that {_listed(known)}."
    gone = apply("and", *(statement for _, statement in before)).names - last[1].names
    named = with_and([f"${latex(symbol)}$" for name, symbol in outcome.statement.names.items() if name in gone])
    yield f"With the hypotheses, eliminating {named} gives the bound." if named else "The hypotheses give the bound."
    yield "The solver z3 has checked this algebra for all real values of the symbols."
