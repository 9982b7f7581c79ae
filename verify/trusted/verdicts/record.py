"""The certified numbers of results.json: writing them from a judgement, and holding a stored copy against them."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from verify.trusted.enclosures.difference import size_of
from verify.trusted.enclosures.enclosure import LeftSides
from verify.trusted.enclosures.localized import LocalizedPair
from verify.trusted.enclosures.pair import Pair
from verify.trusted.logic.symbols import MOVES, OF_A_REGION, SYMBOLS
from verify.trusted.logic.traits import INTERCEPT
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import exact_text, round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points
from verify.trusted.sealed import require
from verify.trusted.verdicts.inequality import Inequality
from verify.trusted.verdicts.judge import Check, Judgement
from verify.trusted.verdicts.verdict import Verdict

Record = dict[str, Any]
SHORT_DIGITS = 12
# No theorem on regions has an intercept or a pairing.
_OF_A_LINK = [
    n for n, s in OF_A_REGION.items() if s not in MOVES and n not in ("diameter", "intercept_shift", "spread")
]
# Wording, which a later version may change, and what a check holds against the judgement in its own way.
_NOT_COMPARED = ("reason", "method", "witness", "radii", "fingerprint")
_ENCLOSURES = ("lhs", "rhs", "ratio", "first", "second", "movement")
_OF_ENCLOSURES = ("symbols", "quantities", "sizes", "parts", "intercepts")


def fingerprint(pair: Pair, inequalities: Iterable[Inequality], asked: int, at: Points | None) -> str:
    """What a record is about. It carries this, so it cannot be taken for that of another experiment."""
    claims = [(each.id, each.quantity, *each.typed) for each in inequalities if each.kind == "claim"]
    points = [list(map(exact_text, x)) for x in at or ()]
    return hashlib.sha256(json.dumps([*pair.identity, claims, asked, points]).encode()).hexdigest()


def record_of(judgement: Judgement, at: Points | None = None) -> Record:
    require(Judgement, judgement)
    enclosure, pair, digits = judgement.enclosure, judgement.enclosure.pair, judgement.written_digits
    witness = None if enclosure.sup.witness is None else list(map(exact_text, enclosure.sup.witness))
    with precision(enclosure.bits):
        return {
            "fingerprint": fingerprint(pair, judgement.inequalities, judgement.asked, at),
            "reached": all(f.reaches(judgement.digits) for f in enclosure.certificates),
            "digits": judgement.digits,
            "radii": [round_up(radius, 2) for radius in radii_of(judgement)],
            "symbols": _decimals(enclosure.symbols, SYMBOLS, digits),
            "quantities": {name: value.decimals(digits) for name, value in enclosure.quantities.items()},
            "witness": witness,
            "method": enclosure.sup.method,
            **(_of_links(judgement, pair) if isinstance(pair, LocalizedPair) else _of_two_svms(enclosure, digits, at)),
            "checks": [_check(check, digits, witness) for check in judgement.checks],
        }


def _of_two_svms(enclosure: LeftSides, digits: int, at: Points | None) -> Record:
    intercepts = [certificate.enclose_intercept().decimals(digits) for certificate in enclosure.certificates]
    return {
        "sizes": [size_of(f).decimals(SHORT_DIGITS) for f in enclosure.certificates if "sup" in enclosure.quantities],
        **({"intercepts": intercepts} if INTERCEPT in enclosure.pair.traits else {}),
        **({"points": list(_predictions(enclosure, at, digits))} if at else {}),
    }


def _of_links(judgement: Judgement, pair: LocalizedPair) -> Record:
    links = [
        {"regions": list(link.numbers), "symbols": _decimals(values, _OF_A_LINK, SHORT_DIGITS)}
        for link, values in zip(pair.links, judgement.regions, strict=True)
    ]
    return {"sizes": [], "links": links}


def radii_of(judgement: Judgement) -> list[Fraction]:
    """The largest on each side."""
    return [max(f.radius for f in judgement.enclosure.certificates[side::2]) for side in (0, 1)]


def _decimals(values: Mapping[str, Interval], names: Iterable[str], digits: int) -> Record:
    return {name: values[name].decimals(digits) for name in names if name in values}


def _check(check: Check, digits: int, witness: list[str] | None) -> Record:
    ratio = check.ratio
    entries = {
        "inequality": check.inequality,
        "kind": check.kind,
        "quantity": check.quantity,
        "verdict": check.verdict.value,
        "lhs": check.lhs and check.lhs.decimals(digits),
        "rhs": check.rhs and check.rhs.decimals(digits),
        "ratio": ratio and ratio.decimals(SHORT_DIGITS),
        "at_upper": list(check.at_upper),
        "witness": check.verdict is Verdict.VIOLATED and check.quantity == "sup" and witness,
        "reason": check.reason,
    }
    return {key: value for key, value in entries.items() if value}


def _predictions(enclosure: LeftSides, points: Points, digits: int) -> Iterator[Record]:
    """Signs are those of f plus the offset. A value that cannot be told from 0 has none."""
    offset = Interval.point(enclosure.pair.first.offset)
    firsts, seconds = (certificate.enclose(points) for certificate in enclosure.certificates)
    for point, first, second in zip(points, firsts, seconds, strict=True):
        product = (first + offset) * (second + offset)
        enclosures = {"first": first, "second": second, "movement": second - first}
        yield {
            "x": list(map(exact_text, point)),
            **{name: value.decimals(digits) for name, value in enclosures.items()},
            "sign_changed": None if 0 in product else product.upper < 0,
        }


def unsupported(stated: Any, proved: Any, place: str = "", enclosure: bool = False) -> Iterator[str]:
    """Where a stored record says more than a fresh one, or something else. A wider enclosure is still true."""
    if enclosure:
        if not (isinstance(stated, list) and (wide := Interval.read(stated)).hull(Interval.read(proved)) == wide):
            yield f"{place}: it does not hold the certified {Interval.read(proved)}"
    elif isinstance(proved, dict) and isinstance(stated, dict):
        for key in dict.fromkeys([*proved, *stated]):
            inner = f"{place}.{key}".lstrip(".")
            if key in _NOT_COMPARED:
                continue
            if key not in stated or key not in proved:
                yield f"{inner}: it is {'missing' if key in proved else 'stated, but has no value'}"
            else:
                is_enclosure = key in _ENCLOSURES or place.rpartition(".")[2] in _OF_ENCLOSURES
                yield from unsupported(stated[key], proved[key], inner, is_enclosure)
    elif isinstance(proved, list) and isinstance(stated, list) and len(stated) == len(proved):
        for i, (theirs, ours) in enumerate(zip(stated, proved, strict=True)):
            yield from unsupported(theirs, ours, f"{place}[{i}]", place in _OF_ENCLOSURES)
    elif type(stated) is not type(proved) or stated != proved:
        yield f"{place}: it is {_brief(stated)}, but must be {_brief(proved)}"


def _brief(value: Any) -> str:
    return f"a list of {len(value)}" if isinstance(value, list) else ascii(value)[:60]
