"""What a proof's tree proves. A Range can only come from leaves, or from the Ranges of all parts of a split."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf
from typing import Any, Self

import numpy as np

from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.kernels import Node
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.neighbourhoods.target import Demand, Target, target_of
from verify.trusted.numbers.float_bounds import Bounds, Indices, Mask
from verify.trusted.sealed import Sealed, frozen, require

_BATCH = 2**16  # entries, so that the arrays stay in the cache
# The place of a part among its siblings, and its children.
Split = tuple[int, list[Part]]


class Question(Sealed):
    """A demand on the predictions of a neighbourhood, around those that the `fitted` node proves."""

    leaves: Leaves
    demand: Demand
    target: Target
    points: Indices
    together: int  # parts in one batch
    gathers: bool  # whether a batch joins several splits, which pays in a mere listing of refits on one kernel

    def __init__(self, leaves: Leaves, demand: Demand, fitted: Node) -> None:
        require(Leaves, leaves)
        model = leaves.neighbourhood.model
        points = np.arange(len(model.at))
        target = target_of(demand, model, leaves.enclose([Part()], [fitted], points)[0])
        self._seal(leaves=leaves, demand=demand, target=target, points=points)
        self._seal(together=max(1, 2 * _BATCH // (2 * len(model.x) + len(points))))
        varies = model.scales or model.refitted or leaves.neighbourhood.change.whole(0).is_cell
        self._seal(gathers=model.loss.profile.has_kinks and not varies)

    def ranges(self, parts: Sequence[Part], nodes: Sequence[Node], points: Indices | None = None) -> list["Range"]:
        """What the nodes' own leaves prove. Of the points that are left out they prove nothing."""
        model, points = self.leaves.neighbourhood.model, self.points if points is None else points
        found, step = [], self.together
        for start in range(0, len(parts), step):
            some = parts[start : start + step]
            low, high = (np.full((len(some), len(model.outputs), len(model.at)), end) for end in (-inf, inf))
            low[..., points], high[..., points] = self.leaves.enclose(some, nodes[start : start + step], points)
            outputs, target = Bounds(low, high), self.target
            quantity, kept, broken = target.quantity(outputs), target.keeps(outputs), target.breaks(outputs)
            arrays = frozen((outputs, quantity, kept, broken))
            for k, part in enumerate(some):
                found.append(made := object.__new__(Range))
                vars(made).update(zip(_FIELDS, (self, part, *(each[k] for each in arrays)), strict=True))
        return found

    def proved(self, parts: Sequence[Part], nodes: Sequence[Node], points: Indices) -> list["Range"]:
        """What the nodes prove with all that lies below them."""
        return self._refined(self.ranges(parts, nodes, points), nodes, points)

    def _refined(self, found: list["Range"], nodes: Sequence[Node], points: Indices) -> list["Range"]:
        split = self.leaves.neighbourhood.change.split
        for run in self.runs((k, split(found[k].part, node)) for k, node in enumerate(nodes) if "children" in node):
            if any(len(parts) != len(nodes[k]["children"]) for k, parts in run):
                raise ValueError("a node has other children than its split")
            children = [child for k, _ in run for child in nodes[k]["children"]]
            below = iter(self.ranges([part for _, parts in run for part in parts], children, points))
            for k, parts in run:
                own = self._refined(list(islice(below, len(parts))), nodes[k]["children"], points)
                found[k] = found[k].refined(nodes[k], own)
        return found

    def runs(self, splits: Iterable[Split]) -> Iterator[list[Split]]:
        """The splits of siblings, gathered into batches. A search takes the same ones, and so gets the same bits."""
        run: list[Split] = []
        for split in splits:
            run.append(split)
            if not self.gathers or sum(len(parts) for _, parts in run) >= self.together:
                yield run
                run = []
        if run:
            yield run


class Range(Sealed):
    """For every problem of `part` the `quantity` lies in its bounds, `kept` claims hold, and `broken` ones fail."""

    question: Question
    part: Part
    outputs: Bounds
    quantity: Bounds
    kept: Mask
    broken: Mask

    def __init__(self) -> None:
        raise TypeError("only a Question makes a Range")

    def refined(self, split: Node, children: Sequence["Range"]) -> Self:
        require(Range, *children)
        parts = self.question.leaves.neighbourhood.change.split(self.part, split)
        if [(child.question, child.part) for child in children] != [(self.question, part) for part in parts]:
            raise ValueError("these ranges are not those of the split")
        quantity = Bounds(*(np.array(ends) for ends in zip(*(child.quantity for child in children), strict=True)))
        return self._narrowed(quantity.over(0), np.all([child.kept for child in children], 0))

    def both(self, other: "Range") -> Self:
        require(Range, other)
        if (other.question, other.part) != (self.question, self.part):
            raise ValueError("this range is that of another part")
        outputs, target = self.outputs.common(other.outputs), self.question.target
        found = self._narrowed(target.quantity(outputs), target.keeps(outputs))
        return found._with(outputs=outputs, broken=target.breaks(outputs))

    def _narrowed(self, quantity: Bounds, kept: Any) -> Self:
        narrowed = self.quantity.common(quantity)
        if (narrowed.lower > narrowed.upper).any():
            raise AssertionError("two bounds on the same problems do not meet, so one of them is wrong")
        return self._with(quantity=narrowed, kept=self.kept | kept)


_FIELDS = tuple(Range.__annotations__)
