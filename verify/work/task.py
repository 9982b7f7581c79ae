"""What an executor asks of a piece of work."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, Protocol

from verify.work.shortage import WorkerDied

# About a third of a second of work, in entries of a Gram matrix.
BATCH = 40_000


class Work(Protocol):
    """It must pickle, and so must its outcome. Outcomes come back in any order, so each should say whose it is."""

    @property
    def cost(self) -> int:
        """Roughly, in entries of a Gram matrix."""

    def run(self, kept: dict[Any, Any]) -> Any:
        """The outcome. `kept` lives as long as the worker does, for caches."""

    def failed(self, cause: str) -> Any:
        """The outcome to report in place of one that was lost."""


@dataclass(frozen=True)
class Call:
    work: Callable[[], Any]
    cost: int = 0

    def run(self, kept: dict[Any, Any]) -> Any:
        return self.work()

    def failed(self, cause: str) -> NoReturn:
        raise WorkerDied(cause)


def batches(tasks: Sequence[Work]) -> Iterator[list[Work]]:
    """Neighbours stay together, since they are the likeliest to share what a worker keeps."""
    batch: list[Work] = []
    for task in tasks:
        batch.append(task)
        if sum(member.cost for member in batch) >= BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


@cache
def source_digest() -> str:
    """Of this package's code. A version number would miss an edit."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        digest.update(name.encode() + (package / name).read_bytes())
    return digest.hexdigest()
