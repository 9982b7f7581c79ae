"""Weighted kernels: their one order, and which of one list goes with which of another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from fractions import Fraction
from itertools import product
from math import log
from typing import Any

from verify.trusted.problem.kernel import Kernel

Term = tuple[Kernel, Fraction]
_MOST_PAIRS = 2_500


def order(part: Any) -> Any:
    """A key by which kernels sort: the family first, and then its parameters."""
    if isinstance(part, Kernel):
        return part.name, *(order(getattr(part, field.name)) for field in fields(part))  # type: ignore[arg-type]
    return tuple(map(order, part)) if isinstance(part, tuple) else part


def collected(terms: Iterable[Term]) -> dict[Kernel, Fraction]:
    """Each kernel once and in order, unless its weight is 0."""
    weights: dict[Kernel, Fraction] = defaultdict(Fraction)
    for kernel, weight in terms:
        weights[kernel] += weight
    return {kernel: weights[kernel] for kernel in sorted(weights, key=order) if weights[kernel]}


def transport(
    ours: Sequence[Term], theirs: Sequence[Term]
) -> tuple[list[tuple[Fraction, Kernel, Kernel]], list[Term], list[Term]]:
    """Σ ours − Σ theirs as moves, each a mass times the difference of two kernels, and what is left on each side."""
    left, right, moves = list(ours), list(theirs), []
    for i, j in _alike_first([a for a, _ in ours], [b for b, _ in theirs]):
        (a, supply), (b, demand) = left[i], right[j]
        if mass := min(supply, demand):
            left[i], right[j] = (a, supply - mass), (b, demand - mass)
            moves.append((mass, a, b))
    return moves, [term for term in left if term[1]], [term for term in right if term[1]]


def matching(*lists: Sequence[Kernel]) -> list[tuple[Kernel, Kernel]]:
    """Two lists of one length, paired one to one."""
    moves, left, right = transport(*([(kernel, Fraction(1)) for kernel in kernels] for kernels in lists))
    return [(a, b) for _, a, b in moves] + [(a, b) for (a, _), (b, _) in zip(left, right, strict=True)]


def _alike_first(ours: Sequence[Kernel], theirs: Sequence[Kernel]) -> list[tuple[int, int]]:
    """Pairs of places. Any order gives true bounds; a good one gives small bounds."""
    places = {kernel: j for j, kernel in enumerate(theirs)}
    equal = [(i, places[kernel]) for i, kernel in enumerate(ours) if kernel in places]
    if len(ours) * len(theirs) > _MOST_PAIRS:
        return equal + [(i, i) for i in range(min(len(ours), len(theirs)))]
    left, right = ([list(_logarithms(order(kernel))) for kernel in side] for side in (ours, theirs))

    def unlikeness(pair: tuple[int, int]) -> tuple[bool, bool, float]:
        a, b = left[pair[0]], right[pair[1]]
        apart = sum(abs(x - y) for x, y in zip(a, b, strict=False))
        return ours[pair[0]].name != theirs[pair[1]].name, len(a) != len(b), apart

    return equal + sorted(product(range(len(ours)), range(len(theirs))), key=unlikeness)


def _logarithms(key: Any) -> Iterator[float]:
    if isinstance(key, tuple):
        for part in key:
            yield from _logarithms(part)
    elif isinstance(key, Fraction):
        yield log(key.numerator) - log(key.denominator) if key > 0 else -1e4
