"""Tasks in worker processes. A worker's death costs one task, and no worker outlives its parent.

The pools of joblib and concurrent.futures lose every task when one worker dies, and cannot say which was to blame.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from verify.work.shortage import WorkerDied
from verify.work.task import BATCH, Call, Work, batches

T = TypeVar("T")

# A fork starts at once, with all that its parent has loaded and derived. It is safe on Linux only.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_PR_SET_PDEATHSIG = 1


def in_processes(jobs: int, tasks: Sequence[Work]) -> Generator[Any, None, None]:
    numbers = iter(range(len(tasks)))
    waiting = deque([next(numbers) for _ in batch] for batch in batches(tasks))
    workers: dict[Any, _Worker] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                worker = _Worker(tasks, alone=jobs == 1)
                workers[worker.connection] = worker
                worker.assign(waiting.popleft())
            for worker in [workers[ready] for ready in wait(list(workers))]:
                try:
                    outcome = worker.receive()
                except WorkerDied as death:
                    del workers[worker.connection]
                    # What it kept from earlier tasks may have filled its memory, so only a new worker's death counts.
                    if not worker.finished:
                        yield tasks[worker.pending.popleft()].failed(str(death))
                    if worker.pending:
                        waiting.appendleft(list(worker.pending))
                    continue
                if not worker.pending and waiting:
                    worker.assign(waiting.popleft())
                elif not worker.pending:
                    workers.pop(worker.connection).stop()
                yield outcome
    finally:
        for worker in workers.values():
            worker.stop()


def apart(work: Callable[[], T]) -> T:
    """What `work` returns or raises in a process of its own, or else WorkerDied."""
    (outcome,) = in_processes(1, [Call(work)])
    return outcome


def spread(jobs: int, works: Sequence[Callable[[], T]]) -> list[T]:
    """What each returns, in order. They run here unless several forks can share them."""
    if min(jobs, len(works)) < 2 or _CONTEXT.get_start_method() != "fork":
        return [work() for work in works]
    calls = [Call(partial(lambda number: (number, works[number]()), number), BATCH) for number in range(len(works))]
    found = dict(in_processes(jobs, calls))
    return [found[number] for number in range(len(works))]


class _Worker:
    def __init__(self, tasks: Sequence[Work], alone: bool) -> None:
        self.pending: deque[int] = deque()
        self.finished = 0
        self.connection, theirs = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_serve, args=(tasks, theirs, alone, os.getpid()), daemon=True)
        with theirs:
            self.process.start()

    def assign(self, numbers: list[int]) -> None:
        self.pending.extend(numbers)
        # If it has died, `receive` will say so.
        with suppress(ConnectionError):
            self.connection.send(numbers)

    def receive(self) -> Any:
        try:
            outcome, error = self.connection.recv()
        except (EOFError, OSError):
            self.stop()
            raise WorkerDied(_cause_of_death(self.process.exitcode)) from None
        if error is not None:
            raise error
        self.pending.popleft()
        self.finished += 1
        return outcome

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _cause_of_death(status: int) -> str:
    """FLINT and GMP abort when they find no memory, OpenBLAS exits, and the kernel kills."""
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its worker died ({how}), most likely for lack of memory"


def _serve(tasks: Sequence[Work], connection: Connection, alone: bool, parent: int) -> None:
    _end_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # FLINT prints its last words to standard output, which may be the user's data.
    os.dup2(2, 1)
    if not alone:
        from threadpoolctl import threadpool_limits

        os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")
        threadpool_limits(1)
    kept: dict[Any, Any] = {}
    while True:
        for number in connection.recv():
            try:
                connection.send((tasks[number].run(kept), None))
            except BaseException as error:
                error.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
                connection.send((None, error))


def _end_with(parent: int) -> None:
    if sys.platform == "linux":
        # A thread could not act during a long call into FLINT, which holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)
    else:

        def watch() -> None:
            _CONTEXT.parent_process().join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
