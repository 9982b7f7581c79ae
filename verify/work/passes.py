"""The shares of a pass over a large matrix, as work for an executor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from verify.floats import reproducible_floats
from verify.trusted.fast.passes import SHARE_ROWS, SPREAD
from verify.work.executors import choose_executor, in_this_process
from verify.work.progress import report_detail
from verify.work.shortage import WorkerDied


@dataclass(frozen=True)
class _ShareTask:
    job: Callable[[], Any]
    cost: int = SHARE_ROWS**2

    def run(self, kept: dict[Any, Any]) -> Any:
        with reproducible_floats():
            return self.job()

    def failed(self, cause: str) -> Any:
        return WorkerDied(cause)


@contextmanager
def spread_passes(jobs: int, scheduler: str | None) -> Iterator[None]:
    executor = in_this_process if (jobs, scheduler) == (1, None) else choose_executor(jobs, scheduler)

    def spread(shares: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        with closing(executor([_ShareTask(share) for share in shares])) as outcomes:
            for done, outcome in enumerate(outcomes, 1):
                if isinstance(outcome, WorkerDied):
                    raise outcome
                report_detail(f"share {done} of {len(shares)}" if done < len(shares) else "")
                yield outcome

    token = SPREAD.set(spread)
    try:
        yield
    finally:
        SPREAD.reset(token)
