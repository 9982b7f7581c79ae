"""What becomes of a user's text: a name for a file or macro, and a length that a page can hold."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate

from verify.report.escape import printed_length

_SLUG_LENGTH = 60


def slugs(texts: Iterable[str]) -> list[str]:
    """Lower-case ASCII letters, digits and hyphens. A repeat gets a number."""
    taken: dict[str, int] = {}
    for text in texts:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
        stem = slug = "-".join(re.findall("[a-z0-9]+", letters))[:_SLUG_LENGTH] or "unnamed"
        while slug in taken:
            taken[stem] += 1
            slug = f"{stem}-{taken[stem]}"
        taken[slug] = 1
    return list(taken)


def clipped(text: str, room: int = 400) -> str:
    """TeX cannot break a table's row across pages. A character that is shown as a code point takes more room."""
    if len(text) * 8 <= room:
        return text
    kept = sum(used <= room for used in accumulate(map(printed_length, text[:room])))
    return text if kept == len(text) else f"{text[:kept]}… ({len(text) - kept:,} more characters)"
