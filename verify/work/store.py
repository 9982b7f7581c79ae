"""Finished tasks on disk, so that a stopped run goes on where it was."""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from verify.files import check_writable, write_atomically
from verify.work.task import source_digest

FOLDER = ".verify-cache"
KEPT_DAYS = 30

Record = dict[str, Any]

_LIBRARIES = ("mpmath", "numpy", "python-flint", "scipy", "sympy", "z3-solver")
_ENTRY = re.compile(r"[0-9a-f]{64}\.entry")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@cache
def _code_version() -> str:
    return _digest([source_digest(), *map(version, _LIBRARIES)])


class Task(Protocol):
    """Work whose outcome is a record in JSON. One with the key "error" stands for a failure, and is not stored."""

    @property
    def key(self) -> object:
        """As JSON: all that the record depends on, apart from the code."""

    @property
    def cost(self) -> int:
        """Roughly, in entries of a Gram matrix."""

    def run(self, kept: dict[Any, Any]) -> Record:
        """`kept` lives as long as the worker does, for caches."""

    def failed(self, cause: str) -> Record: ...

    def answered_by(self, record: Record) -> bool: ...


class Store:
    """An entry is named by all that its record depends on, and begins with a checksum of that name and the record."""

    def __init__(self, out: Path) -> None:
        self.folder, self.reused = out / FOLDER, 0
        check_writable(self.folder)

    def _name(self, task: Task) -> str:
        return f"{_digest([_code_version(), task.key])}.entry"

    def read(self, task: Task) -> Record | None:
        """None if the entry is missing or damaged, or if its record says that it is about something else."""
        try:
            checksum, record = json.loads((self.folder / self._name(task)).read_bytes())
        except (OSError, ValueError, TypeError, RecursionError):
            return None
        if checksum != _digest([self._name(task), record]) or not task.answered_by(record):
            return None
        self.reused += 1
        with suppress(OSError):
            os.utime(self.folder / self._name(task))
        return dict(record)

    def write(self, task: Task, record: Record) -> None:
        entry = json.dumps([_digest([self._name(task), record]), record]).encode()
        write_atomically({self.folder / self._name(task): entry}, durable=False)

    def forget_unused(self) -> None:
        """By age, since an entry that this run does not need may be the progress of another."""
        for path in self.folder.glob("*.entry"):
            if _ENTRY.fullmatch(path.name) and time.time() - path.lstat().st_mtime > KEPT_DAYS * 86_400:
                path.unlink()
