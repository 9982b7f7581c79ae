"""The inequalities that an experiment is checked against: theorems, quoted bounds and the user's claims."""

from collections.abc import Container, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from verify.model.claim import Claim
from verify.notation import typeset
from verify.theory.catalogue import constants_of, parts, theorem_named, theorems
from verify.theory.constants import hypothesis_entry, spelled
from verify.theory.derivation import Theorem
from verify.theory.published import CITATION, QUOTED, gaussian_table
from verify.theory.settings import INTERCEPT, PAIRWISE, TRANSPORT
from verify.trusted.enclosures.difference import size_of
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import InputError, quoted
from verify.trusted.logic import traits
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.traits import Trait
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.interval import Interval
from verify.trusted.verdicts.inequality import Claimed, Inequality, Proved
from verify.trusted.verdicts.judge import Check, Judgement, at_upper_ends, is_for
from verify.trusted.verdicts.record import SHORT_DIGITS


@cache
def _proved(name: str) -> Inequality:
    return Proved(name, theorem_named(name).fact)


def inequalities_with(claims: Sequence[Claim], pair: Pair | None = None) -> list[Inequality]:
    """The judge leaves out those of another kind than its pair's. Given that `pair`, they are not even derived."""
    having = None if pair is None else pair.traits | pair.first.traits
    needs = {each.id: each.setting.requires for each in theorems()}
    kept = [name for name in needs if having is None or is_for(needs[name], having)]
    published = (claimed(each.claim, needs[each.rival], each.case) for each in QUOTED if each.rival in kept)
    return [*map(_proved, kept), *published, *map(claimed, claims)]


@lru_cache(maxsize=256)
def claimed(claim: Claim, requires: frozenset[Trait] | None = None, wording: str | None = None) -> Inequality:
    return Claimed(claim.name, claim.quantity, claim.bound, claim.when, requires, wording)


def least_bound(judgement: Judgement, quantity: str) -> Check | None:
    """Of the theorems that agree to a few digits, the first."""
    checks = [c for c in judgement.checks if c.kind == "theorem" and c.quantity == quantity and c.rhs is not None]
    return min(checks, key=lambda c: Decimal(c.rhs.decimals(SHORT_DIGITS)[1]) if c.rhs else 0, default=None)


def best_bound(judgement: Judgement) -> dict[str, Any] | None:
    """The least of the theorems' bounds on `sup`, in its parts. With an intercept, those of the spread count too."""
    best, enclosure = least_bound(judgement, "sup"), judgement.enclosure
    if best is None or best.rhs is None or not isinstance(enclosure, Enclosure):
        return None
    shares = dict.fromkeys(("P", "lambda", "K"), Interval.point(0))
    with precision(enclosure.bits):
        for check in filter(None, (best, least_bound(judgement, "spread"))):
            values, summands = at_upper_ends(enclosure.symbols, check.at_upper), parts(theorem_named(check.inequality))
            shares = {change: share + enclose(summands[change], values) for change, share in shares.items()}
        return {
            "inequality": best.inequality,
            "rhs": best.rhs.decimals(SHORT_DIGITS),
            "parts": {change: share.decimals(SHORT_DIGITS) for change, share in shares.items()},
            "vacuous": best.rhs.lower > sum(size_of(certificate).upper for certificate in enclosure.certificates),
        }


def check_claim_names(claims: Sequence[Claim], free_constants: bool = False) -> None:
    taken = {each.id for each in theorems()} | {each.claim.name for each in QUOTED}
    for claim in claims:
        if not isinstance(claim, Claim):
            raise InputError(f"claims: expected a Claim, not {quoted(claim)}")
        if claim.name in taken:
            raise InputError(f"claim {quoted(claim.name)}: another inequality has that name")
        if claim.terms and not free_constants:
            raise InputError(f"claim {quoted(claim.name)}: only `refute` takes a free constant, so give c a value")
        if claim.symbols and not free_constants:
            raise InputError(f"claim {quoted(claim.name)}: only `refute` takes `symbols`, so write their values out")
        taken.add(claim.name)


def describe(claims: Sequence[Claim], ids: Container[str] | None = None) -> list[dict[str, Any]]:
    """Every inequality as results.json states it, or the claims and the shipped ones among `ids`."""
    derived = [
        {
            **_statement(theorem.id, "theorem", theorem.quantity, theorem.bound),
            "pairwise": theorem.setting == PAIRWISE,
            "source": f"Derived here: {theorem.counterpart}",
            "hypotheses": [*_on_the_intercept(theorem), *map(hypothesis_entry, theorem.hypotheses)],
            "constants": {name: spelled(value) for name, value in constants_of(theorem.bound).items()},
            "axioms": [axiom.name for axiom in theorem.fact.axioms],
            **_abbreviated(*theorem.abbreviated),
        }
        for theorem in theorems()
        if ids is None or theorem.id in ids
    ]
    published = [_described_claim(each.claim, "quoted", each.source) for each in QUOTED]
    published = [entry for entry in published if ids is None or entry["id"] in ids]
    return [*derived, *published, *(_described_claim(claim, "claim", "The user's claim") for claim in claims)]


def describe_published() -> dict[str, Any]:
    table = [
        {"ratio": ratio, "delta": delta.decimals(SHORT_DIGITS), "term": term.decimals(SHORT_DIGITS)}
        for ratio, (delta, term) in gaussian_table().items()
    ]
    return {"citation": CITATION, "table": table}


def _on_the_intercept(theorem: Theorem) -> list[dict[str, str]]:
    """Only in the settings that leave it open. Stored results hold the statements of the others."""
    stated = {traits.INTERCEPT: "a free intercept", traits.NO_INTERCEPT: "no free intercept"}
    required = theorem.fact.requires if theorem.setting in (INTERCEPT, TRANSPORT) else ()
    return [{"text": text, "latex": rf"\text{{{text}}}"} for trait, text in stated.items() if trait in required]


def _abbreviated(bound: Any, definitions: dict[Any, Any]) -> dict[str, Any]:
    if not definitions:
        return {}
    named = constants_of(bound) | {name.name: meaning for name, meaning in definitions.items()}
    return {"abbreviated": {"bound": spelled(bound), "constants": {name: spelled(v) for name, v in named.items()}}}


def _statement(name: str, kind: str, quantity: str, bound: Any) -> dict[str, Any]:
    left = typeset.QUANTITY_LATEX[quantity]
    return {"id": name, "kind": kind, "quantity": quantity, "quantity_latex": left, "bound": spelled(bound)}


def _described_claim(claim: Claim, kind: str, source: str) -> dict[str, Any]:
    statement = _statement(claim.name, kind, claim.quantity, claim.expression)
    statement["bound"]["text"] = claim.bound
    hypotheses = [] if claim.when is None else [{"text": claim.when, "latex": typeset.latex(claim.condition)}]
    return {**statement, "source": source, "hypotheses": hypotheses, "constants": {}, "axioms": []}
