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
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from verify.floats import reproducible_floats
from verify.work.shortage import WorkerDied
from verify.work.task import Batch, Outcomes, gathered, in_this_process

T = TypeVar("T")

# A fork starts at once, with all that its parent has loaded and derived. It is safe on Linux only.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_PR_SET_PDEATHSIG = 1


def in_processes(jobs: int, batches: Sequence[Batch]) -> Outcomes:
    works, waiting = {place: batch[place] for batch in batches for place in batch}, deque(map(list, batches))
    workers: dict[Any, _Worker] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                worker = _Worker(works)
                workers[worker.connection] = worker
                worker.assign(waiting.popleft())
            for worker in [workers[ready] for ready in wait(list(workers))]:
                try:
                    outcome, error = worker.connection.recv()
                except (EOFError, OSError):
                    workers.pop(worker.connection).stop()
                    # What it kept from earlier tasks may have filled its memory, so only a new worker's death counts.
                    if worker.is_new:
                        yield worker.pending.pop(0), WorkerDied(_cause_of_death(worker.process.exitcode))
                    if worker.pending:
                        waiting.appendleft(worker.pending)
                    continue
                if error is not None:
                    raise error
                place, worker.is_new = worker.pending.pop(0), False
                if not worker.pending and waiting:
                    worker.assign(waiting.popleft())
                elif not worker.pending:
                    workers.pop(worker.connection).stop()
                yield place, outcome
    finally:
        for worker in workers.values():
            worker.stop()


def apart(work: Callable[[], T]) -> T:
    """What `work` returns or raises in a process of its own, or else WorkerDied."""
    return gathered(partial(in_processes, 1), [work])[0]


def spread(jobs: int, works: Sequence[Callable[[], T]]) -> list[T]:
    """What each returns, in order. They run here unless several forks can share them."""
    forking = min(jobs, len(works)) > 1 and _CONTEXT.get_start_method() == "fork"
    return gathered(partial(in_processes, jobs) if forking else in_this_process, works)


class _Worker:
    def __init__(self, works: Batch) -> None:
        self.is_new = True
        self.connection, theirs = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_serve, args=(works, theirs, os.getpid()), daemon=True)
        with theirs:
            self.process.start()

    def assign(self, places: list[int]) -> None:
        self.pending = places
        # If it has died, reading from it will say so.
        with suppress(ConnectionError):
            self.connection.send(places)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _cause_of_death(status: int) -> str:
    """FLINT and GMP abort when they find no memory, OpenBLAS exits, and the kernel kills."""
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its worker died ({how}), most likely for lack of memory"


def _serve(works: Batch, connection: Connection, parent: int) -> None:
    _end_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # FLINT prints its last words to standard output, which may be the user's data.
    os.dup2(2, 1)
    # For the libraries that are yet to be loaded.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")
    while True:
        for place in connection.recv():
            try:
                with reproducible_floats():
                    connection.send((works[place](), None))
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
