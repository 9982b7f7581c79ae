"""Any kernel and any loss, by the dual variables. Problems that share a Gram matrix are solved together."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

import numpy as np

from verify.solve.batched.descent import Newton, by_descent
from verify.solve.batched.floats import Stack
from verify.solve.batched.pivots import by_pivots
from verify.solve.batched.solver import Fit, Solver
from verify.solve.numbers import Floats
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.numbers.float_bounds import Indices

# Of a kernel that differs a little from the shared one: the most corrections, and the last one's size. That is
# larger for the many problems further down a tree.
_CORRECTIONS, _TOLERANCES = 12, (3e-9, 3e-8)
_BATCH = 2**16  # entries, so that the arrays stay in the cache
# So many problems in one batch are a listing. The effects of single changes are then worth finding, a block at a time.
_LISTING, _BLOCK, _KEPT_ENTRIES = 8, 128, 2**24


class Dual(Solver):
    def __init__(self, leaves: Leaves) -> None:
        super().__init__(leaves)
        self._whole = lru_cache(2)(self.kernels.whole)
        self._effects = lru_cache(_KEPT_ENTRIES // (_BLOCK * self.size))(self._new_effects)

    def matrix(self, scaled: Scaled, width: Fraction | None) -> Floats:
        return (self.kernels.whole if scaled is self.kernels.fitted else self._whole)(scaled, width)[0].values

    def solve(self, parts: Sequence[Part], inputs: Sequence[Scaled], starts: Sequence[Fit] | None) -> list[Fit]:
        vectors, alike = np.zeros((len(parts), len(self.outputs), self.size + 1)), defaultdict(list)
        for k, (part, scaled) in enumerate(zip(parts, inputs, strict=True)):
            # Other scales are met as a correction to the kernel of the start.
            near = starts and scaled.inputs is starts[k].scaled.inputs and scaled is not self.kernels.fitted
            alike[starts[k].scaled if starts and near else scaled, part.width and part.width[0]].append(k)
        for (shared, width), places in alike.items():
            for some in np.array_split(places, 1 + len(places) * self.size // _BATCH):
                stacks = self.stacks([parts[k] for k in some])
                warm = self._warm([starts[k] for k in some], stacks) if starts else vectors[some]
                if starts and len(some) >= _LISTING and not (self.model.scales or self.model.refitted):
                    warm += [self._effect(parts[k], starts[k].part) for k in some]
                for output, stack in enumerate(stacks):
                    own = [inputs[k] for k in some]
                    vectors[some, output] = self._solve(
                        shared, own, width, stack, warm[:, output], output if starts else None
                    )
        return list(map(Fit, parts, inputs, vectors))

    def _warm(self, starts: Sequence[Fit], stacks: list[Stack]) -> Floats:
        """A dual variable at its box constraint stays there when the cost changes."""
        vectors = np.array([start.vectors for start in starts])
        is_new = [start is not last for start, last in zip(starts, [None, *starts], strict=False)]
        before = self.stacks([start.part for start in compress(starts, is_new)])
        for output, (old, new) in enumerate(zip(before, stacks, strict=True)):
            costs = old.costs[np.cumsum(is_new) - 1]
            vectors[:, output, :-1] *= np.where(costs * new.costs > 0, new.costs / costs, 1)
        return vectors

    def _effect(self, part: Part, start: Part) -> Floats:
        """One further change does about what it does to the fitted problem."""
        if not start.moves or part.moves[:-1] != start.moves:
            return 0 * self.fitted.vectors
        unit, label = part.moves[-1]
        return self._effects(unit // _BLOCK, label)[unit % _BLOCK]

    def _new_effects(self, block: int, label: int) -> Floats:
        units = range(self.neighbourhood.change.units)[block * _BLOCK :][:_BLOCK]
        parts = [Part(moves=((unit, label),)) for unit in units]
        fits = self.solve(parts, [self.kernels.fitted] * len(parts), [self.fitted] * len(parts))
        return np.array([fit.vectors - self.fitted.vectors for fit in fits])

    def _solve(
        self,
        shared: Scaled,
        inputs: list[Scaled],
        width: Fraction | None,
        stack: Stack,
        warm: Floats,
        output: int | None,
    ) -> Floats:
        """`output` is None for the first fit, which has no neighbour."""
        gram, a, b = self.matrix(shared, width)[:, : self.size], warm[:, :-1], warm[:, -1]
        newton = self._newtons[output] if output is not None and not self.loss.straight else None
        a, b = self.on(gram, stack, a, b, newton)
        pending = np.flatnonzero([scaled is not shared for scaled in inputs])
        tolerance = _TOLERANCES[shared is not self.kernels.fitted] * self.loss.scale
        own, corrections = dict[int, Any](), np.zeros(a.shape)
        for _ in range(_CORRECTIONS if len(pending) else 0):
            before = corrections[pending]
            for k in pending.tolist():
                if k not in own or np.count_nonzero(a[k, own[k][0]]) < np.count_nonzero(a[k]):
                    own[k] = self.kernels.some(inputs[k], width, (a[k] != 0) | (warm[k, :-1] != 0))
                corrections[k] = (a[k, own[k][0]] @ own[k][1].values)[: self.size]
            corrections[pending] -= a[pending] @ gram
            pending = pending[~(np.abs(corrections[pending] - before).max(1) <= tolerance)]
            if not len(pending):
                break
            shifted = stack._replace(shifts=stack.shifts + stack.signs * corrections).rows(pending)
            a[pending], b[pending] = self.on(gram, shifted, a[pending], b[pending], newton)
        for k in pending[:, None]:
            gram = self.matrix(inputs[k[0]], width)[:, : self.size]
            a[k], b[k] = self.on(gram, stack.rows(k), warm[k, :-1], warm[k, -1], None)
        return np.c_[self.loss.feasible(stack, a), np.nan_to_num(b, posinf=0, neginf=0)]

    def on(self, gram: Floats, stack: Stack, a: Floats, b: Floats, newton: Newton | None) -> tuple[Floats, Floats]:
        try:
            a, b = (
                by_pivots(self.loss, gram, stack, a, b)
                if self.loss.straight
                else by_descent(self.loss, gram, stack, a, b, newton)
            )
        except np.linalg.LinAlgError:
            return np.zeros(a.shape), np.zeros(b.shape)
        return a, b if stack.totals is None else b + self.loss.middle_shift(gram, stack, a, b)

    @cached_property
    def _newtons(self) -> list[Newton | None]:
        """Those of the fitted problem."""
        gram, found = self.matrix(self.kernels.fitted, None)[:, : self.size], list[Newton | None]()
        for stack, vector in zip(self.stacks([Part()]), self.fitted.vectors, strict=True):
            try:
                found.append(Newton.at(self.loss, gram, stack, vector[None, :-1], vector[-1:]))
            except np.linalg.LinAlgError:
                found.append(None)
        return found

    def values(self, fit: Fit, where: slice) -> Floats:
        a = fit.vectors[:, :-1]
        rows, matrix, _ = self.kernels.some(fit.scaled, fit.part.width and fit.part.width[0], a.any(0))
        values = a[:, rows] @ matrix.values[:, where]
        return values + fit.vectors[:, -1:] * bool(where.stop or not self.model.functionals)

    def duals(self, fit: Fit) -> Floats:
        return fit.vectors[:, :-1]

    def gains(self, fit: Fit, output: int, points: Indices) -> tuple[Floats, Floats]:
        """A row on a kink has an infinite curvature."""
        matrix, stack = self.matrix(fit.scaled, fit.part.width and fit.part.width[0]), self.stacks([fit.part])[output]
        z = stack.signs[0] * self.values(fit, slice(self.size))[output] + stack.shifts[0]
        scale, curvatures = matrix.diagonal().mean() + 1e-100, self.curvatures(fit)[output]
        on_kink = (np.abs(z[:, None] - self.loss.kinks) < 1e-6 * self.loss.scale).any(1) & (stack.costs[0] > 0)
        curvatures = np.where(on_kink, 1e6 / scale, curvatures)
        active, columns = np.flatnonzero(curvatures * scale > 1e-9), matrix[:, self.size + points]
        # A very large constant in the kernel stands for the intercept.
        constant = 1e4 * scale * self.model.intercept
        inverse = np.linalg.inv(matrix[np.ix_(active, active)] + constant + np.diag(1 / curvatures[active]))
        columns = columns + constant * (not self.model.functionals)
        through = inverse @ columns[active]
        gains, leverages = (columns - (matrix[:, active] + constant) @ through).T, np.zeros(self.size)
        gains[:, active], leverages[active] = (
            through.T / inverse.diagonal(),
            1 - inverse.diagonal() / curvatures[active],
        )
        return gains, leverages
