"""A long listing of problems, cut into tasks that any process can do and that a stopped run need not do again."""

import hashlib
import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np

from verify.auditing.extremes import Extremes
from verify.auditing.proposals import Bounded, Node, Proposer
from verify.auditing.request import Request
from verify.auditing.tree import Tree
from verify.auditing.witnesses import Climber
from verify.check.proof import read_member, stored_member, stored_question
from verify.floats import reproducible_floats
from verify.solve.batched.solver import Fit
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.numbers.float_bounds import Indices
from verify.work.shortage import WorkerDied
from verify.work.workers import Workers

_TASK = 2  # modelled seconds


class SharedTree(Tree):
    """Each task starts from the same knowledge, wherever and whenever it runs."""

    def __init__(self, climber: Climber, workers: Workers, size: int, points: Indices, polish: float) -> None:
        super().__init__(climber, size, points, polish)
        self.workers = workers

    @cached_property
    def _fingerprint(self) -> str:
        """A user's steps cannot be named, so their work is never taken for another audit's."""
        request = self.proposer.request
        stated = stored_question(request.model, self.change, request.demand), self.change[2:-1], request.strength
        return hashlib.sha256(json.dumps([stated, request.refit and uuid4()], default=str).encode()).hexdigest()

    def children(self, parts: Sequence[Part], start: Fit, end: float, reserve: float) -> list[Bounded]:
        proposer, limit = self.proposer, self.proposer.limit
        sizes = np.array([self.needed(part, start) for part in parts[:-1] if not reserve], float)
        if len(sizes) < 8 or sizes.sum() * proposer.seconds < 2 * _TASK:
            return super().children(parts, start, end, reserve)
        shares = sizes + sizes.mean() / 4
        shares *= (end - proposer.spent) / shares.sum()
        runs = np.split(
            np.arange(len(sizes)), np.flatnonzero(np.diff(np.cumsum(sizes) * proposer.seconds // _TASK)) + 1
        )
        known = deepcopy(self.extremes), self.size, self.points, self.wanted.copy(), start.part
        polish = self.polish / (end - proposer.spent) if self.polish > sizes.sum() else 0
        tasks = [
            Subtrees(
                proposer.request,
                self._fingerprint,
                *known,
                tuple(parts[k] for k in run),
                shares[run].sum(),
                polish * shares[run].sum(),
            )
            for run in runs
        ]
        kept, before = self.workers.kept, proposer.spent
        kept.update(audit=(self._fingerprint, proposer), ranges={})

        def done(record: Node) -> None:
            proposer.advance(0 if record["key"] in kept["ranges"] else record.get("spent", 0))

        records = self.workers.run(tasks, done)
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
        proposer.limit, proposer.spent = limit, before + sum(record["spent"] for record in records)
        proposer.corners = {}
        with proposer.for_free():
            self.bounded(found, [start] * len(found))
        # The part that makes none of the moves is the hardest to foresee, so it gets all that is left.
        return children + super().children(parts[-1:], start, end, 0)


@dataclass(frozen=True, eq=False)
class Subtrees:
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
            proposer.spent, proposer.limit, proposer.corners = 0, self.budget, {}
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
