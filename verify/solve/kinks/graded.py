"""Where many targets are tied, f can be 1e-30 on them, and float64 sees them all at their kink.

In the Newton basis of the kernel it does not. There K = L·D·Lᵀ with |L| ≤ 1, and only the diagonal D spans many orders
of magnitude. So L and D are made at high precision, as far as they matter, and the interior-point method runs in
float64 on f = L·c.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice
from math import isqrt

import numpy as np
from flint import arb, ctx
from scipy.linalg import qr

from verify.solve.backends import GramCache
from verify.solve.floats import FactoredProblem
from verify.solve.kinks.guess import Guess
from verify.solve.kinks.interior import CLEARLY_INSIDE, central_path
from verify.solve.kinks.split import Split
from verify.solve.numbers import Floats, midpoints, to_float
from verify.trusted.fast.limbs import LIMB_BITS, join, signed_digits
from verify.trusted.fast.limbs import split as split_limbs
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.problem.objective import Objective

_STEPS = 400
_FIRST_BITS, _MOST_BITS, _SPARE_BITS, _SMALLEST = 160, 640, 56, 1e-250


class _NewtonBasis:
    """Cholesky with pivoting, a column at a time, in whole numbers that BLAS multiplies limb by limb.

    `columns` and `diagonal` are L and D in float64.
    """

    def __init__(self, objective: Objective, bits: int, pivots: Sequence[int] = ()) -> None:
        self.objective, self.bits, self.unit = objective, bits, objective.kappa_squared / 4**bits
        with precision(bits):
            self.backend = GramCache().backend(objective.kernel, objective.points)
        self.left = np.array([int(entry / self.unit) for entry in objective.kernel.diagonal(objective.points)], object)
        self.limbs = np.empty((bits // LIMB_BITS + 1, 0, len(self.left)))
        self.pivots, self.wholes = list[int](), list[np.ndarray]()
        self.columns, self.diagonal = list[Floats](), list[float]()
        for pivot in pivots:
            self._eliminate(pivot)

    def grown(self, level: float) -> "_NewtonBasis":
        """Until no entry of what is left of K is above `level`. Where rounding hides that, with twice the bits."""
        while self.left[pivot := int(self.left.argmax())] > int(Fraction(level) / self.unit):
            if self.left[pivot] <= 2 ** (self.bits + _SPARE_BITS):
                finer = self.bits < min(ctx.prec, _MOST_BITS)
                return _NewtonBasis(self.objective, 2 * self.bits, self.pivots).grown(level) if finer else self
            self._eliminate(pivot)
        return self

    def _eliminate(self, pivot: int) -> None:
        with precision(self.bits):
            column = self.backend.block(np.arange(len(self.left)), np.array([pivot]))[:, 0] * ball(1 / self.unit)
        rank, pairs = len(self.pivots), map(arb.man_exp, midpoints(column))
        rest = np.array([int(m << e if e >= 0 else m >> -e) for m, e in pairs], object)
        if rank:
            digits, bits = signed_digits([whole[pivot] for whole in self.wholes])
            rest -= np.array(join((digits.T @ self.limbs[:, :rank]).mT, bits), object)
        # The diagonal may have been only a bound.
        if rest[pivot] > 2 ** (self.bits + _SPARE_BITS // 2):
            whole = rest // isqrt(rest[pivot])
            self.columns.append(whole.astype(float) / float(whole[pivot]))
            self.diagonal.append(to_float(whole[pivot] ** 2 * self.unit))
            if rank == self.limbs.shape[1]:
                self.limbs = np.pad(self.limbs, ((0, 0), (0, 32 + rank // 2), (0, 0)))
            self.limbs[:, rank] = split_limbs(abs(whole), LIMB_BITS, len(self.limbs)) * np.sign(self.columns[-1])
            self.left -= whole * whole
            self.pivots.append(pivot)
            self.wholes.append(whole)
        self.left[pivot] = 0


def graded_guess(objective: Objective, split: Split, radius: Fraction) -> Guess:
    """For a pointwise loss in straight pieces. It leaves the coefficients to the dual variables."""
    floats, basis = FactoredProblem(objective, None), _NewtonBasis(objective, _FIRST_BITS)
    basis = basis.grown(to_float(objective.kappa_squared) / 2)
    floats.use(basis.columns, basis.diagonal)
    goal, size_of_f = max(float(split.tolerance(objective, radius)), _SMALLEST), 0.0
    for now in islice(central_path(floats, split, split.scale(floats.shifts), afresh=True), _STEPS):
        if not now.mu > goal or now.settled(len(floats.rows)):
            break
        # While more terms are undecided than the basis can hold at their kinks, μ is about the size of f on the ties.
        # From then on μ falls below it, and a much finer basis would change nothing.
        if np.count_nonzero(now.depths > CLEARLY_INSIDE) > len(floats.rows):
            size_of_f = now.mu
        # Take in every direction that can move f by a tenth of that.
        basis = basis.grown(floats.two_lam * (max(now.mu, size_of_f / 1000) / 10))
        floats.use(basis.columns, basis.diagonal)
    free = np.flatnonzero((now.alphas > 0) & (now.alphas < 1))
    if len(free) > len(floats.rows):
        # Only independent terms can be free. Those deepest inside their box come first.
        columns = floats.rows[:, floats.point[free % len(floats.point)]] * now.depths.flat[free]
        free = free[qr(columns, mode="r", pivoting=True)[1][: len(floats.rows)]]
    return Guess(np.zeros(floats.size), floats.constant(now.unknowns), now.alphas, free.tolist())
