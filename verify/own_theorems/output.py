"""Own theorems as text, JSON, LaTeX and SMT-LIB. Each form lists what was assumed."""

from collections.abc import Iterator, Sequence
from typing import Any

from verify.files import json_bytes
from verify.notation.typeset import text
from verify.own_theorems.results import Derivation
from verify.own_theorems.tex import theorems_tex
from verify.refutation.example import replay_suite
from verify.trusted.errors import printable
from verify.trusted.logic.convert import as_formula

FIXED = ("theorems.json", "theorems.tex", "counterexample.toml")
PATTERNS = (*FIXED, "smt/*.smt2")


def summary(found: Derivation) -> str:
    statement = found.outcome.statement
    outcome = found.reason if found.bound is None else f"{statement.quantity} <= {found.bound}"
    lines = [f"{found.name}: {found.status}: {outcome}"]
    if found.bound is not None:
        lines += [f"  when {each}" for each in statement.hypotheses]
        lines += [f"  needs {each}" for each in found.needs]
        lines += [f"  assumed {each}" for each in found.assumed]
    return "\n".join(printable(line) for line in (*lines, *(f"  {note}" for note in found.notes)))


def files(derivations: Sequence[Derivation]) -> dict[str, bytes]:
    entries = [_entry(number, found) for number, found in enumerate(derivations, 1)]
    texts = {FIXED[1]: theorems_tex([found.outcome for found in derivations if found.bound is not None])}
    if broken := [each.counterexample.example for each in derivations if each.counterexample]:
        texts[FIXED[2]] = replay_suite(list(filter(None, broken)))
    for number, found in enumerate(derivations, 1):
        texts |= dict(_scripts(number, found))
    contents = {name: content.encode() for name, content in texts.items()}
    return {FIXED[0]: json_bytes({"format": 1, "theorems": entries}), **contents}


def _script_name(theorem: int, step: int) -> str:
    return f"smt/{theorem}-{step}.smt2"


def _scripts(number: int, found: Derivation) -> Iterator[tuple[str, str]]:
    heading = "".join(f"; assumed: {printable(each)}\n" for each in found.assumed)
    for i, step in enumerate(found.outcome.steps, 1):
        if step.smtlib:
            yield _script_name(number, i), heading + step.smtlib


def _entry(number: int, found: Derivation) -> dict[str, Any]:
    statement, outcome = found.outcome.statement, found.outcome
    labels = {step: f"{i}-{step.name}" for i, step in enumerate(outcome.steps, 1)}
    steps = [
        {"name": labels[step], "statement": text(as_formula(step.statement))}
        | ({"from": [labels[used] for used in step.uses], "smt": _script_name(number, i)} if step.smtlib else {})
        for i, step in enumerate(outcome.steps, 1)
    ]
    example = found.counterexample.example if found.counterexample else None
    return {
        "name": found.name,
        "bound": found.bound,
        "status": found.status,
        "quantity": statement.quantity,
        "when": list(statement.hypotheses),
        "needs": list(found.needs),
        "assumed": list(found.assumed),
        "uses": [each.name for each in outcome.used],
        "reason": found.reason,
        "notes": list(found.notes),
        "counterexample": example and {"first": example.first.spec(), "second": example.second.spec()},
        "steps": steps,
    }
