"""Which problems are allowed, and the only ways to cut a set of them. Each way keeps every problem."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from verify.trusted.numbers.exact import exact
from verify.trusted.numbers.float_bounds import Indices, Mask

Span = tuple[Fraction, Fraction]
# A row or a group, and its new class or DROP.
Move = tuple[int, int]
DROP = -1
UNCHANGED: Span = (Fraction(1),) * 2


def is_point(span: Span) -> bool:
    """Fractions are slow to compare, and most often the two ends are one object."""
    return span[0] is span[1] or span[0] == span[1]


class Part(NamedTuple):
    """The problems that make the `moves` and some further ones, with every C times a `tau`, at a `width`.

    The further moves are at most `drops` of `may_drop` and `flips` of `may_flip`, with a bit for each row or group.
    With no `width`, the kernel is the fitted one.
    """

    tau: Span = UNCHANGED
    width: Span | None = None
    moves: tuple[Move, ...] = ()
    drops: int = 0
    flips: int = 0
    may_drop: int = 0
    may_flip: int = 0

    @property
    def is_cell(self) -> bool:
        return not (is_point(self.tau) and (self.width is None or is_point(self.width)))

    @property
    def is_single(self) -> bool:
        return not (self.drops or self.flips or self.is_cell)

    @property
    def counts(self) -> tuple[int, int]:
        """The drops and the flips that are made."""
        dropped = sum(label == DROP for _, label in self.moves)
        return dropped, len(self.moves) - dropped

    def further(self, drops: int, flips: int, may_drop: int, may_flip: int, *moves: Move) -> "Part":
        drops, flips = min(drops, may_drop.bit_count()), min(flips, may_flip.bit_count())
        masks = may_drop * (drops > 0), may_flip * (flips > 0)
        return Part(self.tau, self.width, (*self.moves, *moves), drops, flips, *masks)


def rows_in(masks: Sequence[int], count: int) -> Mask:
    bits = np.frombuffer(b"".join(mask.to_bytes(count // 8 + 1, "little") for mask in masks), np.uint8)
    return np.unpackbits(bits.reshape(len(masks), -1), 1, count, "little").astype(bool)


class Change(NamedTuple):
    """Any `drop` rows or groups may go and any `flip` other rows change their class, over a cell of settings."""

    labels: Indices
    classes: int
    drop: int = 0
    flip: int = 0
    tau: Span = UNCHANGED
    width: Span | None = None
    width_key: str = "width"
    groups: Indices | None = None  # of each row

    @property
    def size(self) -> int:
        return max(self.drop, self.flip)

    @property
    def units(self) -> int:
        """How many things can be dropped."""
        return len(self.labels) if self.groups is None else int(self.groups.max()) + 1

    def whole(self, size: int) -> Part:
        everything = (1 << self.units) - 1
        return Part(self.tau, self.width).further(min(size, self.drop), min(size, self.flip), everything, everything)

    def split(self, part: Part, how: Mapping[str, Any]) -> list[Part]:
        """`how` is a node of a proof."""
        if "moves" in how:
            return self._branches(part, how["moves"])
        axis = "tau" if "tau" in how else "width"
        low, high = getattr(part, axis) or UNCHANGED
        if not low < (cut := exact(how[axis])) < high:
            raise ValueError("a cell is cut outside its ends")
        halves: list[dict[str, Any]] = [{axis: (low, cut)}, {axis: (cut, high)}]
        return [part._replace(**half) for half in halves]

    def _branches(self, part: Part, moves: Iterable[Move]) -> list[Part]:
        """For each move in turn, the problems that make it and none before it. Last, those that make none."""
        may_drop, may_flip, children = part.may_drop, part.may_flip, []
        flipped: dict[int, set[int]] = {}
        for row, label in moves:
            bit = 1 << row if 0 <= row < len(self.labels) else 0
            if not bit & (may_drop if label == DROP else may_flip) or not self._allows(row, label):
                raise ValueError(f"the move {[row, label]} is not open")
            drops, flips = part.drops - (label == DROP), part.flips - (label != DROP)
            children.append(part.further(drops, flips, may_drop & ~bit, may_flip & ~bit, (row, label)))
            if label == DROP:
                may_drop ^= bit
            elif len(flipped.setdefault(row, {int(self.labels[row])}) | {label}) == self.classes:
                may_flip ^= bit
            else:
                flipped[row].add(label)
        return [*children, part.further(part.drops, part.flips, may_drop, may_flip)]

    def _allows(self, row: int, label: int) -> bool:
        if label == DROP:
            return 0 <= row < self.units
        return (
            self.groups is None
            and 0 <= row < len(self.labels)
            and label in set(range(self.classes)) - {self.labels[row]}
        )

    def holds(self, single: Part) -> bool:
        """Whether this is one problem, and one of those that are allowed."""
        drops, flips = single.counts
        widths = (
            self.width is not None and single.width is not None and self.width[0] <= single.width[0] <= self.width[1]
        )
        return (
            single.is_single
            and drops <= self.drop
            and flips <= self.flip
            and all(self._allows(*move) for move in single.moves)
            and max(Counter(row for row, _ in single.moves).values(), default=1) == 1
            and self.tau[0] <= single.tau[0] <= self.tau[1]
            and (single.width is None or widths)
        )

    def dropped_rows(self, part: Part) -> list[int]:
        units = [row for row, label in part.moves if label == DROP]
        return sorted(units) if self.groups is None else np.flatnonzero(np.isin(self.groups, units)).tolist()
