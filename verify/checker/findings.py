"""What a check found. A statement is proved, false, or left open."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from verify.checker.formulas import Truth
from verify.checker.numbers import Interval, Unchecked

_LISTED = 10


class Findings:
    def __init__(self) -> None:
        self.false: list[str] = []
        self.open: list[str] = []
        self.doubtful = False  # whether any of the open ones was tried, and did not follow
        self._place: list[str] = []

    @property
    def status(self) -> int:
        return 1 if self.false else 3 if self.open else 0

    def __str__(self) -> str:
        found = self.false or self.open
        head = {0: "bears it out", 1: "finds it not borne out:", 3: "finds nothing false, but cannot check:"}
        rest = [f"and {len(found) - _LISTED:,} more"] if found[_LISTED:] else []
        lines = [line if line.isprintable() else ascii(line) for line in found[:_LISTED]]
        return "\n  ".join([f"the second checker {head[self.status]}", *lines, *rest])

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Whatever cannot be checked in here is named, and the check goes on after it."""
        self._place.append(place)
        try:
            yield
        except Unchecked as obstacle:
            self.require(None, str(obstacle), tried=False)
        finally:
            self._place.pop()

    def require(self, truth: Truth, otherwise: str, tried: bool = True) -> None:
        if not truth:
            self.doubtful |= tried
            (self.open if truth is None else self.false).append(": ".join(filter(None, [*self._place, otherwise])))

    def encloses(self, place: str, ends: list[str], found: Interval, read: Callable = Interval.read) -> None:
        if not (stated := read(ends)).holds(found):
            self.require(False if stated.misses(found) else None, f"{place}: it states {stated}, and {found} is proved")

    def knows(self, record: dict, keys: Iterable[str]) -> None:
        """A key of a later version may state anything."""
        for key in sorted(record.keys() - set(keys)):
            self.require(None, f"the key {key!r} is unknown", tried=False)
