"""Growing the tree of a proof, depth first, only where a point is still open."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from math import comb, log, sqrt

import numpy as np

from verify.auditing.proposals import Bounded, Node
from verify.auditing.witnesses import Climber
from verify.solve.batched.solver import Fit
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import DROP, Part, Span, rows_in
from verify.trusted.neighbourhoods.cover import Range, Split
from verify.trusted.neighbourhoods.packing import unpacked
from verify.trusted.numbers.exact import exact, exact_text, round_nearest
from verify.trusted.numbers.float_bounds import Bounds, Indices, Mask

# A cell is cut no finer than this, relative to its ends.
_FINEST = 1e-5
# A range that is decided is still narrowed while it is this much wider than what was reached, at most points:
# with a tolerance, and without.
_LOOSE = 1.2, 2


class Tree:
    """`wanted` are the points to decide. `polish` is the work that may go into ranges that are merely wide."""

    def __init__(self, climber: Climber, size: int, points: Indices, polish: float) -> None:
        self.climber, self.proposer, self.extremes = climber, climber.proposer, climber.extremes
        self.size, self.points, self.polish, self.change = size, points, polish, climber.change
        self.wanted = np.isin(self.proposer.question.points, points) & self.proposer.fitted.range.kept.all(0)
        self.obstacle: Part | None = None
        self.unfinished = False

    def _open(self, found: Range) -> Mask:
        return self.wanted & ~found.kept.all(0) & (self.extremes.witness_sizes > self.size)

    def _is_loose(self, found: Range) -> bool:
        if found.part.is_single:
            return False
        low, high = self.extremes.reached(self.size)[:, self.points]
        (least, most), fitted = found.quantity[:, self.points], self.proposer.fitted.range.quantity[:, self.points]
        excess = np.maximum(low - least, 0) + np.maximum(most - high, 0) - 8 * (fitted.upper - fitted.lower)
        excess[:, ~self.proposer.fitted.range.kept[:, self.points].all(0)] = 0
        allowed = (_LOOSE[self.proposer.request.demand.tolerance is None] - 1) * np.abs(high - low)
        return bool(np.mean(~(excess <= allowed)) > 0.5)

    def needed(self, part: Part, fit: Fit | None) -> int:
        """About how many refits would list every problem that matters."""
        rows = part.may_drop.bit_count()
        if rows and fit and self._has_free_rows(part):
            support = self._open_among(part, np.flatnonzero(self.proposer.solver.duals(fit).any(0)))
            # Other rows become support vectors on the way.
            rows = min(rows, round(len(support) * (1 + 0.15 * (part.drops + part.flips - 1))))
        flips = part.may_flip.bit_count() * (self.change.classes - 1)
        counts = [
            sum(comb(each, k) for k in range(min(most, 30) + 1))
            for each, most in ((rows, part.drops), (flips, part.flips))
        ]
        return min(counts[0] * counts[1] * (1 + (self.proposer.model.mean_over is not None)), 10**18)

    def _has_free_rows(self, part: Part) -> bool:
        """Whether a row with the dual variable 0 can go for nothing."""
        model = self.proposer.model
        scales = model.scales and not self.proposer.gamma_alone
        return not (self.proposer.primal or scales or model.refitted or any(own.balance for own in model.outputs))

    def _open_among(self, part: Part, rows: Indices) -> Indices:
        units = np.unique(rows if self.change.groups is None else self.change.groups[rows])
        return units[rows_in([part.may_drop], self.change.units)[0, units]]

    def _costly_drops(self, found: Bounded) -> Indices:
        """The open rows that do not go for nothing: support vectors at any corner, and those that move gamma most."""
        part, size = found.range.part, len(self.change.labels)
        if not self._has_free_rows(part):
            return self._open_among(part, np.arange(size))
        leaves = [leaf.get("stretched", leaf) for own in found.node.get("leaves", ()) for leaf in own]
        corners = [unpacked(leaf["gap"]).reshape(-1, size + 1)[:, :-1] for leaf in leaves if "gap" in leaf]
        rows = np.flatnonzero(np.vstack([np.zeros(size), *corners]).any(0))
        if self.proposer.gamma_alone and part.drops:
            droppable, x = Batch.of(self.proposer.neighbourhood, [part]).droppable[0], self.proposer.model.x
            variances = ((x - x.mean()) ** 2).mean(1)
            furthest = np.argsort(-np.abs(variances - variances.mean()) * droppable)
            rows = np.union1d(rows, furthest[: 1 + droppable.sum() // 12])
        return self._open_among(part, rows)

    def bounded(self, parts: Sequence[Part], starts: Sequence[Fit]) -> list[Bounded]:
        if not parts:
            return []
        found = self.proposer.bounded(parts, starts, self.points)
        # What holds for a whole part holds for one of its problems.
        singles = [Part(part.tau[:1] * 2, part.width and part.width[:1] * 2, part.moves) for part in parts]
        ends = Bounds(*(np.array(each) for each in zip(*(own.range.quantity for own in found), strict=True)))
        self.extremes.observe(singles, ends, np.array([own.range.broken for own in found]))
        return found

    def _asks(self, found: Range) -> bool:
        is_open = not found.kept.all() and self._open(found).any()
        return bool(is_open) or (self.polish > 0 and self._is_loose(found))

    def root(self, budget: float) -> Bounded:
        """Its own leaves are tried whatever the budget."""
        with self.proposer.for_free():
            (found,) = self.bounded([self.change.whole(self.size)], [self.proposer.solver.fitted])
            found = self.proposer.improved(found, self.points, self._asks, self._worth(found))
        is_too_large, before = self.needed(found.range.part, found.fit) > budget, self.proposer.spent
        if is_too_large:
            # Witnesses and multipliers are few, and each decides a point, so those of the whole may take what is left.
            limit = self.proposer.limit - before if self.size == self.change.size else budget
            self.climber.decide(np.flatnonzero(self._open(found.range)), self.size, limit * 0.75)
            limit -= self.proposer.spent - before
            found = self.proposer.with_multipliers(found, np.flatnonzero(self._open(found.range)), limit)
            budget -= self.proposer.spent - before
        if is_too_large and self.proposer.request.budget is None:
            # Branching may not pay, so a few open points among many get little of it.
            budget *= min(1, max(2 * self._open(found.range).mean(), self._is_loose(found.range)))
        return self.grown(found, budget, improved=True)

    def _worth(self, found: Bounded) -> float:
        """The refits that a leaf saves if it decides the part."""
        part = found.range.part
        return np.inf if part.is_single else self.needed(part, found.fit) * (20 if part.is_cell else 1)

    def grown(self, found: Bounded, budget: float, improved: bool = False) -> Bounded:
        if not self._asks(found.range):
            return found
        proposer, part, before = self.proposer, found.range.part, self.proposer.spent
        decides, needed, polish = self._open(found.range).any(), self.needed(part, found.fit), self.polish
        budget = budget if decides else min(budget, polish)
        if budget > 0 and not improved:
            found = proposer.improved(found, self.points, self._asks, min(self._worth(found), budget))
        if part.is_single:
            self.extremes.observe([part], found.range.quantity[None], found.range.broken[None])
            if self._open(found.range).any() and not np.isfinite(found.range.quantity.size[:, self.points]).all():
                self.obstacle = self.obstacle or part
        elif self._asks(found.range):
            decides = self._open(found.range).any()
            left = (budget if decides else min(budget, polish)) - (proposer.spent - before)
            if split := self._split(found, needed, left):
                reserve = 0.25 if "moves" not in split else int(needed > left)
                parts, start = self.change.split(part, split), found.fit or proposer.solver.fitted
                found = self._refined(
                    found, split, partial(self.children, parts, start, proposer.spent + left, reserve)
                )
            else:
                self.unfinished |= bool(decides)
        self.polish = min(self.polish, polish - (proposer.spent - before)) if not decides else self.polish
        # A point that this part leaves open is lost, whatever the other parts show.
        self.wanted &= found.range.kept.all(0)
        return found

    def _refined(self, found: Bounded, split: Node, grow: Callable[[], list[Bounded]]) -> Bounded:
        # What this part's own leaves keep is not asked of its children.
        settled = self.wanted & found.range.kept.all(0)
        self.wanted &= ~settled
        children = grow()
        self.wanted |= settled
        found.node.update(split, children=[child.node for child in children])
        return found._replace(range=found.range.refined(split, [child.range for child in children]))

    def children(self, parts: Sequence[Part], start: Fit, end: float, reserve: float) -> list[Bounded]:
        """`reserve` is the part of an equal share of the budget that is held back for each later child."""
        children = self.bounded(parts, [start] * len(parts))
        if self.proposer.question.gathers and len(children) > 1:
            return self._listed(children, end)
        waiting = [k for k, child in enumerate(children) if self._asks(child.range)]
        for place, k in enumerate(waiting):
            later = len(waiting) - place - 1
            children[k] = self.grown(children[k], (end - self.proposer.spent) * (1 - reserve * later / (later + 1)))
        return children

    def _listed(self, siblings: list[Bounded], end: float) -> list[Bounded]:
        """As `grown` for each. Small batches are dear, so the children of several are bounded together."""
        proposer, planned = self.proposer, dict[int, tuple[Node, int]]()

        def splits() -> Iterator[Split]:
            for k, found in enumerate(siblings):
                part, left = found.range.part, end - proposer.spent - sum(needed for _, needed in planned.values())
                if not part.is_single and self._asks(found.range):
                    decides, needed = self._open(found.range).any(), self.needed(part, found.fit)
                    if split := self._split(found, needed, left if decides else min(left, self.polish)):
                        planned[k], parts = (split, needed), self.change.split(part, split)
                        self.polish -= 0 if decides else len(parts)
                        yield k, parts
                        continue
                siblings[k] = self.grown(found, left if part.is_single else 0)

        for run in proposer.question.runs(splits()):
            starts = [siblings[k].fit or proposer.solver.fitted for k, parts in run for _ in parts]
            below = iter(self.bounded([part for _, parts in run for part in parts], starts))
            for k, parts in run:
                grow = partial(self._listed, list(islice(below, len(parts))), end)
                siblings[k] = self._refined(siblings[k], planned.pop(k)[0], grow)
        return siblings

    def _split(self, found: Bounded, needed: int, budget: float) -> Node | None:
        part, fit, proposer = found.range.part, found.fit or self.proposer.solver.fitted, self.proposer
        changing = part.drops or part.flips
        support = self._costly_drops(found)
        by_influence = proposer.smooth and not proposer.model.refitted and (proposer.primal or needed > budget)
        cut = self._cut(part) if part.is_cell and budget >= 12 else None
        if cut and (self._cell_is_to_blame(found) if by_influence and changing else not (len(support) or part.flips)):
            return cut
        if not changing or (needed > budget and not by_influence):
            return None
        rows = np.flatnonzero(rows_in([part.may_flip], len(self.change.labels)))
        drops = support if len(support) or part.flips else np.flatnonzero(rows_in([part.may_drop], self.change.units))
        if by_influence:
            drops, rows = self._influential(found, fit)
        flips = [
            [row, label]
            for row in rows.tolist()
            for label in range(self.change.classes)
            if label != self.change.labels[row]
        ]
        moves = [*flips, *([unit, DROP] for unit in drops.tolist())]
        return (
            {"moves": moves}
            if len(moves) < budget / (4 if part.is_cell else 1 + bool(proposer.model.mean_over))
            else None
        )

    def _cell_is_to_blame(self, found: Bounded) -> bool:
        """Whether the cell alone, with no further change, makes much of the width."""
        part = found.range.part
        (alone,) = self.proposer.bounded(
            [part.further(0, 0, 0, 0)], [found.fit or self.proposer.solver.fitted], self.points
        )
        alone = self.proposer.improved(alone, self.points, lambda own: self._open(own).any(), 20)
        own, whole = (
            np.median((each.upper - each.lower)[:, self.points])
            for each in (alone.range.quantity, found.range.quantity)
        )
        reached = self.extremes.reached(self.size)[:, self.points]
        return not own < min(whole, 2 * np.median(reached.upper - reached.lower)) / 4

    def _influential(self, found: Bounded, fit: Fit) -> tuple[Indices, Indices]:
        """The rows to drop and to flip that loosen a bound most. Each time they come up there are twice as many."""
        part, asking = found.range.part, np.flatnonzero(self._open(found.range))
        points, changes = (
            (asking if len(asking) else self.points)[:32],
            np.abs(self.climber.dual_changes(fit, part.flips > 0)),
        )
        scores = np.zeros(changes[:, 0].shape)
        for output in self.proposer.solver.outputs:
            gains, leverages = self.climber.gains(fit, output, points)
            effects = np.abs(gains).mean(0) * changes[:, output]
            bounded = np.isfinite(found.range.quantity.size[:, points]).all()
            scores += np.nan_to_num(
                effects * np.sqrt(leverages) if bounded else leverages * (1 + effects / effects.max())
            )
        closed = self.change.units - (part.may_drop or part.may_flip).bit_count() - len(part.moves)
        moves = self.climber.ranked(
            scores, part, max(1, closed) if part.drops + part.flips > 1 else max(4, 3 * closed)
        )[0]
        chosen = ([row for row, label in moves if (label == DROP) == dropping] for dropping in (True, False))
        drops, flips = (np.array(list(dict.fromkeys(rows)), np.intp) for rows in chosen)
        return drops, flips

    def _cut(self, part: Part) -> Node | None:
        """Across the longer side, at a value that is short in the user's own parameter."""
        name, fitted = self.proposer.request.strength
        spans: dict[str, Span] = {"tau": part.tau, "width": part.width or (Fraction(1), Fraction(1))}
        lengths = {axis: log(high / low) * (1 + (axis == "width")) for axis, (low, high) in spans.items()}
        axis = max(lengths, key=lengths.__getitem__)
        if lengths[axis] < _FINEST:
            return None
        power, unit = (1, Fraction(1)) if axis == "width" else (1 if name == "C" else -1, fitted)
        middle = (spans[axis][0] * Fraction(sqrt(spans[axis][1] / spans[axis][0]))) ** power * unit
        return {
            axis: exact_text((exact(round_nearest(middle, 3 - int(log(min(lengths[axis], 1), 10)))) / unit) ** power)
        }
