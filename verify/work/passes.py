"""The shares of a pass over a large matrix, as work for an executor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from verify.floats import reproducible_floats
from verify.trusted.fast.passes import SPREAD
from verify.work.executors import choose_executor, in_this_process
from verify.work.progress import report_detail
from verify.work.task import BATCH, Call


def _reproducibly(share: Callable[[], Any]) -> Any:
    with reproducible_floats():
        return share()


@contextmanager
def spread_passes(jobs: int, scheduler: str | None) -> Iterator[None]:
    executor = in_this_process if (jobs, scheduler) == (1, None) else choose_executor(jobs, scheduler)

    def spread(shares: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        with closing(executor([Call(partial(_reproducibly, share), BATCH) for share in shares])) as outcomes:
            for done, outcome in enumerate(outcomes, 1):
                report_detail(f"share {done} of {len(shares)}" if done < len(shares) else "")
                yield outcome

    token = SPREAD.set(spread)
    try:
        yield
    finally:
        SPREAD.reset(token)
