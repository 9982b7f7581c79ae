"""Where tasks run: here, in worker processes, or on a Dask cluster. Each yields outcomes as they come."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any

from verify.trusted.errors import InputError
from verify.work.cluster import on_cluster
from verify.work.processes import in_processes
from verify.work.task import Work

# Closing the generator stops the workers.
Executor = Callable[[Sequence[Work]], Generator[Any, None, None]]

_MOST_JOBS = 1024


def choose_executor(jobs: int, scheduler: str | None) -> Executor:
    """Even one job gets a process of its own: FLINT ends the process in which it finds no memory."""
    if not (jobs == -1 or 1 <= jobs <= _MOST_JOBS):
        raise InputError(f"--jobs: give a number from 1 to {_MOST_JOBS}, or -1 for one job on each core")
    if scheduler is not None and jobs != 1:
        raise InputError("give --jobs or --scheduler, not both: a cluster's workers set its size")
    if scheduler is not None:
        return partial(on_cluster, scheduler)
    return partial(in_processes, job_count(jobs))


def job_count(jobs: int) -> int:
    if jobs != -1:
        return jobs
    from joblib import cpu_count

    return int(cpu_count())


def in_this_process(tasks: Sequence[Work], kept: dict[Any, Any] | None = None) -> Generator[Any, None, None]:
    kept = {} if kept is None else kept
    return (task.run(kept) for task in tasks)
