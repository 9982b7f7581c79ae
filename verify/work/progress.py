"""What long work is doing: one line or a bar on a terminal, and nothing in a log."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from shutil import get_terminal_size

QUIET_SECONDS = 2.0
_TICK_SECONDS = 0.25
_ERASE = "\r\x1b[K"
_doing = {"stage": "", "detail": ""}


def report(stage: str) -> None:
    _doing.update(stage=stage, detail="")


def report_detail(detail: str) -> None:
    _doing.update(detail=detail)


def _write(text: str) -> None:
    # Past the lock of sys.stderr, which a fork could inherit while it is held.
    with suppress(OSError):
        os.write(2, text.encode())


def _on_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def showing_progress(stage: str, started: float) -> Iterator[None]:
    """From QUIET_SECONDS after `started`, a reading of `time.monotonic`. It changes no state of the terminal."""
    report(stage)
    stop = threading.Event()

    def show() -> None:
        while not stop.wait(_TICK_SECONDS):
            if (seconds := time.monotonic() - started) >= QUIET_SECONDS:
                line = f"{seconds // 60:.0f}:{int(seconds % 60):02d}  " + ", ".join(filter(None, _doing.values()))
                _write(_ERASE + line[: get_terminal_size().columns - 1])

    thread = threading.Thread(target=show, daemon=True)
    if _on_terminal():
        thread.start()
    try:
        yield
    finally:
        stop.set()
        if thread.ident is not None:
            thread.join()
            _write(_ERASE)


@contextmanager
def progress_bar(total: int, what: str = "Experiments") -> Iterator[Callable[..., None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console, columns = Console(stderr=True), (what, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    shown = console.is_terminal or console.is_jupyter
    with Progress(*columns, console=console, transient=True, disable=not shown) as progress:
        task = progress.add_task("", total=total)
        yield lambda steps=1: progress.advance(task, steps)
