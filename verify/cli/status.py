"""Exit statuses."""

from enum import IntEnum
from typing import Any


class Status(IntEnum):
    RESPECTED = 0
    VIOLATED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def status_of(summary: dict[str, Any]) -> Status:
    if summary["failed"]:
        return Status.INTERNAL_ERROR
    if summary["verdicts"]["violated"]:
        return Status.VIOLATED
    return Status.UNDECIDED if summary["verdicts"]["undecided"] or summary["short_of_digits"] else Status.RESPECTED
