"""One file for each thing that z3 proved: a comment, and then the very text that z3 read."""

from collections.abc import Iterator

from verify.notation.typeset import text
from verify.proofs.chapters import labels
from verify.proofs.sharpness import studies
from verify.theory.generalization import stability
from verify.theory.published import QUOTED
from verify.trusted.logic.facts import Fact


def step_file(step: Fact) -> str:
    label = labels()[step]
    return f"smt/{label.theorem.id}/{label.step:02}-{step.name}.smt2"


def commented(script: str, *remarks: str) -> str:
    closing = "The last assertion denies the conclusion, so the expected answer is unsat."
    return "".join(f"; {line}\n" for line in (*remarks, closing)) + script


def files() -> Iterator[tuple[str, str]]:
    for step, label in labels().items():
        if step.smtlib is not None:
            given = [f"From ({labels()[used]}): {text(used.statement)}" for used in step.uses]
            title = f"Step ({label}) of {label.theorem.id}: {text(step.statement)}"
            yield step_file(step), commented(step.smtlib, title, *given)
    for study in studies():
        title = f"Each piece, sign and maximum chosen in the case {study.case.name} is right for all its parameters."
        yield f"smt/sharpness/{study.case.name}.smt2", commented(study.smtlib, title)
    for quoted in QUOTED:
        for change, script in quoted.comparisons().items():
            title = f"{quoted.factor} times the term in {change} of {quoted.rival} is at most the quoted one."
            yield f"smt/{quoted.claim.name}/{change}.smt2", commented(script, title)
    step = stability()
    yield "smt/generalization/stability.smt2", commented(str(step.smtlib), f"Uniform stability: {text(step.statement)}")
