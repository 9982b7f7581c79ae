"""Work that must end in time. Neither z3 nor SymPy can be relied on to stop, so it is done in another process."""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

# By the process that started them, since a fork must not share its parent's. A new one takes a second to load SymPy.
_IDLE: dict[int, list["subprocess.Popen[Any]"]] = {}
_LONGEST = 1e9  # seconds; the clock of the watchdog overflows not far above


class Unfinished(Exception):
    """The process ran out of time, or died."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """What `work` returns or raises. All three must pickle."""
    idle = _IDLE.setdefault(os.getpid(), [])
    try:
        process = idle.pop()
    except IndexError:
        process = _start()
    assert process.stdin
    assert process.stdout
    try:
        pickle.dump((seconds, pickle.dumps(work)), process.stdin)
        process.stdin.flush()
        result, error = pickle.load(process.stdout)
    except BaseException as interruption:
        _stop(process)
        if isinstance(interruption, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise Unfinished from None
        raise
    idle.append(process)
    if error is not None:
        raise error
    return result


def _start() -> "subprocess.Popen[bytes]":
    # The order of a set steers SymPy, and a loss that is accepted once should be accepted always.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONHASHSEED": "0"}
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    )


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


@atexit.register
def _stop_idle() -> None:
    for process in _IDLE.pop(os.getpid(), []):
        _stop(process)


def _serve() -> None:
    """Ends when its input does. Ctrl-C is for the parent to act on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    outcome: tuple[object, Exception | None]
    while True:
        seconds, work = pickle.load(sys.stdin.buffer)
        # This watchdog needs neither the interpreter's lock nor a living parent.
        faulthandler.dump_traceback_later(min(seconds, _LONGEST), exit=True)
        try:
            outcome = pickle.loads(work)(), None
        except Exception as error:
            outcome = None, error
        answer = pickle.dumps(outcome)
        faulthandler.cancel_dump_traceback_later()
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
