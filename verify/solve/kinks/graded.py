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
from scipy.linalg import cho_factor, cho_solve, qr

from verify.solve.backends import GramCache
from verify.solve.floats import FloatProblem
from verify.solve.kinks.guess import Guess
from verify.solve.kinks.interior import CLEARLY_INSIDE, central_path
from verify.solve.kinks.split import Split
from verify.solve.newton import Function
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


class _BasisProblem(FloatProblem):
    """Its unknowns are any intercept and then c, and the penalty is λ·Σ c²/D."""

    def __init__(self, objective: Objective) -> None:
        super().__init__(objective, None)
        self.basis = _NewtonBasis(objective, _FIRST_BITS)
        self.resolve(to_float(objective.kappa_squared) / self.two_lam / 2)

    def resolve(self, level: float) -> None:
        """Take in every direction that can move f by `level`."""
        self.basis = self.basis.grown(self.two_lam * level)
        self.rows = np.array([*np.ones((self.intercepts, self.size)), *self.basis.columns]).reshape(-1, self.size)
        self.penalties = np.append(np.zeros(self.intercepts), self.two_lam / np.array(self.basis.diagonal))

    def zeros(self) -> Floats:
        return np.zeros(len(self.rows))

    def values(self, unknowns: Floats) -> Floats:
        return unknowns @ self.rows

    def residual(self, unknowns: Floats, slopes: Floats) -> Floats:
        return self.penalties * unknowns + self.rows @ self.gradient(slopes)

    def solver(self, curvatures: Floats, accuracy: float = 0, damping: float = 0) -> Function:
        scaled = self.rows * np.sqrt(self.diagonal(curvatures))
        factor = cho_factor(scaled @ scaled.T + np.diag(self.penalties))
        return lambda residual: cho_solve(factor, residual, check_finite=False)


def graded_guess(objective: Objective, split: Split, radius: Fraction) -> Guess:
    """For a pointwise loss in straight pieces. It leaves the coefficients to the dual variables."""
    floats = _BasisProblem(objective)
    goal, size_of_f = max(float(split.tolerance(objective, radius)), _SMALLEST), 0.0
    for now in islice(central_path(floats, split, split.scale(floats.shifts), afresh=True), _STEPS):
        if not now.mu > goal or now.settled(len(floats.rows)):
            break
        # While more terms are undecided than the basis can hold at their kinks, μ is about the size of f on the ties.
        # From then on μ falls below it, and a much finer basis would change nothing.
        if np.count_nonzero(now.depths > CLEARLY_INSIDE) > len(floats.rows):
            size_of_f = now.mu
        floats.resolve(max(now.mu, size_of_f / 1000) / 10)
    free = np.flatnonzero((now.alphas > 0) & (now.alphas < 1))
    if len(free) > len(floats.rows):
        # Only independent terms can be free. Those deepest inside their box come first.
        columns = floats.rows[:, floats.point[free % len(floats.point)]] * now.depths.flat[free]
        free = free[qr(columns, mode="r", pivoting=True)[1][: len(floats.rows)]]
    return Guess(np.zeros(floats.size), now.unknowns[: floats.intercepts].sum(), now.alphas, free.tolist())
