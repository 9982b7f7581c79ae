"""What can be judged: a fact, or a claim as it was typed."""

from functools import cached_property

from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.facts import Fact
from verify.trusted.logic.formula import Formula, apply
from verify.trusted.logic.grammar import parse_condition, parse_formula
from verify.trusted.logic.growth import grows
from verify.trusted.logic.regions import names_inside, names_outside
from verify.trusted.logic.symbols import MOVES, OF_A_REGION, OF_CLAIMS, QUANTITIES
from verify.trusted.logic.traits import Trait
from verify.trusted.sealed import Sealed, require

# Those that may be known only from above.
ROUGH = ("delta", "tv", "diameter", "unpaired", "intercept_shift", "spread_bound", "sup_bound")


class Inequality(Sealed):
    """quantity ≤ bound, for pairs with the traits that it `requires`, wherever the conditions hold."""

    id: str
    kind: str  # "theorem", "quoted" or "claim"
    quantity: str
    bound: Formula
    conditions: tuple[tuple[Formula, str], ...]  # each with its wording
    requires: frozenset[Trait]
    typed: tuple[str | None, ...] = ()  # the text of the bound and of the condition, if it came as text

    @cached_property
    def names(self) -> frozenset[str]:
        """Of the symbols that it takes of the pair as a whole."""
        return names_outside(self._formulas)

    @cached_property
    def regional_names(self) -> frozenset[str]:
        return names_inside(self._formulas)

    @property
    def uses_pairing(self) -> bool:
        return not self.names.isdisjoint(map(str, MOVES))

    @property
    def _formulas(self) -> Formula:
        return apply("and", self.bound, *(condition for condition, _ in self.conditions))

    def may_take_upper_end(self, name: str) -> bool:
        """Only if that is proved to weaken it. A user's claim is about the true distances, so it never may."""
        if self.kind == "claim" or name not in self.bound.names:
            return False
        # The rough symbols move one after another, so no condition on them can be counted on.
        given = tuple(c for c, _ in self.conditions if c.names.isdisjoint(ROUGH))
        return grows(self.bound, name, given)


class Proved(Inequality):
    def __init__(self, name: str, fact: Fact) -> None:
        require(Fact, fact)
        statement = as_formula(fact.statement)
        if fact.smtlib is None or statement.op != "<=" or statement.args[0].name not in QUANTITIES:
            raise ValueError(f"{name}: no proof bounds a quantity here")
        conditions = tuple((as_formula(h.condition), h.text) for h in fact.hypotheses if h.condition is not None)
        self._seal(id=name, kind="theorem", quantity=statement.args[0].name, bound=statement.args[1])
        self._seal(conditions=conditions, requires=fact.requires)


class Claimed(Inequality):
    """A bound that is quoted from the literature says what it `requires`, and has a `wording` for its condition."""

    def __init__(
        self,
        name: str,
        quantity: str,
        bound: str,
        when: str | None = None,
        requires: frozenset[Trait] | None = None,
        wording: str | None = None,
    ) -> None:
        if quantity not in QUANTITIES:
            raise ValueError(f"{name}: there is no quantity {quantity}")
        conditions = () if when is None else ((parse_condition(when, OF_CLAIMS, OF_A_REGION), wording or when),)
        self._seal(id=name, kind="claim" if requires is None else "quoted", quantity=quantity, typed=(bound, when))
        self._seal(bound=parse_formula(bound, OF_CLAIMS, OF_A_REGION), conditions=conditions)
        self._seal(requires=requires or frozenset())
