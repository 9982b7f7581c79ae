"""The problems to which a search is held: one loss or family of losses, and one kernel or kind of kernel."""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from verify.model.kernel import read_kernel
from verify.model.keys import as_spec, is_list, items
from verify.model.loss import read_loss_or_family, written_constants
from verify.model.problem import read_space
from verify.refutation.conditions import losses_of
from verify.solve.numbers import Floats, to_float
from verify.trusted.errors import InputError, located
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE, Trait
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.loss import Loss, LossFamily
from verify.trusted.problem.pairs import matrix_between
from verify.trusted.problem.points import Point, Points, Space

# The kinds whose kernel the search varies.
KINDS = ("gaussian", "table")
_LADDER = [digit * Fraction(10) ** power for power in range(-3, 4) for digit in (1, 2, 5)]
_STEPS_IN_A_BOX = 40
_MOST_POINTS = 64
_MOST_FEATURES = 16
_POINTS_PER_PLACE = 8


@dataclass(frozen=True)
class HeldKernel:
    """The kernel of both problems. Any kernel can be tabulated, so the inputs are drawn from a grid."""

    kernel: Kernel
    space: Space

    @cached_property
    def kappa_squared(self) -> float:
        return to_float(self.kernel.kappa_squared(self.space))

    @cached_property
    def grid(self) -> Points:
        """It starts where K(x, x) is largest, since the cases that reach the bounds sit at the place 0."""
        points = Points(_spread_over(self.space))
        start = int(_table(self.kernel, points).diagonal().argmax())
        return Points(points[start:] + points[:start])

    @cached_property
    def table(self) -> Floats:
        return _table(self.kernel, self.grid)

    def numbers(self, places: Floats) -> Any:
        """Of the points of the grid."""
        return np.round(places * _POINTS_PER_PLACE).astype(int) % len(self.grid)


def _table(kernel: Kernel, points: Points) -> Floats:
    with precision(128):
        return np.array(matrix_between(kernel, points, points).tolist(), float)


def _spread_over(space: Space) -> list[Point]:
    """The diagonal, and with several features as many points again off it."""
    if space.size is not None:
        return [(Fraction(i),) for i in range(0, space.size, -(-space.size // _MOST_POINTS))]
    if space.box is None:
        axes = [[Fraction(0), *_LADDER, *(-x for x in _LADDER[::-1])]] * space.dimension
    else:
        shares = [Fraction(i, _STEPS_IN_A_BOX) for i in range(_STEPS_IN_A_BOX + 1)]
        axes = [[low + (high - low) * share for share in shares] for low, high in space.box]
    draw = np.random.default_rng(0)
    corners = itertools.islice(itertools.product(*space.box), _MOST_POINTS) if space.box else ()
    mixed = [tuple(axis[draw.integers(len(axis))] for axis in axes) for _ in axes[0]]
    return list(dict.fromkeys([*zip(*axes, strict=True), *corners, *mixed]))


@dataclass(frozen=True)
class Scope:
    """None leaves the loss or the kernel to the search. A `kernel` that is text is one of the KINDS.

    An example must have the `traits`. Where they are silent, it is pointwise and has no intercept.
    """

    traits: frozenset[Trait] = frozenset()
    loss: Loss | LossFamily | None = None
    kernel: HeldKernel | str | None = None


def read_scope(
    pairwise: bool = False, loss: Any = None, kernel: Any = None, box: Any = None, intercept: bool = False
) -> Scope:
    if pairwise and intercept:
        raise InputError("a pairwise loss sees only differences of predictions, so it takes no intercept")
    traits = frozenset([INTERCEPT] * intercept + [PAIRWISE] * pairwise)
    if loss is not None:
        with located("loss"):
            loss = read_loss_or_family(loss)
            if not can_be_scored(loss, traits):
                raise InputError("it is not Lipschitz, and the search has no formula for its `lip` on these problems")
            if isinstance(loss, LossFamily) and not losses_of(loss):
                raise InputError("no rational values of its parameters were found, so give them values")
    if isinstance(kernel, str | dict) and (kind := next((k for k in KINDS if as_spec(kernel) == {"name": k}), None)):
        kernel = kind
    elif kernel is not None:
        with located("kernel"):
            return Scope(traits, loss, _held(read_kernel(kernel), box))
    if box is not None:
        raise InputError("box: it needs one kernel, such as linear or gaussian:width=1")
    return Scope(traits, loss, kernel)


def _held(kernel: Kernel, box: Any) -> HeldKernel:
    """On the fewest features that it takes."""
    sides = items(box, "box") if box is not None else [None]
    dimensions = [len(sides)] if is_list(sides[0]) and sides[1:] else range(1, _MOST_FEATURES + 1)
    for dimension in dimensions:
        space = read_space(dimension, box, kernel)
        try:
            kernel.check(space)
            break
        except InputError:
            if dimension == dimensions[-1] or kernel.size is not None:
                raise
    if reason := kernel.why_unbounded(space):
        raise InputError(reason)
    return HeldKernel(kernel, space)


def can_be_scored(loss: Loss | LossFamily, traits: frozenset[Trait]) -> bool:
    """The float scores need a formula for |L|₁. A loss that is not Lipschitz has none for pairs or an intercept."""
    known = written_constants(loss)
    return not known.local or (known.growth is not None and traits.isdisjoint([PAIRWISE, INTERCEPT]))
