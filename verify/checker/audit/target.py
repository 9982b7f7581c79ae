"""What a point's outputs must do. Each function takes one enclosure for each output."""

from collections.abc import Sequence
from typing import Any

from verify.checker.audit.part import Model, numbers
from verify.checker.numbers import Interval, Unchecked, exact, least

around = Interval.around
Outputs = Sequence[Interval]


class Target:
    def __init__(self, spec: dict[str, Any], model: Model, index: int, fitted: Outputs, entry: dict[str, Any]) -> None:
        self._rule, self._threshold, self._fitted, self._shown = (
            spec["rule"],
            around(exact(spec["threshold"])),
            fitted,
            entry.get("target", 0),
        )
        tolerances = numbers(spec["tolerance"] or [])
        self._tolerance = around(tolerances[index if tolerances[1:] else 0]) if tolerances else None
        self._relative, self._signs, self._classes = spec["relative"], model.targets, range(model.classes)
        self.winner = None if self._rule == "each" else self.class_of(fitted)
        # Where the file leaves the class in doubt, it gives the lead of the first.
        self._leader = 0 if entry.get("class", 0) is None else self.winner

    def class_of(self, outputs: Outputs) -> int | None:
        """The class that surely wins."""
        return next(
            (c for c in self._classes if all(self._beats(c, k, outputs) for k in self._classes if k != c)), None
        )

    def _in_favour(self, c: int, outputs: Outputs) -> list[Interval]:
        return [around(signs[c]) * output for signs, output in zip(self._signs, outputs, strict=True) if signs[c]]

    def _beats(self, c: int, k: int, outputs: Outputs) -> bool:
        if self._rule == "largest":
            return bool(outputs[c].low > outputs[k].high)
        sure = [1 if output.low > 0 else -1 if output.high <= 0 else 0 for output in outputs]
        fewest = sum(signs[c] != 0 and signs[c] == vote for signs, vote in zip(self._signs, sure, strict=True))
        most = sum(signs[k] != 0 and signs[k] != -vote for signs, vote in zip(self._signs, sure, strict=True))
        ours, theirs = (sum(self._in_favour(each, outputs), around(0)) for each in (c, k))
        return fewest > most or (
            fewest == most and {"votes": c < k, "confident-votes": ours.low > theirs.high}[self._rule]
        )

    def quantity(self, outputs: Outputs) -> Interval:
        if self._rule == "each":
            return outputs[self._shown]
        if self._leader is None:
            raise Unchecked("its fitted class is not certain")
        leads = [outputs[self._leader] - output for k, output in enumerate(outputs) if k != self._leader]
        return least(leads if self._rule == "largest" else self._in_favour(self._leader, outputs))

    def _margins(self, outputs: Outputs) -> list[Interval]:
        """Each must be positive."""
        margins = []
        for output, fitted in zip(outputs, self._fitted, strict=True):
            if self._tolerance is None:
                margins.append((output - self._threshold) * (fitted - self._threshold))
            else:
                margins.append(self._tolerance * (abs(fitted) if self._relative else around(1)) - abs(output - fitted))
        return margins

    def keeps(self, outputs: Outputs) -> bool:
        if self._rule == "each":
            return all(margin.low > 0 for margin in self._margins(outputs))
        return self.winner is not None and self.class_of(outputs) == self.winner

    def breaks(self, outputs: Outputs) -> bool:
        if self._rule == "each":
            return any(margin.high <= 0 for margin in self._margins(outputs))
        return self.winner is not None and any(
            self._beats(k, self.winner, outputs) for k in self._classes if k != self.winner
        )
