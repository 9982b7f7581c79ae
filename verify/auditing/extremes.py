"""The single problems that moved each claim furthest, and the smallest that broke each point. Nothing rests on them."""

from collections.abc import Sequence
from math import inf

import numpy as np

from verify.trusted.neighbourhoods.change import UNCHANGED, Part
from verify.trusted.numbers.float_bounds import Bounds, Floats, Mask


def size_of(part: Part) -> int:
    return max(part.counts)


def rank_of(part: Part) -> float:
    """A changed setting counts for less than a row."""
    return len(part.moves) + ((part.tau != UNCHANGED) + (part.width is not None)) / 3


class Extremes:
    """Arrays go by size, side, claim and point. `moved` is signed so that further is greater."""

    def __init__(self, sizes: Sequence[int], fitted: Bounds) -> None:
        self.sizes, self.fitted = np.array(sizes), fitted.middle
        self.moved: Floats = np.tile(np.stack([-fitted.upper, fitted.lower]), (len(sizes), 1, 1, 1))
        self.parts = np.full(self.moved.shape, None)
        self.ranks, self.excess, self.witness_sizes = np.full((3, self.moved.shape[-1]), inf)
        self.witnesses = np.full(len(self.ranks), None)

    def observe(self, parts: Sequence[Part], quantities: Bounds, broken: Mask) -> None:
        """Of single problems, which the arrays have as their first axis."""
        held, sizes = np.fromiter(parts, object, len(parts)), np.array(list(map(size_of, parts)))
        moved = np.fmax(np.stack([-quantities.upper, quantities.lower], 1), -inf)
        for k, size in enumerate(self.sizes):
            if len(some := np.flatnonzero(sizes <= size)):
                further = (best := moved[some].max(0)) > self.moved[k]
                self.parts[k][further] = held[some[moved[some][:, further].argmax(0)]]
                self.moved[k][further] = best[further]
        for k in np.flatnonzero(broken.any((1, 2))).tolist():
            excess = np.where(broken[k], np.abs(quantities[k].middle - self.fitted), -inf).max(0)
            rank = np.where(broken[k].any(0), rank_of(parts[k]), np.nan)
            better = (rank < self.ranks) | ((rank == self.ranks) & (excess > self.excess))
            self.ranks[better], self.excess[better], self.witnesses[better] = (
                rank[better],
                excess[better],
                held[k : k + 1],
            )
            self.witness_sizes[better] = sizes[k]

    def forget(self, points: list[int]) -> None:
        self.ranks[points], self.witness_sizes[points], self.witnesses[points] = inf, inf, None

    def reached(self, size: int) -> Bounds:
        low, high = self.moved[np.searchsorted(self.sizes, size)]
        return Bounds(-low, high)

    def known(self) -> list[Part]:
        return list(dict.fromkeys(filter(None, (*self.witnesses, *self.parts.flat))))
