"""From uniform stability to generalization: the stability is derived, and what follows from it is quoted."""

import sympy

from verify.theory.catalogue import theorem_named
from verify.theory.moves import premise, substituted
from verify.trusted.logic.axioms import LIPSCHITZ
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.facts import Fact
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.logic.symbols import lip, n, sup

THEOREM = "uniform-drop"
SOURCE = "Theorem 12 of Bousquet and Elisseeff, Stability and generalization, JMLR 2, 2002"
beta, M, xi = (sympy.Symbol(name, nonnegative=True) for name in ("beta", "M", "xi"))
# With probability at least 1 − ξ, the risk exceeds the empirical risk by no more than this, for a loss in [0, M].
GAP = as_sympy(parse_formula("2*beta + (4*n*beta + M)*sqrt(log(1/xi)/(2*n))", {s.name: s for s in (beta, n, M, xi)}))


def stability() -> Fact:
    """The bound on β, the most that the loss at any point changes when one row is dropped."""
    return substituted("stability", premise("loss-change", beta <= lip * sup, LIPSCHITZ), theorem_named(THEOREM).fact)
