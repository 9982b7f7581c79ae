"""What an executor is: it runs batches of work somewhere, and yields each outcome with its place as it comes."""

import hashlib
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from verify.work.progress import report_detail
from verify.work.shortage import WorkerDied

T = TypeVar("T")

# Work by its place, for one worker. It must pickle, and so must its outcome.
Batch = dict[int, Callable[[], Any]]
# The outcome of work that was lost is a WorkerDied. Closing the generator stops the workers.
Outcomes = Generator[tuple[int, Any], None, None]
Executor = Callable[[Sequence[Batch]], Outcomes]


def in_this_process(batches: Sequence[Batch]) -> Outcomes:
    return ((place, work()) for batch in batches for place, work in batch.items())


def gathered(executor: Executor, works: Sequence[Callable[[], T]]) -> list[T]:
    """What each returns, in order. Raises WorkerDied if one is lost."""
    found = {}
    with closing(executor([{place: work} for place, work in enumerate(works)])) as outcomes:
        for place, outcome in outcomes:
            if isinstance(outcome, WorkerDied):
                raise outcome
            found[place] = outcome
            report_detail(f"share {len(found)} of {len(works)}" if len(found) < len(works) else "")
    return [found[place] for place in range(len(works))]


@cache
def source_digest() -> str:
    """Of this package's code. A version number would miss an edit."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        digest.update(name.encode() + (package / name).read_bytes())
    return digest.hexdigest()
