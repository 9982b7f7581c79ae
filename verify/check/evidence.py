"""Proposals and hints as results.json holds them. None is believed: `Replay` hands them to the trusted code."""

import json
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any

from flint import arb, ctx
from pydantic import BaseModel, Field

from verify.model.problem import Problem
from verify.model.regions import read_regions
from verify.schema import Count, DecimalText, ExactText
from verify.trusted import limits
from verify.trusted.certificates.certificate import Certificate, KinkSlope, Proposal, pin_faults
from verify.trusted.certificates.gram import Gram
from verify.trusted.enclosures.enclosure import Enclosure, LeftSides
from verify.trusted.enclosures.localized import LocalizedEnclosure, LocalizedPair
from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import InputError, located
from verify.trusted.fast.products import lean_gram
from verify.trusted.numbers import balls
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Point, Points
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.verdicts.record import Record

# A run doubles its digits up to three times, a kink doubles them again, and so does a solver that falls short.
_MOST_BITS = 256 * balls.bits_for(limits.DIGITS)
_MOST_HINTS = 16


def evidence_of(enclosure: LeftSides) -> Record:
    """With fingerprints in place of the problems, which `Archive` fills in."""
    if isinstance(enclosure, LocalizedEnclosure):
        return _of_regions(enclosure)
    return {
        "p": exact_text(enclosure.pair.p),
        "minimizers": list(map(_proposal, enclosure.certificates)),
        "delta": [list(map(_point, points)) for points in enclosure.kernel_witnesses],
        "sup": _hints(enclosure),
        **({"pairing": [[i, j, exact_text(mass)] for i, j, mass in enclosure.pairing]} if enclosure.pairing else {}),
    }


def _of_regions(enclosure: LocalizedEnclosure) -> Record:
    pair = enclosure.pair
    return {
        "p": exact_text(pair.p),
        "problems": list(map(_setting, pair.problems)),
        "regions": [[region.spec() for region in own] for own in pair.regions],
        "links": list(map(evidence_of, enclosure.links)),
        "sup": _hints(enclosure),
    }


def _hints(enclosure: LeftSides) -> list[Record]:
    written: dict[str, Callable[[Any], Any]] = {"at": _point, "through": _proposal, "search": int}
    return [{kind: written.get(kind, exact_text)(given)} for kind, given in enclosure.hints]


def _setting(problem: FrozenProblem) -> Record:
    return {**problem.setting(), "data": problem.measure.fingerprint}


def _point(point: Point) -> list[str]:
    return list(map(exact_text, point))


def _proposal(certificate: Certificate) -> Record:
    problem, bits = certificate.problem, certificate.bits
    with precision(bits):
        return {
            "problem": _setting(problem),
            "bits": bits,
            "coefficients": [_decimal(a, bits) for a in certificate.coefficients],
            "pins": [[int(term), int(kink), _decimal(ball(share), bits)] for term, kink, share in certificate.pins],
        }


def _decimal(value: arb, bits: int) -> str:
    """Long enough that `_binary` gives the same number back, and a check repeats the run bit for bit."""
    mantissa, _, exponent = value.mid().str(bits * 302 // 1000 + 4, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + (exponent and f"e{int(exponent)}")


def _binary(text: str, bits: int) -> arb:
    with precision(bits + 32):
        mantissa, exponent = map(int, arb(text).mid().man_exp())
        spare = max(0, mantissa.bit_length() - bits)
        return arb(((mantissa + (1 << spare >> 1)) >> spare, exponent + spare))


class Archive:
    """The data and minimizers of a whole run. Each stands once, however many experiments use it."""

    def __init__(self) -> None:
        self.tables: dict[str, list[Record]] = {"data": [], "minimizers": []}
        self._places: dict[str, int] = {}

    def filed(self, evidence: Record, pair: Pair) -> Record:
        """The evidence, with places in the tables for its data and minimizers."""
        measures = {problem.measure.fingerprint: problem.measure for problem in pair.problems}

        def with_data(problem: Record) -> Record:
            return {**problem, "data": self._place("data", problem["data"], measures[problem["data"]].spec)}

        def place(proposal: Record) -> int:
            problem = with_data(proposal["problem"])
            return self._place("minimizers", json.dumps(proposal), lambda: {**proposal, "problem": problem})

        if isinstance(pair, LocalizedPair):
            links = [self.filed(own, link.pair) for own, link in zip(evidence["links"], pair.links, strict=True)]
            return {**evidence, "problems": list(map(with_data, evidence["problems"])), "links": links}
        minimizers = list(map(place, evidence["minimizers"]))
        hints = [{"through": place(hint["through"])} if "through" in hint else hint for hint in evidence["sup"]]
        return {**evidence, "minimizers": minimizers, "sup": hints}

    def _place(self, table: str, key: str, make: Callable[[], Record]) -> int:
        if key not in self._places:
            self._places[key] = len(self.tables[table])
            self.tables[table].append(make())
        return self._places[key]


class StoredMinimizer(BaseModel):
    problem: dict[str, Any]
    bits: Annotated[int, Field(strict=True, ge=2, le=_MOST_BITS)]
    coefficients: list[DecimalText]
    pins: list[tuple[Count, Count, DecimalText]]


class _Hint(BaseModel):
    at: list[ExactText] = []
    through: Count | None = None
    search: Annotated[Count, Field(le=2 * limits.SEARCH_BUDGET)] | None = None
    spectrum: ExactText | None = None
    cover: ExactText | None = None


class Evidence(BaseModel):
    p: ExactText
    minimizers: tuple[Count, Count]
    delta: list[tuple[list[ExactText], list[ExactText]]] = Field(max_length=_MOST_HINTS)
    sup: list[_Hint] = Field(max_length=_MOST_HINTS)
    pairing: list[tuple[Count, Count, ExactText]] = []


class LocalizedEvidence(BaseModel):
    p: ExactText
    problems: tuple[dict[str, Any], dict[str, Any]]
    regions: tuple[list[dict[str, Any]], list[dict[str, Any]]]
    links: list[Evidence]
    sup: list[_Hint] = Field(max_length=_MOST_HINTS)


def read_point(problem: Any, coordinates: list[str], key: str) -> Point:
    # Branch and bound finds points with longer decimals than a user may type.
    point = tuple(exact(x, limits.NUMBER_LENGTH) for x in coordinates)
    problem.check_inputs([point], key)
    return point


class Replay:
    """Certifies each stored minimizer once."""

    def __init__(self, data: Sequence[Any], minimizers: Sequence[StoredMinimizer]) -> None:
        self._data, self._minimizers = data, minimizers
        self._certificate, self._problems = cache(self._certify), dict[int, Problem]()
        self._grams = lru_cache(maxsize=2)(lambda kernel, points, bits: lean_gram(kernel, points))

    def _gram(self, kernel: Kernel, points: Points) -> Gram:
        return self._grams(kernel, points, ctx.prec)

    def _problem(self, spec: dict[str, Any]) -> Problem:
        place = spec.get("data")
        if type(place) is not int or not 0 <= place < len(self._data):
            raise InputError("data: it names no entry of the file's data")
        if place not in self._problems:
            self._problems[place] = Problem.from_spec({**spec, "data": self._data[place]})
        # Rows that were read once are not parsed and sorted again.
        measure = self._problems[place].measure
        rows = {"x": measure.x, "y": measure.y, "weights": measure.weights, "noise": measure.noise}
        return Problem.from_spec({**spec, "data": rows}).with_parts(measure=measure)

    def _certify(self, place: int, more_bits: int) -> Certificate:
        if place >= len(self._minimizers):
            raise InputError(f"there is no minimizer {place}")
        stored = self._minimizers[place]
        with located(f"minimizers[{place}]"), precision(stored.bits + more_bits):
            problem = self._problem(stored.problem)
            objective = problem.objective
            if len(stored.coefficients) != len(objective.points):
                raise InputError(f"coefficients: expected {len(objective.points)}, one for each distinct input")
            pins = [
                KinkSlope(term, kink, balls.lower(_binary(share, stored.bits))) for term, kink, share in stored.pins
            ]
            for fault in pin_faults(objective, pins):
                raise InputError(fault)
            proposal = Proposal([_binary(a, stored.bits) for a in stored.coefficients], pins)
            return Certificate(problem, proposal, self._gram(objective.kernel, objective.points))

    def enclosure(self, evidence: Evidence, more_bits: int = 0) -> Enclosure:
        first, second = (self._certificate(place, more_bits) for place in evidence.minimizers)
        problem = first.problem
        witnesses = tuple((read_point(problem, a, "delta"), read_point(problem, b, "delta")) for a, b in evidence.delta)
        pair = Pair(problem, second.problem, exact(evidence.p))
        pairing = tuple((i, j, exact(mass, limits.NUMBER_LENGTH)) for i, j, mass in evidence.pairing)
        enclosure = Enclosure(pair, first, second, witnesses, self._gram, pairing)
        for hint in evidence.sup:
            if hint.through is not None:
                middle = self._certificate(hint.through, more_bits)
                if middle.problem.kernel not in (problem.kernel, second.problem.kernel) or problem.unshared(
                    middle.problem
                ):
                    raise InputError("sup: it passes through a problem that does not lie between the two")
                enclosure = enclosure.through(middle)
            elif hint.search is not None:
                enclosure = enclosure.searched(hint.search)
            elif hint.spectrum is not None:
                enclosure = enclosure.by_spectrum(exact(hint.spectrum, limits.NUMBER_LENGTH))
            elif hint.cover is not None:
                enclosure = enclosure.covered(exact(hint.cover, limits.NUMBER_LENGTH), 2 * limits.COVER_BUDGET)
            else:
                enclosure = enclosure.at(read_point(problem, hint.at, "sup"))
        return enclosure

    def localized(self, evidence: LocalizedEvidence, more_bits: int = 0) -> LocalizedEnclosure:
        first, second = map(self._problem, evidence.problems)
        regions = read_regions(evidence.regions[0], first), read_regions(evidence.regions[1], second)
        pair = LocalizedPair(first, second, exact(evidence.p), regions)
        links = [self.enclosure(link, more_bits) for link in evidence.links]
        if not pair.has_links([link.pair for link in links]):
            raise InputError("links: their minimizers are not those of its regions")
        enclosure = LocalizedEnclosure(pair, links)
        for hint in evidence.sup:
            enclosure = enclosure.at(read_point(first, hint.at, "sup"))
        return enclosure
