"""A loss as a smooth part and its kinks."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb

from verify.solve.numbers import Balls, Floats, float_constant, to_balls, to_float
from verify.trusted.certificates.certificate import KinkSlope
from verify.trusted.logic.formula import ZERO, Formula, Z
from verify.trusted.logic.translate import BALLS, translate
from verify.trusted.numbers.balls import ball, lower
from verify.trusted.problem.objective import Objective
from verify.trusted.problem.profile import Piecewise, Profile


@dataclass(frozen=True)
class Split:
    smooth: Piecewise
    kinks: tuple[int, ...]  # which of the profile's breaks
    jumps: tuple[Formula, ...]

    @staticmethod
    def of(profile: Profile) -> "Split":
        ramps = [jump * (Z - at) for jump, at in zip(profile.jumps, profile.breaks, strict=True)]
        pieces = tuple(piece - sum(ramps[:i], ZERO) for i, piece in enumerate(profile.pieces))
        kinks = tuple(i for i, jump in enumerate(profile.jumps) if jump != ZERO)
        slopes = tuple(slope - sum(profile.jumps[:i], ZERO) for i, slope in enumerate(profile.slopes))
        smooth = Piecewise(profile.breaks, pieces, slopes, profile.curvatures, (ZERO,) * len(profile.breaks))
        return Split(smooth, kinks, tuple(profile.jumps[i] for i in kinks))

    @property
    def curved(self) -> bool:
        return any(curvature != ZERO for curvature in self.smooth.curvatures)

    @property
    def places(self) -> list[Fraction]:
        return [self.smooth.breaks[i] for i in self.kinks]

    def floats(self) -> tuple[Floats, Floats, float]:
        """The places as a column, the jumps, and the least slope unless the loss is `curved`."""
        places, jumps = [[to_float(at)] for at in self.places], list(map(float_constant, self.jumps))
        return np.array(places), np.array(jumps), np.nan if self.curved else float_constant(self.smooth.slopes[0])

    def balls(self) -> tuple[Balls, Balls, arb]:
        """As `floats`, at the precision in force."""
        slope = ZERO if self.curved else self.smooth.slopes[0]
        *jumps, least = (translate(formula, BALLS)(None) for formula in (*self.jumps, slope))
        return to_balls([[ball(at)] for at in self.places]), to_balls(jumps), least.mid()

    def scale(self, shifts: Floats) -> float:
        """How far from a kink a term typically lies at f = 0."""
        distances = np.abs(shifts - self.floats()[0])
        return float(np.median(distances[distances > 0])) if distances.any() else 1.0

    def tolerance(self, objective: Objective, radius: Fraction) -> arb:
        """By how much a term may miss its kink. That adds the miss times its jump to the gap, which is 2λ·radius²."""
        return (ball(objective.lam * radius**2) / (64 * self.balls()[1].max())).mid()

    def kink_slopes(self, from_kinks: Balls, alphas: Balls, tolerance: arb) -> list[KinkSlope]:
        """Of the terms that lie at a kink. The arrays have a row for each kink."""
        found: dict[int, KinkSlope] = {}
        for kink, term in np.argwhere(np.abs(from_kinks) < 4 * tolerance).tolist():
            alpha = min(max(lower(arb(alphas[kink, term])), Fraction(0)), Fraction(1))
            # Of two kinks that nearly coincide, the last whose α is not 0 counts.
            if alpha or term not in found:
                found[term] = KinkSlope(term, self.kinks[kink], alpha)
        return sorted(found.values())
