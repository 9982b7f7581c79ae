"""Every theorem's fact as a Coq statement. proofs/coq defines its words in Vocabulary.v, and proves it."""

from collections.abc import Sequence

import sympy

from verify.notation.typeset import text
from verify.theory.catalogue import theorems
from verify.theory.derivation import Theorem
from verify.trusted.logic.regions import OVER_REGIONS

STATEMENTS = "coq/Statements.v"

_OPENING = """(** Written by `verify proofs` from the facts that the program uses. Vocabulary.v defines the words. *)

From Stability Require Export Vocabulary.
"""
# Coq reads the very text that `verify constants` prints, but for these words.
_SPELLING = {"**": "^", "abs(": "Rabs(", "max(": "Rmax(", "min(": "Rmin(", ", ": ")(", " and ": " /\\ ", "==": "="}


def statements_source() -> str:
    claims = {each.id.replace("-", "_"): _claim(each) for each in theorems()}
    claims["shipped"] = "[\n  " + ";\n  ".join(claims) + "]"
    return "\n".join([_OPENING, *(f"Definition {name} := {claim}.\n" for name, claim in claims.items())])


def _claim(theorem: Theorem) -> str:
    traits = " /\\ ".join(sorted(f"{trait.name.replace(' ', '_')} c" for trait in theorem.fact.requires))
    kind, given = "", _given(theorem.bound, theorem.conditions)
    if (over := theorem.bound.func.__name__) in OVER_REGIONS:
        term = _given(theorem.bound.args[0], theorem.conditions)
        kind, given = "regional_", f"{over} c (fun c bound =>\n  {term}) bound"
    return f"Claim {kind}{theorem.quantity}_at_most (fun c bound =>\n  {traits} /\\\n  {given})"


def _given(bound: sympy.Expr, conditions: Sequence[sympy.Basic]) -> str:
    names = sorted(map(str, sympy.Tuple(bound, *conditions).free_symbols))
    formulas = " /\\\n  ".join([*map(text, conditions), f"bound = {text(bound)}"])
    for ours, theirs in _SPELLING.items():
        formulas = formulas.replace(ours, theirs)
    meanings = " /\\ ".join(f"is_{name} c {name}" for name in names)
    return f"exists {' '.join(names)},\n  {meanings} /\\\n  {formulas}"
