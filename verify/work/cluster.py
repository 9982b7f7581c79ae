"""Tasks on a Dask cluster. They and their outcomes travel over the connection, so workers need no shared disk."""

import logging
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from verify.trusted.errors import InputError, quoted
from verify.work.task import Work, batches, source_digest

CONNECTING_SECONDS = 10
# Long enough for a batch system to start the workers.
WORKERLESS_SECONDS = 600
_LOOKING_SECONDS = 1
_LOST = (OSError, CancelledError)

# Arb's precision is global, so the threads of one worker take turns.
_TURN = threading.Lock()
_KEPT: dict[Any, Any] = {}


def run_batch(batch: Sequence[Work], expected_source: str) -> list[Any]:
    """What a worker does."""
    if source_digest() != expected_source:
        return [task.failed("a worker has another version of total-stability than this command") for task in batch]
    with _TURN:
        return [task.run(_KEPT) for task in batch]


def on_cluster(address: str, tasks: Sequence[Work]) -> Generator[Any, None, None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install total-stability[dask]") from None
    # It logs a traceback for each thing that is reported here in a sentence.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
    try:
        client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: no Dask scheduler answers at {quoted(address, 80)} ({error})") from None
    try:
        yield from _outcomes(client, tasks)
    except Exception as error:
        if isinstance(error, InputError) or (client.status == "running" and not isinstance(error, _LOST)):
            raise
        raise InputError(f"--scheduler: the connection to {quoted(address, 80)} was lost") from None
    finally:
        with suppress(*_LOST):
            client.close()


def _outcomes(client: Any, tasks: Sequence[Work]) -> Generator[Any, None, None]:
    from distributed import KilledWorker

    done: SimpleQueue[Any] = SimpleQueue()
    sent = {}

    def submit(batch: Sequence[Work]) -> None:
        # Bound in advance, or Dask would search the data for tasks of its own.
        future = client.submit(partial(run_batch, batch, source_digest()), pure=False)
        sent[future] = batch
        future.add_done_callback(done.put)

    for first_try in batches(tasks):
        submit(first_try)
    while sent:
        future = _next_done(client, done)
        batch = sent.pop(future)
        try:
            outcomes = future.result()
        except KilledWorker:
            if batch[1:]:
                for task in batch:
                    submit([task])
                continue
            outcomes = [batch[0].failed("its worker died, most likely for lack of memory")]
        except Exception as error:
            if future.status != "error":
                raise ConnectionError from error
            outcomes = [task.failed(f"the cluster could not run it: {error!r}") for task in batch]
        yield from outcomes


def _next_done(client: Any, done: "SimpleQueue[Any]") -> Any:
    while True:
        with suppress(Empty):
            return done.get(timeout=_LOOKING_SECONDS)
        _await_workers(client)


def _await_workers(client: Any) -> None:
    if client.status != "running":
        raise ConnectionError
    if client.nthreads():
        return
    advice = f"start one with `dask worker {client.scheduler.address} --nthreads 1`"
    print(f"The scheduler has no workers: {advice}. Waiting up to {WORKERLESS_SECONDS} s.", file=sys.stderr, flush=True)
    try:
        client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
    except TimeoutError:
        raise InputError(f"--scheduler: no workers came in {WORKERLESS_SECONDS} s; {advice}") from None
