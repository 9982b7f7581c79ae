"""One experiment as a piece of work that any process can do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.comparison.settle import settle
from verify.model.claim import Claim
from verify.solve.sharing import MinimizerCache
from verify.suites import Experiment
from verify.suites.record import failure, findings
from verify.theory.inequalities import claimed, inequalities_with
from verify.trusted.verdicts.record import Record, fingerprint
from verify.work.shortage import shortage

# In entries of a Gram matrix: what any experiment costs, and what a term does.
_OVERHEAD = 3_000
_TERM = 20


@dataclass(frozen=True)
class Task:
    experiment: Experiment
    claims: tuple[Claim, ...]
    digits: int

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.experiment.pair, map(claimed, self.claims), self.digits, self.experiment.at)

    @property
    def key(self) -> object:
        return self.fingerprint

    def answered_by(self, record: Record) -> bool:
        return record.get("fingerprint") == self.fingerprint

    @property
    def cost(self) -> int:
        problem, rows = self.experiment.first, len(self.experiment.first.measure.x)
        return _OVERHEAD + rows**2 + _TERM * problem.risk.most_terms(rows)

    def run(self, kept: dict[Any, Any]) -> Record:
        experiment, cache = self.experiment, kept.setdefault(MinimizerCache, MinimizerCache())
        try:
            pair, inequalities = experiment.pair, inequalities_with(self.claims, experiment.pair)
            return findings(settle(pair, inequalities, self.digits, cache), experiment.at)
        except Exception as error:
            cause = shortage(error) or f"{type(error).__name__}: {error}"
        # Only here is the memory free again that the traceback held.
        kept.clear()
        return self.failed(cause)

    def failed(self, cause: str) -> Record:
        return failure(self.experiment.pair, inequalities_with(self.claims), cause)


def sharing_order(experiments: Sequence[Experiment]) -> list[int]:
    """Experiments on the same Gram matrices follow each other, whichever way round the sweeps were written."""
    groups: dict[object, list[int]] = {}
    for place, experiment in enumerate(experiments):
        first, second = experiment.first, experiment.second
        groups.setdefault((first.measure.x, first.kernel, second.measure.x, second.kernel), []).append(place)
    return [place for group in groups.values() for place in group]
