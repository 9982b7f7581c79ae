"""An audit as audit.json holds it. docs/formats.md describes the keys."""

from collections import Counter
from fractions import Fraction
from importlib.metadata import version
from math import isfinite
from typing import Any

import numpy as np

from verify.auditing.extremes import rank_of
from verify.auditing.request import Request
from verify.auditing.search import Findings
from verify.check.faults import digest
from verify.check.proof import heading, settings, stored_member, stored_question
from verify.schema_audit import FORMAT
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.outcome import STATUSES
from verify.trusted.numbers.exact import exact_text, round_down, round_nearest, round_up
from verify.trusted.numbers.float_bounds import Bounds

_DIGITS = 15

Record = dict[str, Any]


def _outward(ends: Bounds) -> list[str]:
    low, high = map(float, ends)
    return [
        round_down(Fraction(low), _DIGITS) if isfinite(low) else "-inf",
        round_up(Fraction(high), _DIGITS) if isfinite(high) else "inf",
    ]


def _inward(ends: Bounds, value: Bounds) -> list[str]:
    """The fitted value twice, where no two predictions can be told apart."""
    low, high = map(float, ends)
    inner = [round_up(Fraction(low), _DIGITS), round_down(Fraction(high), _DIGITS)] if isfinite(low + high) else []
    if inner and Fraction(inner[0]) < Fraction(inner[1]):
        return inner
    return [round_nearest(Fraction(value.middle), _DIGITS)] * 2 if isfinite(value.middle) else []


def _plain(name: Any) -> Any:
    """As JSON can hold it. Our files have no decimals but as text."""
    name = name.item() if isinstance(name, np.generic) else name
    return int(name) if isinstance(name, float) and name.is_integer() else name if isinstance(name, int) else str(name)


class _Writer:
    def __init__(self, request: Request, findings: Findings) -> None:
        self.request, self.findings, self.outcome, self.names = request, findings, findings.outcome, request.description
        self.fitted, self.size = self.outcome.members[0], self.outcome.size
        self.change = self.fitted.question.leaves.neighbourhood.change
        self.by_class, self.ranks = request.demand.rule != "each", [rank_of(each.part) for each in self.outcome.members]
        self.broken = np.array([member.broken for member in self.outcome.members])
        self.values = np.array([member.quantity.middle for member in self.outcome.members])
        self.status = self.outcome.status(self.size)
        self.ranges = {size: (self.outcome.range(size), self.outcome.reached(size)) for size in self.outcome.covers}

    def _class(self, label: int) -> Any:
        return None if label < 0 else _plain(self.names.classes[label]) if self.names.classes else 2 * int(label) - 1

    def problem(self, single: Part) -> Record:
        """It names only what it changes."""
        stored, names = stored_member(self.change, single), self.names
        rows = [*stored["drop"], *stored["flip"]]
        record = {
            key: [int(names.places[row]) if names.places else row for row in stored[key]] for key in ("drop", "flip")
        }
        if stored["flip"] and self.by_class:
            record["labels"] = list(map(self._class, stored["labels"]))
        for key, known in (("names", names.rows), ("lines", names.row_lines)):
            record |= {key: [_plain(known[row]) for row in rows]} if known is not None else {}
        if names.groups:
            record["groups"] = [_plain(names.groups[group]) for group, _ in sorted(single.moves)]
        return record | settings(self.change, self.request.strength, single)

    def _witness(self, i: int) -> tuple[int, int]:
        """The member and the claim: the smallest that breaks the point, and of those the one that moves it furthest."""
        moved = np.abs(self.values[..., i] - self.values[0, :, i])
        breaking = np.argwhere(self.broken[..., i]).tolist()
        member, claim = min(breaking, key=lambda at: (self.ranks[at[0]], -moved[at[0], at[1]]))
        return member, claim

    def _ends(self, size: int, claim: int, i: int) -> Record:
        proved, reached = self.ranges[size]
        return {
            "range": _outward(proved[claim, i]),
            "reached": _inward(reached[claim, i], self.fitted.quantity[claim, i]),
        }

    def points(self) -> list[Record]:
        model, outcome, names, entries = self.request.model, self.outcome, self.names, []
        classes, survives = outcome.classes(self.fitted.outputs) if model.classes > 1 else (), outcome.survives
        for i, status in enumerate(self.status):
            member, claim = (
                self._witness(i) if status == "fragile" else (0, int(outcome.covers[self.size].kept[:, i].argmin()))
            )
            entry = {
                "status": status,
                "value": _outward(self.fitted.quantity[claim, i]),
                **self._ends(self.size, claim, i),
            }
            entry |= {
                key: _plain(own[i])
                for key, own in (("name", names.points), ("line", names.point_lines))
                if own is not None
            }
            if self.by_class or (names.classes and not model.functionals):
                entry["class" if self.by_class else "predicted"] = self._class(classes[i])
            entry |= {"target": claim} if len(self.fitted.kept) > 1 else {}
            if member:
                found = outcome.members[member]
                winner = {"class": self._class(outcome.classes(found.outputs)[i])} if self.by_class else {}
                entry["witness"] = {**self.problem(found.part), **winner, "value": _outward(found.quantity[claim, i])}
            if self.change.drop and not (self.change.flip or self.change.whole(0).is_cell):
                entry |= {"survives": max(int(survives[i]), 0), "breaks": int(outcome.sizes[member]) or None}
            if not outcome.agrees[i] and self.fitted.kept[:, i].all():
                given = self.fitted.question.target.quantity(Bounds.of(self.request.demand.given))
                entry["given"] = round_nearest(Fraction(given.middle[claim, i]), _DIGITS)
            entries.append(entry)
        return entries

    def growth(self, points: list[Record]) -> list[Record]:
        def followed(size: int) -> list[Record]:
            return [{"point": i, **self._ends(size, points[i].get("target", 0), i)} for i in self.findings.focus]

        sizes = sorted(self.outcome.covers)
        return [{"rows": size, **_counts(self.outcome.status(size)), "points": followed(size)} for size in sizes]


def _counts(status: list[str]) -> dict[str, int]:
    counted = Counter(status)
    return {name: counted[name] for name in STATUSES}


def document_of(request: Request, findings: Findings) -> Record:
    writer, names = _Writer(request, findings), request.description
    points, change = writer.points(), writer.change
    document = {
        "format": FORMAT,
        "version": version("total-stability"),
        **heading(request.model, change, request.demand, request.strength),
        "estimator": names.estimator,
        "refitted": list(names.refitted),
        "held": list(names.held),
        "probability": names.probability,
        "notes": list(names.notes),
        "summary": _counts(writer.status),
        "refits": {"spent": findings.spent, "budget": findings.budget, "needed": findings.needed},
        "unsolved": findings.obstacle and writer.problem(findings.obstacle),
        "growth": writer.growth(points),
        "points": points,
    }
    if request.demand.truth is not None:
        name, bound = findings.outcome.guaranteed()
        document["guaranteed"] = {name: bound if name == "correct" else _outward(Bounds.of(bound))[1]}
    question = stored_question(request.model, change, request.demand)
    document["target"] = question.pop("target")
    places = None if names.places is None else list(map(int, names.places))
    classes = None if names.classes is None else list(map(_plain, names.classes))
    document["proof"] = {
        **question,
        "strength": [request.strength[0], exact_text(request.strength[1])],
        "places": places,
        "classes": classes,
        "covers": findings.covers,
        "members": findings.members,
    }
    return {**document, "sha256": digest(document)}
