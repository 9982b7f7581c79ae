"""Exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    RESPECTED = 0
    VIOLATED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    CLOSED_PIPE = 141
