"""A product with a symmetric matrix that is made a block at a time, in shares that can be worked anywhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import partial
from itertools import pairwise
from typing import Any
from uuid import uuid4

import numpy as np

from verify.trusted.fast.lattice import Indices

# Rows, columns, whether the block stands for its transpose too, and its planes.
Block = tuple[Indices, Indices, bool, Any]
# A share's number, and how many there are.
Share = tuple[int, int]

SHARE_ROWS, _MOST_SHARES = 2**12, 32
# So that a block of floats stays in the processor's cache.
SIDE = 128
# Runs each call once, and yields what they return in any order.
SPREAD: ContextVar[Callable[[Sequence[Callable[[], Any]]], Iterable[Any]] | None] = ContextVar("spread", default=None)


def strips(size: int, side: int) -> list[slice]:
    count = -(-size // side)
    return [slice(*ends) for ends in pairwise(size * k // max(count, 1) for k in range(count + 1))]


def blocks(
    make: Callable[[Indices, Indices], Any], needed: np.ndarray, side: int = SIDE, share: Share = (0, 1)
) -> Iterator[Block]:
    """All shares together cover each entry once in the columns that are `needed`, and no other."""
    inner, outer = (
        [strip if needed.all() else at[strip] for strip in strips(len(at), side)]
        for at in map(np.flatnonzero, (needed, ~needed))
    )
    for i, rows in list(enumerate(inner + outer))[share[0] :: share[1]]:
        for j, columns in enumerate(inner[: i + 1]):
            yield rows, columns, j < i < len(inner), make(rows, columns)


def products(blocks: Iterable[Block], operands: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Of each plane, or stack of planes, with its own operand of as many axes, in float64."""
    sums = [np.zeros(operand.shape) for operand in operands]
    for rows, columns, mirrored, planes in blocks:
        for plane, operand, total in zip(planes, operands, sums, strict=True):
            plane = plane.astype(np.float64, copy=False)
            total[..., rows, :] += plane @ operand[..., columns, :]
            if mirrored:
                total[..., columns, :] += plane.mT @ operand[..., rows, :]
    return sums


def summed(part: Callable[[Share], np.ndarray], size: int) -> np.ndarray:
    """The sum over the shares of a matrix of this size. Their number and order depend on the size alone."""
    count, this_pass = min(max(size // SHARE_ROWS, 1), _MOST_SHARES), uuid4().int
    calls = [partial(_labelled, part, this_pass, (number, count)) for number in range(count)]
    spread = SPREAD.get() if count > 1 else None
    outcomes = sorted(spread(calls) if spread else (call() for call in calls), key=lambda outcome: outcome[0])
    if [label for label, _ in outcomes] != [(this_pass, number) for number in range(count)]:
        raise ValueError("a part of the Gram matrix is missing, repeated, or of another product")
    return np.sum([found for _, found in outcomes], axis=0)


def _labelled(part: Callable[[Share], np.ndarray], this_pass: int, share: Share) -> tuple[tuple[int, int], np.ndarray]:
    return (this_pass, share[0]), part(share)
