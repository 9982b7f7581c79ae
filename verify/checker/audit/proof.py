"""What the members and covers of a proof bound: for each point, one enclosure for each output."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from flint import ctx

from verify.checker.audit.family import Family
from verify.checker.audit.gap import by_gap, by_reference, by_stretched
from verify.checker.audit.influence import by_box, by_ellipsoid
from verify.checker.audit.lagrangian import by_lagrangian
from verify.checker.audit.part import DROPPED, FAR, Model, Part
from verify.checker.numbers import Interval, Unchecked, exact

Record = dict[str, Any]
Bounds = dict[int, list[Interval]]
_LEAVES = {
    "gap": by_gap,
    "stretched": by_stretched,
    "box": by_box,
    "ellipsoid": by_ellipsoid,
    "lagrangian": by_lagrangian,
    "reference": by_reference,
}
_BITS = 160


class Proof:
    def __init__(self, document: Record) -> None:
        self._ranges, self.obstacles = document["neighbourhood"], set[str]()
        self.model = Model(document["proof"], len(document["points"]), "gamma" in self._ranges)
        (self._setting,) = document["problem"].keys() & {"C", "lambda", "alpha"}
        self._fitted = exact(document["problem"][self._setting])
        name, value = document["proof"].get("strength", (self._setting, str(self._fitted)))
        if (name, exact(value)) != (self._setting, self._fitted):
            raise Unchecked("its problem has another C or lambda than its proof")
        if self._ranges.keys() - {"drop", "flip", "groups", "width", "gamma", self._setting}:
            raise Unchecked("its neighbourhood has an unknown kind of change")
        ends = sorted(map(self.tau, self._ranges.get(self._setting, [document["problem"][self._setting]])))
        widths = self._ranges.get("width") or self._ranges.get("gamma")
        self.root = Part(self.model, self.model.labels, Interval(ends[0], ends[-1]), widths and Interval.read(widths))
        self.size = max(self._ranges["drop"], self._ranges["flip"])

    def tau(self, setting: str) -> Any:
        return (exact(setting) / self._fitted) ** (1 if self._setting == "C" else -1)

    def member(self, stored: Record) -> tuple[Bounds, int | None]:
        """Its predictions, and the number of its changes, or None if it lies outside the neighbourhood."""
        model, root, dropped = self.model, self.root, set(stored["drop"])
        changes = dict(zip(stored["flip"], stored["labels"], strict=True))
        if not {*changes.values()} <= set(range(model.classes)) or not {*dropped, *changes} <= set(root.rows):
            raise ValueError("a member names a row or class that there is not")
        classes = tuple(DROPPED if j in dropped else changes.get(j, label) for j, label in enumerate(model.labels))
        tau, width = (None if stored[key] is None else Interval.around(exact(stored[key])) for key in ("tau", "width"))
        part = replace(root, classes=classes, tau=tau, width=width)  # type: ignore[arg-type]
        groups = {model.groups[j] for j in dropped}
        inside = (
            len(groups) <= self._ranges["drop"] and len(changes) <= self._ranges["flip"] and root.tau.holds(part.tau)
        )
        inside &= dropped == {j for j, group in enumerate(model.groups) if group in groups}
        if root.width and not width:
            inside &= min(squeezes := Family(root, 0, None, ()).squeezes).high <= 1 <= max(squeezes).low
        elif width:
            inside &= bool(root.width and root.width.holds(width))
        (bounds,) = self._parts({**stored, "children": []}, part, self._unbounded(range(len(model.at))))
        return bounds, max(len(groups), len(changes)) if inside else None

    def cover(self, stored: Record) -> Iterator[Bounds]:
        """The bounds on each of the parts that it ends in."""
        drops, flips = (min(stored["size"], self._ranges[key]) for key in ("drop", "flip"))
        root = replace(self.root, droppable=frozenset(self.model.groups), flippable=frozenset(self.root.rows))
        return self._parts(stored["tree"], replace(root, drops=drops, flips=flips), self._unbounded(stored["points"]))

    def _unbounded(self, points: Sequence[int]) -> Bounds:
        return {i: [Interval(-FAR, FAR)] * len(self.model.outputs) for i in points}

    def _parts(self, node: Record, part: Part, known: Bounds) -> Iterator[Bounds]:
        part, known = part.settled(), {i: list(outputs) for i, outputs in known.items()}
        for output, leaves in enumerate(node.get("leaves") or ()):
            for kind, leaf in (entry for each in leaves for entry in each.items()):
                try:
                    with ctx.workprec(_BITS):
                        if kind not in _LEAVES:
                            raise Unchecked(f"the leaf {kind!r} is unknown")
                        found = _LEAVES[kind](Family(part, output, node.get("inputs"), list(known)), leaf)
                    for outputs, bound in zip(known.values(), found, strict=True):
                        outputs[output] &= bound
                except Unchecked as obstacle:
                    self.obstacles.add(f"a leaf `{kind}` proves nothing: {obstacle}")
        if not node.get("children"):
            yield known
            return
        for child, own in zip(node["children"], part.split(node), strict=True):
            yield from self._parts(child, own, known)
