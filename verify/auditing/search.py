"""The order of an audit's work: witnesses, the cover of the whole, smaller covers, and the problems to certify."""

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from verify.auditing.extremes import Extremes, rank_of
from verify.auditing.proposals import Bounded, Node, Proposer
from verify.auditing.request import Request
from verify.auditing.tasks import SharedTree
from verify.auditing.tree import Tree
from verify.auditing.witnesses import Climber
from verify.check.proof import stored_member
from verify.trusted import limits
from verify.trusted.neighbourhoods.change import UNCHANGED, Part
from verify.trusted.neighbourhoods.outcome import Outcome
from verify.trusted.numbers.float_bounds import Indices
from verify.work.workers import Workers

# In modelled seconds: the default budget, the share of it for work that may not pay, and for narrower ranges.
_SECONDS, _SPECULATIVE, _POLISH = 330, 1 / 10, 1 / 30
_SIZES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


class Findings(NamedTuple):
    outcome: Outcome
    covers: list[Node]
    members: list[Node]
    focus: list[int]  # the points whose growth is followed
    obstacle: Part | None  # a problem that could not be solved
    spent: int
    budget: int
    needed: int | None  # about how many refits would finish the tree, if the budget did not


class Search:
    def __init__(self, request: Request, workers: Workers, advance: Callable[[int], None] = lambda _: None) -> None:
        self.request, self.workers = request, workers
        self.proposer = proposer = Proposer(request, advance)
        self.change, self.fitted = proposer.change, proposer.solver.fitted
        self.budget = round(_SECONDS / proposer.seconds) if request.budget is None else request.budget
        most = int(limits.AUDIT_BYTES / proposer.bytes)
        self.budget = proposer.limit = min(self.budget, most)
        # A budget that the user names is all there to be used.
        self.speculative = self.budget * (_SPECULATIVE if request.budget is None else 1)
        smaller = [size for size in range(self.change.size) if size <= 5 or size in _SIZES]
        smaller = smaller if len(smaller) <= 6 else [0, 1, *smaller[:1:-2][2::-1]]
        self.sizes = [*smaller[not self.change.whole(0).is_cell :], self.change.size]
        self.extremes = Extremes(self.sizes, proposer.fitted.range.quantity)
        self.climber = Climber(proposer, self.extremes)
        self.obstacle: Part | None = None

    @cached_property
    def needed(self) -> int:
        tree = Tree(self.climber, self.change.size, self.proposer.question.points, 0)
        return tree.needed(self.change.whole(self.change.size), self.fitted)

    @property
    def expected(self) -> int:
        """About how many refits it will take at most."""
        listing = self.needed < self.budget and not self.change.whole(0).is_cell
        return min(
            self.budget, self.needed + 4 * len(self.proposer.model.at) if listing else round(3 * self.speculative)
        )

    def _left(self, share: float) -> float:
        return min(share * self.speculative, self.budget - self.proposer.spent)

    def run(self) -> Findings:
        size, points = self.change.size, self.proposer.question.points
        if self.proposer.fitted.range.kept.any():
            self._corners()
            # Listing every problem finds the witnesses too, so it comes first, and a kinked loss needs it.
            spare = self.budget - 1.2 * self.needed if self.needed < self.budget else self.budget
            spare = min(spare, self.needed / 30) if self.needed < self.budget and not self.proposer.smooth else spare
            self.climber.climb(self.climber.directions(points, both=True), size, min(self._left(1 / 2), spare))
        self.climber.confirm()
        whole, needed = self._cover(size, points, None)
        covers, focus = {size: (whole, points)}, self._focus()
        for own in self.sizes[:-1] if size else ():
            self.climber.climb(self.climber.directions(focus, both=True), own, self._left(1 / 16))
        self.climber.shrink(self._left(1 / 8))
        self.climber.confirm()
        unproved = ~whole.range.kept.all(0) & self.proposer.fitted.range.kept.all(0)
        # Of a few points, the exact number of rows is worth a cover of its own.
        exact = self.extremes.witness_sizes[np.isfinite(self.extremes.witness_sizes)] - 1 if len(points) <= 8 else ()
        for own in sorted({*self.sizes[:-1], *(int(each) for each in exact if 0 < each < size)}):
            some = np.union1d(np.flatnonzero(unproved & (self.extremes.witness_sizes > own)), focus)
            covers[own] = self._cover(own, some, self._left(1 / 2 if own in exact else 1 / 8))[0], some
        still = np.flatnonzero(unproved & np.isinf(self.extremes.witness_sizes))
        if any(covers[own][0].node.get("children") for own in covers if own < size):
            # A smaller cover may have met problems that influence does not foresee.
            self.climber.climb(self.climber.directions(still, both=False), size, self._left(1 / 8))
        self.climber.shrink(self._left(1 / 8))
        members = self._members(focus)
        outcome = Outcome({own: found.range for own, (found, _) in covers.items()}, [each.range for each in members])
        trees = [
            {"size": own, "points": some.tolist(), "tree": found.node} for own, (found, some) in sorted(covers.items())
        ]
        nodes = [stored_member(self.change, each.range.part) | each.node for each in members]
        return Findings(outcome, trees, nodes, focus.tolist(), self.obstacle, self.proposer.spent, self.budget, needed)

    def _corners(self) -> None:
        whole = self.change.whole(0)
        corners = [
            Part((tau, tau), width and (width, width))
            for tau, width in product({*whole.tau, *UNCHANGED}, {*(whole.width or ()), None})
        ]
        corners = sorted(set(corners) - {Part()}, key=lambda part: (rank_of(part), part.tau, part.width or ()))
        if len(corners) <= self._left(1):
            self.climber.tried(corners, [self.fitted] * len(corners))

    def _focus(self) -> Indices:
        """The nearest to its limit, one that is near, and one in the middle."""
        directions = self.climber.directions(self.proposer.question.points, both=True)
        order = list(dict.fromkeys(direction.point for direction in directions))
        return np.unique(order if len(order) <= 3 else [order[k] for k in (0, len(order) // 10 + 1, len(order) // 2)])

    def _cover(self, size: int, points: Indices, budget: float | None) -> tuple[Bounded, int | None]:
        """With how many refits would finish it, if it is unfinished. Only the whole has no `budget` of its own."""
        proposer, part = self.proposer, self.change.whole(size)
        # It is under a tolerance that the width of a range is of most interest.
        matters = budget is None and self.request.demand.tolerance is not None and not part.is_cell
        tree = SharedTree(
            self.climber,
            self.workers,
            size,
            points,
            self.budget * _POLISH / (1 if matters else 10 if budget is None else 40),
        )
        needed = tree.needed(part, self.fitted)
        if budget is None:
            budget = self.budget - proposer.spent if needed < self.budget - proposer.spent else self._left(1)
        found = tree.root(budget)
        self.obstacle = self.obstacle or tree.obstacle
        enough = max(needed, 4 * budget) * 5 // 4 + self.proposer.spent + 100
        return found, int(min(enough, 10**18)) if tree.unfinished else None

    def _members(self, focus: Indices) -> list[Bounded]:
        """The witnesses, and as many of the problems that moved a point furthest as the work allows."""
        extremes, directions = self.extremes, self.climber.directions(self.proposer.question.points, both=True)
        furthest = [*extremes.parts[..., focus].flat, *(extremes.parts[(-1, *direction)] for direction in directions)]
        others = list(dict.fromkeys(filter(None, furthest)))[: max(64, round(self.speculative / 2))]
        return self.climber.certified(list(dict.fromkeys([Part(), *filter(None, extremes.witnesses), *others])))
