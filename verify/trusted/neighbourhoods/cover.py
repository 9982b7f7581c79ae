"""The ledger of a cover. A search chooses what to cut and to bound, but cannot lose a part or make a bound up."""

import hashlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import count
from math import inf
from typing import Any

import numpy as np

from verify.trusted.neighbourhoods.ball import Corners, ball
from verify.trusted.neighbourhoods.batch import Tables
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood, Region
from verify.trusted.neighbourhoods.tilt import Tilt, tilted
from verify.trusted.numbers.float_bounds import Bounds, Floats
from verify.trusted.sealed import Sealed, require


def subject(neighbourhood: Neighbourhood, region: Region) -> str:
    spans = [hex(part) for span in region[:2] for end in span or () for part in end.as_integer_ratio()]
    content = neighbourhood.fingerprint, spans, *region[2:6], hex(region.may_drop), hex(region.may_flip)
    return hashlib.sha256(repr(content).encode()).hexdigest()


class Range(Sealed):
    """`ends` holds the predictions of every problem of the region that `subject` names."""

    subject: str
    ends: Floats

    def __init__(self, cover: "Cover") -> None:
        require(Cover, cover)
        ends = np.stack([cover._hull, *(part[1] for part in cover._parts.values())])
        self._hold(cover.subject, np.stack([ends[:, 0].min(0), ends[:, 1].max(0)]))

    def _hold(self, subject: str, ends: Floats) -> None:
        ends.flags.writeable = False
        self._seal(subject=subject, ends=ends)

    def record(self) -> dict[str, Any]:
        """For the way back from a worker, and for the store. It carries its subject, and a checksum against damage."""
        ends = self.ends.astype("<f8").tobytes().hex()
        return {"subject": self.subject, "ends": ends, "checksum": _checksum(self.subject, ends)}

    @staticmethod
    def read(record: dict[str, Any]) -> "Range":
        if record["checksum"] != _checksum(record["subject"], record["ends"]):
            raise ValueError("a range was changed on its way")
        found = object.__new__(Range)
        found._hold(record["subject"], np.frombuffer(bytes.fromhex(record["ends"]), "<f8").reshape(2, -1).astype(float))
        return found


def _checksum(subject: str, ends: str) -> str:
    return hashlib.sha256(f"range {subject} {ends}".encode()).hexdigest()


class Cover(Sealed):
    """Numbered parts that together hold a region, each with the best bounds known for it. Part 0 is the whole."""

    tables: Tables
    subject: str
    _parts: dict[int, tuple[Region, Floats]]
    _hull: Floats  # of the parts that are closed
    _numbers: "count[int]"

    def __init__(self, tables: Tables, region: Region) -> None:
        require(Tables, tables)
        anything = np.array([[-inf], [inf]]).repeat(len(tables.neighbourhood.at), 1)
        self._seal(tables=tables, subject=subject(tables.neighbourhood, region), _parts={0: (region, anything)})
        self._seal(_hull=-anything, _numbers=count(1))

    def region(self, part: int) -> Region:
        return self._parts[part][0]

    def ends(self, parts: Iterable[int]) -> Floats:
        return np.stack([self._parts[part][1] for part in parts])

    def branch(self, part: int, flips: Sequence[int], drops: Sequence[int]) -> list[int]:
        return self._replace(part, self.region(part).branches(flips, drops))

    def halve(self, part: int, axis: str, at: Fraction) -> list[int]:
        return self._replace(part, self.region(part).halves(axis, at))

    def _replace(self, part: int, regions: Iterable[Region]) -> list[int]:
        new = {next(self._numbers): (region, self._parts[part][1]) for region in regions}
        self._parts.update(new)
        del self._parts[part]
        return list(new)

    def by_ball(self, parts: Sequence[int], corners: Corners) -> None:
        with np.errstate(all="ignore"):
            self._narrow(parts, ball(self.tables, [self.region(part) for part in parts], corners))

    def by_tilt(self, part: int, tilt: Tilt) -> None:
        with np.errstate(all="ignore"):
            self._narrow([part], tilted(self.tables, self.region(part), tilt))

    def by_range(self, part: int, found: Range) -> None:
        require(Range, found)
        if found.subject != subject(self.tables.neighbourhood, self.region(part)):
            raise ValueError("this range is that of another region")
        self._narrow([part], Bounds(found.ends[:1], found.ends[1:]))

    def _narrow(self, parts: Sequence[int], bounds: Bounds) -> None:
        ends = self.ends(parts)
        ends[:, 0], ends[:, 1] = np.fmax(ends[:, 0], bounds.lower), np.fmin(ends[:, 1], bounds.upper)
        if not (ends[:, 0] <= ends[:, 1]).all():
            raise AssertionError("an enclosure is empty, so one of its two bounds is wrong")
        for part, own in zip(parts, ends, strict=True):
            self._parts[part] = self.region(part), own

    def close(self, parts: Sequence[int]) -> None:
        """Keep only the bounds of these parts."""
        if parts:
            ends = self.ends(parts)
            hull = np.minimum(self._hull[0], ends[:, 0].min(0)), np.maximum(self._hull[1], ends[:, 1].max(0))
            self._seal(_hull=np.array(hull))
            for part in parts:
                del self._parts[part]
