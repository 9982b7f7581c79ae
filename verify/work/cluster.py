"""Tasks on a Dask cluster. They and their outcomes travel over the connection, so workers need no shared disk."""

import logging
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from verify.floats import reproducible_floats
from verify.trusted.errors import InputError, quoted
from verify.work.shortage import WorkerDied
from verify.work.task import Batch, Outcomes, source_digest

CONNECTING_SECONDS = 10
# Long enough for a batch system to start the workers.
WORKERLESS_SECONDS = 600
_LOOKING_SECONDS = 1
_LOST = (OSError, CancelledError)

# Arb's precision is global, so the threads of one worker take turns.
_TURN = threading.Lock()


def run_batch(batch: Batch, expected_source: str) -> dict[int, Any]:
    """What a worker does."""
    if source_digest() != expected_source:
        return dict.fromkeys(batch, WorkerDied("a worker has another version of total-stability than this command"))
    with _TURN, reproducible_floats():
        return {place: work() for place, work in batch.items()}


def on_cluster(address: str, batches: Sequence[Batch]) -> Outcomes:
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
        yield from _outcomes(client, batches)
    except Exception as error:
        if isinstance(error, InputError) or (client.status == "running" and not isinstance(error, _LOST)):
            raise
        raise InputError(f"--scheduler: the connection to {quoted(address, 80)} was lost") from None
    finally:
        with suppress(*_LOST):
            client.close()


def _outcomes(client: Any, batches: Sequence[Batch]) -> Outcomes:
    from distributed import KilledWorker

    done: SimpleQueue[Any] = SimpleQueue()
    sent = {}

    def submit(batch: Batch) -> None:
        # Bound in advance, or Dask would search the data for tasks of its own.
        future = client.submit(partial(run_batch, batch, source_digest()), pure=False)
        sent[future] = batch
        future.add_done_callback(done.put)

    for first_try in batches:
        submit(first_try)
    while sent:
        try:
            future = done.get(timeout=_LOOKING_SECONDS)
        except Empty:
            _await_workers(client)
            continue
        batch = sent.pop(future)
        try:
            outcomes = future.result()
        except KilledWorker:
            if len(batch) > 1:
                for place, work in batch.items():
                    submit({place: work})
                continue
            outcomes = dict.fromkeys(batch, WorkerDied("its worker died, most likely for lack of memory"))
        except Exception as error:
            if future.status != "error":
                raise ConnectionError from error
            outcomes = dict.fromkeys(batch, WorkerDied(f"the cluster could not run it: {error!r}"))
        yield from outcomes.items()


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
