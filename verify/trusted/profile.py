"""A loss as a function of one variable, in pieces, with its parameters filled in."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import sympy
from flint import arb

from verify.trusted.balls import ball
from verify.trusted.symbols import z
from verify.trusted.translate import BALLS, translate


def derivative(expression: sympy.Expr) -> sympy.Expr:
    """d/dz, as one reduced quotient where exponentials would otherwise overflow or cancel."""
    raw = sympy.diff(expression, z)
    return sympy.factor(raw) if raw.has(sympy.exp) and not raw.has(sympy.pi) else raw


@dataclass(frozen=True)
class Profile:
    """A convex function φ: `pieces[i]` between `breaks[i - 1]` and `breaks[i]`."""

    breaks: tuple[Fraction, ...]
    pieces: tuple[sympy.Expr, ...]
    known_slopes: tuple[sympy.Expr, ...] = ()  # where a shorter form is at hand than differentiation gives

    @cached_property
    def slopes(self) -> tuple[sympy.Expr, ...]:
        return self.known_slopes or tuple(map(derivative, self.pieces))

    @cached_property
    def curvatures(self) -> tuple[sympy.Expr, ...]:
        return tuple(map(derivative, self.slopes))

    @cached_property
    def jumps(self) -> tuple[sympy.Expr, ...]:
        """How far the slope jumps at each break. A second derivative cannot see that."""
        steps = [(self.slopes[i + 1] - self.slopes[i]).subs(z, sympy.Rational(at)) for i, at in enumerate(self.breaks)]
        return tuple(step if step.is_Rational else sympy.simplify(step) for step in steps)

    @property
    def has_kinks(self) -> bool:
        return any(jump != 0 for jump in self.jumps)

    def value_enclosure(self) -> Callable[[arb], arb]:
        return self._union_of_branches(self.pieces)

    def slope_enclosure(self) -> Callable[[arb], arb]:
        """Holds every subgradient of φ at every point of a ball."""
        return self._union_of_branches(self.slopes)

    def slopes_at_break(self, index: int) -> tuple[arb, arb]:
        left, right = (translate(slope, BALLS)(ball(self.breaks[index])) for slope in self.slopes[index : index + 2])
        return left, right

    def _union_of_branches(self, expressions: tuple[sympy.Expr, ...]) -> Callable[[arb], arb]:
        branches = [translate(expression, BALLS) for expression in expressions]
        if not self.breaks:
            return branches[0]
        breaks = [ball(at) for at in self.breaks]

        def enclosure(point: arb) -> arb:
            # A comparison of balls is True only when certain, so no branch that may apply is left out.
            first = sum(point > at for at in breaks)
            last = len(breaks) - sum(point < at for at in breaks)
            return reduce(arb.union, [branch(point) for branch in branches[first : last + 1]])

        return enclosure
