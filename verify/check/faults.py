"""How a stored file fails its check."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from verify.trusted.errors import InputError, printable

_LISTED = 5
CHANGED = "sha256: the file was changed after it was written"


class NotBorneOut(InputError):
    """A well-formed file states something that its evidence does not prove."""


def digest(document: dict[str, Any]) -> str:
    """Of everything but itself. Layout and the order of keys do not count."""
    content = {key: value for key, value in document.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode("ascii")).hexdigest()


def was_changed(document: dict[str, Any]) -> bool:
    """The digest catches an edit that leaves every statement true. It is no signature, and nothing rests on it."""
    return bool(document.get("sha256") != digest(document))


def require_borne_out(subject: str, faults: Sequence[str], document: dict[str, Any]) -> None:
    more = [f"and {len(faults) - _LISTED:,} more"] if faults[_LISTED:] else []
    if listed := [*faults[:_LISTED], *more, *[CHANGED] * was_changed(document)]:
        raise NotBorneOut("\n  ".join([f"{subject} not borne out:", *map(printable, listed)]))
