"""The order of an audit's work: witnesses, the cover of the whole, smaller covers, and the problems to certify."""

import hashlib
import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from verify.auditing.extremes import Extremes, rank_of
from verify.auditing.proposals import Bounded, Node, Proposer
from verify.auditing.request import Request
from verify.auditing.tree import Tree
from verify.auditing.witnesses import Climber, Direction
from verify.check.proof import read_member, stored_member, stored_question
from verify.floats import reproducible_floats
from verify.solve.batched.solver import Fit
from verify.trusted import limits
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.outcome import Outcome
from verify.trusted.neighbourhoods.target import Limits
from verify.trusted.numbers.float_bounds import Indices
from verify.work.shortage import WorkerDied
from verify.work.workers import Workers

# In modelled seconds: the default budget, the share of it for work that may not pay, and for narrower ranges.
_SECONDS, _SPECULATIVE, _POLISH, _TASK = 330, 1 / 10, 1 / 30, 2
_SIZES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_FOCUS = 3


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
            # Listing every problem finds the witnesses too, so it comes first where the budget is short.
            spare = self.budget - 1.2 * self.needed if self.needed < self.budget else self.budget
            self.climber.climb(self._directions(points, both=True), size, min(self._left(1 / 2), spare))
        self.climber.confirm()
        whole, needed = self._cover(size, points, None)
        covers, focus = {size: (whole, points)}, self._focus(whole)
        for own in self.sizes[:-1] if size else ():
            self.climber.climb(self._directions(focus, both=True), own, self._left(1 / 16))
        self.climber.shrink(self._left(1 / 8))
        self.climber.confirm()
        unproved = ~whole.range.kept.all(0) & self.proposer.fitted.range.kept.all(0)
        # Of a few points, the exact number of rows is worth a cover of its own.
        exact = self.extremes.witness_sizes[np.isfinite(self.extremes.witness_sizes)] - 1 if len(points) <= 8 else ()
        for own in sorted({*self.sizes[:-1], *(int(each) for each in exact if 0 < each < size)}):
            some = np.union1d(np.flatnonzero(unproved & (self.extremes.witness_sizes > own)), focus)
            covers[own] = self._cover(own, some, self._left(1 / 2 if own in exact else 1 / 8))[0], some
        still = np.flatnonzero(unproved & np.isinf(self.extremes.witness_sizes))
        self.climber.climb(self._directions(still, both=False), size, self._left(1 / 8))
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
            for tau, width in product({*whole.tau, whole.tau[0] ** 0}, {*(whole.width or ()), None})
        ]
        corners = sorted(set(corners) - {Part()}, key=lambda part: (rank_of(part), part.tau, part.width or ()))
        if len(corners) <= self._left(1):
            self.climber.tried(corners, [self.fitted] * len(corners))

    def _directions(self, points: Indices, both: bool) -> list[Direction]:
        """The nearest to their limits first. With `both`, those that lead away from any limit come last."""
        target, value = self.proposer.question.target, self.proposer.fitted.range.quantity.middle
        low, high = target.outer if isinstance(target, Limits) else (0, np.inf)
        distances = np.nan_to_num(np.stack([value - low, high - value])[..., points], nan=np.inf, posinf=np.inf)
        order = np.argsort(distances, None, kind="stable")[: None if both else np.isfinite(distances).sum()]
        sides, claims, places = (each.tolist() for each in np.unravel_index(order, distances.shape))
        return list(map(Direction, sides, claims, points[places].tolist()))

    def _focus(self, whole: Bounded) -> Indices:
        """The two that take the most rows to break, or that come nearest to breaking, and one in the middle."""
        points = self.proposer.question.points
        order = list(dict.fromkeys(direction.point for direction in self._directions(points, both=True)))
        return np.unique(
            [
                order[k]
                for k in (range(len(order)) if len(order) <= _FOCUS else (0, len(order) // 10 + 1, len(order) // 2))
            ]
        )

    def _cover(self, size: int, points: Indices, budget: float | None) -> tuple[Bounded, int | None]:
        """With how many refits would finish it, if it is unfinished. Only the whole has no `budget` of its own."""
        proposer, part = self.proposer, self.change.whole(size)
        # It is under a tolerance that the width of a range is of most interest.
        matters = budget is None and self.request.demand.tolerance is not None and not part.is_cell
        tree = _SharedTree(self, size, points, self.budget * _POLISH / (1 if matters else 10 if budget is None else 40))
        needed = tree.needed(part, self.fitted)
        if budget is None:
            budget = self.budget - proposer.spent if needed < self.budget - proposer.spent else self._left(1)
        found = tree.root(budget)
        self.obstacle = self.obstacle or tree.obstacle
        needed = max(needed, 4 * budget) * 5 // 4 + self.proposer.spent + 100
        return found, int(min(needed, 10**18)) if tree.unfinished else None

    def _members(self, focus: Indices) -> list[Bounded]:
        """The witnesses, and as many of the problems that moved a point furthest as the work allows."""
        extremes, directions = self.extremes, self._directions(self.proposer.question.points, both=True)
        furthest = [*extremes.parts[..., focus].flat, *(extremes.parts[(-1, *direction)] for direction in directions)]
        others = list(dict.fromkeys(filter(None, furthest)))[: max(64, round(self.speculative / 2))]
        return self.climber.certified(list(dict.fromkeys([Part(), *filter(None, extremes.witnesses), *others])))

    @cached_property
    def fingerprint(self) -> str:
        stated = stored_question(self.request.model, self.change, self.request.demand), self.change[2:-1], self.sizes
        return hashlib.sha256(json.dumps(stated, default=str).encode()).hexdigest()


class _SharedTree(Tree):
    """A long listing of problems is cut into tasks. Each starts from the same knowledge, wherever it runs."""

    def __init__(self, search: Search, size: int, points: Indices, polish: float) -> None:
        super().__init__(search.climber, size, points, polish)
        self.search = search

    def children(self, parts: Sequence[Part], start: Fit, end: float, reserve: float) -> list[Bounded]:
        search, proposer = self.search, self.proposer
        sizes = np.array([self.needed(part, start) for part in parts[:-1] if not reserve], float)
        if len(sizes) < 8 or sizes.sum() * proposer.seconds < 2 * _TASK:
            return super().children(parts, start, end, reserve)
        shares = sizes + sizes.mean() / 4
        shares *= (end - proposer.spent) / shares.sum()
        runs = np.split(
            np.arange(len(sizes)), np.flatnonzero(np.diff(np.cumsum(sizes) * proposer.seconds // _TASK)) + 1
        )
        state = (
            search.request,
            search.fingerprint,
            deepcopy(self.extremes),
            self.size,
            self.points,
            self.wanted.copy(),
            start.part,
        )
        polish = self.polish / (end - proposer.spent) if self.polish > sizes.sum() else 0
        tasks = [
            _Subtrees(*state, tuple(parts[k] for k in run), shares[run].sum(), polish * shares[run].sum())
            for run in runs
        ]
        kept, before = search.workers.kept, proposer.spent
        kept.update(audit=(search.fingerprint, proposer), ranges={})

        def done(record: Node) -> None:
            proposer.advance(0 if record["key"] in kept["ranges"] else record.get("spent", 0))

        records = search.workers.run(tasks, done)
        ranges, children = kept.pop("ranges"), []
        for task, record in zip(tasks, records, strict=True):
            if "error" in record:
                raise WorkerDied(record["error"])
            # What another process found, or a stopped run, is only a proposal.
            proved = ranges.get(task.key) or proposer.question.proved(task.parts, record["nodes"], self.points)
            children += [Bounded(node, own, None) for node, own in zip(record["nodes"], proved, strict=True)]
            self.unfinished |= record["unfinished"]
            self.obstacle = self.obstacle or (record["obstacle"] and read_member(self.change, record["obstacle"]))
        found = list(dict.fromkeys(read_member(self.change, own) for record in records for own in record["extremes"]))
        proposer.limit, proposer.spent = search.budget, before + sum(record["spent"] for record in records)
        with proposer.for_free():
            self.bounded(found, start)
        # The part that makes none of the moves is the hardest to foresee, so it gets all that is left.
        return children + super().children(parts[-1:], start, end, 0)


@dataclass(frozen=True, eq=False)
class _Subtrees:
    request: Request
    fingerprint: str
    extremes: Extremes
    size: int
    points: Indices
    wanted: np.ndarray
    start: Part
    parts: tuple[Part, ...]
    budget: float
    polish: float

    @cached_property
    def key(self) -> str:
        known = self.extremes.moved, self.extremes.ranks, self.points, self.wanted
        parts = [(*part[:-2], hex(part.may_drop), hex(part.may_flip)) for part in self.parts]
        stated = repr((self.fingerprint, self.size, self.start, parts, self.budget, self.polish)).encode()
        return hashlib.sha256(stated + b"".join(each.tobytes() for each in known)).hexdigest()

    def answered_by(self, record: Node) -> bool:
        return record.get("key") == self.key

    @property
    def cost(self) -> int:
        return 10**6

    def failed(self, cause: str) -> Node:
        return {"key": self.key, "error": cause}

    def run(self, kept: dict[Any, Any]) -> Node:
        with reproducible_floats():
            if kept.get("audit", [None])[0] != self.fingerprint:
                kept["audit"] = self.fingerprint, Proposer(self.request)
            proposer, extremes = kept["audit"][1], deepcopy(self.extremes)
            tree = Tree(Climber(proposer, extremes), self.size, self.points, self.polish)
            tree.wanted &= self.wanted
            fitted = proposer.solver.fitted
            start = fitted if self.start == Part() else proposer.fits([self.start], [fitted])[0] or fitted
            proposer.spent, proposer.limit = 0, self.budget
            children = tree.children(self.parts, start, self.budget, 0)
        if "ranges" in kept:
            kept["ranges"][self.key] = [child.range for child in children]
        known = set(self.extremes.known())
        return {
            "key": self.key,
            "nodes": [child.node for child in children],
            "extremes": [stored_member(proposer.change, part) for part in extremes.known() if part not in known],
            "obstacle": tree.obstacle and stored_member(proposer.change, tree.obstacle),
            "unfinished": tree.unfinished,
            "spent": proposer.spent,
        }
