"""What becomes of a user's text: a name for a file or macro, and a length that a page can hold."""

import re
import unicodedata
from collections.abc import Iterable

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


def clipped(text: str, length: int = 300) -> str:
    return text if len(text) <= length else f"{text[:length]}… ({len(text) - length:,} more characters)"
