"""SymPy's bounds as Coq definitions. The theorems of proofs/coq are stated in terms of them."""

import sympy

from verify.notation.typeset import text
from verify.theory.catalogue import theorem_named
from verify.theory.in_coq import PROVED
from verify.trusted.logic.symbols import SYMBOLS, sup_bound

BOUNDS = "coq/Bounds.v"

_OPENING = """(** Written by `verify proofs`: the bounds as SymPy derived them, and the conditions that it found. *)

From Coq Require Import Reals.
Open Scope R_scope.
"""
# Coq reads the very text that `verify constants` prints, but for these words.
_SPELLING = {"**": "^", "abs(": "Rabs(", "max(": "Rmax(", "min(": "Rmin(", ", ": ")(", " and ": " /\\ ", "==": "="}


def bounds_source() -> str:
    definitions = []
    for theorem in map(theorem_named, PROVED):
        name = theorem.id.replace("-", "_")
        if conditions := [each.condition for each in theorem.hypotheses if each.condition is not None]:
            definitions.append(_definition(f"{name}_condition", sympy.And(*conditions)))
        definitions.append(_definition(f"{name}_bound", theorem.bound))
    return "\n".join([_OPENING, *definitions])


def _definition(name: str, body: sympy.Basic) -> str:
    arguments = " ".join(symbol.name for symbol in (*SYMBOLS.values(), sup_bound) if body.has(symbol))
    written = text(body)
    for ours, theirs in _SPELLING.items():
        written = written.replace(ours, theirs)
    return f"Definition {name} ({arguments} : R) :=\n  {written}.\n"
