"""A set of problems, and the only ways to cut it into parts. Each way keeps every problem."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.problem.risk import Margins
from verify.trusted.sealed import Sealed, require

Span = tuple[Fraction, Fraction]
WIDTH_KEYS = ("width", "sklearn_gamma")
_FURTHEST = 10**9


def rows_of(mask: int) -> list[int]:
    return [row for row, bit in enumerate(bin(mask)[:1:-1]) if bit == "1"]


def mask_of(rows: Iterable[int]) -> int:
    return sum({1 << int(row) for row in rows})


class Region(NamedTuple):
    """The problems with `dropped` and `flipped` rows, λ and the width in a cell, and some further changes.

    Those are at most `drops` rows of `may_drop` and `flips` of `may_flip`, which have one bit for each row.
    With no `width`, the kernel is the fitted one.
    """

    lam: Span
    width: Span | None = None
    dropped: tuple[int, ...] = ()
    flipped: tuple[int, ...] = ()
    drops: int = 0
    flips: int = 0
    may_drop: int = 0
    may_flip: int = 0

    def changed(self, drop: int | None, flip: int | None, may_drop: int, may_flip: int) -> "Region":
        dropped, drops = (self.dropped, self.drops) if drop is None else ((*self.dropped, drop), self.drops - 1)
        flipped, flips = (self.flipped, self.flips) if flip is None else ((*self.flipped, flip), self.flips - 1)
        may_drop, may_flip = may_drop * (drops > 0), may_flip * (flips > 0)
        drops, flips = min(drops, may_drop.bit_count()), min(flips, may_flip.bit_count())
        return Region(self.lam, self.width, dropped, flipped, drops, flips, may_drop, may_flip)

    def branches(self, flips: Sequence[int], drops: Sequence[int]) -> Iterator["Region"]:
        """For each change in turn, the problems that make it and none before it. Last, those that make none."""
        may_drop, may_flip = self.may_drop, self.may_flip
        for row in map(int, flips):
            if may_flip >> row & 1:
                may_flip ^= 1 << row
                yield self.changed(None, row, may_drop & ~(1 << row), may_flip)
        for row in map(int, drops):
            if may_drop >> row & 1:
                may_drop ^= 1 << row
                yield self.changed(row, None, may_drop, may_flip & ~(1 << row))
        yield self.changed(None, None, may_drop, may_flip)

    def halves(self, axis: str, at: Fraction) -> list["Region"]:
        low, high = self.lam if axis == "lam" else self.width or (at, at)
        if not low < at < high:
            raise ValueError("a cell is cut inside its ends")
        return [self._replace(lam=s) if axis == "lam" else self._replace(width=s) for s in ((low, at), (at, high))]


class Strength(NamedTuple):
    """The user's name for the regularisation, with its fitted value and λ. All but C are multiples of λ."""

    name: str
    fitted: Fraction
    lam: Fraction

    def at(self, lam: Fraction) -> Fraction:
        return self.fitted * (self.lam / lam if self.name == "C" else lam / self.lam)

    def lam_at(self, value: Fraction) -> Fraction:
        return self.lam * (self.fitted / value if self.name == "C" else value / self.fitted)


class Neighbourhood(Sealed):
    """Every problem that `whole` allows, and the points `at` which each one's prediction f + b + offset is asked for.

    `lam` is λ for all the rows. If `keep_C`, a dropped row leaves each other row its C; else λ stays and the weights
    are scaled to sum to 1. `width_key` is the key of the kernel that the range of widths sets.
    """

    problem: FrozenProblem
    at: Points
    keep_C: bool
    strength: Strength
    width_key: str
    whole: Region

    def __init__(
        self,
        problem: FrozenProblem,
        at: Points,
        keep_C: bool,
        strength: Strength,
        drop: int = 0,
        flip: int = 0,
        lam: Span | None = None,
        width: Span | None = None,
        width_key: str = "width",
    ) -> None:
        require(FrozenProblem, problem)
        problem.check_inputs(at, "at")
        rows = mask_of(i for i, weight in enumerate(problem.measure.weights) if weight)
        whole = Region(lam or (problem.lam, problem.lam), width, (), (), drop, flip).changed(None, None, rows, rows)
        self._seal(problem=problem, at=at, keep_C=keep_C, strength=strength, width_key=width_key, whole=whole)
        self._check_changes(drop, flip, rows.bit_count())
        if not 0 < whole.lam[0] <= problem.lam <= whole.lam[1]:
            raise InputError("the range of λ or C must hold the fitted value")
        if width is not None:
            stretches = [self.stretch(None, end) for end in width]
            if not (width[0] <= width[1] and min(stretches) <= 1 <= max(stretches)):
                raise InputError("the range of the width must hold the fitted value")
            if not _FURTHEST**-2 < min(stretches) <= max(stretches) < _FURTHEST**2:
                raise InputError(f"the range of the width is past the limit of {_FURTHEST:,} times the fitted one")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:  # type: ignore[override]
        return Neighbourhood, self._arguments(self.whole.drops, self.whole.flips)

    def _arguments(self, drop: int, flip: int) -> tuple[Any, ...]:
        return self.problem, self.at, self.keep_C, self.strength, drop, flip, *self.whole[:2], self.width_key

    def at_most(self, rows: int) -> "Neighbourhood":
        """With no more than so many rows dropped, and so many flipped."""
        return Neighbourhood(*self._arguments(min(self.whole.drops, rows), min(self.whole.flips, rows)))

    def _check_changes(self, drop: int, flip: int, rows: int) -> None:
        problem, measure = self.problem, self.problem.measure
        if problem.risk.inputs > 1 or measure.noise is not None:
            raise InputError("an audit takes neither pairwise learning nor noise")
        for name, count in (("drop", drop), ("flip", flip)):
            if not 0 <= count < rows:
                raise InputError(f"{name}: give a number from 0 to {rows - 1:,}, since there are {rows:,} rows")
        if flip and not self.classifies:
            raise InputError(
                f"flip: only labels can be flipped, and the loss {problem.loss.family.name} is for regression"
            )
        if self.classifies and problem.intercept:
            least = min(
                sum(y == label and w > 0 for y, w in zip(measure.y, measure.weights, strict=True)) for label in (1, -1)
            )
            if least <= drop + flip:
                raise InputError(
                    f"the neighbourhood can empty a class of size {least:,}, which a free intercept does not allow"
                )

    @property
    def classifies(self) -> bool:
        return isinstance(self.problem.risk, Margins)

    def kernel_at(self, width: Fraction | None) -> Kernel:
        problem = self.problem
        if width is None:
            return problem.canonical_kernel
        spec = problem.kernel.spec()
        if self.width_key not in WIDTH_KEYS or not any(isinstance(spec.get(key), str) for key in WIDTH_KEYS):
            raise InputError(
                f"a range of widths needs a kernel with one width, and this {problem.kernel.name} has none"
            )
        others = {key: value for key, value in spec.items() if key not in WIDTH_KEYS}
        return problem.kernel.read({**others, self.width_key: width}, 1).canonical(problem.space)

    def stretch(self, start: Fraction | None, end: Fraction | None) -> Fraction:
        """The factor on every squared distance that turns the kernel at one width into that at another."""
        first, second = self.kernel_at(start), self.kernel_at(end)
        ratios = first.rescaling_to(second, self.problem.space) if first.is_gaussian_mixture else None
        if ratios is None or len(set(ratios)) != 1:
            raise InputError(f"a range of widths needs a mixture of Gaussians, which {self.problem.kernel.name} is not")
        return ratios[0]

    def holds(self, single: Region) -> bool:
        """Whether this is one problem, and one of the neighbourhood."""
        whole, changed = self.whole, (*single.dropped, *single.flipped)
        if single != Region(single.lam[:1] * 2, single.width and single.width[:1] * 2, single.dropped, single.flipped):
            return False
        if len(set(changed)) < len(changed) or len(single.dropped) > whole.drops or len(single.flipped) > whole.flips:
            return False
        width = single.width is None or (
            whole.width is not None and whole.width[0] <= single.width[0] <= whole.width[1]
        )
        rows = all(0 <= row < len(self.problem.measure.x) for row in changed)
        return rows and width and whole.lam[0] <= single.lam[0] <= whole.lam[1]

    @cached_property
    def fingerprint(self) -> str:
        """Of all but `whole`: what gives a region its meaning."""
        content = [self.problem.fingerprint, [list(map(exact_text, x)) for x in self.at], self.keep_C, self.width_key]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()
