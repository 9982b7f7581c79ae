"""The rows and the points, and a kernel's values between them, in float64 with bounds on their errors."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from math import inf
from typing import Any

import numpy as np
from flint import arb

from verify.trusted.neighbourhoods.model import Numbers
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, Matrix, gaussians, squared_distances, up
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Points
from verify.trusted.sealed import Sealed, frozen

_BLOCK = 2**17  # entries, so that the arrays stay in the cache
# Less makes c long, and the rounding of Kc with it. More leaves a larger rest.
_RIDGES = (1e-13, 1e-10, 1e-7)


class Inputs(Sealed):
    """Exact rows `x` and points `at`. `offsets` has both, measured from the rows' median so that none cancels."""

    x: Numbers
    at: Numbers

    def __init__(self, x: Numbers, at: Numbers) -> None:
        self._seal(x=x, at=at)

    @cached_property
    def origin(self) -> Numbers:
        return frozen(np.sort(self.x, 0)[(len(self.x) - 1) // 2])

    @cached_property
    def plain(self) -> Bounds:
        return frozen(Bounds.of(np.concatenate([self.x, self.at]) if self._alike else self.x))

    @property
    def _alike(self) -> bool:
        """A test row of a precomputed kernel is longer than a row's number."""
        return bool(self.x.shape[1] == self.at.shape[1])

    @cached_property
    def offsets(self) -> Bounds:
        if self._alike and self.x.dtype == self.at.dtype == object:
            return frozen(Bounds.of(np.concatenate([self.x, self.at]) - self.origin))
        return frozen(self.plain - self.origin)

    @cached_property
    def rounded(self) -> tuple[Floats, Floats]:
        """The offsets as floats, and how far each column is off at most."""
        return frozen((self.offsets.middle, up(self.offsets.upper - self.offsets.lower).max(0)))

    @cached_property
    def pooled(self) -> Bounds:
        """Each row's mean and mean square, measured from about the median of all entries."""
        x = self.plain[: len(self.x)]
        x -= np.median(x.middle)
        return frozen(Bounds.joined([each.sum()[:, None] for each in (x, x.square())], 1) / self.x.shape[1])

    @cached_property
    def squares(self) -> Bounds:
        return frozen(self.offsets[: len(self.x)].square())


class Scaled(Sealed):
    """The inputs as offsets·factors + shifts, or with no `shifts` as they are. Few kernels ask for the shifts."""

    inputs: Inputs
    rows: int
    factors: Bounds
    shifts: Callable[[], Bounds] | None

    def __init__(self, inputs: Inputs, factors: Any = None, shifts: Callable[[], Bounds] | None = None) -> None:
        factors = Bounds.of(np.ones(inputs.x.shape[1]) if factors is None else factors)
        self._seal(inputs=inputs, rows=len(inputs.x), factors=factors, shifts=shifts)

    def weights(self, rates: Sequence[Fraction]) -> Bounds:
        """The factors on the offsets, under the rates of `Pairs.squares`."""
        roots = _roots(tuple(per_feature(rates, self.inputs.x.shape[1]) if rates[1:] else rates))
        return Bounds.where(roots.upper == 0, 0.0, roots * self.factors)

    def features(self, centred: bool = True, functionals: bool = False) -> Bounds:
        """Of the rows, then the points."""
        plain = self.inputs.plain
        if self.shifts is None:
            return plain
        scaled = self.inputs.offsets * self.factors + self.shifts() if centred else plain * self.factors
        return Bounds.joined([scaled[: self.rows], plain[self.rows :]]) if functionals else scaled


@lru_cache(16)
def _roots(rates: tuple[Fraction, ...]) -> Bounds:
    return frozen(Bounds.where(np.array(rates) == 0, 0.0, Bounds.of(np.array(rates, object)).sqrt()))


def kernel_matrix(kernel: Kernel, scaled: Scaled, rows: Indices, **features: bool) -> tuple[Matrix, Floats]:
    """K between some rows and all inputs, and at least √K(x, x) for each input. `features` are for dot products."""
    if kernel.size is not None:
        return _of_table(kernel, scaled.inputs, rows)
    dotted, count = cache(lambda: scaled.features(**features)), scaled.rows + len(scaled.inputs.at)
    if (rates := kernel.gaussian_rates) and (found := gaussians(*scaled.inputs.rounded, rows, scaled.weights(rates))):
        return found, np.ones(count)
    blocks = np.array_split(rows, min(len(rows), 1 + len(rows) * count // _BLOCK))
    matrix = Matrix.of([kernel.formula(_Between(scaled, dotted, some)) for some in blocks])
    return matrix, kernel.formula(_Diagonal(scaled, dotted, rows)).sqrt().upper + np.zeros(count)


class _Between(Pairs):
    def __init__(self, scaled: Scaled, features: Callable[[], Bounds], rows: Indices) -> None:
        self.scaled, self.features, self.rows = scaled, features, rows

    def number(self, value: Fraction) -> Any:
        return Bounds.of(value)

    def squares(self, rates: Sequence[Fraction]) -> Any:
        offsets = self.scaled.inputs.offsets
        return squared_distances(offsets[self.rows], offsets, self.scaled.weights(rates))

    def manhattan(self, rate: Fraction) -> Any:
        offsets, factors = self.scaled.inputs.offsets, self.scaled.factors
        gaps = (offsets[self.rows, k, None] - offsets[:, k] for k in range(offsets.lower.shape[1]))
        return reduce(Bounds.__add__, (self.function("abs", gap) * factors[k] for k, gap in enumerate(gaps))) * rate

    def dot(self) -> Any:
        return self.features()[self.rows] @ self.features().T

    def function(self, name: str, *values: Any) -> Any:
        first, last = Bounds.of(values[0]), Bounds.of(values[-1])
        if name in ("min", "max"):
            return Bounds(*map(np.minimum if name == "min" else np.maximum, first, last))
        if name == "abs":
            return Bounds(np.maximum(np.maximum(first.lower, -first.upper), 0), first.size)
        if name != "pow":
            return getattr(first, name)()
        # A root may vanish, where its base's bounds reach past 0.
        vanishing = (first.lower <= 0) & (first.upper >= 0) & (last.lower > 0)
        power = (Bounds.where(vanishing, up(first.size) + 1e-280, first).log() * last).exp()
        return Bounds(np.where(vanishing, -power.upper, power.lower), power.upper)


class _Diagonal(_Between):
    def squares(self, rates: Sequence[Fraction]) -> Any:
        return Bounds.of(0.0)

    def manhattan(self, rate: Fraction) -> Any:
        return Bounds.of(0.0)

    def dot(self) -> Any:
        return self.features().square().sum()


def _of_table(kernel: Kernel, inputs: Inputs, rows: Indices) -> tuple[Matrix, Floats]:
    points = Points(tuple(map(Fraction, row)) for each in (inputs.x, inputs.at) for row in each)
    with precision(96):
        balls = values_between(kernel, points, Points(points[row] for row in rows))
    middles, radii = (
        np.fromiter(map(float, map(end, balls)), float).reshape(-1, len(rows)).T for end in (arb.mid, arb.rad)
    )
    matrix = Matrix.of([Bounds.around(middles, 0).widened(up(radii))])
    norms, size = Bounds.of(np.array(kernel.diagonal(points), object)).sqrt().upper, len(inputs.x)
    if (
        kernel.takes_test_rows
        and inputs.at.shape[1] == size
        and np.array_equal(inputs.x[rows, 0], np.arange(kernel.size or 0))
    ):
        norms[size:] = np.minimum(norms[size:], _norms_of_test_rows(matrix, kernel.least_eigenvalue))
    return matrix, norms


def _norms_of_test_rows(matrix: Matrix, least_eigenvalue: Fraction) -> Floats:
    """With ρ = k − Kc for any c, f(x) = aᵀKc + aᵀρ, so |f(x)| ≤ ‖f‖·(√cᵀKc + ‖ρ‖/√(least eigenvalue)).

    The kernel's own bound is the case c = 0, which is about 10⁹ times too large: more than float64 can make up for.
    """
    size, norms = len(matrix.values), inf
    gram, rows = matrix.values[:, :size], matrix.bounds()[:, size:].T
    for ridge in _RIDGES:
        c = np.linalg.solve(gram + np.diag(np.full(size, ridge * gram.max() + 1e-200)), rows.middle.T).T
        reached = matrix.combined(c)[:, :size]
        outside = Bounds.of((rows - reached).norm()) / Bounds.of(least_eigenvalue).sqrt()
        norms = np.fmin(norms, ((reached * c).sum().sqrt() + outside).upper)
    return np.asarray(norms)
