"""The verdict on each inequality, for one pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType

from verify.trusted.enclosures.enclosure import LeftSides
from verify.trusted.logic.evaluate import enclose, holds
from verify.trusted.logic.symbols import BEST_BOUNDS, QUANTITIES
from verify.trusted.logic.traits import Trait
from verify.trusted.numbers.balls import Indeterminate, precision
from verify.trusted.numbers.interval import Interval, Undefined
from verify.trusted.sealed import Sealed, require
from verify.trusted.verdicts.inequality import ROUGH, Inequality
from verify.trusted.verdicts.verdict import Verdict, decide

Values = Mapping[str, Interval]
# Few digits asked for must not make `tight` cheap.
_LEAST_AGREEMENT = 30
_EXTRA_WRITTEN_DIGITS = 10


@dataclass(frozen=True)
class Check:
    """A verdict, with the enclosures of both sides on which it rests, or the reason that there is none.

    `at_upper` names the symbols that are known only roughly, and that the right side takes at their upper ends.
    """

    inequality: str
    kind: str
    quantity: str
    verdict: Verdict
    lhs: Interval | None = None
    rhs: Interval | None = None
    reason: str | None = None
    at_upper: tuple[str, ...] = ()
    undefined: bool = False

    @property
    def ratio(self) -> Interval | None:
        return None if self.lhs is None or self.rhs is None or self.rhs.lower <= 0 else self.lhs / self.rhs

    def __repr__(self) -> str:
        sides = f", {self.quantity} {self.lhs:.4g} against {self.rhs:.4g}" if self.lhs and self.rhs else ""
        return f"Check({self.inequality}: {self.verdict}{sides}{f'; {self.reason}' if self.reason else ''})"


class Judgement(Sealed):
    """A check of each inequality of the pair's kind. A `Check` alone is plain data, from which no record is written.

    Two sides that share the digits `asked` for are tight. Numbers are written to a few more than the `digits` used.
    """

    enclosure: LeftSides
    inequalities: tuple[Inequality, ...]
    checks: tuple[Check, ...]
    values: Values  # of the symbols, the quantities and any `sup_bound`
    regions: tuple[Values, ...]  # the same for each link of two localized SVMs
    asked: int
    digits: int
    agreeing_digits: int
    written_digits: int

    def __init__(self, inequalities: Sequence[Inequality], enclosure: LeftSides, asked: int, digits: int) -> None:
        require(Inequality, *inequalities)
        require(LeftSides, enclosure)
        # The theorems among the inequalities give each link its `sup_bound`.
        links = (Judgement(bounds_on_sup(inequalities), link, asked, digits).values for link in enclosure.links)
        regions = (MappingProxyType({**own, **masses}) for own, masses in zip(links, enclosure.masses, strict=True))
        self._seal(enclosure=enclosure, regions=tuple(regions))
        self._seal(digits=digits, agreeing_digits=max(asked, _LEAST_AGREEMENT))
        self._seal(inequalities=tuple(inequalities), asked=asked, written_digits=digits + _EXTRA_WRITTEN_DIGITS)
        listed = [each for each in inequalities if is_for(each.requires, enclosure.pair.traits)]
        checks, values = {}, {**enclosure.symbols, **enclosure.quantities}
        with precision(enclosure.bits):
            for inequality in sorted(listed, key=lambda each: QUANTITIES.index(each.quantity)):
                checks[inequality] = check = self._check(inequality, values)
                if check.kind == "theorem" and check.quantity in BEST_BOUNDS and check.rhs is not None:
                    bound = check.rhs.hull(Interval.point(0)) if check.at_upper else check.rhs
                    name = BEST_BOUNDS[check.quantity].name
                    values[name] = values.get(name, bound).minimum(bound)
        self._seal(checks=tuple(checks[each] for each in listed), values=MappingProxyType(values))

    def _unmet_in_regions(self, names: frozenset[str]) -> list[str]:
        if names and not self.regions:
            return ["it needs regions"]
        links = zip(self.enclosure.links, self.regions, strict=True)
        return [_lacking(link)[name] for link, values in links for name in sorted(names - values.keys())]

    def _check(self, inequality: Inequality, values: Values) -> Check:
        check = Check(inequality.id, inequality.kind, inequality.quantity, Verdict.UNDECIDED)
        quantities, regions, lacking = self.enclosure.quantities, self.regions, _lacking(self.enclosure)
        unmet = sorted(str(trait.lacking) for trait in inequality.requires - self.enclosure.pair.traits)
        unmet += self._unmet_in_regions(inequality.regional_names)
        unmet += [lacking[name] for name in sorted(inequality.names - values.keys())]
        if unmet:
            return replace(check, verdict=Verdict.NOT_APPLICABLE, reason=unmet[0])
        try:
            truths = [(holds(condition, values, regions), wording) for condition, wording in inequality.conditions]
            for truth, wording in truths:
                if truth is False:
                    return replace(check, verdict=Verdict.NOT_APPLICABLE, reason=f"it needs {wording}")
            if inequality.quantity not in quantities:
                return replace(check, verdict=Verdict.NOT_APPLICABLE, reason=lacking[inequality.quantity])
            for truth, wording in truths:
                if truth is None:
                    return replace(check, reason=f"the enclosures cannot tell whether {wording}")
            rough = tuple(n for n in ROUGH if _is_rough(n, regions or [values]) and inequality.may_take_upper_end(n))
            raised, *in_regions = (at_upper_ends(each, rough) for each in (values, *regions))
            sides = quantities[inequality.quantity], enclose(inequality.bound, raised, in_regions)
        except Undefined as error:
            return replace(check, reason=f"the formula is undefined here: {error}", undefined=True)
        except Indeterminate as error:
            return replace(check, reason=f"the formula could not be enclosed here: {error}")
        # Deciding on the decimals that are written out lets anyone repeat the comparison.
        lhs, rhs = (Interval.read(side.decimals(self.written_digits)) for side in sides)
        return replace(check, verdict=decide(lhs, rhs, self.agreeing_digits), lhs=lhs, rhs=rhs, at_upper=rough)


def bounds_on_sup(inequalities: Sequence[Inequality]) -> list[Inequality]:
    """Those that serve in a region, where no rows are paired."""
    theorems = (each for each in inequalities if (each.kind, each.quantity) == ("theorem", "sup"))
    return [each for each in theorems if not each.uses_pairing]


def _lacking(enclosure: LeftSides) -> dict[str, str]:
    return {**{s.name: f"no bound on {q} could be enclosed" for q, s in BEST_BOUNDS.items()}, **enclosure.lacking}


def is_for(requires: frozenset[Trait], traits: frozenset[Trait]) -> bool:
    """An inequality for another kind of problem gets no verdict at all."""
    return all(trait.lacking for trait in requires - traits)


def _is_rough(name: str, places: Sequence[Values]) -> bool:
    return any(each[name].width > each[name].upper * Fraction(1, 10**15) for each in places if name in each)


def at_upper_ends(values: Mapping[str, Interval], names: Sequence[str]) -> dict[str, Interval]:
    return {name: Interval.point(value.upper) if name in names else value for name, value in values.items()}
