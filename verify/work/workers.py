"""Where tasks run, and the one loop that runs them and takes up a stopped run where it was."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from verify.trusted.errors import InputError
from verify.trusted.fast.passes import SPREAD
from verify.work.cluster import on_cluster
from verify.work.processes import in_processes
from verify.work.shortage import WorkerDied
from verify.work.store import Record, Store, Task
from verify.work.task import Batch, Executor, gathered, in_this_process

_MOST_JOBS = 1024
# About a third of a second of work, in entries of a Gram matrix.
_BATCH = 40_000
# Only workers write to it, and each has its own.
_KEPT_BY_WORKER: dict[Any, Any] = {}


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


@dataclass(frozen=True)
class Workers:
    """Tasks that run in this process share `kept` from one `run` to the next."""

    executor: Executor = in_this_process
    store: Store | None = None
    kept: dict[Any, Any] = field(default_factory=dict)

    @staticmethod
    def of(jobs: int, scheduler: str | None = None) -> "Workers":
        """One job starts no process, so a script needs no guard around its main part."""
        return Workers() if jobs == 1 and scheduler is None else Workers(choose_executor(jobs, scheduler))

    @contextmanager
    def sharing_passes(self) -> Iterator[None]:
        """Meanwhile the shares of each pass over a large matrix go to these workers."""
        token = SPREAD.set(partial(gathered, self.executor))
        try:
            yield
        finally:
            SPREAD.reset(token)

    def run(self, tasks: Sequence[Task], done: Callable[[Record], None] = lambda _: None) -> list[Record]:
        """The record of each task, in order. `done` is told of each as it comes, and may raise to stop the rest."""
        found = {place: record for place, task in enumerate(tasks) if self.store and (record := self.store.read(task))}
        for record in found.values():
            done(record)
        pending = {place: task for place, task in enumerate(tasks) if place not in found}
        with closing(self.executor(self._batches(pending))) as outcomes:
            for place, record in outcomes:
                if isinstance(record, WorkerDied):
                    record = tasks[place].failed(str(record))
                if "error" not in record and not tasks[place].answered_by(record):
                    record = tasks[place].failed("a worker sent the findings of another task")
                if self.store and "error" not in record:
                    self.store.write(tasks[place], record)
                found[place] = record
                done(record)
        return [found[place] for place in range(len(tasks))]

    def _batches(self, tasks: dict[int, Task]) -> list[Batch]:
        """Neighbours stay together, since they are the likeliest to share what a worker keeps."""
        batches: list[Batch] = []
        for place, task in tasks.items():
            if not batches or sum(tasks[member].cost for member in batches[-1]) >= _BATCH:
                batches.append({})
            here = self.executor is in_this_process
            batches[-1][place] = partial(task.run, self.kept) if here else partial(_in_a_worker, task)
        return batches


def _in_a_worker(task: Task) -> Record:
    return task.run(_KEPT_BY_WORKER)
