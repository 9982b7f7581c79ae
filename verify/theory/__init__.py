"""The symbolic half: SymPy proposes each bound and each constant of a loss, and z3 checks it."""

from verify.model.loss_constants import LossConstants, loss_constants
from verify.theory.catalogue import form_constants, parts, theorems
from verify.theory.derivation import Step, Theorem
from verify.theory.typeset import QUANTITY_LATEX, display, latex, text

__all__ = [
    "QUANTITY_LATEX",
    "LossConstants",
    "Step",
    "Theorem",
    "display",
    "form_constants",
    "latex",
    "loss_constants",
    "parts",
    "text",
    "theorems",
]
