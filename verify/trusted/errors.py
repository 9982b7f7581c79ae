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


def printable(text: str) -> str:
    """A user's text cannot move the cursor or fake a line."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def quoted(value: object, width: int = 40) -> str:
    """A user's value as typed, but short enough for a message. `repr` would double its backslashes."""
    text = str(value)
    return "'" + printable(text if len(text) <= width else text[: width - 1] + "…") + "'"
