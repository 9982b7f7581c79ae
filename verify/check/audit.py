"""Deciding an audit again from its proof, with the trusted code. No solver is imported."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from verify.check.proof import Record, heading, read_demand, read_member, read_model, settings, whole_numbers
from verify.check.reference import check_document
from verify.floats import reproducible_floats
from verify.trusted.errors import InputError
from verify.trusted.neighbourhoods.cover import Question
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.outcome import STATUSES, Outcome
from verify.trusted.numbers.exact import exact
from verify.trusted.numbers.float_bounds import Bounds

_MALFORMED = (InputError, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def check_audit(document: Record) -> list[str]:
    """All that the proof does not bear out."""
    try:
        with reproducible_floats():
            return list(_Check(document).faults())
    except _MALFORMED as error:
        return [f"proof: it is malformed ({error})"]


def _number(text: str) -> Any:
    return float(text) if text in ("inf", "-inf") else exact(text)


def _holds(stated: list[str], proved: Bounds) -> bool:
    low, high = map(_number, stated)
    return bool(low <= float(proved.lower) and float(proved.upper) <= high)


class _Check:
    def __init__(self, document: Record) -> None:
        self.document, self.proof, allowed = document, document["proof"], document["neighbourhood"]
        name, fitted = self.proof["strength"]
        self.strength = name, exact(fitted)
        model, groups = read_model(self.proof["model"], len(document["points"])), self.proof["groups"]
        changes = {"drop": allowed["drop"], "flip": allowed["flip"], "groups": groups and whole_numbers(groups)}
        if name in allowed:
            changes["tau"] = tuple(
                sorted((exact(end) / self.strength[1]) ** (1 if name == "C" else -1) for end in allowed[name])
            )
        for key, own in (("width", "width"), ("gamma", "sklearn_gamma")):
            changes |= {"width_key": own, "width": tuple(map(exact, allowed[key]))} if key in allowed else {}
        neighbourhood, members = Neighbourhood(model, **changes), self.proof["members"]
        leaves = Leaves(neighbourhood, lambda stored: check_document(stored).certified, slack=False)
        self.model, self.change, self.demand = model, neighbourhood.change, read_demand(document["target"], model)
        question, covers = Question(leaves, self.demand, members[0]), {}
        for cover in self.proof["covers"]:
            whole, points = self.change.whole(cover["size"]), question.points[cover["points"]]
            (covers[cover["size"]],) = question.proved([whole], [cover["tree"]], points)
        self.outcome = Outcome(covers, question.ranges([read_member(self.change, own) for own in members], members))
        self.ranges = {size: (self.outcome.range(size), self.outcome.reached(size)) for size in covers}

    def faults(self) -> Iterator[str]:
        document, outcome = self.document, self.outcome
        for key, expected in heading(self.model, self.change, self.demand, self.strength).items():
            if document[key] != expected:
                yield f"{key}: it is not that of the proof"
        status, survives = outcome.status(outcome.size), outcome.survives
        classes = outcome.classes(outcome.members[0].outputs) if self.model.classes > 1 else None
        for i, entry in enumerate(document["points"]):
            claim = range(len(outcome.members[0].kept))[entry.get("target", 0)]
            tests = {
                "status": entry["status"] in ("undecided", status[i]),
                "value": _holds(entry["value"], outcome.members[0].quantity[claim, i]),
                "witness": entry["status"] != "fragile" or self._breaks(entry, claim, i),
                "survives": entry.get("survives", 0) <= max(survives[i], 0),
                "breaks": entry.get("breaks") is None or entry["status"] == "fragile",
                "class": all(
                    entry.get(key) is None or entry[key] == self._class(classes, i) for key in ("class", "predicted")
                ),
                **self._ends(entry, outcome.size, i),
            }
            yield from (
                f"points[{i}].{key}: the proof does not bear it out" for key, holds in tests.items() if not holds
            )
        if Counter(document["summary"]) != Counter(entry["status"] for entry in document["points"]):
            yield "summary: it does not count the points"
        for k, stage in enumerate(document["growth"]):
            counts = Counter(outcome.status(stage["rows"]))
            ends = [all(self._ends(own, stage["rows"], own["point"]).values()) for own in stage["points"]]
            if (
                not all(ends)
                or any(stage[name] > counts[name] for name in STATUSES[:2])
                or sum(map(stage.get, STATUSES)) != len(status)
            ):
                yield f"growth[{k}]: the proof does not bear it out"
        for name, stated in document.get("guaranteed", {}).items():
            own, bound = outcome.guaranteed()
            if name != own or not (stated <= bound if name == "correct" else _number(stated) >= bound):
                yield "guaranteed: the proof does not bear it out"

    def _class(self, classes: Any, i: int) -> Any:
        names = self.proof["classes"] or [-1, 1]
        return None if classes is None or classes[i] < 0 else names[classes[i]]

    def _ends(self, entry: Record, size: int, i: int) -> dict[str, bool]:
        own = self.document["points"][i]
        proved, reached = (each[own.get("target", 0), i] for each in self.ranges[size])
        ends, value = list(map(exact, entry["reached"])), list(map(_number, own["value"]))
        # Equal ends stand for the fitted value.
        low, high = value if len(set(ends)) == 1 else map(float, reached)
        return {"range": _holds(entry["range"], proved), "reached": all(low <= end <= high for end in ends)}

    def _breaks(self, entry: Record, claim: int, i: int) -> bool:
        witness, places, names = entry["witness"], self.proof["places"], self.proof["classes"]
        stated = {
            key: witness[key] for key in ("drop", "flip", "C", "lambda", "alpha", "width", "gamma") if key in witness
        }
        for stored, found, size in zip(self.proof["members"], self.outcome.members, self.outcome.sizes, strict=True):
            if found.broken[claim, i]:
                rows = {key: [places[row] if places else row for row in stored[key]] for key in ("drop", "flip")}
                labelled = self.demand.rule == "each" or (
                    witness.get("labels", []) == [names[label] for label in stored["labels"]]
                    and witness["class"] == self._class(self.outcome.classes(found.outputs), i)
                )
                if stated == rows | settings(self.change, self.strength, found.part) and labelled:
                    return _holds(witness["value"], found.quantity[claim, i]) and entry.get("breaks", size) == size
        return False
