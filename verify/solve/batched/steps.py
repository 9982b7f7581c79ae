"""The linear step of the active-set method: put the free rows on their kinks, and restore the sum."""

from functools import cached_property

import numpy as np

from verify.solve.numbers import Floats

_RIDGE = 1e-12
# Below so many free rows a system is solved afresh, and so it is where the common inverse would lose half its digits.
_FEW = 24
_WORST_CONDITION = 1e6


def padded(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen places of each row, and which entries are not mere padding."""
    rows, places = np.divmod(np.flatnonzero(chosen), chosen.shape[1])
    counts = np.bincount(rows, minlength=len(chosen))
    real = np.arange(max(1, counts.max())) < counts[:, None]
    index = np.repeat(chosen.argmin(1)[:, None], real.shape[1], 1)
    index[real] = places
    return index, real


def _gathered(matrix: Floats, places: np.ndarray) -> Floats:
    return matrix.take(places[:, :, None] * len(matrix) + places[:, None, :])


class NewtonSteps:
    """Problems that are near each other share one inverse, that for the `common` free rows."""

    def __init__(self, gram: Floats, common: np.ndarray, intercept: bool) -> None:
        self.gram, self.common, self.intercept, self.base = gram, common, intercept, np.flatnonzero(common)
        self.scale = gram.diagonal().max() + 1e-280

    def solve(
        self, free: np.ndarray, index: np.ndarray, real: np.ndarray, misses: Floats, missing: Floats | None
    ) -> tuple[Floats, Floats]:
        """The steps of the coefficients at `index`, and of the intercept. Places that are not `real` only pad."""
        differing, wanted = free != self.common, np.zeros(len(free)) if missing is None else missing
        near = len(free) > 1 and len(self.base) >= _FEW and 2 * differing.sum(1).max() < len(self.base)
        if not near or self._inverse is None:
            return self._afresh(index, real, misses, wanted)
        rows, everywhere = np.arange(len(free))[:, None], np.zeros(free.shape)
        everywhere[rows, index] = misses
        step, shift = self._updated(self._inverse, differing, everywhere, wanted)
        return step[rows, index] * real, shift

    def _bordered(self, rows: np.ndarray) -> Floats:
        """With a last row and column for the intercept."""
        system = np.full((len(rows) + 1,) * 2, float(self.intercept))
        system[:-1, :-1] = self.gram[np.ix_(rows, rows)] + _RIDGE * self.scale * np.eye(len(rows))
        system[-1, -1] = not self.intercept
        return system

    def _afresh(self, index: np.ndarray, real: np.ndarray, misses: Floats, missing: Floats) -> tuple[Floats, Floats]:
        used, places = np.unique(index, return_inverse=True)
        # With no free row the sum cannot be restored.
        real = np.hstack([real, real[:, :1]])
        places = np.hstack([places.reshape(index.shape), np.full((len(index), 1), len(used))])
        solved = _solved(self._bordered(used), places, real, np.hstack([misses, missing[:, None]]))
        return solved[:, :-1], solved[:, -1]

    @cached_property
    def _inverse(self) -> Floats | None:
        inverse = np.asarray(np.linalg.inv(self._bordered(self.base)), np.float64)
        return inverse if np.abs(inverse[:-1, :-1]).max() * self.scale < _WORST_CONDITION else None

    def _updated(
        self, inverse: Floats, differing: np.ndarray, misses: Floats, missing: Floats
    ) -> tuple[Floats, Floats]:
        """By the Schur complement. A row that has left gets a multiplier that holds its step at 0."""
        index, real = padded(differing)
        rows, used = np.arange(len(index))[:, None], np.unique(index)
        places, entered = np.searchsorted(used, index), ~self.common[used]
        columns = np.vstack([self.gram[np.ix_(self.base, used)], np.full(len(used), float(self.intercept))])
        columns = np.where(entered, -columns, np.append(self.base, -1)[:, None] == used)
        through = inverse @ columns
        schur = columns.T @ through - self._bordered(used)[:-1, :-1] * np.outer(entered, entered)
        plain = np.hstack([misses[:, self.base], missing[:, None]]) @ inverse
        unknowns = np.zeros((len(index), len(used)))
        unknowns[rows, places] = _solved(
            schur, places, real, -(plain @ columns + misses[:, used] * entered)[rows, places]
        )
        solved, step = plain + unknowns @ through.T, np.zeros(misses.shape)
        step[:, used], step[:, self.base] = unknowns, solved[:, :-1]
        return step, solved[:, -1]


def _solved(matrix: Floats, places: np.ndarray, real: np.ndarray, wanted: Floats) -> Floats:
    """For each problem, the system of its own `places`. Padding gets 0."""
    larger, diagonal = np.zeros((len(matrix) + 1,) * 2), np.arange(places.shape[1])
    larger[:-1, :-1] = matrix
    systems = _gathered(larger, np.where(real, places, len(matrix)))
    systems[:, diagonal, diagonal] += ~real
    return np.linalg.solve(systems, (wanted * real)[..., None])[..., 0]
