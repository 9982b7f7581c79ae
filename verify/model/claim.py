"""A user's own inequality."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

import sympy

from verify.model.keys import unknown
from verify.model.own_symbols import read_symbols, with_values
from verify.notation import typeset
from verify.trusted.errors import InputError, located
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.formula import ONE, ZERO, Formula, apply, symbol
from verify.trusted.logic.grammar import parse_condition, parse_formula
from verify.trusted.logic.regions import OVER_REGIONS, names_inside, names_outside
from verify.trusted.logic.symbols import BEST_BOUNDS, OF_A_REGION, OF_CLAIMS, QUANTITIES

FREE = "c"
_FREE_WORD = re.compile(rf"\b{FREE}\b")
_WITH_FREE = {**OF_CLAIMS, FREE: sympy.Symbol(FREE, nonnegative=True)}


@dataclass(frozen=True)
class Claim:
    """`quantity` ≤ `bound` wherever `when` holds. Both are text in the symbols of docs/mathematics.md.

    A SymPy expression, such as one of `bounds`, is turned into that text. For `refute`, the bound may hold a free
    constant `c` ≥ 0, as a factor of some of its terms, and the claim may have `symbols` of its own, each with a
    condition, as in {"k": "k >= 1"}. It is then about all their values.

    >>> Claim("mine", "sup", "lip * kappa**2 * tv / (4 * lam_max)", when="delta == 0").name
    'mine'
    """

    name: str
    quantity: str
    bound: str
    when: str | None = None
    symbols: Any = ()  # kept as pairs, so that a claim can be hashed

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("a claim needs a name")
        if self.quantity not in QUANTITIES:
            raise unknown("quantity", self.quantity, QUANTITIES)
        for key in ("bound", "when"):
            if isinstance(formula := getattr(self, key), sympy.Basic):
                object.__setattr__(self, key, _as_text(formula, key))
        with located("symbols"):
            own = read_symbols(dict(self.symbols) if isinstance(self.symbols, tuple) else self.symbols, OF_A_REGION)
        object.__setattr__(self, "symbols", tuple(own.items()))
        # Parse now, so that a malformed claim is refused before any work is done.
        _ = self.formula, self.hypothesis, self.terms

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # Unpickling a SymPy tree would simplify it.
        return Claim, (self.name, self.quantity, self.bound, self.when, self.symbols)

    @cached_property
    def _own(self) -> dict[str, Formula]:
        return {name: symbol(name) for name, _ in self.symbols}

    @cached_property
    def formula(self) -> Formula:
        with located("bound"):
            names = _WITH_FREE if _FREE_WORD.search(str(self.bound)) else OF_CLAIMS
            return parse_formula(self.bound, names | self._own, OF_A_REGION | self._own)

    @cached_property
    def _conditions(self) -> dict[str, str]:
        """The text of each, by its place in the file."""
        own = {f"symbols: {name}": given for name, given in self.symbols if given}
        return own if self.when is None else own | {"when": self.when}

    @cached_property
    def hypothesis(self) -> Formula:
        """The conjunction of the conditions on its own symbols and of `when`, which may be empty."""
        parts = []
        for place, given in self._conditions.items():
            with located(place):
                parts.append(parse_condition(given, OF_CLAIMS | self._own, OF_A_REGION | self._own))
        return apply("and", *parts)

    @cached_property
    def whole_names(self) -> frozenset[str]:
        """The symbols outside every sum and extreme over regions."""
        return (names_outside(self.formula) | names_outside(self.hypothesis)) - {FREE}

    @property
    def is_regional(self) -> bool:
        """Whether it takes a sum or an extreme over regions, and so speaks of localized SVMs."""
        return bool(names_inside(self.formula) | names_inside(self.hypothesis))

    @property
    def needs_intercept(self) -> bool:
        return not {"spread", "diameter", "intercept_shift"}.isdisjoint({self.quantity, *self.names})

    @property
    def uses_p(self) -> bool:
        operations = {node.op for each in (self.formula, self.hypothesis) for node in each.nodes()}
        return bool({"lp", "p", "delta_p", "mass_p", "norm_over_regions"} & {self.quantity, *self.names, *operations})

    @cached_property
    def expression(self) -> sympy.Expr:
        return as_sympy(self.formula)

    @cached_property
    def condition(self) -> sympy.Basic | None:
        parts = self.hypothesis.args
        return as_sympy(self.hypothesis if parts[1:] else parts[0]) if parts else None

    @property
    def names(self) -> frozenset[str]:
        return self.formula.names | self.hypothesis.names

    @cached_property
    def terms(self) -> tuple[sympy.Expr, sympy.Expr] | None:
        """A and B, if the bound is A + c·B with a free constant c."""
        if FREE not in self.formula.names - self._own.keys():
            return None
        rest, factor = _split(self.formula)
        return as_sympy(rest), as_sympy(factor)

    def at(self, constant: Fraction, sign: str | None = None) -> "Claim":
        """With a value for the free constant, and only where B has this `sign`, such as ">= 0"."""
        when = self.when
        if sign and self.terms:
            condition = f"{typeset.text(self.terms[1])} {sign}"
            when = condition if when is None else f"({when}) and {condition}"
        return replace(self, bound=with_values(self.bound, {FREE: constant}), when=when)

    def given(self, values: Mapping[str, Fraction]) -> "Claim":
        """With values for its own symbols."""
        if not self.symbols:
            return self
        own, parts = {name: values[name] for name in self._own}, list(self._conditions.values())
        when = " and ".join(f"({with_values(each, own)})" for each in parts)
        return Claim(self.name, self.quantity, with_values(self.bound, own), when or None)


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
        # A theorem that holds for any bound on a quantity holds for the quantity itself.
        best = {each.name: OF_CLAIMS[quantity] for quantity, each in BEST_BOUNDS.items()}
        formula = formula.xreplace({each: best.get(each.name, each) for each in formula.free_symbols})
    try:
        return typeset.text(formula.xreplace({each: sympy.Rational(each) for each in formula.atoms(sympy.Float)}))
    except TypeError as error:
        raise InputError(f"{key}: this cannot be written as a claim: {error}") from None
