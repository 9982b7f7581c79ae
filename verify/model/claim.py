"""A user's own inequality."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod

import sympy

from verify.model.keys import unknown
from verify.model.own_symbols import with_values
from verify.notation import typeset
from verify.trusted.errors import InputError, located
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.formula import ONE, ZERO, Formula
from verify.trusted.logic.grammar import parse_condition, parse_formula
from verify.trusted.logic.regions import OVER_REGIONS, names_inside, names_outside
from verify.trusted.logic.symbols import OF_A_REGION, OF_CLAIMS, QUANTITIES, sup_bound

FREE = "c"
_FREE_WORD = re.compile(rf"\b{FREE}\b")
_WITH_FREE = {**OF_CLAIMS, FREE: sympy.Symbol(FREE, nonnegative=True)}


@dataclass(frozen=True)
class Claim:
    """`quantity` ≤ `bound` wherever `when` holds. Both are text in the symbols of docs/mathematics.md.

    A SymPy expression, such as one of `bounds`, is turned into that text. For `refute`, the bound may hold a free
    constant `c` ≥ 0, as a factor of some of its terms.

    >>> Claim("mine", "sup", "lip * kappa**2 * tv / (4 * lam_max)", when="delta == 0").name
    'mine'
    """

    name: str
    quantity: str
    bound: str
    when: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("a claim needs a name")
        if self.quantity not in QUANTITIES:
            raise unknown("quantity", self.quantity, QUANTITIES)
        for key in ("bound", "when"):
            if isinstance(formula := getattr(self, key), sympy.Basic):
                object.__setattr__(self, key, _as_text(formula, key))
        # Parse now, so that a malformed claim is refused before any work is done.
        _ = self._bound, self._when, self.terms

    def __reduce__(self) -> tuple[type, tuple[str | None, ...]]:
        # Unpickling a SymPy tree would simplify it.
        return Claim, (self.name, self.quantity, self.bound, self.when)

    @cached_property
    def _bound(self) -> Formula:
        with located("bound"):
            names = _WITH_FREE if _FREE_WORD.search(str(self.bound)) else OF_CLAIMS
            return parse_formula(self.bound, names, OF_A_REGION)

    @cached_property
    def _when(self) -> Formula | None:
        with located("when"):
            return None if self.when is None else parse_condition(self.when, OF_CLAIMS, OF_A_REGION)

    @cached_property
    def whole_names(self) -> frozenset[str]:
        """The symbols outside every sum and extreme over regions."""
        return frozenset().union(*(names_outside(each) for each in (self._bound, self._when) if each is not None)) - {
            FREE
        }

    @property
    def is_regional(self) -> bool:
        """Whether it takes a sum or an extreme over regions, and so speaks of localized SVMs."""
        return any(names_inside(formula) for formula in (self._bound, self._when) if formula is not None)

    @cached_property
    def expression(self) -> sympy.Expr:
        return as_sympy(self._bound)

    @cached_property
    def condition(self) -> sympy.Basic | None:
        return None if self._when is None else as_sympy(self._when)

    @property
    def names(self) -> frozenset[str]:
        return self._bound.names | (self._when.names if self._when else frozenset())

    @cached_property
    def terms(self) -> tuple[sympy.Expr, sympy.Expr] | None:
        """A and B, if the bound is A + c·B with a free constant c."""
        if FREE not in self._bound.names:
            return None
        rest, factor = _split(self._bound)
        return as_sympy(rest), as_sympy(factor)

    def at(self, constant: Fraction, sign: str | None = None) -> "Claim":
        """With a value for the free constant, and only where B has this `sign`, such as ">= 0"."""
        when = self.when
        if sign and self.terms:
            condition = f"{typeset.text(self.terms[1])} {sign}"
            when = condition if self._when is None else f"({when}) and {condition}"
        return Claim(self.name, self.quantity, with_values(self.bound, {FREE: constant}), when)


def _split(bound: Formula) -> tuple[Formula, Formula]:
    holding = [part for part in bound.args if FREE in part.names]
    if not holding:
        return (ZERO, ONE) if bound.name == FREE else (bound, ZERO)
    if bound.op == "+":
        rests, factors = zip(*map(_split, bound.args), strict=True)
        return sum(rests, ZERO), sum(factors, ZERO)
    if bound.op != "*" or holding[1:]:
        raise InputError(f"bound: the free constant {FREE} must be a factor of a term, as in 1 + {FREE}*tv")
    others = prod((part for part in bound.args if FREE not in part.names), start=ONE)
    rest, factor = _split(holding[0])
    return rest * others, factor * others


def _as_text(formula: sympy.Basic, key: str) -> str:
    if not formula.has(*OVER_REGIONS.values()):
        # The theorems on the risk hold for any bound on sup, and so for sup itself.
        formula = formula.xreplace({s: OF_CLAIMS["sup"] for s in formula.free_symbols if s.name == sup_bound.name})
    try:
        return typeset.text(formula.xreplace({each: sympy.Rational(each) for each in formula.atoms(sympy.Float)}))
    except TypeError as error:
        raise InputError(f"{key}: this cannot be written as a claim: {error}") from None
