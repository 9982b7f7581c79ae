"""The problems that move a prediction most: change the most influential rows, refit, and rank them again."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from verify.auditing.extremes import Extremes
from verify.auditing.proposals import Bounded, Proposer
from verify.solve.batched.solver import Fit
from verify.trusted.neighbourhoods.change import DROP, UNCHANGED, Move, Part, rows_in
from verify.trusted.neighbourhoods.cover import Range
from verify.trusted.neighbourhoods.target import Limits
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, sums_by

# Up to so many rows are changed one at a time, and taken out of a witness one at a time.
_FEW, _SHRUNK = 6, 24
# A prediction is followed step by step if its first-order move is at least this share of what would break it.
_PROMISING = 0.5
# Where a refit takes more seconds than this, the influences of the fitted problem serve for every other.
_DEAR = 0.01
_TOGETHER = 32
_STEPS = 5  # that a point takes, as a rule


class Direction(NamedTuple):
    """`side` is 0 for down and 1 for up."""

    side: int
    claim: int
    point: int


class Climber:
    def __init__(self, proposer: Proposer, extremes: Extremes) -> None:
        self.proposer, self.solver, self.extremes = proposer, proposer.solver, extremes
        self.target, self.change = proposer.question.target, proposer.change
        fitted, self._certified = self.solver.fitted, {Part(): proposer.fitted}
        self._climbed: set[tuple[Direction, int]] = set()
        self._gains = lru_cache(None)(lambda output: self.solver.gains(fitted, output, proposer.question.points))

    def tried(self, singles: Sequence[Part], starts: Sequence[Fit]) -> list[Fit | None]:
        fits = self.proposer.fits(singles, starts) if singles else []
        if found := [fit for fit in fits if fit]:
            values = np.array(list(map(self.solver.predictions, found)))
            # As far off as the enclosure of a single problem is likely to be.
            outputs = Bounds.around(values, 2 * (self.proposer.fitted.range.outputs.ball()[1] + 1e-9 * np.abs(values)))
            self.extremes.observe(
                [fit.part for fit in found], self.target.quantity(outputs), self.target.breaks(outputs)
            )
        return fits

    def certified(self, singles: Sequence[Part]) -> list[Bounded]:
        """With more digits where a witness does not surely break its points, or a bound is infinite."""
        proposer, new = self.proposer, [part for part in dict.fromkeys(singles) if part not in self._certified]

        def is_open(found: Range) -> bool:
            claimed = np.array([part == found.part for part in self.extremes.witnesses])
            return bool((claimed & ~found.broken.any(0)).any()) or not np.isfinite(found.quantity.size).all()

        with proposer.for_free():
            for found in proposer.bounded(new, [self.solver.fitted] * len(new)) if new else ():
                self._certified[found.range.part] = proposer.improved(found, None, is_open, np.inf)
        return [self._certified[part] for part in singles]

    def confirm(self) -> None:
        """Forget each witness that only floats took for one."""
        points = [point for point, part in enumerate(self.extremes.witnesses) if part]
        found = self.certified(self.extremes.witnesses[points].tolist())
        self.extremes.forget(
            [point for point, own in zip(points, found, strict=True) if not own.range.broken[:, point].any()]
        )

    def directions(self, points: Indices, both: bool) -> list[Direction]:
        """The nearest to their limits first. With `both`, those that lead away from any limit come last."""
        value = self.proposer.fitted.range.quantity.middle
        low, high = self.target.outer if isinstance(self.target, Limits) else (0, np.inf)
        distances = np.nan_to_num(np.stack([value - low, high - value])[..., points], nan=np.inf, posinf=np.inf)
        order = np.argsort(distances, None, kind="stable")[: None if both else np.isfinite(distances).sum()]
        sides, claims, places = (each.tolist() for each in np.unravel_index(order, distances.shape))
        return list(map(Direction, sides, claims, points[places].tolist()))

    def decide(self, points: Indices, size: int, budget: float) -> None:
        """Where that is dear, the furthest points go first and in one step: their witnesses break nearer ones too."""
        pending = [own for own in self.directions(points, both=False) if (own, size) not in self._climbed]
        end, in_one_step = self.proposer.spent + budget, _STEPS * len(pending) > budget
        while pending and self.proposer.spent < end:
            self.climb(pending[-_TOGETHER:], size, end - self.proposer.spent, in_one_step)
            pending = [own for own in pending[:-_TOGETHER] if self.extremes.witnesses[own.point] is None]
        self.confirm()

    def gains(self, fit: Fit, output: int, points: Indices) -> tuple[Floats, Floats]:
        proposer, model = self.proposer, self.proposer.model
        is_small = len(model.x) * len(model.at) < 10**7 or not proposer.primal
        if is_small and (fit.part == Part() or (proposer.seconds > _DEAR and proposer.smooth)):
            return self._gains(output)[0][points], self._gains(output)[1]
        return self.solver.gains(fit, output, points)

    def dual_changes(self, fit: Fit, flips: bool) -> Floats:
        """By move, output and row: what a drop does to a row's dual variable, then each other class."""
        duals, raised = self.solver.duals(fit), range(1, self.change.classes if flips else 1)
        return np.array([-duals, *(self.solver.slopes(fit, each) - duals for each in raised)])

    def ranked(self, effects: Floats, part: Part, most: int) -> tuple[list[Move], Floats]:
        """The open moves, by their `effects` from the greatest down, with a drop's summed over its group."""
        change, rows = self.change, effects.shape[1]
        dropping = effects[0] if change.groups is None else sums_by(effects[0], change.groups)
        may_drop, may_flip = rows_in([part.may_drop], change.units)[0], rows_in([part.may_flip], rows)[0]
        scores = np.r_[np.where(may_drop, dropping, np.nan), np.where(may_flip, effects[1:], np.nan).ravel()]
        order = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(~np.isnan(scores)), most)]
        raised, row = np.divmod(order - change.units, rows)
        labels = np.where(order < change.units, DROP, (change.labels[row] + raised + 1) % change.classes)
        return list(zip(np.where(order < change.units, order, row).tolist(), labels.tolist(), strict=True)), scores[
            order
        ]

    def _next(self, fit: Fit, direction: Direction, size: int, least: float | None) -> Part | None:
        """The problem with the next few moves, or with all if they promise `least` of the way to the limit."""
        (side, claim, point), (drops, flips) = direction, fit.part.counts
        if drops + flips >= min(size, self.change.drop) + min(size, self.change.flip):
            return None
        left = {True: min(size, self.change.drop) - drops, False: min(size, self.change.flip) - flips}
        whole, taken = self.change.whole(size), {row for row, _ in fit.part.moves}
        outputs, target = self.solver.predictions(fit)[:, point, None], self.target.at(np.array([point]))
        nudged = outputs + 1e-6 * np.eye(len(outputs) + 1, len(outputs))[..., None]
        values = target.quantity(Bounds.of(nudged)).lower[:, claim, 0]
        slopes = np.rint((values[:-1] - values[-1]) / 1e-6) if len(outputs) > 1 else np.ones(1)
        changes, effects = self.dual_changes(fit, left[False] > 0), 0.0
        for output in np.flatnonzero(slopes).tolist():
            effects += (
                (2 * side - 1) * slopes[output] * self.gains(fit, output, np.array([point]))[0] * changes[:, output]
            )
        moves, sizes, most = [], [], 4 * size * self.change.classes
        for (row, label), effect in zip(
            *self.ranked(np.nan_to_num(effects + 0 * changes[:, 0]), whole, most), strict=True
        ):
            if left[label == DROP] > 0 and row not in taken and effect > 0:
                left[label == DROP] -= 1
                taken.add(row)
                moves.append((row, label))
                sizes.append(effect)
        limit = tuple(target.outer)[side][claim, 0] if isinstance(target, Limits) else (0, np.inf)[side]
        distance, sums = (2 * side - 1) * (limit - values[-1]), np.cumsum(sizes)
        if not moves:
            return None
        step = len(moves)
        if least is not None:
            return fit.part._replace(moves=(*fit.part.moves, *moves)) if sums[-1] / abs(distance) > least else None
        if distance > 0 and sums[-1] > _PROMISING * distance:
            step = ceil(0.7 * np.searchsorted(sums, distance)) if np.searchsorted(sums, distance) > _FEW / 2 else 1
        elif size <= _FEW and not self.proposer.smooth:
            step = 1
        return fit.part._replace(moves=(*fit.part.moves, *moves[:step]))

    def climb(self, directions: Sequence[Direction], size: int, budget: float, in_one_step: bool = False) -> None:
        """Each from the furthest problem known that can take more changes."""
        end = self.proposer.spent + budget
        for start in range(0, len(directions), _TOGETHER):
            aims = {direction: self._origin(direction, size) for direction in directions[start : start + _TOGETHER]}
            fits: dict[Part, Fit | None] = {Part(): self.solver.fitted}
            # Where one step each would still reach every direction, but more would not, each gets one.
            spare = end - self.proposer.spent - (len(directions) - start)
            least = 0.8 if in_one_step else -np.inf if 0 < spare < 2 * _STEPS * _TOGETHER else None
            starts = dict.fromkeys(aims.values(), self.solver.fitted)
            while aims:
                starts = {part: fit for part, fit in starts.items() if part not in fits}
                if self.proposer.spent + len(starts) > end:
                    return
                fits |= zip(starts, self.tried(list(starts), list(starts.values())), strict=True)
                steps = {
                    own: (self._next(fit, own, size, least), fit) for own, part in aims.items() if (fit := fits[part])
                }
                aims = {own: part for own, (part, _) in steps.items() if part}
                starts = {part: fit for part, fit in steps.values() if part}
            self._climbed |= {(direction, size) for direction in directions[start : start + _TOGETHER]}

    def _origin(self, direction: Direction, size: int) -> Part:
        """A large one was found for another point, and would use up the changes on the wrong rows."""
        known = self.extremes.parts[(slice(None), *direction)]
        return next((part for part in known[::-1] if part and max(part.counts) < min(size, _FEW / 2)), Part())

    def shrink(self, budget: float) -> None:
        """Leave out each change of each witness in turn, for as long as one can go."""
        end, done = self.proposer.spent + budget, set[Part]()
        while pending := [part for part in dict.fromkeys(self.extremes.witnesses) if part and part not in done]:
            done.add(part := pending[0])
            moves = part.moves if len(part.moves) <= _SHRUNK else ()
            smaller = [part._replace(moves=tuple(own for own in moves if own != move)) for move in moves]
            smaller = [
                own
                for own in (*smaller, part._replace(tau=UNCHANGED), part._replace(width=None))
                if own not in (part, Part())
            ]
            if smaller and self.proposer.spent + len(smaller) < end:
                self.tried(smaller, [self.tried([part], [self.solver.fitted])[0] or self.solver.fitted] * len(smaller))
