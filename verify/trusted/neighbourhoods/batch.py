"""Some parts of a neighbourhood as arrays, with a row for each part and a column for each row of the data."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from verify.trusted.neighbourhoods.change import DROP, Part, rows_in
from verify.trusted.neighbourhoods.model import Balance
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, Mask, largest_sum, sums_by, up


class Terms(NamedTuple):
    """Row j adds cost·φ(sign·u + shift) to the objective. A cost lacks its output's unit and the part's factor."""

    costs: Bounds
    signs: Floats
    shifts: Bounds

    @property
    def present(self) -> Mask:
        return ~(self.costs.upper <= 0)

    def arguments(self, u: Bounds) -> Bounds:
        return Bounds.where(self.signs > 0, u, -u) + self.shifts

    def rows(self, chosen: Any) -> "Terms":
        return Terms(self.costs[chosen], self.signs[chosen], self.shifts[chosen])


class Batch(NamedTuple):
    neighbourhood: Neighbourhood
    kept: Mask
    labels: Indices
    may_drop: Mask  # by row or by group
    may_flip: Mask
    drops: Indices
    flips: Indices

    @staticmethod
    def of(neighbourhood: Neighbourhood, parts: Sequence[Part]) -> "Batch":
        change = neighbourhood.change
        kept, labels = np.ones((len(parts), change.units), bool), np.tile(change.labels, (len(parts), 1))
        moves = np.array([(k, *move) for k, part in enumerate(parts) for move in part.moves], np.intp).reshape(-1, 3)
        (k, unit, _), (j, row, label) = moves[moves[:, 2] == DROP].T, moves[moves[:, 2] != DROP].T
        kept[k, unit], labels[j, row] = False, label
        return Batch(
            neighbourhood,
            kept if change.groups is None else kept[:, change.groups],
            labels,
            rows_in([part.may_drop for part in parts], change.units),
            rows_in([part.may_flip for part in parts], len(change.labels)),
            *np.array([(part.drops, part.flips) for part in parts]).T,
        )

    def rows(self, chosen: Any) -> "Batch":
        """An index such as [:, None] makes way for more axes in `worst`."""
        return Batch(self.neighbourhood, *(each[chosen] for each in self[1:]))

    @property
    def droppable(self) -> Mask:
        groups = self.neighbourhood.change.groups
        return self.may_drop if groups is None else self.may_drop[..., groups]

    @property
    def other_classes(self) -> range:
        """What a further flip can add to a row's class."""
        return range(1, self.neighbourhood.change.classes if self.flips.any() else 1)

    def worst(self, dropping: Floats | None, flipping: Sequence[Floats] = ()) -> Any:
        """At least what the further changes can add to a sum, given what each row's drop and flips add."""
        total: Any = 0.0
        groups = self.neighbourhood.change.groups
        if dropping is not None and self.drops.any():
            dropping = dropping if groups is None else sums_by(dropping, groups)
            total = largest_sum(_open(dropping, self.may_drop), self.drops)
        if flipping and self.flips.any():
            more = largest_sum(_open(np.max(flipping, 0), self.may_flip), self.flips)
            total = np.where(total + more == 0, 0, up(total + more))
        return total

    def terms(self, output: int, raised: int = 0) -> Terms:
        """With each row's class raised by so many, cyclically."""
        model = self.neighbourhood.model
        labels, own = (self.labels + raised) % model.classes if raised else self.labels, model.outputs[output]
        # Where the parts have the same labels, those of the first stand for all.
        shape, labels = labels.shape, labels[: 1 if (labels == labels[0]).all() else None]
        costs = self.neighbourhood.costs[output][labels, np.arange(shape[1])]
        present = self.kept & (costs.upper > 0)
        if own.balance:
            costs *= self._balanced(own.balance)[np.arange(shape[0])[:, None], labels]
        costs = costs.rearranged(lambda end: np.where(present, end, 0))
        y = Bounds.of(own.y if own.y_by_class is None else np.array(own.y_by_class, float)[labels])
        margin, spread = model.loss.family.argument == "margin", partial(np.broadcast_to, shape=shape)
        signs, shifts = (np.where(y.lower < 0, -1.0, 1.0), Bounds.of(0.0)) if margin else (-1.0, y)
        return Terms(costs, spread(signs), shifts.rearranged(spread))

    def _balanced(self, balance: Balance) -> Bounds:
        """The weight of each class: (1 + N of the other pools/N of its own)/the number of pools.

        A fit rounds these, which decides where in a tie its intercept lies. So they are enclosed, and never exact.
        """
        model = self.neighbourhood.model
        masses = Bounds.where(self.kept, Bounds.of(model.weights) if balance.by_weight else 1.0, 0.0)

        def total(classes: Sequence[int]) -> Bounds:
            inside = np.isin(self.labels, classes)
            own, most = Bounds.where(inside, masses, 0.0), np.where(inside, masses.upper, 0)
            return own.sum() + Bounds(-self.worst(most, [most]), self.worst(None, [masses.upper - most]))

        weights = [Bounds.of(np.ones(len(self.kept)))] * model.classes
        for pool in balance.pools:
            others = total([label for other in balance.pools if other is not pool for label in other])
            for label in set(pool) & set(balance.classes):
                weights[label] = (others / total(pool) + 1) / len(balance.pools)
        found = Bounds.joined([each[:, None] for each in weights], 1)
        return Bounds(np.maximum(found.lower, 0), found.upper)


def _open(terms: Floats, mask: Mask) -> Floats:
    return terms if mask.all() and mask.ndim <= terms.ndim and mask.size == mask.shape[-1] else np.where(mask, terms, 0)
