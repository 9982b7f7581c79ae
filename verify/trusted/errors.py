"""The errors that a user is meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the place and the cause."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` (a file, line or key) in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def quoted(value: object, width: int = 40) -> str:
    """A user's value, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 1] + "…")
