"""Losses in straight pieces, in float64: Mehrotra's interior-point method. Its number of steps hardly depends on λ."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from verify.solve.floats import FloatProblem
from verify.solve.kinks.split import Split
from verify.solve.numbers import Floats
from verify.work.progress import report

_TO_BOUNDARY = 0.995
_AT_BOUND, CLEARLY_INSIDE = 1e-8, 1e-5


class Iterate(NamedTuple):
    unknowns: Floats
    slacks: Floats  # of the box constraints: α and 1 − α
    multipliers: Floats  # of the same: how far left and right of its kink each term lies

    @property
    def mu(self) -> float:
        return float((self.slacks * self.multipliers).mean())

    @property
    def depths(self) -> Floats:
        """How far inside its box each dual variable lies."""
        return self.slacks.min(axis=0)

    @property
    def alphas(self) -> Floats:
        """With those that are nearly at a bound put on it."""
        return np.where(self.depths > _AT_BOUND, self.slacks[0], np.rint(self.slacks[0]))

    def settled(self, most_inside: float) -> bool:
        """Whether each dual variable is clearly at a bound or clearly inside."""
        inside = self.depths > _AT_BOUND
        return inside.sum() <= most_inside and bool((self.depths[inside] > CLEARLY_INSIDE).all())


def central_path(floats: FloatProblem, split: Split, scale: float, afresh: bool = False) -> Iterator[Iterate]:
    """Iterates with ever smaller complementarity μ, until float64 gives out. `floats` may gain unknowns on the way.

    The multipliers tell where each term lies, so old rounding errors stay, and no new ones keep the path from settling.
    With `afresh` that is taken from f, which is better where nothing cancels in f.
    """
    places, jumps, least_slope = split.floats()
    from_kinks = floats.shifts - places
    multipliers = np.maximum([-from_kinks, from_kinks], 0) + scale
    now = Iterate(floats.zeros(), np.full(multipliers.shape, 0.5), multipliers)

    def toward(products: Floats) -> tuple[Floats, Floats, Floats, float]:
        """The changes that would make slacks·multipliers equal `products`, and the share of them that stays inside."""
        targets = products / slacks
        with_f_held = (beside + targets[0] - targets[1]) / widths
        direction = -solve(floats.residual(unknowns, least_slope + jumps @ (slacks[0] + with_f_held)))
        by_alphas = with_f_held + floats.differences(floats.values(direction)) / widths
        by_slacks = np.array([by_alphas, -by_alphas])
        by_multipliers = targets - multipliers * (1 + by_slacks / slacks)
        fastest = max((-by_slacks / slacks).max(), (-by_multipliers / multipliers).max(), _TO_BOUNDARY)
        return direction, by_slacks, by_multipliers, _TO_BOUNDARY / fastest

    while True:
        yield now
        report(f"interior point, gap {now.mu:.0e}")
        unknowns, slacks, multipliers = floats.zeros(), now.slacks, now.multipliers
        unknowns[: len(now.unknowns)] = now.unknowns
        beside = floats.differences(floats.values(unknowns)) + from_kinks if afresh else multipliers[1] - multipliers[0]
        # With the dual variables eliminated, this is Newton's system for a loss of curvature jump/width.
        widths = (multipliers / slacks).sum(axis=0)
        try:
            solve = floats.solver(jumps @ (1 / widths))
        except ValueError:  # LinAlgError is one
            return
        _, by_slacks, by_multipliers, length = toward(np.zeros_like(slacks))
        predicted = ((slacks + length * by_slacks) * (multipliers + length * by_multipliers)).mean()
        *changes, length = toward(now.mu * (predicted / now.mu) ** 3 - by_slacks * by_multipliers)
        if not (np.isfinite(changes[0]).all() and length > 1e-6):
            return
        now = Iterate(*(old + length * by for old, by in zip((unknowns, slacks, multipliers), changes, strict=True)))
