"""The one loop that runs tasks whose findings are worth keeping, and takes up a stopped run where it was."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from verify.work.executors import Executor, choose_executor, in_this_process
from verify.work.store import Record, Storable, Store
from verify.work.task import Work


class Resumable(Work, Storable, Protocol):
    """Its outcome is a record in JSON. One with the key "error" stands for a failure, and is not stored."""


@dataclass(frozen=True)
class Workers:
    """Without an `executor`, tasks run in this process, and share `kept` from one `run` to the next."""

    executor: Executor | None = None
    store: Store | None = None
    kept: dict[Any, Any] = field(default_factory=dict)

    @staticmethod
    def of(jobs: int, scheduler: str | None = None) -> "Workers":
        """One job starts no process, so a script needs no guard around its main part."""
        return Workers(None if jobs == 1 and scheduler is None else choose_executor(jobs, scheduler))

    def run(self, tasks: Sequence[Resumable], done: Callable[[Record], None] = lambda _: None) -> list[Record]:
        """The record of each task, in order. `done` is told of each as it comes, and may raise to stop the rest."""
        found = {place: record for place, task in enumerate(tasks) if self.store and (record := self.store.read(task))}
        for record in found.values():
            done(record)
        executor = self.executor or partial(in_this_process, kept=self.kept)
        pending = [_Placed(place, task) for place, task in enumerate(tasks) if place not in found]
        with closing(executor(pending)) as outcomes:
            for place, record in outcomes:
                if "error" not in record and not tasks[place].answered_by(record):
                    record = tasks[place].failed("a worker sent the findings of another task")
                if self.store and "error" not in record:
                    self.store.write(tasks[place], record)
                found[place] = record
                done(record)
        return [found[place] for place in range(len(tasks))]


@dataclass(frozen=True)
class _Placed:
    """Outcomes come back in any order."""

    place: int
    task: Resumable

    @property
    def cost(self) -> int:
        return self.task.cost

    def run(self, kept: dict[Any, Any]) -> tuple[int, Record]:
        return self.place, self.task.run(kept)

    def failed(self, cause: str) -> tuple[int, Record]:
        return self.place, self.task.failed(cause)
