"""Long integers as NumPy arrays of short digits. The first axis runs over the digits, least significant first."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from verify.trusted.numbers.balls import total

Limbs = NDArray[np.int64]

LIMB_BITS = 24
# Half a limb, so that BLAS can sum very many products of two digits exactly, and a table can hold every digit.
DIGIT_BITS = 12
# Keeps every sum below, of at most this many terms under 2⁵³, inside int64. Arb is faster well before that fails.
MOST_LIMBS = 200
# Whole numbers up to 2^FLOAT_BITS are exact in float64, and so is any sum or product that stays there.
FLOAT_BITS = 53


class FixedVector(NamedTuple):
    """A vector of balls as whole numbers times 2^exponent, with a bound on the 1-norm of what that loses."""

    integers: tuple[int, ...]
    exponent: int
    lost: arb

    @staticmethod
    def of(vector: Sequence[arb], bits: int) -> "FixedVector":
        """Bits more than `bits` places below the top of the largest entry are cut."""
        if not all(entry.is_finite() for entry in vector):
            return FixedVector((0,) * len(vector), 0, arb.pos_inf())
        parts = [(int(m), int(e)) for m, e in (entry.mid().man_exp() for entry in vector)]
        top = max((e + m.bit_length() for m, e in parts if m), default=0)
        low = max(min((e for m, e in parts if m), default=0), top - bits)
        integers = tuple([m and (m << (e - low) if e >= low else m >> (low - e)) for m, e in parts])
        cut = arb((sum(e < low for m, e in parts if m), low))
        return FixedVector(integers, low, total(entry.rad() for entry in vector) + cut)


def split(numbers: Sequence[int] | np.ndarray, bits: int, count: int) -> Limbs:
    """The `count` lowest digits of each number in base 2^bits, for bits ≤ 24. Negative numbers wrap around."""
    starts = bits * np.arange(count)
    # Most data fit a machine word, where this is ten times as fast.
    with suppress(OverflowError):
        return np.array(numbers, np.int64) >> np.minimum(starts, 63)[:, None] & (1 << bits) - 1
    length, mask = bits * count // 8 + 4, (1 << bits * count) - 1
    packed = b"".join([(number & mask).to_bytes(length, "little") for number in numbers])
    # Overlapping words, one starting at each byte: a digit lies inside the word that starts at its first byte.
    words = np.ndarray((length - 3, len(numbers)), "<u4", packed, strides=(1, length))
    return np.ascontiguousarray((words[starts // 8] >> (starts % 8)[:, None]) & ((1 << bits) - 1))


def signed_digits(integers: Sequence[int]) -> tuple[NDArray[np.float64], int]:
    """One row for each number, and the bits of a digit: so few that a row of limbs times a column of them is exact."""
    bits = 16 if len(integers) <= 2 ** (FLOAT_BITS - LIMB_BITS - 16) else 8
    if len(integers) > 2 ** (FLOAT_BITS - LIMB_BITS - bits):
        raise ValueError("this product would not be exact")
    sizes = list(map(abs, integers))
    signs = np.array([1.0 if number > 0 else -1.0 for number in integers])
    return (split(sizes, bits, -(-max(sizes).bit_length() // bits) or 1) * signs).T.copy(), bits


def carry(columns: Limbs, bits: int) -> None:
    """Bring each digit into [0, 2^bits), in place. What the last one would carry is lost."""
    for k in range(len(columns) - 1):
        columns[k + 1] += columns[k] >> bits
    columns &= (1 << bits) - 1


def multiply(left: Limbs, right: Limbs) -> Limbs:
    """Products of fractions in [0, 1) of L limbs each, too small by less than L units in the last place.

    Limb products with i + j ≤ L − 2 are left out. There are at most L − 1 for each value of i + j, so in base B they
    sum to less than (L − 1)(B − 1)²·B⁻²·B/(B − 1) < L − 1 units. The next column only gives its carry, and loses less
    than one more.
    """
    columns = np.zeros((len(left) + 1, left.shape[1]), np.int64)
    for i, limb in enumerate(left):
        columns[: i + 1] += limb * right[-1 - i :]
    carry(columns, LIMB_BITS)
    return columns[1:]


def join(sums: np.ndarray, bits: int) -> list[int]:
    """Σ over i and k of sums[i, row, k]·2^(LIMB_BITS·i + bits·k), for each row. `bits` is a multiple of 8."""
    limbs, rows, digits = sums.shape
    stride, step = LIMB_BITS // 8, bits // 8
    # Eight spare bytes take the last carries and the sign.
    columns = np.zeros((stride * limbs + step * digits + 8, rows), np.int64)
    for i, part in enumerate(sums):
        columns[stride * i : stride * i + step * digits : step] += part.T.astype(np.int64)
    carry(columns, 8)
    packed, length = columns.T.astype(np.uint8).tobytes(), len(columns)
    return [int.from_bytes(packed[at : at + length], "little", signed=True) for at in range(0, len(packed), length)]
