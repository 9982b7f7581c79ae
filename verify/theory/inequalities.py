"""The inequalities that an experiment is checked against: theorems, quoted bounds and the user's claims."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from verify.model.claim import Claim
from verify.notation import typeset
from verify.theory import form_constants, theorems
from verify.theory.catalogue import constants_of, outlines, parts, theorem_named
from verify.theory.constants import hypothesis_entry
from verify.theory.published import CITATION, QUOTED, gaussian_table
from verify.trusted.enclosures.difference import size_of
from verify.trusted.errors import InputError, quoted
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.traits import Trait
from verify.trusted.numbers.balls import precision
from verify.trusted.verdicts.inequality import Claimed, Inequality, Proved
from verify.trusted.verdicts.judge import Judgement, at_upper_ends
from verify.trusted.verdicts.record import SHORT_DIGITS


@cache
def _shipped() -> tuple[Inequality, ...]:
    published = (claimed(each.claim, each.requires, each.case) for each in QUOTED)
    return *(Proved(theorem.id, theorem.fact) for theorem in theorems()), *published


def inequalities_with(claims: Sequence[Claim]) -> list[Inequality]:
    """Of every kind: the judge leaves out those that are not for its pair."""
    return [*_shipped(), *map(claimed, claims)]


@lru_cache(maxsize=256)
def claimed(claim: Claim, requires: frozenset[Trait] | None = None, wording: str | None = None) -> Inequality:
    return Claimed(claim.name, claim.quantity, claim.bound, claim.when, requires, wording)


def best_bound(judgement: Judgement) -> dict[str, Any] | None:
    """The least of the theorems' bounds on `sup`, in its parts."""
    bounds = [(c.rhs, c) for c in judgement.checks if c.kind == "theorem" and c.quantity == "sup" and c.rhs is not None]
    if not bounds:
        return None
    (bound, check), enclosure = min(bounds, key=lambda found: found[0].upper), judgement.enclosure
    values, summands = at_upper_ends(enclosure.symbols, check.at_upper), parts(theorem_named(check.inequality))
    with precision(enclosure.bits):
        return {
            "inequality": check.inequality,
            "rhs": bound.decimals(SHORT_DIGITS),
            "parts": {what: enclose(part, values).decimals(SHORT_DIGITS) for what, part in summands.items()},
            "vacuous": bound.lower > sum(size_of(certificate).upper for certificate in enclosure.certificates),
        }


def check_claim_names(claims: Sequence[Claim], free_constants: bool = False) -> None:
    taken = {outline.id for outline in outlines()} | {each.claim.name for each in QUOTED}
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


def describe(claims: Sequence[Claim]) -> list[dict[str, Any]]:
    """Every inequality as results.json states it."""
    derived = [
        {
            **_statement(theorem.id, "theorem", theorem.quantity, theorem.bound),
            "pairwise": theorem.pairwise,
            "source": f"Derived here: {theorem.counterpart}",
            "hypotheses": list(map(hypothesis_entry, theorem.hypotheses)),
            "constants": {name: _formula(value) for name, value in form_constants(theorem).items()},
            "axioms": [axiom.name for axiom in theorem.axioms],
            **_abbreviated(*theorem.abbreviated),
        }
        for theorem in theorems()
    ]
    published = [_described_claim(each.claim, "quoted", each.source) for each in QUOTED]
    return [*derived, *published, *(_described_claim(claim, "claim", "The user's claim") for claim in claims)]


def describe_published() -> dict[str, Any]:
    table = [
        {"ratio": ratio, "delta": delta.decimals(SHORT_DIGITS), "term": term.decimals(SHORT_DIGITS)}
        for ratio, (delta, term) in gaussian_table().items()
    ]
    return {"citation": CITATION, "table": table}


def describe_axioms() -> list[dict[str, str]]:
    axioms = {axiom.name: axiom.text for theorem in theorems() for axiom in theorem.axioms}
    return [{"name": name, "text": text} for name, text in sorted(axioms.items())]


def _formula(expression: Any) -> dict[str, str]:
    return {"text": typeset.text(expression), "latex": typeset.latex(expression)}


def _abbreviated(bound: Any, definitions: dict[Any, Any]) -> dict[str, Any]:
    if not definitions:
        return {}
    named = constants_of(bound) | {name.name: meaning for name, meaning in definitions.items()}
    return {"abbreviated": {"bound": _formula(bound), "constants": {name: _formula(v) for name, v in named.items()}}}


def _statement(name: str, kind: str, quantity: str, bound: Any) -> dict[str, Any]:
    left = typeset.QUANTITY_LATEX[quantity]
    return {"id": name, "kind": kind, "quantity": quantity, "quantity_latex": left, "bound": _formula(bound)}


def _described_claim(claim: Claim, kind: str, source: str) -> dict[str, Any]:
    statement = _statement(claim.name, kind, claim.quantity, claim.expression)
    statement["bound"]["text"] = claim.bound
    hypotheses = [] if claim.when is None else [{"text": claim.when, "latex": typeset.latex(claim.condition)}]
    return {**statement, "source": source, "hypotheses": hypotheses, "constants": {}, "axioms": []}
