"""A loss as a function of one variable, in pieces, with its parameters filled in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import numpy as np
from flint import arb

from verify.trusted.logic.formula import ZERO, Formula
from verify.trusted.logic.translate import BALLS, at_each, translate
from verify.trusted.numbers.balls import ball
from verify.trusted.problem.convexity import prove_convex
from verify.trusted.problem.piece import Piece


@dataclass(frozen=True)
class Piecewise:
    """A function φ that is `pieces[i]` between `breaks[i - 1]` and `breaks[i]`. Nothing is proved of it."""

    breaks: tuple[Fraction, ...]
    pieces: tuple[Formula, ...]
    slopes: tuple[Formula, ...]
    curvatures: tuple[Formula, ...]
    jumps: tuple[Formula, ...]  # of the slope at each break, which a second derivative cannot see

    @property
    def has_kinks(self) -> bool:
        return any(step != ZERO for step in self.jumps)

    def slope_enclosure(self) -> Callable[[arb], arb]:
        """Holds every subgradient of φ at every point of a ball."""
        return self._union_of_branches(self.slopes)

    def slopes_at(self, points: Sequence[arb] | np.ndarray) -> np.ndarray:
        """The balls of `slope_enclosure`, for many points."""
        balls, slopes = np.fromiter(points, object, len(points)), np.empty(len(points), object)
        first, last = np.zeros(len(balls), int), np.full(len(balls), len(self.breaks))
        for at in map(ball, self.breaks):
            first, last = first + (balls > at), last - (balls < at)
        for index, slope in enumerate(self.slopes):
            inside = (first == index) & (last == index)
            slopes[inside] = at_each(slope, balls[inside])
        if (unsure := first != last).any():
            slopes[unsure] = np.frompyfunc(self.slope_enclosure(), 1, 1)(balls[unsure])
        return slopes

    def slopes_at_break(self, index: int) -> tuple[arb, arb]:
        left, right = (translate(slope, BALLS)(ball(self.breaks[index])) for slope in self.slopes[index : index + 2])
        return left, right

    def _union_of_branches(self, formulas: tuple[Formula, ...]) -> Callable[[arb], arb]:
        branches = [translate(formula, BALLS) for formula in formulas]
        if not self.breaks:
            return branches[0]
        breaks = [ball(at) for at in self.breaks]

        def enclosure(point: arb) -> arb:
            # A comparison of balls is True only when certain, so no branch that may apply is left out.
            first = sum(point > at for at in breaks)
            last = len(breaks) - sum(point < at for at in breaks)
            return reduce(arb.union, [branch(point) for branch in branches[first : last + 1]])

        return enclosure


@dataclass(frozen=True, init=False)
class Profile(Piecewise):
    """A convex φ. To make one is to prove it so, and to prove the proposed forms against the stated ones."""

    proved: tuple[Piece, ...]

    def __init__(self, proposed: tuple[Piece, ...]) -> None:
        ends = [piece.span.end for piece in proposed if piece.span.end is not None]
        forms = tuple(zip(*((piece.value, piece.slope, piece.curvature) for piece in proposed), strict=True))
        if proposed[0].span.given or not all(end.is_number for end in ends):
            raise TypeError("a profile has no parameters, and rational breaks")
        values, slopes, curvatures = forms
        super().__init__(tuple(end.value for end in ends), values, slopes, curvatures, prove_convex(proposed))
        object.__setattr__(self, "proved", proposed)

    def value_enclosure(self) -> Callable[[arb], arb]:
        value, slope = self._union_of_branches(self.pieces), self.slope_enclosure()

        def enclosure(z: arb) -> arb:
            if (found := value(z)).is_finite():
                return found
            # A formula can fail on a wide ball. The slope of a convex φ lies between those at the ball's ends.
            return value(z.mid()) + slope(z.lower()).union(slope(z.upper())) * (z - z.mid())

        return enclosure
