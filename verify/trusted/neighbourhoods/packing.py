"""Numbers as a proof stores them: compressed float64 in one string, or a list of exact texts."""

import base64
import zlib
from typing import Any

import numpy as np

from verify.trusted import limits
from verify.trusted.neighbourhoods.model import Numbers
from verify.trusted.numbers.exact import exact, exact_text


def packed(numbers: Numbers) -> Any:
    numbers = np.asarray(numbers)
    if numbers.dtype == object:
        return list(map(exact_text, numbers.flat))
    return base64.b64encode(zlib.compress(numbers.astype("<f8").tobytes(), 1)).decode()


def unpacked(stored: Any) -> Numbers:
    """A flat array that cannot be written to. Raises ValueError if `stored` is no list of finite numbers."""
    if isinstance(stored, list):
        numbers = np.array(list(map(exact, stored)), object)
        numbers.flags.writeable = False
        return numbers
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(stored, validate=True), limits.MEMORY_BYTES // 4)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not np.isfinite(numbers := np.frombuffer(content, "<f8")).all():
        raise ValueError("a number is not finite")
    return numbers
